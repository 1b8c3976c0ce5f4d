"""Fills a summary of texts by word coverage, for the selectors that need no model."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gistkit.modeling.budgets import Budget, fill_budget, rank
from gistkit.modeling.redundancy import WordCoverage
from gistkit.records import Selection
from gistkit.tokenization.tfidf import TermMatrix, stem
from gistkit.tokenization.words import count_words, terms

OVERHEAD = 5  # Words added to a sentence's length, so that very short ones do not win.
ENOUGH = 0.88  # A summary that has this share of its words is complete.
MOST_CANDIDATES = 1500  # Only the best so many are weighed again after each choice, which keeps it linear.


class Coverage(WordCoverage):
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
        matrix = TermMatrix([[*map(stem, terms(text))] for text in texts])
        mass = matrix.sum_columns(matrix.counts * weights[matrix.rows])
        super().__init__(matrix, self.length * mass / (mass.sum() or 1), most_repeats=2)
        self.chosen: list[int] = []
        self._spare = (1 - ENOUGH) * self.budget.words_left if max_words or not sentences else 0

    def worth(self, appeal: np.ndarray) -> np.ndarray:
        """For each text, the further matches that it is expected to bring for each word, times its appeal."""
        return self.gains(appeal > 0) / (self.words + OVERHEAD) * appeal

    def fill(self, appeal: np.ndarray, most: int | None = None) -> None:
        """Take the worthiest texts, or the `most` worthiest. One without appeal is never taken."""
        free = appeal > 0
        free[np.argsort(-self.worth(appeal), kind="stable")[MOST_CANDIDATES + self.length :]] = False
        free[self.chosen] = False
        last = len(self.chosen) + (most or len(free))
        while len(self.chosen) < last and self.budget.words_left > self._spare:
            if (index := self.budget.best(self.worth(appeal * free), self.words, free)) is None:
                break
            free[index] = False
            if self.budget.offer(self.texts[index]):
                self.chosen.append(index)
                self.add(index)

    def selection(self, scores: np.ndarray) -> Selection:
        """What was taken or, if nothing was, the best by `scores` that the limits allow."""
        listed = scores.tolist()
        return Selection(self.chosen or self._best(rank(listed)), listed)
