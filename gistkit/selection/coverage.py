"""Picks the sentences that together hold the most of what a summary is likely to say.

Each word has an expected count in a summary. A sentence gains the chance that the summary holds each of its
words once more than the sentences already taken do, so what is said already gains little.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import gammainc

from gistkit.modeling.budgets import Budget, fill_budget, rank
from gistkit.records import Selection
from gistkit.tokenization.tfidf import TermMatrix, stem
from gistkit.tokenization.words import count_words, terms

OVERHEAD = 5  # What a sentence costs beyond its words, so that scraps do not win.
ENOUGH = 0.88  # A summary that has filled this share of its words takes no scrap to fill the rest.
MOST_CANDIDATES = 1500  # Only the best so many are weighed again after each choice, which keeps it linear.


class Coverage:
    """A summary being filled. `weights` say how much each text's words count towards what is expected."""

    def __init__(
        self,
        texts: Sequence[str],
        weights: np.ndarray,
        max_words: int | None,
        sentences: int | None,
        usual: int,
    ) -> None:
        self.texts = texts
        self._best = partial(fill_budget, texts, max_words=max_words, sentences=sentences)
        self.length = max_words or (25 * sentences if sentences else usual)
        self.budget = Budget(max_words or (None if sentences else round(usual / ENOUGH)), sentences)
        self.words = np.array([*map(count_words, texts)])
        self.matrix = matrix = TermMatrix([[*map(stem, terms(text))] for text in texts])
        mass = matrix.sum_columns(matrix.counts * weights[matrix.rows])
        self.expected = self.length * mass / (mass.sum() or 1)
        self.said = np.zeros(matrix.width)
        self.chosen: list[int] = []
        self._spare = (1 - ENOUGH) * self.budget.words_left if max_words or not sentences else 0

    def worth(self, appeal: np.ndarray) -> np.ndarray:
        """For each text, the further matches that it is expected to bring for each word, times its appeal."""
        return self._worth(appeal, slice(None))

    def fill(self, appeal: np.ndarray, most: int | None = None) -> None:
        """Take the worthiest texts, or the `most` worthiest. One without appeal is never taken."""
        free = np.zeros(len(appeal), bool)
        free[np.argsort(-self.worth(appeal), kind="stable")[: MOST_CANDIDATES + self.length]] = True
        cells = np.flatnonzero(free[self.matrix.rows])
        free &= appeal > 0
        free[self.chosen] = False
        last = len(self.chosen) + (most or len(free))
        while len(self.chosen) < last and not self.budget.full and self.budget.words_left > self._spare:
            free &= self.words <= self.budget.words_left
            if not free.any():
                break
            index = int(np.where(free, self._worth(appeal, cells), -1).argmax())
            free[index] = False
            if self.budget.offer(self.texts[index]):
                self.chosen.append(index)
                own = cells[self.matrix.rows[cells] == index]
                self.said[self.matrix.columns[own]] += self.matrix.counts[own]

    def selection(self, scores: np.ndarray) -> Selection:
        """What was taken or, if nothing was, the best by `scores` that the limits allow."""
        listed = scores.tolist()
        return Selection(self.chosen or self._best(rank(listed)), listed)

    def _worth(self, appeal: np.ndarray, cells: slice | np.ndarray) -> np.ndarray:
        matrix, columns = self.matrix, self.matrix.columns[cells]
        first, second = (gammainc(self.said + more, self.expected) for more in (1, 2))  # Poisson's tail
        gains = first[columns] + (matrix.counts[cells] > 1) * second[columns]
        return np.bincount(matrix.rows[cells], gains, matrix.height) / (self.words + OVERHEAD) * appeal
