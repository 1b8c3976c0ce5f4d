"""Maximal marginal relevance over an inverted index: no sentence-by-sentence matrix is ever built."""

import numpy as np

CONTAINED = 0.9  # A sentence adds nothing when one chosen sentence holds this share of it.
FILLER = 0.6  # A sentence replaces a better one that does not fit only if it has this share of its score.


class TermIndex:
    """Which sentences hold each term. A term weighs its inverse frequency among the sentences."""

    def __init__(self, term_ids: np.ndarray) -> None:
        """`term_ids` [sentences, terms]: each sentence's distinct terms, numbered from 1, padded with 0."""
        self.term_ids = term_ids
        rows, places = np.nonzero(term_ids)
        columns = term_ids[rows, places]
        holders = np.bincount(columns, minlength=1)
        self.weights = np.log((1 + len(term_ids)) / (1 + holders)) + 1
        self.mass = np.maximum(np.bincount(rows, self.weights[columns], len(term_ids)), 1e-9)
        self._holders = rows[np.argsort(columns, kind="stable")]
        self._starts = np.concatenate([[0], np.cumsum(holders)])

    def terms(self, sentence: int) -> np.ndarray:
        return self.term_ids[sentence][self.term_ids[sentence] > 0]

    def shared(self, terms: np.ndarray) -> np.ndarray:
        """[sentences]: the weight of those of `terms` that each sentence holds."""
        total = np.zeros(len(self.term_ids))
        for term in terms:
            total[self._holders[self._starts[term] : self._starts[term + 1]]] += self.weights[term]
        return total

    def resemblance(self, sentence: int, threshold: float) -> tuple[np.ndarray, np.ndarray]:
        """[sentences]: each one's similarity to `sentence`, and whether it still has something to add."""
        shared = self.shared(self.terms(sentence))
        similarity = shared / np.sqrt(self.mass * self.mass[sentence])
        adds = (similarity < threshold - 1e-9) & (shared < CONTAINED * self.mass)
        adds[sentence] = False
        return similarity, adds


def select_by_mmr(
    scores: np.ndarray,
    index: TermIndex,
    word_counts: np.ndarray,
    fragments: np.ndarray,
    *,
    max_words: int | None,
    sentences: int | None,
    mmr_lambda: float,
    redundancy: str = "nearest",
    duplicate_threshold: float = 0.7,
) -> list[int]:
    """Take the sentence with the highest `lambda * score - (1 - lambda) * redundancy`, until the budget ends.

    Returns the indices in the order taken. Fragments are taken only if there is nothing else. If no sentence
    fits `max_words`, the result is the best one alone, for the caller to cut.
    """
    candidates = np.ones(len(scores), bool) if fragments.all() else ~fragments
    best = int(np.argmax(np.where(candidates, scores, -np.inf)))
    words_left = int(word_counts.sum()) if max_words is None else max_words
    nearest, covered = np.zeros(len(scores)), np.zeros(len(scores))
    said = np.zeros(len(index.weights), bool)
    chosen: list[int] = []
    while candidates.any() and len(chosen) != sentences:
        penalty = nearest if redundancy == "nearest" else covered / index.mass
        relevance = np.where(candidates, mmr_lambda * scores - (1 - mmr_lambda) * penalty, -np.inf)
        wanted = scores[np.argmax(relevance)]
        fits = candidates & (word_counts <= words_left) & (scores >= wanted - (1 - FILLER) * abs(wanted))
        if not fits.any():
            break
        pick = int(np.argmax(np.where(fits, relevance, -np.inf)))
        chosen.append(pick)
        words_left -= word_counts[pick]

        terms = index.terms(pick)
        similarity, adds = index.resemblance(pick, duplicate_threshold)
        candidates &= adds
        nearest = np.maximum(nearest, similarity)
        covered += index.shared(terms[~said[terms]])
        said[terms] = True
    return chosen or [best]
