"""TF-IDF over one record's sentences, in any script, in time and memory linear in the text."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, groupby, pairwise

import numpy as np

from .lexicon import FUNCTION_WORDS
from .words import HAN


@lru_cache(maxsize=1 << 16)
def stem(term: str) -> str:
    """The English stem, so that "voted" meets "votes". Numbers and other scripts stay whole."""
    return _snowball(term) if term.isascii() and term.isalpha() and len(term) < 40 else term


def _snowball(word: str) -> str:
    from snowballstemmer import stemmer

    return stemmer("english").stemWord(word)  # a stemmer has state, so threads cannot share one


def keywords(words: Sequence[str], stem: Callable[[str], str] = stem) -> list[str]:
    """From `terms(text)`: the stems of the content words, and the pairs of adjacent Han characters."""
    found: list[str] = []
    for han, group in groupby(words, _is_han):
        run = list(group)
        if han and len(run) > 1:
            found += [first + second for first, second in pairwise(run)]
        else:
            found += [stem(word) for word in run if word not in FUNCTION_WORDS]
    return found


@lru_cache(maxsize=1 << 16)
def _is_han(term: str) -> bool:
    return HAN.match(term) is not None


class TermMatrix:
    """A sparse matrix of term counts: entry k says that sentence `rows[k]` holds term `columns[k]`."""

    def __init__(self, sentences: Sequence[Sequence[str]] | np.ndarray) -> None:
        """From each sentence's terms, or from an array of their numbers, counted from 1 and padded with 0."""
        self.vocabulary: dict[str, int] = {}
        if isinstance(sentences, np.ndarray):
            ids, self.lengths = sentences[sentences > 0], np.count_nonzero(sentences, axis=1)
        else:
            numbers = (self.vocabulary.setdefault(term, len(self.vocabulary)) for term in chain(*sentences))
            ids, self.lengths = np.fromiter(numbers, np.int64), np.fromiter(map(len, sentences), np.int64)
        self.height, self.width = len(sentences), int(ids.max(initial=0)) + 1
        owners = np.repeat(np.arange(self.height), self.lengths)
        cells, self.counts = np.unique(owners * self.width + ids, return_counts=True)
        self.rows, self.columns = np.divmod(cells, self.width)
        self.holders = self.sum_columns(np.ones(len(cells)))
        self.idf = np.log((1 + self.height) / (1 + self.holders)) + 1
        weights = (1 + np.log(self.counts)) * self.idf[self.columns]
        self.weights = weights / np.sqrt(self.sum_rows(weights**2))[self.rows]

    def sum_rows(self, entries: np.ndarray) -> np.ndarray:
        """Given a value for each entry, the sum for each sentence."""
        return np.bincount(self.rows, entries, self.height).astype(float)

    def sum_columns(self, entries: np.ndarray) -> np.ndarray:
        """Given a value for each entry, the sum for each term."""
        return np.bincount(self.columns, entries, self.width).astype(float)

    def row(self, sentence: int) -> np.ndarray:
        """How often one sentence holds each term."""
        own = slice(*np.searchsorted(self.rows, [sentence, sentence + 1]))
        return np.bincount(self.columns[own], self.counts[own], self.width)

    def count(self, words: Sequence[str]) -> np.ndarray:
        """How often `words` hold each term. Words that no sentence holds are left out."""
        known = np.array([self.vocabulary[word] for word in words if word in self.vocabulary], np.int64)
        return np.bincount(known, minlength=self.width).astype(float)

    def vector(self, words: Sequence[str]) -> np.ndarray:
        """The TF-IDF vector of another text."""
        return (self.count(words) > 0) * self.idf

    def centroid(self, shares: np.ndarray | None = None) -> np.ndarray:
        """The sum of the sentences' vectors, each by its share."""
        return self.sum_columns(self.weights if shares is None else self.weights * shares[self.rows])

    def cosine(self, vector: np.ndarray) -> np.ndarray:
        """Each sentence's cosine to a vector over the terms."""
        return self.sum_rows(self.weights * vector[self.columns]) / (np.linalg.norm(vector) or 1)
