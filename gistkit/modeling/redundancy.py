"""What a sentence would add to those already chosen: by maximal marginal relevance, or by word coverage.

Both work on a `TermMatrix`, so no sentence-by-sentence matrix is ever built.
"""

import numpy as np
import torch

from gistkit.tokenization.tfidf import TermMatrix

CONTAINED = 0.9  # A sentence is a duplicate when one chosen sentence holds this share of its terms.


class Redundancy:
    """How much each sentence repeats the chosen ones, for MMR. Terms are weighted by their rarity.

    Attributes:
        nearest: Each sentence's similarity to the chosen sentence that is most like it.
        covered: The share of each sentence's terms that the chosen ones hold between them.
        contained: Whether a single chosen sentence holds nearly all of a sentence's terms.
    """

    def __init__(self, matrix: TermMatrix) -> None:
        self._matrix, self._said = matrix, np.zeros(matrix.width, bool)
        self._mass = np.maximum(self._held(~self._said), 1e-9)
        self.nearest, self.covered = np.zeros(matrix.height), np.zeros(matrix.height)
        self.contained = np.zeros(matrix.height, bool)

    def add(self, sentence: int) -> None:
        terms = self._matrix.row(sentence) > 0
        shared = self._held(terms)
        self._said |= terms
        self.nearest = np.maximum(self.nearest, shared / np.sqrt(self._mass * self._mass[sentence]))
        self.covered = self._held(self._said) / self._mass
        self.contained |= shared >= CONTAINED * self._mass

    def _held(self, terms: np.ndarray) -> np.ndarray:
        """For each sentence, the weight of the marked terms that it holds."""
        return self._matrix.sum_rows((terms * self._matrix.idf)[self._matrix.columns])


class WordCoverage:
    """How many more of a good summary's words each sentence would match.

    `expected` says how often such a summary uses each word, as the mean of a Poisson count. A word is worth
    the chance that the summary uses it once more than the chosen sentences do. Within one sentence, a word
    counts up to `most_repeats` times.
    """

    def __init__(self, matrix: TermMatrix, expected: np.ndarray, most_repeats: int | None = None) -> None:
        self.matrix, self.expected, self._said = matrix, expected, np.zeros(matrix.width)
        # For each use of a word: its sentence, the word, and which use in that sentence it is, from 1.
        entries = np.repeat(np.arange(len(matrix.counts)), matrix.counts.clip(1, most_repeats))
        self._sentences, self._words = matrix.rows[entries], matrix.columns[entries]
        self._uses = np.arange(1, len(entries) + 1) - np.searchsorted(entries, entries)

    def add(self, sentence: int) -> None:
        self._said += self.matrix.row(sentence)

    def gains(self, among: np.ndarray) -> np.ndarray:
        """The expected matches of each sentence that `among` marks, and 0 for the others."""
        own = among[self._sentences]
        needed, mean = self._said[self._words[own]] + self._uses[own], self.expected[self._words[own]]
        # The regularized incomplete gamma function gives the chance that a Poisson count reaches `needed`.
        chances = torch.special.gammainc(torch.from_numpy(needed), torch.from_numpy(mean))
        return np.bincount(self._sentences[own], chances.numpy(), self.matrix.height)
