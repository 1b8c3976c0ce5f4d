"""A quotation is the source's words, with what it needs, and with "…" wherever something is left out."""

import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit import pipeline
from gistkit.kinds import prepare
from gistkit.quotations import quoted
from gistkit.reading import read_files, read_stream
from gistkit.records import KINDS, Record
from gistkit.tokenization.words import count_words, terms
from gistkit.writing.showing import as_shown

INPUTS = Path(__file__).parent / "inputs"
lead = pipeline("extractive", extractor="lead")


def record_of(name):
    return prepare(read_files(INPUTS / "meaning" / name))


def quotations(name):
    return [quoted(one)["text"] for one in record_of(name).sentences]


@pytest.mark.parametrize(
    ("name", "held", "absent"),
    [
        ("speaker-with-particle.vtt", ["Jan de Vries: I took the missing 500 pounds"], ["Ben Tarn: I took"]),
        ("display-names.vtt", ["sales desk | north: I have no budget", "iPhone: I can order it"], []),
        ("whatsapp.txt", ["+44 7700 900123: I can't come", "Odo 🌻: I owe", "Jan de Vries: I am"], []),
        (
            "repeated-words.txt",
            ["four four seven seven", "twenty twenty-inch", "fifty fifty", "not, not"],
            [],
        ),
        ("struck-text.eml", ["$7,500", "buyer pays"], ["97,500", "refundable"]),
        ("struck-text.html", ["may use the slide", "costs 60 pounds"], ["90"]),
        ("struck-text.md", ["dropped that idea"], ["Leeds", "York"]),
        ("latin-1-label.eml", ["don’t", "€500", "10–12"], []),
        ("registered-office.eml", ["registered office moves", "900 pounds"], []),
        ("list-after-thanks.eml", ["Invoice 311, 4,200 pounds", "Invoice 318, 950 pounds"], []),
        ("memo-with-dashes.txt", ["by 28 May", "5 pounds a day"], []),
        ("first-clause-taken-for-greeting.eml", ["Morning shifts are not paid extra, but night"], []),
        ("greater-than.eml", [">50% of staff"], []),
        ("unticked-box-and-greater-than.md", [">50% of", "[ ] The fire alarm", "2 * 3 * 5", "10⁶"], []),
        ("two-prices.eml", ["900 pounds", "400 pounds"], []),
        ("merged-cells.docx", ["North pool; Member: Child; Fee: 15 pounds"], []),
        (
            "code-and-table.md",
            ["__init__", "make publish VERSION=2.1", "Tiles; 2024: 900", "Pumps; 2023: 400"],
            [],
        ),
    ],
)
def test_an_extract_and_a_writer_get_what_the_file_says(name, held, absent):
    extract = lead(INPUTS / "meaning" / name, max_words=300)[0]["summary_text"]
    shown = as_shown(record_of(name)).replace("I have to say something. ", "")
    for text in (extract, shown):
        assert [words for words in held + absent if words in text] == held


@pytest.mark.parametrize(
    ("name", "words", "needed"),
    [
        ("inline-answers.eml", "serve wine", "Mira Olt: No."),
        ("inline-answers.eml", "900 pounds", "That is wrong, sadly. They want 1,400."),
        ("inline-answers.eml", "invite the press", "Please don't."),
        ("inline-answers.eml", "Please don't.", "Ben Tarn: We plan to invite the press"),
        ("long-denial.txt", "the company knew", "It is not true"),
        ("changelog.md", "deletes all drafts", "Fixed: The app"),
        ("changelog.md", "plain text", "Fixed: …Passwords"),
        ("changelog.md", "export their notes", "Removed: Users"),
        ("list-after-thanks.eml", "Invoice 318", "Still owed: …Invoice 318"),
        ("faq.txt", "stopped charging", "Q: Is there a fine for late books? A: No. We stopped"),
        ("faq.txt", "bring my dog", "A: Only guide dogs"),
        ("news-quoting-mail.txt", "perfectly safe", "the chief engineer wrote:"),
    ],
)
def test_a_sentence_never_stands_without_its_context(name, words, needed):
    holders = [text for text in quotations(name) if words in text]
    assert holders and all(needed in text for text in holders)


def test_a_writer_sees_an_inline_answer_under_what_it_answers():
    shown = as_shown(record_of("inline-answers.eml"))
    assert "Ben Tarn had written: We will serve wine at the reception.\nMira Olt answers: No.\n" in shown
    assert shown.count("wine") == 1


def test_a_writer_sees_every_heading_over_an_item_once():
    assert as_shown(record_of("changelog.md")).splitlines()[:4] == [
        "# Changelog",
        "## 2.1.0",
        "### Fixed",
        "- The app deletes all drafts when you log out.",
    ]
    assert as_shown(record_of("changelog.md")).endswith(
        "text.\n\n### Removed\n- Users can export their notes to CSV."
    )


def test_a_refusal_above_a_quoted_proposal_comes_with_it():
    mail = "From: Chair\nSubject: Re: Wine\n\nNo.\n\n"
    mail += "On 4 May 2026, Ops wrote:\n> We will serve wine. The hall is ours."
    [result] = pipeline("extractive")(mail, sentences=1)
    assert [one["text"] for one in result["sentences"]] == [
        "Ops: We will serve wine. The hall is ours. …Chair: No."
    ]


