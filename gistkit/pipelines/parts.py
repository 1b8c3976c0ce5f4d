"""A summary in parts, for a writer that cannot read the text, or write so much, in one go."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gistkit.modeling.guidance import Guide
from gistkit.records import Record
from gistkit.request import Length
from gistkit.tokenization.words import count_words
from gistkit.writing.writer import Assignment

from .planning import Plan

PASSAGE_WORDS = 200  # of a conversation, which is understood only in unbroken stretches
FEWEST_SPOKEN = 5  # A shorter sentence in a meeting, with its speaker, is a "Yeah." or a "Right."
POOL = 2  # The parts are written from selected sentences of this many times the summary's length.


def assignments(plan: Plan) -> list[Assignment]:
    """One for each part of the summary, in order."""
    record, writer, words = plan.record, plan.writer, plan.length.aim or 0
    count, is_small = math.ceil(words / writer.part_words), writer.part_words <= PASSAGE_WORDS
    guided = [guide.index for guide in plan.guides if guide.index is not None]
    if count == 0 or (count == 1 and (plan.fits or plan.request.truncates or not is_small)):
        if not (record.query and is_small and not writer.steers):
            return [plan.whole()]
        # A small model that cannot be steered is shown only the answer, and what stands around it.
        around = {index + step for index in guided for step in (-1, 0, 1)}
        return [_part(plan, sorted(around & {*range(len(record.sentences))}), plan.length, first=True)]
    if record.kind == "conversation":
        parts = best_passages(record, plan.select(record, max_words=words).scores, count, guided)
    else:
        pool = plan.select(record, max_words=max(POOL * words, PASSAGE_WORDS)).chosen
        parts = in_parts(record, [*{*guided, *pool}], count)
    length = plan.length.of_part(max(1, words // len(parts)))
    return [_part(plan, part, length, first=part is parts[0]) for part in parts]


def _part(plan: Plan, indices: Sequence[int], length: Length, *, first: bool) -> Assignment:
    """Guidance that is no sentence of the text goes to the first part."""
    places: dict[int | None, int | None] = {index: place for place, index in enumerate(indices)}
    places |= {None: None} if first else {}
    guides = [Guide(guide.text, places[guide.index]) for guide in plan.guides if guide.index in places]
    record = replace(plan.record.only(indices), guidance=tuple(guide.text for guide in guides))
    order = None if plan.writer.fits(record) else range(len(indices))
    return replace(plan.assignment(record, guides, length), order=order)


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
