"""A block whose place in the document's text is not yet known."""

from dataclasses import dataclass
from typing import Any

from gistkit.tokenization.blocks import Block, BlockKind


@dataclass(frozen=True)
class Piece:
    text: str
    block: Block


def piece(text: str, kind: BlockKind = "paragraph", **labels: Any) -> Piece:
    return Piece(text, Block(kind, 0, 0, **labels))
