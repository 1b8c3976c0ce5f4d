import datetime
from itertools import permutations
from pathlib import Path

import pytest

from gistkit.records import parse_record
from gistkit.structure.sentences import structured
from gistkit.writing.prompted import as_draft

THREADS = Path(__file__).parents[1] / "inputs" / "threads"


def read(name):
    return (THREADS / f"{name}.txt").read_text()


def sentences(value):
    return structured(parse_record(value)).sentences


def said(value):
    return [(one.section, one.text) for one in sentences(value) if not one.is_minor]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_quoted_history_becomes_messages_with_their_senders(ending):
    text = read("quoted").replace("\n", ending)
    assert [(one.speaker, one.time, one.text) for one in sentences(text) if not one.is_minor] == [
        (None, None, "Hi both,"),
        (None, None, "Sorry, one more change: the demo will be on Thursday at 3pm, in the board room."),
        (None, None, "I will send the slides the evening before."),
        ("Sales", "2026-03-03 10:14", "Wednesday does not work for the client."),
        ("Sales", "2026-03-03 10:14", "Can we move it?"),
        ("Sales", "2026-03-03 10:14", "They also want to see the new export feature."),
        ("Sales", "2026-03-03 10:14", "Sent from my iPhone"),
        ("Product", "2026-03-02 16:02", "Hello,"),
        ("Product", "2026-03-02 16:02", "The demo is on Wednesday at 10am."),
        ("Product", "2026-03-02 16:02", "We need a projector and lunch for six people."),
    ]
    for one in sentences(text):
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
    ("body", "signature"),
    [
        ("It is done.\nThanks,\nOps\nOps Team | Example", ["Thanks, Ops", "Ops Team | Example"]),
        ("Es ist fertig.\n\nViele Grüße,\nBetrieb", ["Viele Grüße, Betrieb"]),
        ("It is done.\n\nOps\n\nThis is confidential.", ["Ops", "This is confidential."]),
        ("It is done.\n-- \nThe pump crew", ["The pump crew"]),
        ("It is done.\nThanks,\nbut the pump still leaks at the seal.", []),
        ("It is done.\n\n--\n\nThe bill is due.", []),
        ("Approved", []),
        ("It is done.\n\nBest,\nOps\n\nPS: The bill is due.", ["Best, Ops"]),
        ("Our registered office moves. To unsubscribe is free.", []),
    ],
)
def test_a_signature_is_labelled_and_nothing_is_removed(body, signature):
    found = sentences(f"From: Ops\nSubject: Pump\n\n{body}")
    assert [one.text for one in found if one.is_minor] == signature
    assert " ".join(one.text for one in found).split() == body.replace("--", "").split()


@pytest.mark.parametrize(
    "form",
    [
        "{name}: {words}\n",
        "**{name}:** {words}\n\n",
        "[10:0{n}] {name}: {words}\n",
        "[12/03/2026, 10:1{n}:05] {name}: {words}\n",
        "12.03.26, 10:1{n} - {name}: {words}\r\n",
        "{name}   0:0{n}\n{words}\n\n",
        "{name} (00:0{n}): {words}\n",
        "{name}：{words}\n",
    ],
)
@pytest.mark.parametrize(
    "name", ["van der Post", "sales desk | north", "+44 7700 900123", "Ops 🌻", "主持人", "iPhone"]
)
def test_a_speaker_is_any_label_in_the_recurring_position(form, name):
    turns = [("Chair", "Is it fixed?"), (name, "I broke it."), ("Chair", "Then mend it."), ("Ops", "I will.")]
    text = "".join(form.format(name=who, words=words, n=n) for n, (who, words) in enumerate(turns))
    assert [(one.speaker, one.spoken) for one in sentences(text)] == turns


@pytest.mark.parametrize(
    "text",
    [
        "Name: Kettle\nColour: red\nSize: large",
        "From: Leeds\nTo: York\n\nThe train takes half an hour.",
        "Note: updated.\nThe bridge is shut. It opens in May.\nBuses go round.\nSource: the council.",
        'The mayor left.\n\nOn 3 March 2025, the chief engineer wrote:\n\n"The bridge is safe."',
    ],
)
def test_labels_in_prose_are_no_speakers_or_senders(text):
    assert {(one.speaker, one.message) for one in sentences(text)} == {(None, None)}


def test_speech_loses_only_spaces_and_bracketed_noises():
    chat = "Chair: Um , is the {vocalsound} pump fixed ? I need it .\nOps: {vocalsound}"
    chat += "\nOps: It 's it 's fixed\nChair: Good ."
    assert [(one.text, chat[one.start : one.end]) for one in sentences(chat)] == [
        ("Chair: Um, is the pump fixed?", "Um , is the {vocalsound} pump fixed ?"),
        ("Chair: I need it.", "I need it ."),
        ("Ops: It's it's fixed", "It 's it 's fixed"),
        ("Chair: Good.", "Good ."),
    ]


