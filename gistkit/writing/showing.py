"""A record as a writer is shown it: as it happened, with a line for each block."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise

from gistkit.records import Document, Record
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import join_sentences

GAP = "[…]"


def as_shown(record: Record) -> str:
    sentences = record.sentences
    if record.is_thread:
        answered = {(one.document, one.start) for sentence in sentences for one in _answered(sentence)}
        sentences = [one for one in sentences if (one.document, one.start) not in answered]
        sentences.sort(key=lambda one: -one.section)
    parts: list[str] = []
    last: Sentence | None = None
    for (number, _), group in groupby(sentences, lambda one: (one.document, one.section)):
        blocks = [[*block] for _, block in groupby(group, _line_of)]
        lines = [
            *_titles(
                record.documents[number], blocks[0][0], last if last and last.document == number else None
            )
        ]
        for before, block in zip([None, *blocks], blocks, strict=False):
            if before and not record.is_thread and block[0].number > before[-1].number + 1:
                lines.append(GAP)
            lines += _lines(block)
        parts.append("\n".join(lines))
        last = blocks[-1][-1]
    return "\n\n".join(parts)


def _line_of(sentence: Sentence) -> object:
    """What one speaker says without a break is one line, however the transcript divides it."""
    return (sentence.block.speaker or sentence.block) if sentence.block else None


def _titles(document: Document, first: Sentence, last: Sentence | None) -> Iterator[str]:
    """A message's header, or the headings since the `last` sentence that was shown of this document."""
    if first.message:
        fields = {"From": first.speaker, "Date": first.time, "Subject": first.message.subject}
        yield "\n".join(f"{name}: {value}" for name, value in fields.items() if value) or "(Another message)"
        return
    if last is None and (document.title or document.date):
        yield ", ".join(str(part) for part in (document.title, document.date) if part)
    left, right = (
        bisect_left(document.headings, offset, key=lambda heading: heading.start)
        for offset in (last.end if last else 0, first.start)
    )
    between = document.headings[left:right]
    if len(between) < first.number - (last.number + 1 if last else 0):  # Sections are left out.
        levels = [*accumulate((one.level for one in reversed(between)), min, initial=math.inf)]
        between = tuple(
            one for one, lowest in zip(reversed(between), levels, strict=False) if one.level < lowest
        )[::-1]
    yield from (f"{'#' * one.level} {one.text}" for one in between)


def _lines(sentences: Sequence[Sentence]) -> Iterator[str]:
    """One block. An answer between quoted lines comes under the line that it answers."""
    first, block = sentences[0], sentences[0].block
    rest = ((GAP * (one.number > before.number + 1), one.spoken) for before, one in pairwise(sentences))
    text = join_sentences([first.text, *chain.from_iterable(rest)])
    if answered := _answered(first):
        quotation = join_sentences(one.text for one in answered)
        yield f"{answered[0].speaker or 'Someone'} had written: {quotation}"
        yield f"{first.speaker or 'The sender'} answers: {text}"
    elif block and block.kind == "heading":
        yield f"{'#' * block.level} {text}"
    elif block and block.kind == "item":
        line = f"{block.marker.replace('•', '-')} {text}".lstrip()
        yield line + " (not done yet)" * (block.done is False)  # A small model overlooks an empty box.
    else:
        yield text


def _answered(sentence: Sentence) -> list[Sentence]:
    """The quoted lines directly above it."""
    depth = sentence.block.depth if sentence.block else 0
    above = (
        one for one in sentence.needs if one.document == sentence.document and one.start < sentence.start
    )
    return [one for one in above if one.block and one.block.depth > depth]
