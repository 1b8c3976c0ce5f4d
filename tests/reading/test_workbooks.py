import datetime

import pytest
import xlsxwriter

from gistkit.reading import read_records, read_rows
from gistkit.reading.rows import read_references
from gistkit.reading.sources import content_digest


@pytest.fixture
def save(tmp_path):
    def save(name="a.xlsx", **sheets):
        with xlsxwriter.Workbook(tmp_path / name, {"default_date_format": "dd/mm/yyyy"}) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
        return tmp_path / name

    return save


def test_cells_read_as_in_a_csv_file(save):
    rows = [
        [None, "Board papers"],
        [],
        [None, "ID", "Text", "Summary", "Date"],
        [None, "007", "It shut.\r\nIt opens.", "Shut.", datetime.date(2024, 2, 3)],
        [],
        [None, 8, "It costs more.", 4.5, datetime.datetime(2024, 3, 2, 10, 30)],
    ]
    assert read_records(save(Sheet1=rows)) == [
        {"id": "007", "document": "It shut.\r\nIt opens.", "summary": "Shut.", "date": "2024-02-03"},
        {"id": "8", "document": "It costs more.", "summary": "4.5", "date": "2024-03-02"},
    ]


def test_a_bad_row_has_the_number_that_the_sheet_shows(save):
    rows = list(read_rows(save(Sheet1=[[], ["id", "text"], [1, "It shut."], [2, " "]])))
    assert [(row.place, row.error) for row in rows] == [
        ("row 3", None),
        ("row 4", "The row's document is empty."),
    ]


def test_the_first_sheet_with_the_columns_is_read_and_the_others_are_named(save, caplog):
    path = save(About=[["Made in May"]], Rows=[["text", "summary"], ["It shut.", "Shut."]], Empty=[])
    assert read_references(path, split="test") == [
        {"id": "1", "references": ["Shut."], "document": "It shut."}
    ]
    assert len(caplog.messages) == 1
    assert "the sheet 'About'" in caplog.text


def test_a_split_names_a_sheet(save):
    path = save(Train=[["text"], ["One."]], Test=[["text"], ["Two."]])
    assert read_records(path, split="test") == [{"id": "1", "document": "Two."}]
    assert content_digest(str(path), "train", None) != content_digest(str(path), "test", None)
    with pytest.raises(ValueError, match="no sheet 'dev': choose one of Train, Test"):
        read_records(path, split="dev")


def test_in_a_folder_of_splits_a_table_goes_before_its_workbook(save, tmp_path):
    save("test.xlsx", Sheet1=[["text"], ["One."]])
    assert read_records(tmp_path, split="test")[0]["document"] == "One."
    (tmp_path / "test.csv").write_text("text\nTwo.\n")
    assert read_records(tmp_path, split="test")[0]["document"] == "Two."


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "no rows"), ([["body"], ["A."]], "no 'document' column"), ([["text", "text"]], "two columns")],
)
def test_refusals(save, rows, message):
    with pytest.raises(ValueError, match=message):
        read_records(save(Sheet1=rows))
