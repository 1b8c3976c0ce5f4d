"""What a writer reads of a text that is too long for it, and the parts of a summary that is."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gistkit.modeling.guidance import Guide
from gistkit.records import Record
from gistkit.request import Length
from gistkit.tokenization.words import count_words
from gistkit.writing.writer import Assignment

from .planning import Plan

FEWEST_READ = 200  # words
POOL = 2  # The parts are written from selected sentences of this many times the summary's length.


def assignments(plan: Plan) -> list[Assignment]:
    """One for each part of the summary, in order."""
    record, writer, words = plan.record, plan.writer, plan.length.aim or 0
    count = math.ceil(words / writer.part_words)
    guided = [guide.index for guide in plan.guides if guide.index is not None]
    if count == 0 or (count == 1 and (plan.fits or plan.request.truncates)):
        if not record.query or writer.steers:
            return [plan.whole()]
        # A small model that cannot be steered is shown only the answer, and what stands around it.
        return [
            part_of(plan, in_context(record, guided, len(record.sentences) * 100), plan.length, first=True)
        ]
    pool = plan.select(record, max_words=max(POOL * words, FEWEST_READ)).chosen
    parts = in_parts(record, [*{*guided, *pool}], count)
    length = plan.length.of_part(max(1, words // len(parts)))
    return [part_of(plan, part, length, first=part is parts[0]) for part in parts]


def in_context(record: Record, indices: Iterable[int], room: int, longest: float = math.inf) -> list[int]:
    """These sentences, what they need and, where there is room, their neighbours of up to `longest` words."""
    sentences, chosen = record.sentences, [*indices]
    places = {(one.document, one.start): index for index, one in enumerate(sentences)}
    needed = (
        places.get((one.document, one.start))
        for n in chosen
        for one in (*sentences[n].needs, *sentences[n].under)
    )
    beside = (index + step for index in chosen for step in (-1, 1))
    kept = set(chosen).union(index for index in needed if index is not None)
    room -= sum(count_words(sentences[index].text) for index in kept)
    for index in beside:
        if index in kept or not 0 <= index < len(sentences):
            continue
        if (words := count_words(sentences[index].text)) <= min(room, longest):
            kept.add(index)
            room -= words
    return sorted(kept)


def part_of(plan: Plan, indices: Sequence[int], length: Length, *, first: bool) -> Assignment:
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
