"""From the lines of pages to paragraphs, headings, list items and tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

import regex

from gistkit.tokenization.sentences import ends_sentence

from ..grid import BULLET
from ..pieces import Piece
from .draft import Draft
from .hyphens import Hyphens
from .pdf_layout import LARGER, Sheet, in_reading_order, split_asides
from .pdf_lines import Line
from .pdf_tables import with_tables

_LONGEST_HEADING = 150
_NO_HEADING = regex.compile(r"[.。]$|(?:\. ?){4}")  # a sentence, or a line of a table of contents
_MARKER = regex.compile(
    rf"(?:({BULLET})\s*|(\d{{1,2}}(?:[.)]|(?:\.\d{{1,2}})+\.?)|\(\w{{1,3}}\))\s+(?=\p{{Lu}}))(?=\S)"
)


@dataclass
class _Paragraph:
    """Its lines, each with its page. A table has its `rows` and no lines."""

    lines: list[tuple[int, Line]]
    rows: list[Piece] = field(default_factory=list)
    page: int = 0

    @property
    def text(self) -> str:
        return " ".join(line.text for _, line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0][1].size if self.lines else 0


def folded(title: str) -> str:
    return regex.sub(r"\P{L}+", "", title).casefold()


def _paragraphs(sheets: list[Sheet], size: float) -> Iterator[_Paragraph]:
    """A paragraph may go on over a page's end. The footnotes and boxes of that page then follow it."""
    current: list[tuple[int, Line]] = []
    waiting: list[_Paragraph] = []
    for sheet in sheets:
        body, asides = split_asides(in_reading_order(sheet.lines), size)
        drops = [a.y - b.y for a, b in pairwise(body) if a.y - b.y > size / 2]
        leading = sorted(drops)[len(drops) // 4] if len(drops) > 2 else 1.4 * size
        for line in with_tables(body):
            if current and (
                isinstance(line, list)
                or sheet.number - current[-1][0] > 1
                or _parts(current[-1][1], line, leading, size)
            ):
                yield from (_Paragraph(current), *waiting)
                current, waiting = [], []
            if isinstance(line, list):
                yield from (*waiting, _Paragraph([], line, sheet.number))
                waiting = []
            else:
                current.append((sheet.number, line))
        for aside in asides:  # A table is often in smaller type, as a footnote is.
            for is_table, run in groupby(with_tables(aside), lambda part: isinstance(part, list)):
                parts: list[Any] = list(run)
                rows = [row for table in parts for row in table] if is_table else []
                waiting.append(
                    _Paragraph([] if is_table else [(sheet.number, one) for one in parts], rows, sheet.number)
                )
    yield from (_Paragraph(current), *waiting)


def _parts(line: Line, following: Line, leading: float, size: float) -> bool:
    """Whether a new paragraph starts between two lines."""
    small, large = sorted((line.size, following.size))
    finished = ends_sentence(line.text[-40:])
    marker = _MARKER.match(following.text)
    if marker and (
        marker[1] or finished or line.text.endswith((":", ";")) or line.right < following.right - 3 * size
    ):
        return True
    if following.text[0].islower() and not finished and large < LARGER * max(small, size):
        return False
    drop = line.y - following.y
    return large > 1.08 * small or drop > 1.3 * leading * max(1, large / size) or (drop < 0 and finished)


def written(sheets: list[Sheet], size: float, bookmarks: dict[str, int]) -> Draft:
    """`size` is that of the body's type, and `bookmarks` gives the level of each `folded` title."""

    def may_head(paragraph: _Paragraph) -> bool:
        text = paragraph.text
        return len(text) <= _LONGEST_HEADING and len(folded(text)) > 1 and not _NO_HEADING.search(text)

    paragraphs = list(_paragraphs(sheets, size))
    sizes = sorted(
        {round(p.size) for p in paragraphs if p.size >= LARGER * size and may_head(p)}, reverse=True
    )
    hyphens = Hyphens([line.text for paragraph in paragraphs for _, line in paragraph.lines])
    draft = Draft()
    for paragraph in paragraphs:
        draft.add_all(paragraph.rows, paragraph.page)
        if may_head(paragraph):
            large = paragraph.size >= LARGER * size
            by_size = min(sizes.index(round(paragraph.size)) + 1, 6) if large else 0
            if level := by_size or bookmarks.get(folded(paragraph.text), 0):
                draft.add(paragraph.text, "heading", level=level, page=paragraph.lines[0][0])
                continue
        joint, texts = None, [line.text for _, line in paragraph.lines]
        for (page, line), following in zip(paragraph.lines, [*texts[1:], ""], strict=False):
            text, ending = hyphens.ending(line.text, following)
            if joint is not None:
                draft.extend(text, joint, page)
            elif marker := _MARKER.match(text):
                joint = f"\n\n{marker[2]} " if marker[2] else "\n\n"  # Other text may refer to the number.
                draft.add(
                    text[marker.end() :], "item", page=page, joint=joint, level=1, marker=marker[2] or "•"
                )
            else:
                draft.add(text, page=page)
            joint = ending
    return draft
