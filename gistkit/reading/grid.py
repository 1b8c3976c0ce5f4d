"""From the cells of a table, as any format lays them out, to rows that know their headers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from .pieces import Piece, piece

BULLET = "[•◦▪■●○‣⁃·\uf0a7\uf0b7]"  # The last two are Word's, in its symbol fonts.
_MARKER = regex.compile(rf"({BULLET}|[–*-])|[☐☑☒]|\(\w{{1,3}}\)|(?:\d{{1,2}}|[a-z]|[ivx]{{2,4}})[.)]")
_LONGEST_CELL = 300  # characters, for a cell of several paragraphs
_LONGEST_HEADER = 100  # characters
_AMOUNT = regex.compile(r"[(+−–-]?\p{Sc}? ?\(?[−–-]?\d[\d,. ]*\)? ?[%\p{Sc}]?\)?|[—–-]")
_YEAR = regex.compile(r"(?:\d\d?\.){0,2}(?:19|20)\d\d")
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


def cell_of(content: Sequence[Piece], width: int, height: int, *, is_header: bool, depth: int = 0) -> Cell:
    """The cell with these blocks, in a table that lies in `depth` quotations."""
    text = "\n".join(one.text for one in content)
    nests = any(one.block.kind in ("row", "heading") or one.block.depth > depth for one in content)
    frames = (nests and not is_header) or (len(content) > 1 and len(text) > _LONGEST_CELL)
    return Cell(text, width, height, is_header, content, frames)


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
        elif len(row) == 2 and not count and (marker := _MARKER.fullmatch(row[0].text)):  # a list
            is_box = marker[0] in "☐☑☒"
            yield piece(
                f"{marker[0]} " * is_box + row[1].text,
                "item",
                level=1,
                marker="•" if marker[1] or is_box else marker[0],
            )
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
    if _is_data(rows[0], rows[1]):
        return 0
    count = 1
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        divides = any(
            a is b and c is not d
            for (a, b), (c, d) in zip(pairwise(above), pairwise(row), strict=True)
            if a.text
        )
        if _is_data(row, below) or _is_title(row) or not (divides or not (row[0].text or above[0].text)):
            break
        count += 1
    return start + count


def _is_title(row: list[Cell]) -> bool:
    return all(cell is row[0] or not cell.text for cell in row)


def _is_marked(row: list[Cell]) -> bool:
    return not _is_title(row) and all(cell.is_header for cell in row if cell.text)


def _is_data(row: list[Cell], below: list[Cell]) -> bool:
    """Whether it plainly holds no headers: it has a label and its value, running text or figures."""
    if len(row) == 2 and (row[0].text.endswith((":", "：")) or _MARKER.fullmatch(row[0].text)):
        return True
    return any(
        cell.frames or len(cell.text) > _LONGEST_HEADER or _is_figure(cell.text, under.text)
        for cell, under in zip(row, below, strict=True)
        if cell is not under
    )


def _is_figure(text: str, below: str) -> bool:
    """An amount, or digits in the form of those below, such as "4 - 20 years". A year may be a header."""
    shape = regex.sub(r"\d+", "0", text)
    return not _YEAR.fullmatch(text) and (
        bool(_AMOUNT.fullmatch(text)) or ("0" in shape and shape == regex.sub(r"\d+", "0", below))
    )
