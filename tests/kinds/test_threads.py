import datetime
from pathlib import Path

import pytest

from gistkit import pipeline
from gistkit.kinds.preparing import prepare
from gistkit.records import parse_record

THREADS = Path(__file__).parents[1] / "inputs" / "threads"


def read(name):
    return (THREADS / f"{name}.txt").read_text()


def said(value):
    return [(one.section, one.text) for one in prepare(parse_record(value)).sentences]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_quoted_history_becomes_messages_without_signatures(ending):
    text = read("quoted").replace("\n", ending)
    record = prepare(parse_record(text))
    assert [(one.heading, one.text) for one in record.sentences] == [
        ("Message", "Sorry, one more change: the demo will be on Thursday at 3pm, in the board room."),
        ("Message", "I will send the slides the evening before."),
        ("Message from Sales, 3 March 2026", "Wednesday does not work for the client."),
        ("Message from Sales, 3 March 2026", "Can we move it?"),
        ("Message from Sales, 3 March 2026", "They also want to see the new export feature."),
        ("Message from Product, 2 March 2026", "The demo is on Wednesday at 10am."),
        ("Message from Product, 2 March 2026", "We need a projector and lunch for six people."),
    ]
    for one in record.sentences:
        assert text[one.start : one.end].replace(">", "").split() == one.text.split()


def test_the_order_of_the_file_does_not_matter():
    messages = [f"From: {part}".strip() for part in read("outlook").split("From: ")[1:]]
    newest_first = said(read("outlook"))
    assert said("\n\n".join(reversed(messages))) == newest_first
    assert said({"documents": [messages[1], messages[2], messages[0]]}) == newest_first
    assert newest_first[0][1].startswith("The move is now set for Friday 22 May")


def test_a_quoted_copy_of_another_file_is_read_once():
    first = {
        "text": "From: a@example.org\nSubject: Keys\n\nThe keys are at the desk.",
        "date": datetime.date(2026, 1, 5),
    }
    reply = "From: b@example.org\nSubject: Re: Keys\n\n> The keys are at the desk.\n\nI took them home."
    assert said({"documents": [{"text": reply, "date": "2026-01-06"}, first]}) == [
        (0, "I took them home."),
        (1, "The keys are at the desk."),
    ]


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("Hi team,\nIt is done.\nThanks,\nOps\nOps Team | Example", ["It is done."]),
        (
            "It is done.\nThanks,\nbut the pump still leaks at the seal.",
            ["It is done.", "Thanks, but the pump still leaks at the seal."],
        ),
        ("Bring:\n- Rope\n- Tape", ["Bring:", "- Rope", "- Tape"]),
        ("Approved", ["Approved"]),
        ("It is done.\n\nBest,\nOps\n\nPS: The bill is due.", ["It is done.", "PS: The bill is due."]),
        ("The offer is confidential until Monday.", ["The offer is confidential until Monday."]),
    ],
)
def test_only_what_is_no_content_is_dropped(body, kept):
    assert [text for _, text in said(f"From: Ops\nSubject: Pump\n\n{body}")] == kept


@pytest.mark.parametrize("method", [None, "extractive"])
@pytest.mark.parametrize(
    ("name", "now", "gone"),
    [
        ("outlook", ["22 May", "4,100"], ["12 May", "5,300", "confidential", "Subject", "Facilities"]),
        ("quoted", ["Thursday at 3pm"], ["10am", "iPhone", "Head of"]),
        ("oldest-first", ["canteen", "$10"], ["park", "$15", "addressee", "thanks"]),
        ("cancelled", ["cancelled", "lease twelve"], ["9,000", "go ahead", "Original"]),
    ],
)
def test_the_latest_state_wins(method, name, now, gone):
    result = pipeline(method)([read(name)])[0]
    assert result["kind"] == "thread"
    assert [words for words in now + gone if words in result["summary_text"]] == now


def test_what_comes_from_an_earlier_message_says_so():
    summary = pipeline()([read("quoted")])[0]["summary_text"]
    assert "the evening before. Earlier: Wednesday does not work" in summary


def test_a_question_sees_the_old_state_only_if_it_asks_for_it():
    def seen(query):
        return " ".join(
            one.text for one in prepare(parse_record(read("outlook"), query=query)).up_to_date().sentences
        )

    assert "12 May" not in seen("When is the move?")
    assert "12 May" in seen("When was the move first planned?")
