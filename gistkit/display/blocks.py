"""Lay out a document's stretches by its blocks: headings, items, turns, code and tables."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from gistkit.records import Document
from gistkit.tokenization.blocks import Block
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import has_word

from .marks import Stretch


@dataclass
class Shown:
    """A block as the page shows it. `label` is an item's marker, or who speaks or writes and when."""

    block: Block
    stretches: list[Stretch]
    label: str = ""

    @property
    def runs(self) -> list[list[Stretch]]:
        """The stretches of each sentence, and of each gap between two."""
        return [list(run) for _, run in groupby(self.stretches, lambda stretch: stretch.sentence)]

    @property
    def cells(self) -> list[Stretch]:
        """A row is marked as a whole. Its first filled cell takes the links, and its last the score."""
        whole = _merged(self.stretches)
        plain = replace(whole, anchors=[], opens=[], page=None, score=None)
        cells = [replace(plain, text=text) for text in self.block.cells or ("",)]
        filled = [cell for cell in cells if cell.text] or cells
        filled[0].anchors, filled[0].opens, filled[0].page = whole.anchors, whole.opens, whole.page
        filled[-1].score = whole.score
        return cells


@dataclass
class Table:
    rows: list[Shown] = field(default_factory=list)

    def takes(self, row: Block) -> bool:
        last = self.rows[-1].block
        return last.is_header or (not row.is_header and row.columns == last.columns)


def blocks_of(document: Document, stretches: Sequence[Stretch]) -> list[Shown | Table]:
    """The document's blocks, with adjacent rows as one table."""
    laid_out: list[Shown | Table] = []
    for shown in _shown(document, stretches):
        if shown.block.kind != "row":
            laid_out.append(shown)
        elif laid_out and isinstance(table := laid_out[-1], Table) and table.takes(shown.block):
            table.rows.append(shown)
        else:
            laid_out.append(Table([shown]))
    return laid_out


def _shown(document: Document, stretches: Sequence[Stretch]) -> Iterator[Shown]:
    """Between two blocks lie the second one's label and marks. Any other words there are a paragraph."""
    starts = [stretch.start for stretch in stretches]
    before = Block("paragraph", 0, 0)
    for block in document.blocks:
        after, start, end = (bisect_left(starts, at) for at in (before.end, block.start, block.end))
        start = next((index for index in range(start, end) if stretches[index].text.strip()), start)
        gap, own = _merged(stretches[after:start]), [*stretches[start:end]]
        written = ""
        if block.kind in ("item", "turn", "heading"):
            gap.text, _, written = gap.text.rstrip().rpartition("\n")
        if has_word(gap.text):
            yield Shown(Block("paragraph", 0, 0), [gap])
        elif own:  # A source may start at a label, and a page at a mark.
            first = own[0]
            own[0] = replace(
                first,
                anchors=gap.anchors + first.anchors,
                opens=gap.opens + first.opens,
                page=first.page or gap.page,
            )
        if block.kind == "heading" and has_word(written):
            own.insert(0, Stretch(f"{written} ", block.start))
        yield Shown(block, own, _label(block, before, clean_text(written)))
        before = block
    if has_word((rest := _merged(stretches[bisect_left(starts, before.end) :])).text):
        yield Shown(Block("paragraph", 0, 0), [rest])


def _label(block: Block, before: Block, written: str) -> str:
    if block.kind == "item":
        return block.marker or written
    if block.kind == "turn":
        if not written and (block.speaker, block.time) == (before.speaker, before.time):
            return ""
        name = written or block.speaker or ""
        return name if not block.time or block.time in name else f"{block.time} {name}".strip()
    if block.message and block.message != before.message and "header" not in (block.kind, before.kind):
        sent = block.message.sent
        return ", ".join(filter(None, (block.message.sender, f"{sent:%Y-%m-%d %H:%M}" if sent else None)))
    return ""


def _merged(stretches: Sequence[Stretch]) -> Stretch:
    """One stretch with the text and the marks of all of these."""
    return Stretch(
        "".join(one.text for one in stretches),
        stretches[0].start if stretches else 0,
        sentence=next((one.sentence for one in stretches if one.sentence), None),
        guidance=any(one.guidance for one in stretches),
        cited_by=sorted({number for one in stretches for number in one.cited_by}),
        copied_by=sorted({number for one in stretches for number in one.copied_by}),
        opens=sorted({number for one in stretches for number in one.opens}),
        anchors=[anchor for one in stretches for anchor in one.anchors],
        page=next((one.page for one in stretches if one.page), None),
        score=next((one.score for one in stretches if one.score), None),
    )
