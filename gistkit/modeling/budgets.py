"""From sentence scores to a choice that fits a budget and does not repeat itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from gistkit.records import Record, Selection, Selector, check_counts
from gistkit.tokenization.words import count_words, join_sentences, terms, truncate_words

DEFAULT_SENTENCES = 3
FEWEST_WORDS = 5  # A shorter sentence, such as "Yes." or a byline, is taken only if there is no other.
NEAR_DUPLICATE = 0.75  # Two sentences are near-duplicates if they share so much of the shorter's word pairs.

_FEWEST_PAIRS = 4  # With fewer, only the same words make a duplicate.
_MOST_HOLDERS = 32  # Sentences listed under one word pair. The bound keeps the work linear.


class Budget:
    """A summary being filled: `offer` it sentences, the best first, until it is `full`."""

    def __init__(self, max_words: int | None = None, sentences: int | None = None) -> None:
        check_counts(max_words=max_words, sentences=sentences)
        if max_words is None and sentences is None:
            sentences = DEFAULT_SENTENCES
        self.words_left = float("inf") if max_words is None else max_words
        self.sentences_left = float("inf") if sentences is None else sentences
        self._wordings: set[tuple[str, ...]] = set()
        self._trigrams: set[tuple[str, str, str]] = set()
        self._holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._pair_counts: list[int] = []

    @property
    def full(self) -> bool:
        return self.words_left <= 0 or self.sentences_left <= 0

    def spend(self, words: int) -> None:
        """Count one more sentence, of so many words."""
        self.words_left -= words
        self.sentences_left -= 1

    def best(self, worth: np.ndarray, sizes: np.ndarray, allowed: np.ndarray) -> int | None:
        """Of the `allowed` sentences that still fit, the one of the highest `worth`. `sizes` are in words.

        This is one step of a greedy choice, in which each sentence taken changes what the others are worth.
        """
        fits = allowed & (sizes <= self.words_left)
        return None if self.full or not fits.any() else int(np.where(fits, worth, -np.inf).argmax())

    def offer(
        self, text: str, *, block_trigrams: bool = False, block_similar: bool = True, fewest_words: int = 1
    ) -> bool:
        """Take the sentence if it fits and is new. Returns whether it was taken.

        The same words are never taken twice. `block_similar` also refuses a near-duplicate, and
        `block_trigrams` a sentence that repeats three consecutive words.
        """
        size = count_words(text)
        if self.full or not fewest_words <= size <= self.words_left:
            return False
        words = terms(text)
        pairs, trigrams = set(pairwise(words)), set(zip(words, words[1:], words[2:], strict=False))
        if tuple(words) in self._wordings or (block_similar and self._is_near_duplicate(pairs)):
            return False
        if block_trigrams and not self._trigrams.isdisjoint(trigrams):
            return False

        self.spend(size)
        self._wordings.add(tuple(words))
        self._trigrams |= trigrams
        for pair in pairs:
            if len(self._holders[pair]) < _MOST_HOLDERS:
                self._holders[pair].append(len(self._pair_counts))
        self._pair_counts.append(len(pairs))
        return True

    def _is_near_duplicate(self, pairs: set[tuple[str, str]]) -> bool:
        shared = Counter(holder for pair in pairs for holder in self._holders.get(pair, ()))
        return any(
            count >= max(_FEWEST_PAIRS, NEAR_DUPLICATE * min(len(pairs), self._pair_counts[holder]))
            for holder, count in shared.items()
        )


def rank(scores: Sequence[float]) -> list[int]:
    """The indices by falling score. Of two equals, the earlier comes first."""
    return sorted(range(len(scores)), key=lambda index: -scores[index])


def fill_budget(
    texts: Sequence[str],
    order: Iterable[int],
    *,
    max_words: int | None = None,
    sentences: int | None = None,
    block_trigrams: bool = False,
    block_similar: bool = True,
    fewest_words: int = FEWEST_WORDS,
) -> list[int]:
    """Take `texts` in `order`, skipping those that do not fit and those that repeat one already taken.

    `order` is read lazily. Short sentences and those with a repeated trigram come last, and only to reach
    a number of sentences or to avoid an empty result. If nothing fits, the first in `order` is returned.
    """
    budget = Budget(max_words, sentences)
    offer = partial(budget.offer, block_similar=block_similar)
    chosen: list[int] = []
    passed: list[int] = []
    for index in order:
        taken = offer(texts[index], block_trigrams=block_trigrams, fewest_words=fewest_words)
        (chosen if taken else passed).append(index)
        if budget.full:
            return chosen
    if max_words is None:
        return chosen + [index for index in passed if offer(texts[index])]
    if chosen or not passed:
        return chosen
    # The start of the best sentence says more than a very short one that happens to fit.
    best = next((index for index in passed if count_words(texts[index]) >= fewest_words), None)
    if best is not None:
        return [best]
    return [index for index in passed if offer(texts[index])] or passed[:1]


def select_by_scores(
    record: Record,
    scores: Sequence[float],
    *,
    max_words: int | None = None,
    sentences: int | None = None,
    parts: Mapping[str, list[float]] | None = None,
    block_trigrams: bool = False,
    block_similar: bool = True,
    fewest_words: int = FEWEST_WORDS,
) -> Selection:
    """Fill the budget with the record's sentences in order of score."""
    chosen = fill_budget(
        [sentence.text for sentence in record.sentences],
        rank(scores),
        max_words=max_words,
        sentences=sentences,
        block_trigrams=block_trigrams,
        block_similar=block_similar,
        fewest_words=fewest_words,
    )
    return Selection(chosen, [float(score) for score in scores], dict(parts or {}))


def select_among(
    select: Selector, record: Record, indices: Sequence[int], max_words: int | None, sentences: int | None
) -> Selection:
    """What the selector picks from these of the record's sentences. The others score the lowest."""
    if len(indices) in (0, len(record.sentences)):
        return select(record, max_words=max_words, sentences=sentences)
    found = select(record.only(indices), max_words=max_words, sentences=sentences)

    def spread(values: Sequence[float]) -> list[float]:
        own, lowest = dict(zip(indices, values, strict=True)), min(0.0, *values)
        return [own.get(index, lowest) for index in range(len(record.sentences))]

    parts = {name: spread(part) for name, part in found.parts.items()}
    return replace(found, chosen=[indices[n] for n in found.chosen], scores=spread(found.scores), parts=parts)


def summary_text(record: Record, chosen: Iterable[int], max_words: int | None = None) -> str:
    """The chosen sentences in reading order, as one text that is never over `max_words`."""
    text = join_sentences(record.sentences[index].text for index in sorted(chosen))
    return text if max_words is None else truncate_words(text, max_words)
