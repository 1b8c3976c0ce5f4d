"""From the network's score to the choice of sentences, by the weights in the config."""

import numpy as np
from torch import Tensor

from gistkit.modeling.budgets import Budget
from gistkit.modeling.redundancy import Redundancy, WordCoverage
from gistkit.tokenization.tfidf import TermMatrix

from .configuration import HierGRUConfig

# A sentence takes the place of a better one that does not fit only if it has this share of its merit.
MMR_FILLER, COVERAGE_FILLER = 0.6, 0.75
_POOL = 80  # Coverage weighs only so many of the best sentences, or one for every three words of the budget.
_SLACK = 1.5  # Words are expected as in a summary this many times as long, so that rarer ones count.
_OVERHEAD = 2  # Words added to a sentence's length, so that very short ones do not win.


def weigh_parts(
    config: HierGRUConfig, neural: Tensor, surface: Tensor, answer: Tensor | None = None
) -> tuple[Tensor, dict[str, Tensor]]:
    """The final scores, shaped like `neural`, and their parts. `surface` has one more axis, of four."""
    query, tfidf, length, age = surface.float().unbind(-1)
    total = (
        config.neural_weight * neural
        + config.query_weight * query
        + config.tfidf_weight * tfidf
        + config.length_weight * length
    )
    recency = 1 - config.recency_weight * age
    parts = {"neural": neural, "query": query, "tfidf": tfidf, "length": length, "recency": recency}
    if answer is not None:
        total, parts = total + config.answer_weight * answer, parts | {"answer": answer}
    return total - (1 - recency) * total.abs(), parts  # total * recency, but age never lifts a negative total


def choose(
    config: HierGRUConfig,
    scores: Tensor,
    term_ids: Tensor,
    word_counts: Tensor,
    fragments: Tensor,
    budget: tuple[int | None, int | None],
    word_ids: Tensor | None = None,
) -> list[int]:
    """One record's sentences in the order taken: by MMR or, under a word budget, perhaps by coverage.

    `budget` is the most words and the most sentences. Fragments are taken only if there is nothing else.
    If no sentence fits, the result is the best one alone, for the caller to cut.
    """
    max_words, sentences = (None, config.summary_sentences) if budget == (None, None) else budget
    room, chosen = Budget(max_words, sentences), []
    values, sizes, short = (part.numpy(force=True) for part in (scores, word_counts, fragments.bool()))
    free = ~short | short.all()
    ranked = np.argsort(np.where(free, -values, np.inf), kind="stable")
    redundancy = Redundancy(TermMatrix(term_ids.numpy(force=True)))

    coverage, scale = None, None
    if config.coverage_weight and max_words is not None:
        if word_ids is None:
            raise ValueError("coverage_weight needs the word_ids of a processor with feature_set 2.")
        free[ranked[max(_POOL, max_words // 3) :]] = False
        values = np.maximum(values, 0).astype(float) / max(values[ranked[0]], 1e-9)
        coverage = _coverage(word_ids.numpy(force=True), values**config.gain_power, sizes, max_words)

    while free.any():
        if coverage is None:
            penalty = redundancy.nearest if config.redundancy == "nearest" else redundancy.covered
            worth = config.mmr_lambda * values - (1 - config.mmr_lambda) * penalty
            wanted = values[free][worth[free].argmax()]
            good = values >= wanted - (1 - MMR_FILLER) * abs(wanted)
        else:
            gains = coverage.gains(free) / (sizes + _OVERHEAD)
            scale = scale or gains.max() or 1  # the first step's best gain
            worth = (1 - config.coverage_weight) * values + config.coverage_weight * gains / scale
            good = worth >= COVERAGE_FILLER * worth[free].max()
        if (index := room.best(worth, sizes, free & good)) is None:
            break
        chosen.append(index)
        room.spend(sizes[index])
        redundancy.add(index)
        if coverage is not None:
            coverage.add(index)
        free &= (redundancy.nearest < config.duplicate_threshold - 1e-9) & ~redundancy.contained
        free[index] = False
    return chosen or [int(ranked[0])]


def _coverage(word_ids: np.ndarray, weights: np.ndarray, sizes: np.ndarray, max_words: int) -> WordCoverage:
    """A summary is expected to use words as the sentences do, each by its weight."""
    matrix = TermMatrix(word_ids)
    rates = matrix.sum_columns(matrix.counts * weights[matrix.rows]) / max(weights @ sizes, 1e-9)
    return WordCoverage(matrix, rates * _SLACK * min(max_words, sizes.sum()))
