"""The tables of a PDF page. It marks none, so a table is a run of lines with wide gaps in them."""

from collections.abc import Iterator
from itertools import groupby

from ..grid import Cell, table_rows
from ..pieces import Piece
from .pdf_layout import overlap
from .pdf_lines import Line


def with_tables(lines: list[Line]) -> Iterator[Line | list[Piece]]:
    """The lines, with the rows of each table in place of its lines."""
    start = 0
    while start < len(lines):
        table = lines[start : _table_end(lines, start)]
        if sum(bool(line.cells) for line in table) > 1:
            yield list(table_rows(_cells(table)))
            start += len(table)
        else:
            yield lines[start]
            start += 1


def _table_end(lines: list[Line], start: int) -> int:
    """A line without gaps is in the table if it keeps to one column, as a cell's second line does."""
    end, cells = start, lines[start].cells
    for index in range(start, len(lines)) if cells else ():
        line = lines[index]
        drop = (lines[index - 1].y - line.y) / line.size if index > start else 1
        if not 0 < drop < 3 or not (line.cells or sum(overlap(line, cell) for cell in cells) < 2):
            break
        cells = line.cells or cells
        if line.cells or (
            end == index and drop < 1.5 and (line.left > cells[0].right or line.text[0].islower())
        ):
            end = index + 1
    return end


def _columns(cells: list[Line]) -> list[Line]:
    """Narrow cells make the columns. A cell that overlaps several of them is a merged one."""
    columns: list[Line] = []
    for cell in sorted(cells, key=lambda cell: cell.right - cell.left):
        under = [column for column in columns if overlap(cell, column)]
        if not under:
            columns.append(Line("", cell.left, cell.right, 0, 0))
        elif len(under) == 1:
            under[0].left, under[0].right = min(under[0].left, cell.left), max(under[0].right, cell.right)
    return sorted(columns, key=lambda column: column.left)


def _cells(lines: list[Line]) -> list[list[Cell]]:
    columns = _columns([cell for line in lines for cell in line.cells or [line]])
    rows: list[list[str]] = []
    spans: list[list[int]] = []  # For each column, which of the line's cells covers it.
    for line in lines:
        cells = line.cells or (line,)
        under = [[n for n, cell in enumerate(cells) if overlap(cell, column)] for column in columns]
        texts = [" ".join(cells[n].text for n in numbers) for numbers in under]
        wraps = (not line.cells and not texts[0]) or all(cell.text[0].islower() for cell in cells)
        if rows and wraps and not (texts[0] and len(cells) > 1):
            rows[-1] = [f"{above} {text}".strip() for above, text in zip(rows[-1], texts, strict=True)]
        else:
            rows.append(texts)
            spans.append([numbers[0] if numbers else -1 for numbers in under])
    return [
        [Cell(text, len(list(run))) for (text, _), run in groupby(zip(row, span, strict=True))]
        for row, span in zip(rows, spans, strict=True)
    ]
