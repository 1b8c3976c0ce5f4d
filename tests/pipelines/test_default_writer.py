"""Which writer a text goes to when no model is named, and what a chat writer makes of it."""

import pytest
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.judges import Doubting, Trusting
from tiny.writers import chat_server, completion, save_tiny_chat

from gistkit import pipeline
from gistkit.modeling import loading, pretrained
from gistkit.modeling.catalog import CHAT_WRITER
from gistkit.pipelines.models import Models
from gistkit.records import Selection
from gistkit.tokenization.words import count_words
from gistkit.writing.endpoint import Reply
from gistkit.writing.local_chat import LocalChatWriter

NEWS = RECORDS[0]["document"]
CHAT = "Chair: Is the pump fixed? I need it today.\nOps: Yes, the pump is fixed.\n"
CHAT += "Chair: Then I will order the seals."
MEETING = "".join(
    f"{who}: We looked at pier {n} on the east side today.\n"
    for n, who in enumerate(["Chair", "Ops", "Sales"] * 12)
)
GERMAN = (
    "Der Stadtrat hat die alte Brücke am Montag geschlossen. Die Ingenieure fanden Risse in zwei Pfeilern."
)
NEPALI = "पुल सोमबार बन्द गरियो। इन्जिनियरहरूले दुई वटा खम्बामा चिरा भेटे। बसहरू मे महिनासम्म अर्को बाटो जान्छन्।"


@pytest.fixture
def loaded(monkeypatch, tmp_path):
    """Tiny models stand for the defaults. A name that is taken out of the set cannot be fetched."""
    types = {"guided-bart": "guided_moe", "key-sentences": "bert_ext", "query-scorer": "hier_gru"}
    there = {*types, CHAT_WRITER.name}
    writer = pretrained.load_writer(save_tiny_chat(tmp_path))

    def load(name, *arguments, **options):
        if name not in there:
            raise OSError(f"{name} could not be downloaded.")
        model, processor = tiny_model(types[name]) if name in types else writer
        if name == "query-scorer":
            processor.languages = None
        return model, processor

    monkeypatch.setattr(loading, "load", load)
    monkeypatch.setattr(pretrained, "load_writer", load)
    monkeypatch.setattr(pretrained, "is_foreign", lambda name: name == CHAT_WRITER.name)
    return there


