from pathlib import Path

import pytest
from tiny.bases import RECORDS

from gistkit import pipeline
from gistkit.kinds import kind_of, prepare
from gistkit.pipelines.layout import as_paragraph
from gistkit.reading import read_files
from gistkit.records import parse_record
from gistkit.tokenization.sentences import split_sentences

THREADS = Path(__file__).parents[1] / "inputs" / "threads"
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
        ("Name: Kettle\nColour: red\nSize: large", "document"),
        ("From: Leeds\nTo: York\n\nThe train takes half an hour.", "document"),
        ("Press the button. Wait a minute.", "news"),
        ((Path(__file__).parents[2] / "examples/article.txt").read_text(), "news"),
        ({"documents": REVIEWS}, "reviews"),
        ("\n\n".join(REVIEWS), "reviews"),
        (CHAT, "conversation"),
        ("[10:02] ops: is it fixed\n[10:03] chair: yes\n[10:03] ops: good", "conversation"),
        (
            "12/03/2026, 10:15 - Ops: Fixed?\n12/03/2026, 10:16 - Chair: Yes\n12/03/2026, 10:16 - Ops: Good",
            "conversation",
        ),
        ("Site Lead   0:03\nIs it fixed?\n\nOps   0:07\nYes.\n\nSite Lead   0:09\nGood.", "conversation"),
        ("**Ops:** Fixed?\n\n**Chair:** Yes.\n\n**Ops:** Good.", "conversation"),
        ((Path(__file__).parents[1] / "inputs/threads/outlook.txt").read_text(), "thread"),
        (REPORT, "report"),
        (f"From: Roads\nSubject: The bridge\n\n{REPORT}", "report"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_kind_is_detected(value, kind):
    assert prepare(parse_record(value)).kind == kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("meaning/essay.txt", "document"),
        ("meaning/recipe.txt", "document"),
        ("meaning/contract.txt", "document"),
        ("meaning/faq.txt", "document"),
        ("meaning/changelog.md", "document"),
        ("meaning/news-quoting-mail.txt", "news"),
        ("meaning/whatsapp.txt", "conversation"),
        ("meaning/display-names.vtt", "conversation"),
        ("meaning/two-prices.eml", "thread"),
    ],
)
def test_the_kind_of_a_file_is_detected(name, kind):
    assert prepare(read_files(THREADS.parent / name)).kind == kind


@pytest.mark.slow
def test_a_report_is_summarized_from_its_opening_and_its_conclusion():
    result = pipeline("extractive")([REPORT], words=22, style="bullets")[0]
    opening, conclusion = result["summary_text"].splitlines()
    assert opening[2:] in REPORT.partition("Survey\n")[0]
    assert conclusion == "- We conclude that the old bridge can be repaired for 4 million pounds."
    assert (result["kind"], result["model"], result["supported"]) == ("report", "query-scorer", True)


def test_without_a_model_a_report_is_summarized_from_its_opening():
    record = prepare(parse_record(REPORT))
    first = kind_of(record).select(record, None, 22, None).chosen[0]
    assert record.sentences[first].text == "This report examines whether the old bridge can be repaired."


def test_reported_speech_makes_no_turns():
    lines = [f"Pier {n} was found to be cracked." for n in range(12)]
    lines[1::4] = ["He said: It is safe.", "She added: It is not.", "He said: It will be."]
    assert [one.text for one in prepare(parse_record("\n".join(lines))).sentences] == lines


def test_reviews_give_what_several_of_them_say():
    summary = pipeline("extractive")([{"documents": REVIEWS}], max_words=20)[0]["summary_text"]
    assert "boils water" in summary and "Leeds" not in summary


@pytest.mark.parametrize(
    ("name", "now", "gone"),
    [
        ("outlook", ["22 May", "4,100"], ["12 May", "5,300", "confidential", "Subject"]),
        ("quoted", ["Thursday at 3pm"], ["Head of"]),
        ("oldest-first", ["canteen", "$10"], ["addressee"]),
        ("cancelled", ["cancelled", "lease twelve"], ["Original"]),
    ],
)
def test_an_extract_of_a_thread_begins_with_the_newest_message(name, now, gone):
    result = pipeline("extractive")(THREADS / f"{name}.txt")[0]
    assert result["kind"] == "thread"
    assert [words for words in now + gone if words in result["summary_text"]] == now
    assert now[0] in result["summary_text"].splitlines()[0]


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
