"""`predict` into a CSV file or a workbook."""

import csv
import json
import zipfile

import pytest
from python_calamine import CalamineWorkbook
from tiny.routers import running

from gistkit import prediction

ROWS = [
    {"Ticket": "007", "text": "The bridge shut.", "cost": -5},
    {"Ticket": "008", "text": "桥关了。", "cost": 1.5},
    {"Ticket": "009", "text": "It opened,\nat last.", "tags": ["a"]},
]
HEADER = ["Ticket", "text", "cost", "tags", "summary_text", "verdict", "error"]
TABLE = [
    HEADER,
    ["007", "The bridge shut.", "-5", "", "THE BRIDGE SHUT.", "supported", ""],
    ["008", "桥关了。", "1.5", "", "桥关了。", "supported", ""],
    ["009", "It opened,\nat last.", "", '["a"]', "IT OPENED,\nAT LAST.", "supported", ""],
]


@pytest.fixture(params=["csv", "xlsx"])
def out(request, tmp_path):
    return tmp_path / f"out.{request.param}"


def shout(text):
    return {"summary_text": text.upper(), "supported": True}


def predict(out, summarize=shout, rows=ROWS, settings=(), **options):
    """Gives the texts that were summarized."""
    source, seen = out.with_name("in.jsonl"), []
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def run(batch):
        result = summarize(batch[0]["document"])
        seen.append(batch[0]["document"])
        return [result]

    prediction.predict(prediction.Rows(str(source)), out, running(run, 1), settings=dict(settings), **options)
    return seen


def load(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [*csv.reader(file)]
    grid = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    return [[cell if isinstance(cell, str) else f"{cell:g}" for cell in row] for row in grid]


def failing(text, error):
    def summarize(given):
        if given == text:
            raise error
        return shout(given)

    return summarize


def test_the_users_columns_come_back_with_the_results(out):
    predict(out)
    assert load(out) == TABLE


def test_each_section_has_a_column_and_no_name_is_used_twice(out):
    said = [("Summary", "It shut."), ("Actions", "Ann calls."), ("Actions", "Bo pays.")]
    sentences = [{"section": title, "text": text} for title, text in said]
    results = {
        "One.": {"summary_text": "All.", "sentences": sentences, "supported": False},
        "Two.": {"summary_text": "Two.", "sentences": [{"text": "Two."}], "supported": None},
        "Three.": {"summary_text": "Three.", "supported": True, "answered": False},
    }
    predict(out, results.get, [{"text": text, "summary": "Mine."} for text in [*results, " "]])
    assert load(out) == [
        ["text", "summary", "summary_text", "Summary (2)", "Actions", "verdict", "error"],
        ["One.", "Mine.", "All.", "It shut.", "Ann calls. Bo pays.", "unsupported", ""],
        ["Two.", "Mine.", "Two.", "", "", "unchecked", ""],
        ["Three.", "Mine.", "Three.", "", "", "unanswered", ""],
        [" ", "Mine.", "", "", "", "", "The row's document is empty."],
    ]


def test_no_cell_becomes_a_formula_or_markup(out):
    formulas = ["=SUM(A1)", "+44 20 a", "-2+A1", "@SUM(A1)", " =A1"]
    others = ["{=A1}", "<r>a & b</r>", "https://site.example", "a;=A1"]
    predict(
        out, lambda text: {"summary_text": text}, [{"text": text, "=A1": 1} for text in formulas + others]
    )
    mark = "'" if out.suffix == ".csv" else ""
    header, *lines = load(out)
    assert header[1] == f"{mark}=A1"
    assert [line[0] for line in lines] == [mark + text for text in formulas] + others
    assert [line[2] for line in lines] == [line[0] for line in lines]
    if out.suffix == ".xlsx":
        with zipfile.ZipFile(out) as book:
            assert b"<f" not in book.read("xl/worksheets/sheet1.xml")


def test_a_table_resumes_and_tries_failed_rows_again(out):
    texts = [row["text"] for row in ROWS]
    with pytest.raises(KeyboardInterrupt):
        predict(out, failing(texts[1], KeyboardInterrupt))
    assert predict(out, failing(texts[1], ValueError("Not now."))) == texts[2:]
    assert load(out)[2][-3:] == ["", "", "Not now."]
    assert predict(out) == texts[1:2]
    assert (predict(out), load(out)) == ([], TABLE)
    with pytest.raises(ValueError, match="--words changed"):
        predict(out, settings={"--words": 5})
    out.unlink()
    assert predict(out, settings={"--words": 5}) == texts


def test_a_table_that_the_user_made_or_edited_is_kept(out):
    for cause in ("is not from a run", "was edited"):
        out.write_text("my notes")
        with pytest.raises(ValueError, match=cause):
            predict(out)
        assert out.read_text() == "my notes"
        predict(out, overwrite=True)
        assert load(out) == TABLE


def test_only_a_workbook_cuts_a_long_cell_and_it_says_so(out, caplog):
    predict(out, rows=[{"text": "It shut.", "note": "🌉" * 20_000, "odd": "a\ud800"}])
    is_cut = out.suffix == ".xlsx"
    assert load(out)[1][1:3] == ["🌉" * 16_383 + "…" if is_cut else "🌉" * 20_000, "a?"]
    assert ("32,767 characters: 1." in caplog.text) == is_cut


def test_too_many_rows_for_a_workbook_are_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("gistkit.prediction.run.SHEET_ROWS", 3)
    with pytest.raises(ValueError, match="holds 2 rows, not 3"):
        predict(tmp_path / "out.xlsx", pytest.fail)
