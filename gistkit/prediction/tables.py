"""A run's results as a CSV file or a workbook, beside the user's own columns."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gistkit.reading import Row
from gistkit.tokenization.words import join_sentences

logger = logging.getLogger(__name__)

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits

_VERDICTS = {True: "supported", False: "unsupported", None: "unchecked"}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# What a spreadsheet shows unchanged as a number: not 007, 1.50 or a card's sixteen digits.
_NUMBER = re.compile(r"(?=.{1,11}\Z)(?:0|-?[1-9][0-9]*|-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9])")

Results = Callable[[], Iterable[Mapping[str, Any]]]


def table_lines(rows: Iterable[Row], results: Results) -> Iterator[list[str]]:
    """The header, and a line for each row. The rows and the results are read twice, and never held."""
    own = [*dict.fromkeys(name for row in rows for name in row.cells)]
    titles = [*dict.fromkeys(title for result in results() for title in _sections(result))]
    yield [*map(_text, _with_distinct(own, ["summary_text", *titles, "verdict", "error"]))]
    for row, result in zip(rows, results(), strict=True):
        sections = _sections(result)
        cells = [
            *(row.cells.get(name) for name in own),
            result.get("summary_text"),
            *(join_sentences(sections.get(title, ())) for title in titles),
            _verdict(result),
            result.get("error"),
        ]
        yield [*map(_text, cells)]


def write_csv(path: Path, lines: Iterable[Sequence[str]]) -> None:
    """Excel needs the byte order mark to read UTF-8. An apostrophe keeps a cell from being a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for line in lines:
            writer.writerow(f"'{c}" if _FORMULA.match(c) and not _NUMBER.fullmatch(c) else c for c in line)


def write_xlsx(path: Path, lines: Iterable[Sequence[str]]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    cut = 0
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            sheet, bold = book.add_worksheet("Summaries"), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            for row, line in enumerate(lines):
                if len(line) > SHEET_COLUMNS:
                    raise ValueError(f"A workbook holds {SHEET_COLUMNS:,} columns: write a .csv file.")
                if not row:
                    sheet.set_column(0, len(line) - 1, 30)
                for column, text in enumerate(line):
                    if _NUMBER.fullmatch(text):
                        sheet.write_number(row, column, float(text))
                    elif text:
                        kept = _within_cell(text)
                        cut += kept != text
                        sheet.write_string(row, column, kept, None if row else bold)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError
    if cut:
        logger.warning(
            f"Cells cut to Excel's {CELL_CHARACTERS:,} characters: {cut:,}. A .csv file keeps them whole."
        )


WRITERS = {".csv": write_csv, ".xlsx": write_xlsx}


def _within_cell(text: str) -> str:
    """Excel counts in UTF-16, where an emoji is two characters."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_CHARACTERS:
        return text
    return units[: 2 * CELL_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"


def _sections(result: Mapping[str, Any]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {title: [] for title in result.get("sections", ())}
    for sentence in result.get("sentences", ()):
        if title := sentence.get("section"):
            sections.setdefault(title, []).append(sentence["text"])
    return sections


def _verdict(result: Mapping[str, Any]) -> str:
    if "error" in result:
        return ""
    return "unanswered" if result.get("answered") is False else _VERDICTS[result.get("supported")]


def _with_distinct(own: Sequence[str], added: Iterable[str]) -> list[str]:
    """The user's columns keep their names. A second "summary" becomes "Summary (2)"."""
    names = [*own]
    for name in added:
        taken, free, number = {one.casefold() for one in names}, name, 1
        while free.casefold() in taken:
            number += 1
            free = f"{name} ({number})"
        names.append(free)
    return names


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value).encode(errors="replace").decode()  # JSON can hold surrogates.
