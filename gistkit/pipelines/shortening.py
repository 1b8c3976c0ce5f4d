"""Shortening picked sentences, so that a budget holds more of what matters."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from gistkit.kinds import kind_of
from gistkit.modeling.guided_moe.ranking import WordUse, news_ranking, stems
from gistkit.quotations import quoted
from gistkit.records import Record, Selection, Selector
from gistkit.request import Request
from gistkit.results import SummarySentence
from gistkit.tokenization.words import count_words

from .extractive import Picked

SHORTEN_POOL = 2  # Sentences of this many times the budget are shortened and then fitted.
MIX_POOL = 3  # the same, where they are weighed by their words
RANK_POWER = 0.25  # The words of the extractor's n-th choice count 1 / n ** RANK_POWER.
LENGTHS = 100  # Mixes are told apart by length to about one in so many parts of the budget.


class _Mix(NamedTuple):
    worth: float
    words: int
    entries: Picked
    said: Counter[str]


def select_and_shorten(
    headline: Callable[[], Any], record: Record, request: Request, select: Selector, max_words: int | None
) -> tuple[Selection, Picked]:
    """Pick more sentences than fit, and keep each whole, shortened or not at all.

    `headline` loads the headline method, which is not always needed.
    """
    # The words are weighed as in news. Anything else keeps to the extractor's order.
    by_words = kind_of(record).is_guided and not (record.query or request.sentences or request.newest_first)
    pool = max_words and max_words * (MIX_POOL if by_words else SHORTEN_POOL)
    selection = select(record, max_words=pool, sentences=request.sentences)
    whole = {index: quoted(record.sentences[index]) for index in selection.chosen}
    if sum(map(_words, whole.values())) <= max_words if max_words else len(record.sentences) == 1:
        return selection, whole
    # A shortened sentence would lose its speaker, or the context that it needs.
    alone = [n for n in whole if whole[n]["text"] == record.sentences[n].spoken]
    lines = zip(alone, headline().shorten(record, alone), strict=True)
    short = whole | {index: line for index, line in lines if 0 < _words(line) < _words(whole[index])}
    kept = _best_mix(record, whole, short, max_words) if by_words and max_words else None
    return selection, kept or _in_order(whole, short, max_words) or dict([next(iter(short.items()))])


def _in_order(whole: Picked, short: Picked, max_words: int | None) -> Picked:
    """As many shortened sentences as fit. Room left over restores whole ones."""
    room = max_words or float("inf")
    kept: Picked = {}
    for index, entry in short.items():
        if _words(entry) <= room and not _is_among(entry, kept):
            kept[index] = entry
            room -= _words(entry)
    for index in kept if max_words else ():
        if (more := _words(whole[index]) - _words(kept[index])) <= room:
            kept[index] = whole[index]
            room -= more
    return kept


def _best_mix(record: Record, whole: Picked, short: Picked, max_words: int) -> Picked:
    """The mix with the most words that an editor's summary is likely to hold, as a knapsack is filled."""
    chance = cache(partial(WordUse(record).chance, weights=(news_ranking() or {})["weights"]))
    step, best = max(1, max_words // LENGTHS), {0: _Mix(0.0, 0, {}, Counter())}
    for rank, index in enumerate(whole, 1):
        before = [*best.values()]
        forms = [whole[index]] if short[index] is whole[index] else [whole[index], short[index]]
        for entry in forms:
            size, own = _words(entry), stems(entry["text"])
            for mix in (mix for mix in before if mix.words + size <= max_words):
                gain = sum(chance(w, mix.said[w] + n + 1) for w, count in own.items() for n in range(count))
                worth, words = mix.worth + gain / rank**RANK_POWER, mix.words + size
                rival = best.get(words // step)
                if (rival is None or worth > rival.worth) and not _is_among(entry, mix.entries):
                    best[words // step] = _Mix(worth, words, mix.entries | {index: entry}, mix.said + own)
    return max(best.values(), key=lambda mix: mix.worth).entries


def _is_among(entry: SummarySentence, others: Picked) -> bool:
    return any(other["text"].casefold() == entry["text"].casefold() for other in others.values())


def _words(entry: SummarySentence) -> int:
    return count_words(entry["text"])
