"""Fills a word budget with the sentences that score well and add the words that a summary should have.

The best sentences, weighted by their scores, say how often a summary of this length should use each word.
A word is worth the chance that such a summary uses it once more than the chosen sentences already do.
"""

import numpy as np
import torch

from .configuration import HierGRUConfig
from .mmr import TermIndex

FILLER = 0.75  # A sentence replaces a better one that does not fit only if it has this share of its worth.
_POOL = 80  # The best sentences that are weighed, beside one for every few words of a large budget.
_SLACK = 1.5  # Words are expected as in a summary this many times as long, so that rarer ones count.


def select_by_coverage(
    config: HierGRUConfig,
    scores: np.ndarray,
    index: TermIndex,
    word_ids: np.ndarray,
    word_counts: np.ndarray,
    fragments: np.ndarray,
    max_words: int,
    sentences: int | None,
) -> list[int]:
    """The indices in the order taken. If no sentence fits, the best one alone, for the caller to cut.

    `word_ids` [sentences, words] are numbered from 1, and padded with 0.
    """
    allowed = np.flatnonzero(fragments == fragments.all())
    pool = allowed[np.argsort(-scores[allowed], kind="stable")[: max(_POOL, max_words // 3)]]
    merits = np.maximum(scores, 0).astype(float) / max(scores[pool[0]], 1e-9)
    shares = merits**config.gain_power
    owners, places = np.nonzero(word_ids)
    counts = np.bincount(word_ids[owners, places], shares[owners], word_ids.max() + 1)
    expected = counts * _SLACK * min(max_words, word_counts.sum()) / max(shares @ word_counts, 1e-9)

    rows, words, earlier = _occurrences(word_ids[pool])
    said, open_, sizes = np.zeros(len(expected)), np.ones(len(pool), bool), word_counts[pool]
    chosen: list[int] = []
    scale = None
    while open_.any() and len(chosen) != sentences:
        # The regularized incomplete gamma function at (k, mean) is the chance that a Poisson count reaches k.
        chances = torch.special.gammainc(*map(torch.from_numpy, (said[words] + earlier + 1, expected[words])))
        gains = np.bincount(rows, chances.numpy(), len(pool)) / (sizes + 2)
        scale = scale or gains.max() or 1
        worth = (1 - config.coverage_weight) * merits[pool] + config.coverage_weight * gains / scale
        fits = (
            open_ & (sizes <= max_words - word_counts[chosen].sum()) & (worth >= FILLER * worth[open_].max())
        )
        if not fits.any():
            break
        pick = np.argmax(np.where(fits, worth, -1))
        chosen.append(int(pool[pick]))
        np.add.at(said, words[rows == pick], 1)
        open_ &= index.resemblance(chosen[-1], config.duplicate_threshold)[1][pool]
    return chosen or [int(pool[0])]


def _occurrences(word_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word of each row: the row, the word, and how often the row has had it before."""
    ordered = np.sort(word_ids, axis=1)
    rows, places = np.nonzero(ordered)
    words = ordered[rows, places]
    cells = rows * (word_ids.max() + 1) + words
    return rows, words, np.arange(len(cells)) - np.searchsorted(cells, cells)
