import datetime

import pytest

from gistkit.records import MAX_RECORD_CHARACTERS, Document, Record, parse_record


def test_a_text_is_a_record():
    assert parse_record("It shut.") == Record((Document("It shut."),))


def test_a_full_row():
    row = {
        "id": "007",
        "documents": [{"text": "One. Two.", "date": "3 Feb 2024", "title": "T"}, "Three."],
        "query": "why",
        "guidance": "One.",
        "summary": "loses",
        "references": ["a", "b"],
        "other": object(),
    }
    record = parse_record(row)
    documents = (Document("One. Two.", datetime.date(2024, 2, 3), "T"), Document("Three."))
    assert record == Record(documents, "007", "why", ("One.",), ("a", "b"))
    assert [(s.text, s.document, s.start) for s in record.sentences] == [
        ("One.", 0, 0),
        ("Two.", 0, 5),
        ("Three.", 1, 0),
    ]


def test_none_counts_as_absent():
    row = dict.fromkeys(["id", "document", "query", "guidance", "references"])
    row |= {"documents": [{"text": "Go.", "date": None, "title": None}], "summary": "S"}
    assert parse_record(row) == Record((Document("Go."),), references=("S",))


def test_keywords_override_the_record():
    record = parse_record({"document": "Go.", "query": "old", "guidance": ["old"]})
    changed = parse_record(record, query="new", guidance=[], language="en")
    assert (changed.query, changed.guidance, changed.language) == ("new", (), "en")
    assert parse_record(record) is record


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (b"bytes", "not bytes"),
        ({"text": "Go."}, 'neither "document" nor "documents"'),
        ({"document": "Go.", "documents": ["Go."]}, "both"),
        ({"document": 3}, '"document" must be a text, not int'),
        ({"documents": "Go."}, '"documents" must be a list'),
        ({"documents": [{"title": "T"}]}, 'no "text"'),
        ({"documents": []}, "no text to summarize"),
        (" === \n", "no text to summarize"),
        ({"document": "Go.", "query": " "}, "query is blank"),
        ({"document": "Go.", "guidance": [1]}, '"guidance" must be'),
        ({"document": "Go.", "id": [1]}, '"id" must be'),
        ({"documents": [{"text": "Go.", "date": "soon"}]}, "'soon'"),
    ],
)
def test_refusals(value, message):
    with pytest.raises(ValueError, match=message):
        parse_record(value)


def test_the_limit_covers_all_documents():
    half = "a" * (MAX_RECORD_CHARACTERS // 2)
    assert len(parse_record({"documents": [half, half]}).documents) == 2
    with pytest.raises(ValueError, match="5,000,001 characters"):
        parse_record({"documents": [half, half + "a"]})