def test_plain_text_has_headings_and_items():
    text = (
        "1. Scope\n\nThe pool is open.\n\nWhat to bring\n\nBring these:\n- A towel\n- A lock\n\nThat is all."
    )
    assert [(one.block.kind, one.heading, one.text) for one in sentences(text)][1:] == [
        ("paragraph", "1. Scope", "The pool is open."),
        ("heading", "What to bring", "What to bring"),
        ("paragraph", "What to bring", "Bring these:"),
        ("item", "What to bring", "A towel"),
        ("item", "What to bring", "A lock"),
        ("paragraph", "What to bring", "That is all."),
    ]


def test_a_message_without_a_header_is_from_the_sender_who_signed_it():
    assert sentences(read("cancelled"))[0].speaker == "IT"
    assert sentences(read("cancelled").replace("\nIT\n", "\nCheers\n", 1))[0].speaker is None


def test_german_ordinals_end_no_sentence_in_a_source_or_a_reply():
    texts = [
        "Die Bibliothek bleibt vom 3. bis zum 21. Juni wegen einer Renovierung geschlossen.",
        "Ab dem 24. Juni ist sie auch samstags von 10 bis 14 Uhr geöffnet.",
    ]
    assert [one.text for one in sentences(" ".join(texts))] == texts
    assert as_draft(" ".join(texts), False, None) == texts
    assert as_draft("\n".join(texts), False, None) == texts


def archive(*messages):
    return "\n\n".join(
        f"From: {name} <{name.lower()}@example.org>\nDate: Tue, 3 Mar 2026 {time}\nSubject: Van\n\n{body}"
        for name, time, body in messages
    )


def by_whom(text):
    """Oldest first."""
    return [(one.speaker, one.text) for one in sorted(sentences(text), key=lambda one: -one.section)]


PLAN = "We will hire the blue van on Friday, and load it at noon."
POSTS = [
    ("Ann", "09:00:00 +0000", f"{PLAN} Any doubts?"),
    ("Bo", "09:10:00 +0000", "> We will hire the blue van\n\nThe blue one is too small."),
    ("Cy", "09:20:00 +0000", f"Then take the red one.\n\n> {PLAN}\n> Any doubts?"),
    (
        "Di",
        "04:30:00 -0500",
        ">> We will hire the blue van\n> The blue one is too small.\n\nI have booked it.",
    ),
]


@pytest.mark.parametrize("order", [*permutations(range(4))])
def test_an_answer_under_a_quotation_is_by_the_sender_in_the_header_above_both(order):
    assert by_whom(archive(*(POSTS[n] for n in order))) == [
        ("Ann", PLAN),
        ("Ann", "Any doubts?"),
        ("Bo", "The blue one is too small."),
        ("Cy", "Then take the red one."),
        ("Di", "I have booked it."),
    ]


def test_a_quotation_that_ends_a_message_is_not_answered_by_the_next():
    last = sentences(
        archive(POSTS[0], POSTS[2], ("Bo", "09:40:00 +0000", "I would much rather take the train."))
    )[0]
    assert "Any doubts?" not in [one.text for one in last.needs]


def test_under_original_message_a_header_is_the_quotations_own():
    text = archive(("Bo", "09:10:00 +0000", "See below.\n\n----- Original Message -----"))
    text += "\n" + archive(("Ann", "09:00:00 +0000", f"> {PLAN}\n\nThe blue one is too small."))
    assert by_whom(text) == [("Ann", PLAN), ("Bo", "See below."), ("Bo", "The blue one is too small.")]


def test_quoted_lines_that_were_run_together_are_read_once_and_a_menu_path_stays():
    reply = f"Book it under Travel > Vans > Day hire. Bo > {PLAN} > Any doubts?"
    text = archive(POSTS[0], ("Bo", "09:10:00 +0000", reply))
    assert by_whom(text)[2:] == [("Bo", "Book it under Travel > Vans > Day hire."), ("Bo", "Bo")]
    assert all(text[one.start : one.end] == one.text for one in sentences(text))


def test_a_menu_path_that_a_reply_repeats_is_no_quotation():
    asked, reply = (f"{start} Travel > Vans > Day hire in town." for start in ("Look under", "I cannot find"))
    text = archive(("Ann", "09:00:00 +0000", asked), ("Bo", "09:10:00 +0000", reply))
    assert by_whom(text) == [("Ann", asked), ("Bo", reply)]
