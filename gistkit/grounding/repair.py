"""Puts the input's own words in the place of a sentence that it does not support."""

import logging
from collections.abc import Callable, Iterator, Sequence

from gistkit.quotations import cut_short, quoted
from gistkit.records import Record
from gistkit.results import Source, SummarySentence
from gistkit.tokenization.words import count_words, join_sentences

from .drafts import content_words, repeats

logger = logging.getLogger("gistkit")

RELATED = 0.2  # A source with a lower score is about something else, so the sentence was plain invention.
RUN_ON = 40  # A source of more words, and over twice as long as the sentence, cannot stand in for it.
FROM_GUIDANCE = 0.5  # With this share of its words from guidance alone, a sentence says what it was told to.


def repair(
    record: Record, entries: Sequence[SummarySentence], allows: Callable[[str], bool]
) -> list[SummarySentence]:
    """Each unsupported sentence gives way to a source that fits and is not said already, or is left out."""
    faulty = [number for number, entry in enumerate(entries) if _needs_repair(record, entry)]
    kept = {number: entry for number, entry in enumerate(entries) if number not in faulty}
    for number in faulty:
        for other in _quotations(record, entries[number]):
            said = [entry["text"] for entry in kept.values()]
            if not repeats(other["text"], said) and allows(join_sentences([*said, other["text"]])):
                kept[number] = other | {"replaces": entries[number]["text"]}
                logger.info("A sentence that the text does not support was replaced by its source.")
                break
        else:
            logger.info("A sentence that the text does not support was left out.")
    if kept:
        return [kept[number] for number in sorted(kept)]
    return [_cut(_quotation(record, _nearest(record, entries)), allows) | {"replaces": entries[0]["text"]}]


def _needs_repair(record: Record, entry: SummarySentence) -> bool:
    return entry["verdict"] == "unsupported" and not _is_told(record, entry["text"])


def _quotations(record: Record, entry: SummarySentence) -> Iterator[SummarySentence]:
    """Its related sources as entries, but for run-ons."""
    most = max(RUN_ON, 2 * count_words(entry["text"]))
    for source in entry["sources"]:
        sentence = record.sentences[number := _number(record, source)]
        if source["score"] >= RELATED and count_words(sentence.text) <= most:
            yield _quotation(record, number)


def _nearest(record: Record, entries: Sequence[SummarySentence]) -> int:
    return next((_number(record, source) for entry in entries for source in entry["sources"]), 0)


def _number(record: Record, source: Source) -> int:
    places = [(sentence.document, sentence.start) for sentence in record.sentences]
    return places.index((source["document"], source["start"]))


def _quotation(record: Record, number: int) -> SummarySentence:
    return quoted(record.sentences[number]) | {"repaired": True}


def _cut(entry: SummarySentence, allows: Callable[[str], bool]) -> SummarySentence:
    """As much of the sentence as is allowed. A summary is never empty."""
    starts = (cut_short(entry, words) for words in range(count_words(entry["text"]), 0, -1))
    return next((start for start in starts if allows(start["text"])), cut_short(entry, 1))


def _is_told(record: Record, text: str) -> bool:
    """Whether the sentence follows guidance that is not in the input. It then stays, with its verdict."""
    guidance = {word for guide in record.guidance for word in content_words(guide)}
    new = content_words(text) - content_words(record.text) if guidance else set()
    return bool(new) and len(new & guidance) >= FROM_GUIDANCE * len(new)