@pytest.mark.parametrize(
    ("value", "options", "model"),
    [
        (NEWS, {"kind": "news"}, "guided-bart"),
        (NEWS, {"kind": "news", "query": "Who pays?"}, "guided-bart"),
        (NEWS, {"kind": "document"}, CHAT_WRITER.name),
        (NEWS, {"kind": "news", "instruction": "the cost"}, CHAT_WRITER.name),
        (NEWS, {"kind": "news", "summary_language": "de"}, CHAT_WRITER.name),
        (NEWS, {"kind": "news", "template": "brief"}, CHAT_WRITER.name),
        (CHAT, {}, CHAT_WRITER.name),
        (CHAT, {"guidance": "Is the pump fixed?"}, CHAT_WRITER.name),
        (CHAT, {"max_length": 12}, "guided-bart"),
        (CHAT, {"method": "extractive"}, "digest"),
        (GERMAN, {}, CHAT_WRITER.name),
        (NEPALI, {}, "query-scorer"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_news_goes_to_the_guided_model_and_the_rest_to_the_chat_model(loaded, value, options, model):
    assert pipeline(precision="float32")(value, **options)[0]["model"] == model


def test_without_the_chat_model_the_summary_is_exact_extracts(loaded, caplog):
    loaded.remove(CHAT_WRITER.name)
    [result] = pipeline()(CHAT, instruction="the pump")
    assert result["method"] == "extractive" and all(one["quoted"] for one in result["sentences"])
    assert "could not be downloaded. Without it, the summary is made of exact extracts." in caplog.text
    assert pipeline("abstractive")(CHAT)[0]["model"] == "guided-bart"


def test_without_the_guided_model_news_is_extracted(loaded):
    for missing, used in [("guided-bart", "key-sentences"), ("key-sentences", "digest")]:
        loaded.remove(missing)
        assert pipeline()(NEWS, kind="news")[0]["model"] == used


@pytest.fixture
def serving(monkeypatch):
    """The user's own server takes the default writer's place. Its replies are found by their keys."""
    replies = {}

    def answer(prompt):
        asked = prompt.rpartition("</document")[2]
        return completion(next((reply for key, reply in replies.items() if key in asked), "NOT STATED"))

    with chat_server(answer) as (url, seen):
        monkeypatch.setenv("GISTKIT_ENDPOINT", url)
        monkeypatch.setenv("GISTKIT_MODEL", "ours")
        yield replies, seen


def test_the_users_own_writer_takes_the_place_of_the_default(serving):
    replies, seen = serving
    replies["Summarize"] = "The pump is fixed."
    assert pipeline()(CHAT, summary_language="fr")[0]["summary_text"] == "The pump is fixed."
    assert seen[0]["model"] == "ours" and "in French" in seen[0]["prompt"]
    pipeline()(GERMAN)
    assert "in German" in seen[1]["prompt"]


def test_a_model_in_the_environment_that_cannot_be_had_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("GISTKIT_MODEL", save_tiny_chat(tmp_path))
    assert pipeline()(CHAT)[0]["model"] == str(tmp_path)
    monkeypatch.setenv("GISTKIT_MODEL", str(tmp_path / "missing"))
    with pytest.raises(ValueError, match="missing"):
        pipeline()(CHAT)


def test_a_meeting_gets_minutes_and_a_section_with_nothing_to_say_stays_empty(serving):
    replies, _ = serving
    replies |= {
        "what the meeting was about": "They looked at the piers.",
        "group decide": "- Pier 3 is shut.\n- Pier 5 stays open.",
    }
    replies["Who is to do"] = "- Pier 3 is shut."
    [result] = pipeline()(MEETING)
    assert result["summary_text"] == (
        "Summary\nThey looked at the piers.\n\nDecisions\n- Pier 3 is shut.\n- Pier 5 stays open.\n\n"
        "Actions\n\nOpen questions"
    )
    assert [one["section"] for one in result["sentences"]] == ["Summary", "Decisions", "Decisions"]
    assert all(one["sources"][0]["speaker"] for one in result["sentences"][1:])
    replies["Summarize"] = "They looked at the piers."
    assert pipeline()(MEETING, template="none")[0]["summary_text"] == "They looked at the piers."


@pytest.mark.parametrize("most", [5, 6, 9, 14, 40])
def test_sections_keep_the_budget_with_their_titles(serving, most):
    serving[0].update(
        {
            "asked for": "Chair asked about the pump.",
            "stand": "Ops fixed it. It runs well.",
            "still": "Chair will order seals.",
        }
    )
    [result] = pipeline()(CHAT, template="status", max_words=most)
    assert result["sections"] == ["Request", "Outcome", "Next step"]
    assert result["sentences"] and count_words(result["summary_text"]) <= most


def test_talk_is_not_padded_with_stray_turns(serving):
    serving[0]["Summarize"] = "They looked at the piers."
    assert pipeline()(MEETING, words=60)[0]["summary_text"] == "They looked at the piers."


def test_a_users_own_template(serving, tmp_path):
    serving[0]["the faults"] = "The pump was broken."
    (tmp_path / "own.yaml").write_text(
        "- title: No\n  say: the faults\n- title: 2026\n  say: the dates\n", "utf-8-sig"
    )
    assert (
        pipeline()(CHAT, template=tmp_path / "own.yaml")[0]["summary_text"]
        == "No\n- The pump was broken.\n\n2026"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\nsay: b", "must list sections"),
        ("- title: A", "section 1, say: Field required"),
        ("- title: A\n  say: b\n  sya: c", "sya"),
        ("- title: A\n  say: b\n- title: A\n  say: c", "different titles"),
        ("- title: [", "is not YAML"),
        ("", "must list sections"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        pipeline()(CHAT, template=tmp_path / "bad.yaml")
    with pytest.raises(ValueError, match="Unknown template 'minuets'"):
        pipeline()(CHAT, template="minuets")


def test_a_template_also_takes_extracts_and_none_stands_twice():
    [result] = pipeline("extractive", extractor="query_sim")(CHAT, template="status")
    texts = [one["text"] for one in result["sentences"]]
    assert result["summary_text"].startswith("Request\nChair: ") and len(set(texts)) == len(texts)
    assert all(one["quoted"] and one["section"] in result["sections"] for one in result["sentences"])


def test_a_question_is_answered_only_if_the_summary_holds_the_answer(serving):
    serving[0]["pump fixed?"] = "Yes, the pump is fixed."
    [answered] = pipeline()(CHAT, query="Is the pump fixed?")
    assert (answered["answered"], answered["summary_text"]) == (True, "Yes, the pump is fixed.")
    [unanswered] = pipeline()(CHAT, query="What did it cost?")
    assert (unanswered["answered"], unanswered["summary_text"], unanswered["supported"]) == (False, "", None)


def test_a_local_model_is_asked_first_whether_a_list_has_any_matter(tmp_path, monkeypatch):
    asked = []

    def reply(self, conversations, max_tokens, request):
        asked.extend(one[0]["content"].rpartition(">")[2] for one in conversations)
        return [Reply("No," if max_tokens == 2 else "The pump is fixed.") for _ in conversations]

    monkeypatch.setattr(LocalChatWriter, "reply", reply)
    [result] = pipeline(model=save_tiny_chat(tmp_path))(CHAT, template="status")
    assert result["summary_text"].endswith("\n\nNext step")
    assert ["still has to do" in text for text in asked] == [True, False, False]


def test_a_long_text_is_read_in_part_and_a_list_is_made_passage_by_passage(tmp_path, monkeypatch):
    texts = []

    def reply(self, conversations, max_tokens, request):
        texts.extend(one[0]["content"] for one in conversations if max_tokens > 2)
        return [Reply("Yes" if max_tokens == 2 else "The seals are ordered.") for _ in conversations]

    monkeypatch.setattr(LocalChatWriter, "reply", reply)
    monkeypatch.setattr(LocalChatWriter, "fits", lambda self, record: True)
    (tmp_path / "own.yaml").write_text("- title: Orders\n  say: the seals that were ordered")
    meeting = MEETING * 10 + "Chair: The seals are ordered now.\n"
    summarize = pipeline(model=save_tiny_chat(tmp_path), extractor="query_sim")
    assert (
        summarize(meeting, template=tmp_path / "own.yaml")[0]["summary_text"]
        == "Orders\n- The seals are ordered."
    )
    assert len(texts) > 1 and "Chair: The seals are ordered now." in texts[-1]
    assert sum(text.count("We looked at") for text in texts) < meeting.count("We looked at") / 2


def test_a_chat_whose_summary_all_fails_the_check_gets_an_extract(serving):
    serving[0]["Summarize"] = "The pump cost 900 pounds."
    judge = Trusting()
    judge.read = lambda pairs: [0.0] * len(pairs)
    [result] = pipeline(checker=judge)(CHAT)
    assert [one["text"] for one in result["dropped"]] == ["The pump cost 900 pounds."]
    assert all(one["quoted"] for one in result["sentences"])
    assert "the pump is fixed" in result["summary_text"] and "order the seals" in result["summary_text"]


def test_a_point_that_fails_is_dropped_and_not_written_again(serving):
    replies, seen = serving
    replies["still has to do"] = "- Ops will buy wolves."
    [result] = pipeline(checker=Doubting("wolves"))(CHAT, template="status")
    assert [(one["section"], one["text"]) for one in result["dropped"]] == [
        ("Next step", "Ops will buy wolves.")
    ]
    assert result["summary_text"].endswith("Next step") and len(seen) == 3


def test_a_copied_turn_is_no_point(serving):
    serving[0]["still has to do"] = "- Ops: Yes, the pump is fixed.\n- Chair will order the seals."
    [result] = pipeline()(CHAT, template="status")
    assert result["summary_text"].endswith("Next step\n- Chair will order the seals.")


@pytest.fixture
def local(tmp_path, monkeypatch):
    """Runs a local chat model with these replies, and an extractor that picks the sentences with a word."""

    def summarize(text, word, answer, judge, **options):
        prompts = []

        def reply(self, conversations, max_tokens, request):
            prompts.extend(one[0]["content"] for one in conversations)
            return [Reply("Yes" if max_tokens == 2 else answer(one[0]["content"])) for one in conversations]

        def select(record, max_words=None, sentences=None):
            scores = [float(word in one.text) for one in record.sentences]
            return Selection([index for index, score in enumerate(scores) if score], scores)

        monkeypatch.setattr(LocalChatWriter, "reply", reply)
        monkeypatch.setattr(LocalChatWriter, "fits", lambda self, record: True)
        monkeypatch.setattr(Models, "selector", staticmethod(select))
        return pipeline(model=save_tiny_chat(tmp_path), checker=judge)(text, **options)[0], prompts

    return summarize


NOTICE = "Visitors who wish to speak at the meeting must hand in card {} at the door before it begins. "
PICKED = "The harbour board resolved to dredge the north basin next spring."


def with_notices(count):
    notices = "".join(map(NOTICE.format, range(count)))
    return (
        f"Ship Canal Trust, Ltd.\n\n{notices}\n\nIt met on 4 May. {PICKED} {notices.replace('card', 'slip')}"
    )


@pytest.mark.parametrize(("count", "kind"), [(10, "document"), (60, "report")])
def test_of_prose_a_local_model_reads_the_picked_sentences_and_no_notice_beside_them(local, count, kind):
    _, [prompt] = local(with_notices(count), "resolved", lambda _: PICKED, Trusting(), kind=kind)
    assert all(text in prompt for text in ("Ship Canal Trust", "It met on 4 May.", PICKED))
    assert "Visitors" not in prompt


def test_a_failing_sentence_about_prose_gives_way_to_its_source_unless_it_is_a_translation(local):
    given = with_notices(10), "resolved", lambda _: f"It met on 4 May. {PICKED[:-1]} with wolves."
    result, _ = local(*given, Doubting("wolves"), kind="document")
    assert result["summary_text"] == f"It met on 4 May. {PICKED}"
    result, _ = local(*given, Doubting("wolves"), kind="document", summary_language="de")
    assert result["summary_text"] == "It met on 4 May."


def test_a_point_is_checked_against_the_passage_that_it_was_written_from(local, tmp_path):
    (tmp_path / "own.yaml").write_text("- title: Orders\n  say: what was ordered")
    meeting = f"Ops: The seals are ordered.\n{MEETING * 5}Sales: The ropes are ordered.\nChair: Good."
    judge = Trusting()
    judge.read = lambda pairs: [float(claim.split()[-1].strip(".") in evidence) for evidence, claim in pairs]
    result, _ = local(
        meeting,
        "ordered",
        lambda prompt: (
            "- They ordered seals.\n- Someone is sending ropes." * ("seals" in prompt) or "NOT STATED"
        ),
        judge,
        template=tmp_path / "own.yaml",
    )
    assert result["summary_text"] == "Orders\n- They ordered seals."
    assert [one["text"] for one in result["dropped"]] == ["Someone is sending ropes."]


def test_a_summary_that_fails_whole_is_written_once_more_in_plain_facts(serving):
    replies, seen = serving
    replies |= {"main facts": "The pump is fixed. Ops has wolves.", "Summarize": "Chair wants wolves."}
    [result] = pipeline(checker=Doubting("wolves"))(CHAT)
    assert result["summary_text"] == "The pump is fixed."
    assert [one["text"] for one in result["dropped"]] == ["Chair wants wolves.", "Ops has wolves."]
    assert sum("main facts" in one["prompt"] for one in seen) == 1
