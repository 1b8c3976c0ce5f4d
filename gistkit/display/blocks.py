"""Group a document's stretches into the headings, list items, paragraphs and lines that the page lays out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import regex

from gistkit.records import Document

from .marks import Stretch

_BREAK = regex.compile(r"\r\n|[\r\n\v\f\x85\u2028]|\u2029")


@dataclass
class Block:
    kind: str  # "heading", "item", "paragraph", or "line" for one that follows no blank line
    level: int = 1
    marker: str = ""  # of an item
    stretches: list[Stretch] = field(default_factory=list)

    @property
    def runs(self) -> list[list[Stretch]]:
        """The stretches of each sentence, and of each gap between two."""
        return [list(run) for _, run in groupby(self.stretches, lambda stretch: stretch.sentence)]


def blocks_of(document: Document, stretches: Sequence[Stretch]) -> list[Block]:
    """A line break inside a sentence only wraps it. One between two sentences starts a block."""
    opening = {
        one.start: Block("item", one.level, one.marker) for one in document.blocks if one.kind == "item"
    }
    opening |= {one.start: Block("heading", one.level) for one in document.headings}
    opening |= {one.end: Block("paragraph") for one in document.headings if one.end not in opening}
    blocks, gap = [Block("paragraph")], ""
    for stretch in stretches:
        if stretch.start in opening:
            blocks.append(opening[stretch.start])
            gap = ""
        elif (
            stretch.sentence is not None and blocks[-1].kind != "heading" and (breaks := _BREAK.findall(gap))
        ):
            blocks.append(Block("paragraph" if len(breaks) > 1 or "\u2029" in breaks else "line"))
        gap = gap + stretch.text if stretch.sentence is None else ""
        blocks[-1].stretches.append(stretch)
    return [block for block in blocks if block.stretches]
