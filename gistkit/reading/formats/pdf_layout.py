"""What the places of a PDF's lines say: which are running headers, columns and footnotes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import regex

from gistkit.tokenization.sentences import ends_sentence

from .draft import raised
from .pdf_lines import Line

LARGER = 1.15  # Type this much larger than the body's is a heading's, and this much smaller a footnote's.
_MARGIN = 0.2  # The share of a page's height, at its top and bottom, in which a header or footer may stand.
_MOST_MARGIN_ROWS = 3
_NARROWEST_COLUMN = 18  # characters; the cells of a table are mostly shorter
_NOTE_NUMBER = regex.compile(r"\d{1,3} ?(?=\p{Lu}\p{Ll})")
_PAGE_NUMBER = regex.compile(
    r"[-–—(\[ ]*(?:(?i:page) |第 ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?(?: ?页)?[-–—)\] ]*"
)


@dataclass
class Sheet:
    """A page's lines, between the heights `bottom` and `top`."""

    number: int
    lines: list[Line]
    bottom: float
    top: float


def usual_size(lines: Iterable[Line]) -> float:
    """The size of type that most of the text has."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def drop_running_lines(sheets: list[Sheet], size: float) -> None:
    """Remove the rows in the margins that other pages repeat, or that count the pages."""
    rows = [(sheet, row) for sheet in sheets for row in _margin_rows(sheet, size)]
    pages: dict[tuple[object, ...], set[int]] = defaultdict(set)
    for sheet, row in rows:
        for mark in _marks(sheet, row):
            pages[mark].add(sheet.number)
    enough = 2 if len(sheets) < 6 else 3  # Left and right pages may have a header each.
    running = {
        id(line)
        for sheet, row in rows
        if any(len(pages[mark]) >= enough for mark in _marks(sheet, row)) or _is_page_number(sheet, row)
        for line in row
    }
    if any(id(line) not in running for sheet in sheets for line in sheet.lines):
        for sheet in sheets:
            sheet.lines = [line for line in sheet.lines if id(line) not in running]


def _margin_rows(sheet: Sheet, size: float) -> Iterator[list[Line]]:
    """The few rows at the top and at the bottom that a gap sets apart from the rest."""
    downward = sorted(sheet.lines, key=lambda line: -line.y)
    rows = [list(row) for _, row in groupby(downward, lambda line: round(line.y))]
    for edge, inward in ((sheet.top, rows), (sheet.bottom, rows[::-1])):
        held: list[list[Line]] = []
        for index, row in enumerate(inward[:_MOST_MARGIN_ROWS]):
            depth = abs(edge - row[0].y) / (sheet.top - sheet.bottom or 1)
            if depth > _MARGIN:
                break
            outermost = depth < _MARGIN / 3
            if outermost or all(line.size < LARGER * size for line in row):
                held.append(row)
            last = index + 1 == len(inward)
            if outermost if last else abs(inward[index + 1][0].y - row[0].y) > 1.7 * size:
                yield from held
                held = []


def _marks(sheet: Sheet, row: list[Line]) -> Iterator[tuple[object, ...]]:
    """What a row shares with its like on other pages: its words, or a number that keeps step with them."""
    text, upper = " ".join(line.text for line in row), row[0].y > (sheet.top + sheet.bottom) / 2
    height = round((sheet.top - row[0].y if upper else sheet.bottom - row[0].y) / 4)
    yield height, text
    for number in regex.finditer(r"(?<!\d)\d{1,5}(?!\d)", text):
        step = int(number[0]) - sheet.number
        if not ends_sentence(text) or number.start():  # A footnote starts with its number.
            yield height, step, text[: number.start()], text[number.end() :]
        words = text.split()
        if number[0] in (words[0], words[-1]) and not ends_sentence(text):
            yield height, step  # beside the name of a chapter, which changes


def _is_page_number(sheet: Sheet, row: list[Line]) -> bool:
    numbers = regex.findall(r"\d+", row[0].text)
    bare = len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text) is not None
    return bare and (not numbers or int(numbers[0]) <= sheet.number)


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Columns one after the other, and the cells of a table's row as one line.

    Most programs write a page in reading order. Some write it across its columns, a row at a time.
    """
    steps = Counter(round(b.left) for a, b in pairwise(lines) if b.left > a.right)
    for gutter in sorted((x for x, count in steps.most_common(5) if count > 1), reverse=True):
        ordered: list[Line] = []
        for crosses, group in groupby(lines, lambda line, x=gutter - 2: line.left < x < line.right):  # type: ignore[misc]
            run = list(group)
            left = [line for line in run if line.left < gutter - 2]
            right = [line for line in run if line.left >= gutter - 2]
            ordered += left + right if not crosses and _are_columns(run, left, right) else run
        lines = ordered
    rows: list[Line] = []
    for line in lines:
        last = rows[-1] if rows else line
        if abs(line.y - last.y) < 0.7 * max(last.size, line.size) and line.left > last.left:
            rows[-1] = _joined(last, line)
        else:
            rows.append(line)
    return rows


def _joined(line: Line, more: Line) -> Line:
    gap = (more.left - line.right) / line.size
    if more.size < 0.9 * line.size and more.y - line.y > 0.2 * line.size and gap < 1:
        added = raised(more.text, line.text)
    else:
        added = ("\t" if gap > 2 else " " if gap > 0.5 or more.text[0].isalnum() else "") + more.text
    main = max(line, more, key=lambda part: len(part.text))
    cells = line.cells
    if added.startswith("\t"):
        cells = (*(cells or [line]), more)
    elif cells:
        cells = (*cells[:-1], replace(cells[-1], text=cells[-1].text + added, right=more.right))
    return Line(line.text + added, line.left, more.right, main.y, main.size, cells)


def _are_columns(run: list[Line], left: list[Line], right: list[Line]) -> bool:
    """Whether the run goes to and fro between two sides that are both running text."""
    on_right = set(map(id, right))
    returns = sum(id(a) in on_right and id(b) not in on_right for a, b in pairwise(run))
    return returns > 0 and _is_running_text(left) and _is_running_text(right)


def _is_running_text(lines: list[Line]) -> bool:
    widths = sorted(len(line.text) + len(regex.findall(r"\p{Han}", line.text)) for line in lines)
    stops = any(regex.search(r"\p{Sentence_Terminal}(?:\s|$)|。", line.text) for line in lines)
    return len(lines) > 1 and stops and widths[len(widths) // 2] >= _NARROWEST_COLUMN


def split_asides(lines: list[Line], size: float) -> tuple[list[Line], list[list[Line]]]:
    """A page's body, and what may interrupt a sentence: each footnote, and a box drawn after the body."""
    full = sorted((line for line in lines if line.size * 1.08 >= size), key=lambda line: line.y)
    body: list[Line] = []
    asides: list[list[Line]] = []
    for line in lines:
        small = line.size * 1.08 < size
        lowest = next((other for other in full if overlap(line, other)), line) if small else line
        if line.y >= lowest.y:
            body.append(line)
        elif (mark := _NOTE_NUMBER.match(line.text)) or not asides:
            asides.append([replace(line, text=line.text[mark.end() if mark else 0 :])])
        else:
            asides[-1].append(line)
    for index in range(len(body) - 1, len(body) // 2, -1):
        last, line = body[index - 1], body[index]
        if line.y > last.y + 3 * size and overlap(line, last) and not ends_sentence(last.text):
            return body[:index], [body[index:], *asides]
    return body, asides


def overlap(one: Line, other: Line) -> bool:
    return one.left < other.right and other.left < one.right
