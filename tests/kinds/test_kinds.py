from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.routers import picking
from tiny.writers import save_tiny_t5

from gistkit import pipeline
from gistkit.kinds.preparing import detect_kind, prepare
from gistkit.kinds.transcripts import clean_speech
from gistkit.modeling import loading, pretrained
from gistkit.pipelines.method import as_paragraph
from gistkit.records import KINDS, parse_record
from gistkit.request import Request
from gistkit.selection.by_kind import select_by_kind
from gistkit.selection.opinions import select_opinions
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import count_words, terms

NEWS = RECORDS[0]["document"]
CHAT = """Chair: Um , is the {vocalsound} pump fixed ? I need it .
Ops: {vocalsound}
Ops: It 's it 's fixed
Chair: Good ."""
REVIEWS = [
    "Great kettle. The kettle boils water fast and looks good.",
    "I bought it for my aunt in Leeds. The kettle boils water very fast indeed.",
    "Good price for a kettle that is so quiet.",
    "The lid of the kettle is bad and leaks water. I returned it.",
    "I love it. The handle of the kettle stays cool.",
]
GERMAN = (
    "Der Stadtrat hat die alte Brücke am Montag geschlossen. Die Ingenieure fanden Risse in zwei Pfeilern. "
    "Die Busse fahren bis Mai über den Ring."
)
BODY = " ".join(f"Crew {n} measured pier {n} with gauge {n} on the east side." for n in range(220))
REPORT = f"""Contents

Introduction ........ 1
Survey ........ 2

Introduction

This report examines whether the old bridge can be repaired. The bridge carries all traffic to the harbour.

Survey

{BODY}

Conclusion

We conclude that the old bridge can be repaired for 4 million pounds.

References

Harbour Board. 2001. Whether the old bridge can be repaired for all traffic.

Bridge Journal

Roads Office. 2003. We conclude that the old bridge carries traffic.

Appendix A

The gauges were checked against a steel rule before each of the many visits to the piers.
"""


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (NEWS, "news"),
        ({"documents": [row["document"] for row in RECORDS]}, "news"),
        (f"Note: this was updated.\n{NEWS}\nSource: the council.", "news"),
        ("Name: Kettle\nColour: red\nSize: large", "news"),
        ("From: Leeds\nTo: York\n\nThe train takes half an hour.", "news"),
        (CHAT, "conversation"),
        ("[10:02] ops: is it fixed\n[10:03] chair: yes\n[10:03] ops: good", "conversation"),
        (
            "12/03/2026, 10:15 - Ops: Fixed?\n12/03/2026, 10:16 - Chair: Yes\n12/03/2026, 10:16 - Ops: Good",
            "conversation",
        ),
        ("Site Lead   0:03\nIs it fixed?\n\nOps   0:07\nYes.\n\nSite Lead   0:09\nGood.", "conversation"),
        ("**Ops:** Fixed?\n\n**Chair:** Yes.\n\n**Ops:** Good.", "conversation"),
        ((Path(__file__).parents[1] / "inputs/threads/outlook.txt").read_text(), "thread"),
        ({"documents": REVIEWS}, "reviews"),
        ("\n\n".join(REVIEWS), "reviews"),
        ("\n".join(REVIEWS), "reviews"),
        (REPORT, "report"),
        (f"From: Roads\nSubject: The bridge\n\n{REPORT}", "report"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_kind_is_detected(value, kind):
    assert detect_kind(parse_record(value)) == kind


def test_a_transcript_keeps_its_speakers_and_its_offsets():
    assert [(one.text, CHAT[one.start : one.end]) for one in prepare(parse_record(CHAT)).sentences] == [
        ("Chair: Is the pump fixed?", "Chair: Um , is the {vocalsound} pump fixed ?"),
        ("Chair: I need it.", "I need it ."),
        ("Ops: It's fixed.", "Ops: It 's it 's fixed"),
        ("Chair: Good.", "Chair: Good ."),
    ]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("So , uh , we we use the L_C_D_ .", "So we use the LCD."),
        ("I don ' t know , you know , why .", "I don't know, why."),
        ("It is 5 mm wide, and she had had enough.", "It is 5 mm wide, and she had had enough."),
        ("Go to the ER at 20 20.", "Go to the ER at 20 20."),
        ("It is not, not ever, safe.", "It is not ever, safe."),
    ],
)
def test_speech_is_cleaned(spoken, written):
    assert clean_speech(spoken) == written


def test_another_language_keeps_what_english_takes_for_fillers():
    assert clean_speech("Er kommt um drei .", english=False) == "Er kommt um drei."


def test_a_report_loses_its_contents_and_references_unless_it_is_questioned():
    record = prepare(parse_record(REPORT))
    assert [*dict.fromkeys(one.heading for one in record.sentences)] == [
        "Introduction",
        "Survey",
        "Conclusion",
        "Appendix A",
    ]
    assert len(record.sentences) == 2 + 220 + 1 + 1
    assert any("Roads Office" in one.text for one in prepare(parse_record(REPORT, query="Who?")).sentences)