def test_a_refusal_that_gives_its_reason_comes_with_the_proposal():
    chat = "Chair: We should sell the building.\nOps: No, that would cost us far too much.\nChair: I see why."
    assert lead(chat, sentences=1)[0]["summary_text"].endswith("Ops: No, that would cost us far too much.")


def test_the_chat_programs_notice_is_nobodys_turn():
    assert [one.speaker for one in record_of("whatsapp.txt").sentences][:3] == [None, None, "Mira"]


def test_a_quotation_is_marked_and_its_sender_and_date_stand_outside_it():
    [result] = pipeline("extractive")(INPUTS / "meaning" / "two-prices.eml")
    assert all(one["quoted"] and one["support"] == 1 for one in result["sentences"])
    [result] = pipeline("extractive")(INPUTS / "threads" / "outlook.txt", max_words=30)
    assert result["summary_text"].startswith("[Facilities, 2026-05-06 16:40] The move is now set")
    first = result["sentences"][0]
    assert first["text"].startswith("The move is now set")
    assert (first["sources"][0]["speaker"], first["sources"][0]["time"]) == ("Facilities", "2026-05-06 16:40")


def test_a_footer_ranks_last_and_can_answer_a_query():
    mail = "From: Ops\nSubject: Pump\n\nThe pump is fixed at last.\n\n"
    mail += "Best,\nOps\nOur desk is open from nine to five."
    assert "desk" not in pipeline("extractive")(mail)[0]["summary_text"]
    assert "desk" not in lead(mail, sentences=1)[0]["summary_text"]
    assert "nine to five" in lead(mail, sentences=5)[0]["summary_text"]
    [answer] = pipeline("extractive", extractor="query_sim")(
        mail, query="When is the desk open?", sentences=1
    )
    assert answer["summary_text"] == "Our desk is open from nine to five."


def test_a_sentence_that_is_cut_shows_it():
    [result] = lead(INPUTS / "meaning" / "long-denial.txt", max_words=8)
    assert result["summary_text"] == "It is not true, as the tenants of…"


WORDS = st.sampled_from(
    ["no", "not", "four", "four", "um", "Hi", "thanks", "10–12", "$7,500", "pump", "May", "是"]
)
SENTENCE = st.builds(
    lambda words, stop: " ".join(words).capitalize() + stop,
    st.lists(WORDS, min_size=1, max_size=7),
    st.sampled_from([".", ".", "?", ":", ","]),
)
BODY = st.lists(SENTENCE, min_size=1, max_size=3).map(" ".join)
FORMS = {
    "mail.eml": (
        "From: Ops\nSubject: Pump\nContent-Type: text/plain; charset=utf-8\n\n",
        ["{}\n", "{}\n\n", "> {}\n", ">> {}\n", "On 2 May 2026, Chair wrote:\n> {}\n", "-- \n{}\n", "- {}\n"],
    ),
    "talk.txt": (
        "Chair: Begin.\nOps: Yes.\n",
        ["Chair: {}\n", "Ops: {}\n", "van der Post: [inaudible] {}\n"],
    ),
    "notes.md": (
        "",
        ["{}\n\n", "## {}\n", "- {}\n", "  - **{}**\n", "\n> {}\n\n", "\n\n~~Struck.~~ {}\n\n", "1. {}\n"],
    ),
}


@st.composite
def files(draw):
    name = draw(st.sampled_from(sorted(FORMS)))
    start, forms = FORMS[name]
    lines = draw(st.lists(st.builds(str.format, st.sampled_from(forms), BODY), min_size=1, max_size=7))
    return name, start + "".join(lines)


@pytest.fixture(scope="module")
def in_this_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gistkit.reading.parsing.isolated", lambda call, *arguments, size: call(*arguments))
        yield


def runs_of(words, source):
    return any(source[start : start + len(words)] == words for start in range(len(source)))


@settings(max_examples=250, deadline=None, derandomize=True)
@given(
    files(),
    st.sampled_from([kind for kind in KINDS if kind not in ("news", "document")]),
    st.integers(1, 60),
    st.integers(1, 6),
)
def test_every_quotation_is_an_unbroken_run_of_the_sources_words(in_this_process, file, kind, most, count):
    name, text = file
    record = Record(tuple(read_stream(io.BytesIO(text.encode()), name)))
    # What is not the speaker's words: labels, list numbers, noises and struck text. None is in WORDS.
    marks = {"chair", "ops", "van", "der", "post", "inaudible", "struck", "1"}
    source = [word for word in terms(record.documents[0].text) if word not in marks]
    for summarize in (pipeline("extractive"), lead):
        [result] = summarize(record, kind=kind, max_words=most, sentences=count)
        assert 0 < count_words(result["summary_text"]) <= most and len(result["sentences"]) <= count
        for sentence in result["sentences"]:
            assert sentence["quoted"] and "Struck" not in sentence["text"]
            for piece in sentence["text"].split("…"):
                assert runs_of([word for word in terms(piece) if word not in marks], source)


def test_a_writer_sees_a_heading_with_nothing_under_it():
    agenda = b"# Agenda\n\n## Call to order\n\n## Budget\n\nThe rent rises.\n\n## Staff\n\nOne leaves.\n"
    record = prepare(Record(tuple(read_stream(io.BytesIO(agenda), "agenda.md"))))
    assert as_shown(record).startswith("# Agenda\n## Call to order\n## Budget\nThe rent rises.\n\n## Staff")
    assert as_shown(record.only([1])) == "# Agenda\n## Staff\nOne leaves."
