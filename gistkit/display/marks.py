"""Cut a document, or a summary sentence, into the stretches that the page marks differently."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import regex

from gistkit.reading.markdown_view import INVISIBLE
from gistkit.records import Document, Record
from gistkit.tokenization.sentences import WRAP_IN_CHINESE, Sentence, clean_text


@dataclass
class Stretch:
    """A piece of a document, with what is true of all of it. Summary sentences are numbered from 1."""

    text: str
    start: int
    sentence: Sentence | None = None  # The source sentence that it is part of.
    guidance: bool = False
    cited_by: list[int] = field(default_factory=list)
    copied_by: list[int] = field(default_factory=list)
    opens: list[int] = field(default_factory=list)  # The summary sentences that cite a passage from here.
    anchors: list[int] = field(default_factory=list)  # The offsets of the passages that start here.
    page: int | None = None  # On the first stretch of a page.
    score: Mapping[str, Any] | None = None  # On the last stretch of a scored sentence.


def mark_documents(result: Mapping[str, Any], record: Record) -> list[list[Stretch]]:
    """Each document as stretches whose texts, joined, are the document without its markup."""
    sentences, sources, scores = defaultdict(list), defaultdict(list), defaultdict(list)
    for sentence in record.sentences:
        sentences[sentence.document].append(sentence)
    for number, entry in enumerate(result["sentences"], 1):
        for source in entry["sources"]:
            sources[source["document"]].append((number, source))
    for score in result.get("scores") or ():
        scores[score["document"]].append(score)
    guidance = {clean_text(text) for text in result.get("guidance") or ()}
    return [
        _mark_document(document, sentences[index], sources[index], scores[index], guidance)
        for index, document in enumerate(record.documents)
    ]


def _mark_document(
    document: Document,
    sentences: Sequence[Sentence],
    sources: Sequence[tuple[int, Mapping[str, Any]]],
    scores: Sequence[Mapping[str, Any]],
    guidance: set[str],
) -> list[Stretch]:
    text = document.view
    # A browser would show the line break of wrapped Chinese as a space.
    shown = WRAP_IN_CHINESE.sub(lambda wrap: INVISIBLE * len(wrap[0]), text)
    spans = [(one.start, one.end) for one in sentences] + [(one.start, one.end) for one in document.blocks]
    starts = [page.start for page in document.pages]
    spans += [(span["start"], span["end"]) for span in [*scores, *(source for _, source in sources)]]
    cuts = sorted({0, len(text), *starts, *(offset for span in spans for offset in span)})
    position = {cut: index for index, cut in enumerate(cuts)}
    stretches = [Stretch(shown[start:end].replace(INVISIBLE, ""), start) for start, end in pairwise(cuts)]

    for sentence in sentences:
        for stretch in stretches[position[sentence.start] : position[sentence.end]]:
            stretch.sentence = sentence
            stretch.guidance = sentence.text in guidance
    for number, source in sources:
        covered = stretches[position[source["start"]] : position[source["end"]]]
        for stretch in covered:
            (stretch.copied_by if source.get("copied") else stretch.cited_by).append(number)
        for first in covered[:1]:
            first.anchors = [first.start]
            first.opens += [] if source.get("copied") else [number]
    for page in document.pages:
        if page.start < len(text):
            stretches[position[page.start]].page = page.number
    for score in scores:
        stretches[position[score["end"]] - 1].score = score
    return stretches


def mark_unsupported(text: str, unsupported: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """The sentence in pieces, each with whether it is an unsupported name or number."""
    if not unsupported:
        yield text, False
        return
    # "18" is not marked inside "2018" or "18,000", nor "Ann" inside "Annual".
    whole = r"((?<![\p{Latin}\d]|\d[.,])\L<facts>(?![.,]?\d|(?<!\d)\p{Latin}))"
    for index, piece in enumerate(regex.split(whole, text, facts=list(unsupported))):
        if piece:
            yield piece, index % 2 == 1
