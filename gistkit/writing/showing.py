"""A record as a writer is shown it: as it happened, with a line for each block."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

from gistkit.records import Document, Heading, Record
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import join_sentences

GAP = "[…]"
MOST_LOOKED_BACK = 100  # headings. The bound keeps the work linear.


def as_shown(record: Record) -> str:
    sentences = record.sentences
    if record.is_thread:
        answered = {(one.document, one.start) for sentence in sentences for one in _answered(sentence)}
        sentences = [one for one in sentences if (one.document, one.start) not in answered]
        sentences.sort(key=lambda one: -one.section)
    parts: list[str] = []
    titled: set[tuple[int, str]] = set()
    for (number, _), group in groupby(sentences, lambda one: (one.document, one.section)):
        blocks = [[*block] for _, block in groupby(group, lambda one: one.block)]
        titles = [*_titles(record.documents[number], blocks[0][0])]
        lines = [line for line in titles if blocks[0][0].message or (number, line) not in titled]
        titled = {(number, line) for line in titles}
        for before, block in zip([None, *blocks], blocks, strict=False):
            if before and not record.is_thread and block[0].number > before[-1].number + 1:
                lines.append(GAP)
            lines += _lines(block)
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _titles(document: Document, first: Sentence) -> Iterator[str]:
    """A message's header, or the document's title and the headings above this sentence."""
    if first.message:
        fields = {"From": first.speaker, "Date": first.time, "Subject": first.message.subject}
        yield "\n".join(f"{name}: {value}" for name, value in fields.items() if value) or "(Another message)"
        return
    if document.title or document.date:
        yield ", ".join(str(part) for part in (document.title, document.date) if part)
    above: list[Heading] = []
    last = bisect_right(document.headings, first.start, key=lambda heading: heading.start)
    for heading in reversed(document.headings[max(0, last - MOST_LOOKED_BACK) : last]):
        if not above or heading.level < above[-1].level:
            above.append(heading)
    yield from (f"{'#' * one.level} {one.text}" for one in reversed(above) if one.end <= first.start)


def _lines(sentences: Sequence[Sentence]) -> Iterator[str]:
    """One block. An answer between quoted lines comes under the line that it answers."""
    first, block = sentences[0], sentences[0].block
    rest = ((GAP * (one.number > before.number + 1), one.spoken) for before, one in pairwise(sentences))
    text = join_sentences([first.text, *chain.from_iterable(rest)])
    if answered := _answered(first):
        quotation = join_sentences(one.text for one in answered)
        yield f"{answered[0].speaker or 'Someone'} had written: {quotation}"
        yield f"{first.speaker or 'The sender'} answers: {text}"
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
