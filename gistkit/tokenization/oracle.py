"""The sentences that match a reference best: labels for training, and a ceiling for extractors."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from .words import terms

SHORTLIST = 14  # How many sentences `soft_oracle` combines: 364 summaries of three.


class Overlap:
    """The mean of ROUGE-1 and ROUGE-2 F1, without stemming, for sets of sentences against one reference."""

    def __init__(self, sentences: Sequence[str], reference: str) -> None:
        target, texts = terms(reference), [terms(sentence) for sentence in sentences]
        self._orders = [
            _count(target, texts),
            _count(list(pairwise(target)), [list(pairwise(words)) for words in texts]),
        ]

    def __call__(self, sets: Sequence[Sequence[int]] | np.ndarray) -> np.ndarray:
        """The score of each set of sentence indices. All sets have one size."""
        members = np.asarray(sets, dtype=np.intp)  # (sets, size)
        total = np.zeros(len(members))
        for wanted, held, lengths in self._orders:
            matches = np.minimum(held[members].sum(1), wanted).sum(1)
            total += matches / np.maximum(lengths[members].sum(1) + wanted.sum(), 1)
        return total


def greedy_oracle(sentences: Sequence[str], reference: str, limit: int = 3) -> list[int]:
    """Add the sentence that raises the score most, until none does. Indices are in reading order.

    The result is empty when no sentence shares a word with the reference.
    """
    return sorted(greedy_order(Overlap(sentences, reference), len(sentences), limit))


def greedy_order(overlap: Overlap, count: int, limit: int) -> list[int]:
    """The greedy oracle's picks among `count` sentences, in the order of picking."""
    chosen: list[int] = []
    best = 0.0
    while len(chosen) < min(limit, count):
        scores = overlap([[*chosen, index] for index in range(count)])
        scores[chosen] = 0
        if scores.max() <= best:
            break
        best = scores.max()
        chosen.append(int(scores.argmax()))
    return chosen


def soft_oracle(
    sentences: Sequence[str], reference: str, size: int = 3, temperature: float = 0.03
) -> list[float]:
    """Each sentence's chance of being in a summary of `size`, drawn with weight exp(score / temperature).

    Many summaries are nearly as good as the greedy oracle's, and hard labels would count them as wrong.
    """
    if not sentences:
        return []
    overlap = Overlap(sentences, reference)
    alone = overlap([[index] for index in range(len(sentences))])
    greedy = greedy_order(overlap, len(sentences), size)
    if not greedy:
        return [0.0] * len(sentences)
    shortlist = list(dict.fromkeys([*greedy, *np.argsort(-alone, kind="stable")[:SHORTLIST]]))[:SHORTLIST]
    sets = np.array(list(combinations(shortlist, min(size, len(shortlist)))))
    scores = overlap(sets)
    weights = np.exp((scores - scores.max()) / temperature)
    chances = np.bincount(sets.ravel(), np.repeat(weights / weights.sum(), sets.shape[1]), len(sentences))
    return np.minimum(chances, 1).tolist()


def _count(target: Sequence[object], texts: Sequence[Sequence[object]]) -> tuple[np.ndarray, ...]:
    """How often the target, and each text, holds each of the target's n-grams; and the texts' lengths."""
    wanted = Counter(target)
    columns = {gram: column for column, gram in enumerate(wanted)}
    held = np.zeros((len(texts), len(columns)), dtype=np.int16)
    for row, grams in enumerate(texts):
        for gram in grams:
            if (column := columns.get(gram)) is not None:
                held[row, column] += 1
    return np.array(list(wanted.values()), dtype=int), held, np.array([len(grams) for grams in texts])
