"""Shortening picked sentences, so that more of them fit a budget."""

from gistkit.records import Entry, Record
from gistkit.tokenization.words import count_words

from .base import Compressor

SHORTEN_POOL = 2  # Sentences of this many times the budget are shortened and then fitted.


def shortened(
    compressor: Compressor, record: Record, whole: dict[int, Entry], max_words: int | None
) -> dict[int, Entry]:
    """Fit as many shortened sentences as possible, the best first. Room left over restores whole ones."""
    if max_words and sum(map(_words, whole.values())) <= max_words:
        return whole
    short = dict(zip(whole, compressor(record, list(whole)), strict=True))
    room = max_words or float("inf")
    kept: dict[int, Entry] = {}
    said: set[str] = set()
    for index, entry in short.items():
        if not 0 < _words(entry) < _words(whole[index]):
            entry = short[index] = whole[index]
        if _words(entry) <= room and entry["text"].casefold() not in said:
            kept[index] = entry
            said.add(entry["text"].casefold())
            room -= _words(entry)
    for index in kept if max_words else ():
        if (more := _words(whole[index]) - _words(kept[index])) <= room:
            kept[index] = whole[index]
            room -= more
    return kept or dict([next(iter(short.items()))])


def _words(entry: Entry) -> int:
    return count_words(entry["text"])
