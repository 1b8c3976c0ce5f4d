"""Cuts what a summary is written from into parts, where a writer cannot read it or write it in one go."""

from collections.abc import Sequence

import numpy as np

from gistkit.records import Record
from gistkit.tokenization.words import count_words

PASSAGE_WORDS = 200  # of a conversation, which is understood only in unbroken stretches
FEWEST_SPOKEN = 5  # A shorter sentence in a meeting, with its speaker, is a "Yeah." or a "Right."


def in_parts(record: Record, indices: Sequence[int], count: int) -> list[list[int]]:
    """These sentences in reading order, in at most `count` runs of about the same length."""
    ordered = sorted(indices)
    words = np.array([count_words(record.sentences[index].text) for index in ordered])
    numbers = (count * (np.cumsum(words) - words / 2) // max(1, words.sum())).tolist()
    return [[i for i, n in zip(ordered, numbers, strict=True) if n == part] for part in sorted(set(numbers))]


def best_passages(
    record: Record, scores: Sequence[float], count: int, required: Sequence[int] = ()
) -> list[list[int]]:
    """A conversation's `count` stretches that score the most, in reading order. They do not overlap."""
    lengths = np.array([count_words(sentence.text) for sentence in record.sentences])
    spoken = np.flatnonzero((lengths >= FEWEST_SPOKEN) | np.isin(np.arange(len(lengths)), required))
    if lengths.sum() <= count * PASSAGE_WORDS or not len(spoken):
        return in_parts(record, range(len(lengths)), count)
    places = np.argsort(np.argsort(np.asarray(scores)[spoken])) / len(spoken)
    gains = places**8 + 10 * np.isin(spoken, required)  # By rank, since selectors have no common scale.
    through = np.cumsum(lengths[spoken])
    starts = np.arange(len(spoken))
    ends = np.maximum(
        starts + 1, np.searchsorted(through, through - lengths[spoken] + PASSAGE_WORDS, "right")
    )
    totals = np.concatenate([[0], np.cumsum(gains)])
    worth = totals[ends] - totals[starts]
    found: list[list[int]] = []
    while len(found) < count and np.isfinite(worth).any():
        start = int(worth.argmax())
        found.append(spoken[start : ends[start]].tolist())
        worth[(ends > start) & (starts < ends[start])] = -np.inf
    return sorted(found)
