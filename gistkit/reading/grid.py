"""From the cells of a table, as any format lays them out, to rows that know their headers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from .pieces import Piece, piece

_LONGEST_HEADER = 100  # characters
_AMOUNT = regex.compile(r"[(+−–-]?\p{Sc}? ?\(?[−–-]?\d[\d,. ]*\)? ?[%\p{Sc}]?\)?|[—–-]")
_YEAR = regex.compile(r"(?:19|20)\d\d")
_OPENING, _CLOSING = regex.compile(r"\(?[A-Z]{0,2}\p{Sc}\(?|\("), regex.compile(r"[)%]{1,2}")


@dataclass(eq=False)
class Cell:
    """`content` has its blocks. `frames` says that it holds a part of the page, such as a whole article."""

    text: str
    width: int = 1
    height: int = 1
    is_header: bool = False
    content: Sequence[Piece] = ()
    frames: bool = False


def table_rows(rows: Sequence[Sequence[Cell]]) -> Iterator[Piece]:
    """A table's rows. As in HTML, a place that a merged cell covers has no cell of its own in `rows`."""
    grid = [_with_signs_joined(row) for row in _spread(rows)]
    grid = _without_spacers([row for row in grid if any(cell.text for cell in row)])
    count = _header_count(grid)
    headers: list[list[Cell]] = []
    shown: set[Cell] = set()
    for index, row in enumerate(grid):
        cells = list(dict.fromkeys(row))
        if len(cells) == 1 or any(cell.frames for cell in cells) or (index < count and _is_title(row)):
            for cell in cells:
                if cell.text and cell not in shown:
                    yield from cell.content or [piece(cell.text)]
        else:
            is_header = index < count or (len(headers) > 0 and _is_marked(row))
            if is_header:  # A later row of headers starts a new part of the table.
                headers = [*headers, row] if index < count else [row]
            columns = (
                " ".join(dict.fromkeys(_line(cell) for cell in column if cell.text))
                for column in zip(*headers, strict=True)
            )
            yield piece(
                "\t".join(_line(cell) for cell in cells),
                "row",
                cells=tuple(map(_line, row)),
                columns=() if is_header else tuple(columns),
                is_header=is_header,
            )
        shown.update(cells)


def _line(cell: Cell) -> str:
    return " ".join(cell.text.split())


def _spread(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    """Rows of one length, with a merged cell in each place that it covers."""
    places: list[dict[int, Cell]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in places[index]:
                column += 1
            for covered in places[index : index + cell.height]:
                covered.update(dict.fromkeys(range(column, column + cell.width), cell))
    width = max((max(row) + 1 for row in places if row), default=0)
    return [[row.get(column) or Cell("") for column in range(width)] for row in places]


def _with_signs_joined(row: list[Cell]) -> list[Cell]:
    """Financial tables align their figures by giving "$", ")" and "%" cells of their own."""
    for _ in range(2):  # A figure may have a sign on each side.
        for left, right in pairwise(cell for cell in dict.fromkeys(row) if cell.text):
            opens = _OPENING.fullmatch(left.text) and _AMOUNT.fullmatch(right.text)
            closes = _CLOSING.fullmatch(right.text) and _AMOUNT.fullmatch(left.text)
            if (opens or closes) and left in row and not right.is_header:
                joined = Cell(left.text + right.text)
                row = [joined if cell in (left, right) else cell for cell in row]
    return row


def _without_spacers(grid: list[list[Cell]]) -> list[list[Cell]]:
    """Without empty columns, and with two columns as one where they only place the same cells."""
    columns: list[list[Cell]] = []
    for column in zip(*grid, strict=True):
        pairs = (
            [(a, b) for a, b in zip(columns[-1], column, strict=True) if a.text and b.text] if columns else []
        )
        if pairs and all(a is b for a, b in pairs):
            columns[-1] = [a if a.text else b for a, b in zip(columns[-1], column, strict=True)]
        elif any(cell.text for cell in column):
            columns.append(list(column))
    return [list(row) for row in zip(*columns, strict=True)]


def _header_count(grid: list[list[Cell]]) -> int:
    """How many rows stand above the data: titles, and then headers."""
    start = next((index for index, row in enumerate(grid) if not _is_title(row)), len(grid))
    rows = grid[start:]
    if len(rows) < 2:
        return 0
    if any(cell.is_header for cell in rows[0]):
        marked, run = next(groupby(rows, _is_marked))
        count = len(list(run)) if marked else 0
        if count < len(rows):
            return start + count if count else 0
    if _is_data(rows[0]) or (any(cell.frames for cell in rows[1]) and not rows[2:]):
        return 0
    count = 1
    for above, row in pairwise(rows[:-1]):
        divides = any(
            a is b and c is not d
            for (a, b), (c, d) in zip(pairwise(above), pairwise(row), strict=True)
            if a.text
        )
        if _is_data(row) or _is_title(row) or not (divides or not (row[0].text or above[0].text)):
            break
        count += 1
    return start + count


def _is_title(row: list[Cell]) -> bool:
    return all(cell is row[0] or not cell.text for cell in row)


def _is_marked(row: list[Cell]) -> bool:
    return not _is_title(row) and all(cell.is_header for cell in row if cell.text)


def _is_data(row: list[Cell]) -> bool:
    """Whether it plainly holds no headers: it has an amount, a label with its value, or running text."""
    return row[0].text.endswith((":", "：")) or any(
        cell.frames
        or len(cell.text) > _LONGEST_HEADER
        or (_AMOUNT.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text))
        for cell in row
    )
