"""A block whose place in the document's text is not yet known."""

from dataclasses import dataclass
from typing import Any

from gistkit.records import Document, Heading, ListItem
from gistkit.tokenization.blocks import Block, BlockKind


@dataclass(frozen=True)
class Piece:
    text: str
    block: Block


def piece(text: str, kind: BlockKind = "paragraph", **labels: Any) -> Piece:
    return Piece(text, Block(kind, 0, 0, **labels))


def with_outline(document: Document) -> Document:
    """With `headings` and `list_items`, which repeat what the blocks say."""
    from dataclasses import replace

    def words(block: Block) -> str:
        return " ".join(document.view[block.start : block.end].replace("\u200b", "").split())

    blocks = document.blocks
    return replace(
        document,
        headings=tuple(Heading(b.start, b.end, words(b), b.level) for b in blocks if b.kind == "heading"),
        list_items=tuple(ListItem(b.start, b.marker, b.level) for b in blocks if b.kind == "item"),
    )
