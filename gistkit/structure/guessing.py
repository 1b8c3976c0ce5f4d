"""The one place where blocks are guessed: in bare text, and in a format's plain paragraphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from gistkit.records import Document
from gistkit.tokenization.blocks import Block
from gistkit.tokenization.sentences import blank_terminal_codes, find_passages
from gistkit.tokenization.words import count_words

from .lines import Line, lines_of
from .messages import label_messages
from .signatures import label_signatures
from .turns import label_turns

LONGEST_HEADING = 8  # words

_BULLET = regex.compile(
    r"\s*(?:(?<dot>[•◦▪‣●■·]|[-*](?= +[\p{L}\[]))\s*|(?=(?:[-+–]|\d{1,2}[.)]|\(\w{1,2}\))\s))"
)
_TITLE = regex.compile(
    r"[\s\ufeff]*(?:(?<marks>#{1,6}) +|(?=(?:[\dIVX]{1,4}(?:\.\d\d?){0,3}\.?[ \t]+)?[\p{Lu}\p{Lo}]))"
    r"(?<words>[^\r\n.!?。,，;:\t]*(?:(?<=[\dIVX])\.[^\r\n.!?。;\t]*){0,4}[\p{L}\d)])\s*"
)


def with_blocks(document: Document) -> Document:
    """The document, with its messages, signatures, turns, items and headings labelled."""
    view = blank_terminal_codes(document.view)
    given = document.blocks or (Block("text", 0, len(view)),)
    lines = [line for block in given for line in lines_of(view, block)]
    label_messages(lines, document.message)
    if lines[0].message:
        label_signatures(lines)
    else:
        label_turns(lines, view)
    view = _without_quotation_marks(view, lines)
    blocks = [block for run in _runs(lines) for block in _blocks(view, run)]
    if not document.headings and not lines[0].message and not any(block.speaker for block in blocks):
        blocks[:-1] = [_as_heading(view, *pair) or pair[0] for pair in pairwise(blocks)]
    return replace(document, blocks=tuple(blocks), unmarked=view)


def _without_quotation_marks(view: str, lines: Sequence[Line]) -> str:
    parts, position = [], 0
    for marks in (line.marks for line in lines if line.marks):
        parts += [view[position : marks.start], " " * len(marks)]
        position = marks.stop
    return "".join(parts) + view[position:]


def _runs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """The stretches of lines that have the same labels."""
    run: list[Line] = []
    for line in (line for line in lines if line.text or line.kind != "paragraph"):
        if run and (line.opens or _labels(line) != _labels(run[0])):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _labels(line: Line) -> tuple[object, ...]:
    return line.block.start, line.kind, line.depth, line.message


def _blocks(view: str, run: Sequence[Line]) -> Iterator[Block]:
    first = run[0]
    if not first.text:
        yield replace(first.block, message=first.message)
        return
    whole = Block(
        first.kind, 0, 0, speaker=first.speaker, time=first.time, depth=first.depth, message=first.message
    )
    is_list = False
    for left, right in find_passages(view[first.start : run[-1].end]):
        block = replace(whole, start=first.start + left, end=first.start + right)
        if first.kind == "paragraph":
            bullet = _BULLET.match(view, block.start, block.end)
            # Lines that stand directly under "Still owed:" are a list without bullets.
            is_list = is_list and view.count("\n", max(0, block.start - 4), block.start) < 2
            if bullet:
                block = replace(
                    block, kind="item", start=bullet.end(), marker="•" * bool(bullet["dot"]), level=1
                )
            elif is_list:
                block = replace(block, kind="item", level=1)
            is_list |= view[block.start : block.end].rstrip().endswith((":", "："))
        yield block


def _as_heading(view: str, block: Block, following: Block) -> Block | None:
    """A short line without a stop is a heading. A numbered one must have prose under it."""
    is_numbered = block.kind == "item" and not block.marker and following.kind == "paragraph"
    if not (block.kind == "paragraph" or is_numbered) or block.end - block.start > 100:
        return None
    title = _TITLE.fullmatch(view, block.start, block.end)
    if not title or count_words(title["words"]) > LONGEST_HEADING:
        return None
    return replace(
        block,
        kind="heading",
        start=title.start("words"),
        end=title.end("words"),
        level=len(title["marks"] or "#"),
    )