@pytest.mark.parametrize("method", [None, "extractive"])
def test_a_report_is_summarized_from_its_opening_and_its_conclusion(method):
    result = pipeline(method)([REPORT], words=22, style="bullets")[0]
    assert result["summary_text"].splitlines() == [
        "- This report examines whether the old bridge can be repaired.",
        "- We conclude that the old bridge can be repaired for 4 million pounds.",
    ]
    assert (result["kind"], result["model"], result["supported"]) == ("report", "digest", True)


def praise(texts):
    return np.array([0.1 if "bad" in text else 0.9 for text in texts])


def test_reviews_give_what_most_say_and_then_the_other_view():
    record = prepare(parse_record({"documents": REVIEWS}))
    selection = select_opinions(record, max_words=30, praise=praise)
    assert [f"{selection.lead_ins[n]} {record.sentences[n].text}" for n in selection.chosen] == [
        "Most like it: The kettle boils water fast and looks good.",
        "Some do not: The lid of the kettle is bad and leaks water.",
    ]
    inverse = select_opinions(record, max_words=30, praise=lambda texts: 1 - praise(texts))
    assert [*inverse.lead_ins.values()] == ["Most do not like it:", "Some do:"]


def test_reviews_are_summarized_without_the_sentiment_model(caplog):
    summary = pipeline()([{"documents": REVIEWS}], max_words=25)[0]["summary_text"]
    assert "boils water" in summary and "Leeds" not in summary
    assert "are not told apart" in caplog.text


@pytest.fixture
def loaded(monkeypatch, tmp_path):
    """Tiny models stand for the defaults. A name that is taken out of the set cannot be fetched."""
    types = {"guided-bart": "guided_moe", "key-sentences": "bert_ext", "query-scorer": "hier_gru"}
    there = {*types, "google/flan-t5-base"}
    writer = pretrained.load_writer(save_tiny_t5(tmp_path))

    def load(name, *arguments):
        if name not in there:
            raise OSError(f"{name} could not be downloaded.")
        model, processor = tiny_model(types[name]) if name in types else writer
        if name == "query-scorer":
            processor.languages = None
        return model, processor

    monkeypatch.setattr(loading, "load", load)
    monkeypatch.setattr(pretrained, "load_writer", load)
    return there


@pytest.mark.parametrize(
    ("value", "options", "model", "notice"),
    [
        (NEWS, {}, "guided-bart", ""),
        (NEWS, {"kind": "report"}, "digest", "long document"),
        (CHAT, {}, "google/flan-t5-base", "This is a conversation"),
        (CHAT, {"kind": "news"}, "guided-bart", ""),
        (CHAT, {"guidance": "Is the pump fixed?"}, "guided-bart", ""),
        (REPORT, {"max_length": 12}, "guided-bart", ""),
        (GERMAN, {}, "query-scorer", "not in English"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_way_of_writing_follows_the_kind(loaded, caplog, value, options, model, notice):
    assert pipeline()([value], **options)[0]["model"] == model
    assert notice in caplog.text


def test_a_model_that_cannot_be_fetched_gives_way_to_the_next(loaded, caplog):
    for missing, used in [
        ("google/flan-t5-base", "guided-bart"),
        ("guided-bart", "key-sentences"),
        ("key-sentences", "digest"),
    ]:
        loaded.remove(missing)
        assert pipeline()([CHAT])[0]["model"] == used
        assert f"{missing} could not be downloaded. The next best" in caplog.text
    with pytest.raises(OSError, match="guided-bart could not"):
        pipeline("abstractive")([CHAT])


def test_sentences_do_not_fuse_after_a_bracket():
    assert [one.text for one in split_sentences("We use f(x). It holds (IE). A lot.")] == [
        "We use f(x).",
        "It holds (IE).",
        "A lot.",
    ]
    assert (
        as_paragraph(["It rose (Board, 2001)", "It fell (a lot.)", "It stayed."])
        == "It rose (Board, 2001)\nIt fell (a lot.) It stayed."
    )


PIECES = [
    *REVIEWS,
    *CHAT.split("\n"),
    "From: a@example.org\nSubject: Re: x",
    "> quoted words here.",
    "--",
    "References",
    "Thanks,",
    "",
    "{gap}",
    "On 2 May 2026, Ops wrote:",
    "中文句子。",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from(KINDS),
    st.integers(1, 40),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_any_text_as_any_kind_keeps_its_budget_and_its_offsets(pieces, kind, most, joint):
    text = joint.join([*pieces, "The end came."])
    record = prepare(Request(kind=kind).read(text))
    for one in record.sentences:
        own = terms(one.text.removeprefix(f"{one.speaker}: "))
        assert own and set(own) <= set(terms(text[one.start : one.end]))
    digest = picking(partial(select_by_kind, None, praise))
    assert 0 < count_words(digest(text, kind=kind, max_words=most)[0]["summary_text"]) <= most
