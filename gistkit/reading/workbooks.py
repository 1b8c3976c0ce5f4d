"""Rows of Excel and OpenDocument workbooks, read with calamine."""

import datetime
import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gistkit.records import Skipped

from .columns import Columns
from .isolation import UnreadableError
from .parsing import open_archive, parse, read_whole
from .streams import Cells, open_bytes
from .tables import HEADER_WITHIN, check_header, header_names, header_rank

logger = logging.getLogger(__name__)

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

Rows = list[tuple[int, list[str]]]  # The rows that are not empty, each with its number in the sheet.


def read_workbook(path: Path, columns: Columns, split: str | None) -> Iterator[Cells]:
    """The rows of the sheet named `split`, or else of the first that has the columns."""
    with open_bytes(path) as stream:
        data = read_whole(stream, path)
    sheets = parse(
        _sheets, data, split, name=path, kind="workbook", needs=("python_calamine",), size=path.stat().st_size
    )
    if not sheets:
        return
    usable = [name for name, rows in sheets.items() if _has_columns(_header(rows, columns)[1], columns)]
    if split and len(usable) > 1:
        raise ValueError(f"{path} has no sheet {split!r}: choose one of {', '.join(usable)} with --split.")
    chosen = (usable or list(sheets))[0]
    for name in sheets:
        if name != chosen:
            reason = f"only the sheet {chosen!r} is read, unless --split names another"
            logger.warning("%s", Skipped(str(path), f"the sheet {name!r}", reason))
    above, header = _header(sheets[chosen], columns)
    check_header(path, header, columns)
    for number, row in sheets[chosen]:
        if number > above and header_names(row) != header:
            values = {name: cell for name, cell in zip(header, row, strict=True) if name}
            yield Cells(number, values, unit="row", table=True)


def _header(rows: Rows, columns: Columns) -> tuple[int, list[str]]:
    early = [(number, header_names(row)) for number, row in rows[:HEADER_WITHIN]]
    return max(early, key=lambda row: header_rank([name for name in row[1] if name], columns))


def _has_columns(header: list[str], columns: Columns) -> bool:
    try:
        columns.require_in(columns.pick(dict.fromkeys(header)), header)
    except ValueError:
        return False
    return True


def _sheets(data: bytes, wanted: str | None) -> dict[str, Rows]:
    """The sheet that is wanted or, without one of that name, the visible sheets that are not empty."""
    import python_calamine as calamine

    if data.startswith(b"PK"):
        open_archive(data, count_tags=False)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        raise UnreadableError("is locked with a password: save an unlocked copy") from None
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    named = [sheet for sheet in listed if wanted and sheet.name.strip().casefold() == wanted.casefold()]
    sheets = {}
    for sheet in named or [sheet for sheet in listed if sheet.visible == calamine.SheetVisibleEnum.Visible]:
        grid = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        rows = ((number, list(map(_text, row))) for number, row in enumerate(grid, 1))
        if filled := [(number, row) for number, row in rows if any(cell.strip() for cell in row)]:
            sheets[sheet.name] = filled
    return sheets


def _text(cell: Any) -> str:
    """A cell as a CSV file would hold it. A workbook stores 7 as 7.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
