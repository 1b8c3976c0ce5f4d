import bz2
import csv
import gzip
import io
import json
import lzma
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gistkit.reading import read_records, read_rows, streams, tables
from gistkit.reading.rows import read_predictions, read_references

INPUTS = Path(__file__).parents[1] / "inputs"
RECORDS = [
    {"id": "007", "document": 'The café said "no", twice.\nIt closes; so be it.', "summary": "Café closes."},
    {"id": "008", "document": "Buses will take the long way.", "summary": "A detour."},
]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def table(header=("id", "document", "summary"), records=RECORDS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *(record.values() for record in records)])
    return text.getvalue()


FORMS = {
    "plain.jsonl": JSONL,
    "windows.jsonl": JSONL.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "a.jsonl.gz": gzip.compress(JSONL.encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "A.JSONL.BZ2": bz2.compress(JSONL.encode()),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"data": RECORDS}),
    "lines.json": JSONL,
    "plain.csv": table(),
    "a.csv.gz": gzip.compress(table().encode()),
    "semicolons.csv": ("sep=;\r\n" + table(delimiter=";")).encode("utf-8-sig"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "names.tsv": table((" ID", "Article ", "HIGHLIGHTS"), delimiter="\t"),
    "title.csv": "Summary,,\n,,\n\n" + table() + ",,\n",
    "joined.csv": table(records=RECORDS[:1]) + table(records=RECORDS[1:]),
    "mac.csv": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_records(write, name):
    assert read_records(write(name, FORMS[name])) == RECORDS


def test_the_spreadsheet_sample():
    rows = list(read_rows(INPUTS / "spreadsheet.csv"))
    assert [(row.id, row.line) for row in rows] == [("007", 4), ("008", 8)]
    assert rows[0].record["summary"] == "Bridge to close for nine months."
    assert rows[1].record["document"].endswith("will not be affected.")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("sample", [700, 701, 702])
def test_a_table_longer_than_the_encoding_sample(write, monkeypatch, encoding, sample):
    monkeypatch.setattr(tables, "_SAMPLE_BYTES", sample)
    texts = [
        line + "。" for line in (INPUTS / "chinese.txt").read_text("utf-8").replace("\n", "").split("。")[:-1]
    ] * 3
    path = write("a.csv", table(["text"], [{"text": text} for text in texts]).encode(encoding))
    assert [record["document"] for record in read_records(path)] == texts


def test_one_column_keeps_its_unquoted_commas(write):
    assert read_records(write("a.csv", "text\nOne, two; three.\n")) == [
        {"id": "1", "document": "One, two; three."}
    ]


def test_parquet_with_typed_cells(tmp_path):
    import datetime

    import pyarrow.parquet

    cells = {
        "id": [1, 2],
        "text": ["A b.", "C d."],
        "query": ["", "why"],
        "date": [datetime.date(2024, 2, 3), None],
    }
    pyarrow.parquet.write_table(pyarrow.table(cells), tmp_path / "a.parquet")
    assert read_records(tmp_path / "a.parquet") == [
        {"id": 1, "document": "A b.", "date": "2024-02-03"},
        {"id": 2, "document": "C d.", "query": "why"},
    ]


def test_a_mapping_outranks_known_names_and_reaches_into_objects(write):
    path = write("a.jsonl", json.dumps({"text": "No.", "Body": "Yes.", "meta": {"key": 5}}))
    assert read_records(path, columns={"document": "body", "id": "meta.key"}) == [
        {"id": 5, "document": "Yes."}
    ]


def test_cells_that_hold_lists(write):
    row = {
        "documents": json.dumps([{"text": "A b.", "date": "3 Feb 2024"}, "C d."]),
        "guidance": "One.\nTwo.",
    }
    assert read_records(write("a.csv", table(row, [row]))) == [
        {
            "id": "1",
            "documents": [{"text": "A b.", "date": "2024-02-03"}, {"text": "C d."}],
            "guidance": ["One.", "Two."],
        }
    ]


def test_an_ambiguous_date_is_refused_or_settled(write):
    path = write("a.jsonl", json.dumps({"documents": [{"text": "A b.", "date": "03/02/2024"}]}))
    with pytest.raises(ValueError, match=r"line 1: .*03/02/2024.* ambiguous"):
        read_records(path)
    assert read_records(path, dayfirst=True)[0]["documents"][0]["date"] == "2024-02-03"
    assert read_records(path, dayfirst=False)[0]["documents"][0]["date"] == "2024-03-02"


def test_a_lone_document_does_without_its_unreadable_date(write, caplog):
    records = read_records(write("a.csv", "text,date\nA b.,soon\nC d.,later\nE f.,\n"))
    assert ["date" in record for record in records] == [False] * 3
    assert len(caplog.messages) == 1 and "'soon'" in caplog.text


def test_bad_json_lines_leave_the_others(write):
    good = b'{"document": "Caf\xc3\xa9."}'
    lines = [
        good,
        b"{oops",
        b"",
        b"[1]",
        b"[" * 100_000,
        b'{"id": "x", "document": " "}',
        b'{"document": "\xe9"}',
    ]
    rows = list(read_rows(write("a.jsonl", b"\n".join([*lines, b'{"document": 5}', good]))))
    assert [row.line for row in rows] == [1, 2, 4, 5, 6, 7, 8, 9]
    assert rows[0].record["document"] == rows[-1].record["document"] == "Café."
    causes = [
        "not valid JSON",
        "JSON object",
        "nested too deeply",
        "document is empty",
        "0xe9",
        "must be a text",
    ]
    for row, cause in zip(rows[1:-1], causes, strict=True):
        assert cause in row.error
    assert rows[4].id == "x"


def test_bad_table_rows_leave_the_others(write):
    rows = list(read_rows(write("a.csv", 'id,text\n1,One, two.\n2,Fine.\n3,"Open.\n4,Lost.\n')))
    assert [(row.line, row.record.get("document")) for row in rows] == [(2, None), (3, "Fine."), (4, None)]
    assert "3 cells" in rows[0].error and "quotation mark" in rows[2].error


def test_rows_over_the_limit(write, monkeypatch):
    path = write("a.jsonl", json.dumps({"document": "a" * 5_000_001}) + '\n{"document": "Fine."}')
    for line_limit in (streams.MAX_LINE_CHARACTERS, 1000):
        monkeypatch.setattr(streams, "MAX_LINE_CHARACTERS", line_limit)
        long, fine = read_rows(path)
        assert "5,000,000" in long.error
        assert (fine.line, fine.error) == (2, None)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "key,story\n1,A b.\n", {}, "no 'document' column; the columns are 'key', 'story'"),
        (
            "a.csv",
            "id,text\n1,A b.\n",
            {"require": ["summary"]},
            "no 'summary' column; the columns are 'id', 'text'",
        ),
        ("a.csv", "text,summary\nA b.,\n", {"require": ["summary"]}, "line 2: The row's summary is empty"),
        ("a.csv", "text,article\nA.,B.\n", {}, "Both 'text' and 'article'"),
        ("a.csv", "text,text\nA.,B.\n", {}, "two columns named 'text'"),
        ("a.csv", "id,text\n", {}, "no rows"),
        ("a.csv", "id,text\n1,A.\n", {"columns": {"query": "ask"}}, "no column 'ask'"),
        ("a.jsonl", JSONL, {"columns": {"query": "ask"}}, "no column 'ask'"),
        ("a.jsonl", JSONL, {"columns": {"body": "document"}}, "Unknown field 'body'"),
        ("a.jsonl", '{"document": "A.", "query": " "}', {}, "line 1: The query is blank"),
        ("a.jsonl", "", {}, "no rows"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.json", '[\n{"document": }]', {}, "line 2"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-20], {}, "cut short"),
        ("a.jsonl.xz", "not compressed at all", {}, "damaged"),
        ("a.parquet", "text", {}, "not a readable Parquet"),
        ("a.xlsx", "PK", {}, "not a readable workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(write, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        read_records(write(name, content), **options)


def test_a_missing_file_is_not_looked_up_on_the_hub():
    with pytest.raises(FileNotFoundError, match=r"news\.jsonl does not exist"):
        read_records("data/news.jsonl")


def test_a_folder_of_splits_and_a_limit(write, tmp_path):
    write("test.jsonl", JSONL + "broken")
    assert read_records(tmp_path, split="test", limit=2) == RECORDS


def test_a_hub_set(monkeypatch):
    import datasets

    def load(path, name, split):
        assert (path, name) == ("someone/news", "3.0.0")
        splits = {key: datasets.Dataset.from_dict({"article": [key]}) for key in ("train", "test")}
        return splits[split] if split else splits

    monkeypatch.setattr(datasets, "load_dataset", load)
    assert read_records("someone/news", name="3.0.0", split="test") == [{"id": "1", "document": "test"}]
    with pytest.raises(ValueError, match="splits train, test"):
        read_records("someone/news", name="3.0.0")


def test_predictions_may_be_empty_and_references_need_no_document(write):
    path = write("a.csv", "id,prediction,reference\n1,,A b.\n")
    assert read_predictions(path) == [{"id": "1", "summary_text": ""}]
    assert read_references(path) == [{"id": "1", "references": ["A b."], "document": None}]


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.text(',;\t"\r\n a', max_size=20), st.sampled_from(",;\t"))
def test_any_cell_survives_a_table(write, text, delimiter):
    records = [{"id": "1", "document": f"A{text}", "summary": "B"}]
    assert read_records(write("a.csv", table(records=records, delimiter=delimiter))) == records


def test_a_list_named_jsonl_is_told_its_right_name(tmp_path):
    (tmp_path / "rows.jsonl").write_text('[\n  {"document": "It shut."}\n]')
    with pytest.raises(ValueError, match=r"rename it to end in \.json"):
        read_records(tmp_path / "rows.jsonl")


def test_a_stray_nul_does_not_spoil_a_table(tmp_path):
    text = "The bridge shut on Monday, and the buses now use the ring road. " * 3 + "It\0 opens in May."
    (tmp_path / "rows.csv").write_text(f'id,text\n1,"{text}"\n')
    assert read_records(tmp_path / "rows.csv") == [{"id": "1", "document": text}]
