"""A document's lines, which the guesses label one by one."""

from dataclasses import dataclass

import regex

from gistkit.tokenization.blocks import Block, BlockKind, Message

_LINE = regex.compile(r"(?<=\A|\n|\r(?!\n))(?<marks>(?:[ \t]{0,3}>){0,40})(?<text>[^\r\n]*)")
_AMOUNT = regex.compile(r"[\d=\p{Sc}]")


@dataclass(slots=True)
class Line:
    """The words at `start:end`, in `block`. Any block but a paragraph is one line, without `text`.

    Args:
        marks: The span of the ">" marks that quote it.
        opens: It cannot be part of one block with the line before.
    """

    block: Block
    start: int
    end: int
    text: str
    depth: int
    kind: BlockKind
    marks: range = range(0)
    opens: bool = False
    speaker: str | None = None
    time: str | None = None
    message: Message | None = None


def lines_of(view: str, block: Block) -> list[Line]:
    if block.kind not in ("text", "paragraph"):
        return [Line(block, block.start, block.end, "", block.depth, block.kind, opens=True)]
    found = [*_LINE.finditer(view[block.start : block.end])]
    lines = []
    for number, line in enumerate(found):
        marks = line["marks"]
        alone = not any(
            other["marks"] for other in found[max(0, number - 1) : number + 2] if other is not line
        )
        if block.kind != "text" or (alone and _AMOUNT.match(line["text"])):  # as in ">50% of staff"
            marks = ""
        start, end = block.start + line.start() + len(marks), block.start + line.end()
        text = view[start:end].replace("\u200b", "").strip().lstrip("\ufeff\u200e")
        depth = block.depth + marks.count(">")
        lines.append(
            Line(
                block,
                start,
                end,
                text,
                depth,
                "paragraph",
                range(start - len(marks), start),
                opens=number == 0,
            )
        )
    return lines
