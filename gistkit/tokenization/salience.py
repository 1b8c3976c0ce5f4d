"""Cheap signs that a sentence matters: its place, its length, and how much of it the text repeats."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, pairwise
from typing import Any

from .lexicon import FUNCTION_WORDS
from .sentences import Sentence
from .words import terms

LEAD = 3


def sentence_features(sentences: Sequence[Sentence]) -> list[list[float]]:
    """Eight numbers a sentence, in linear time. The first is a count, and the others lie near 0 to 1.

    They are its place in its document, that place as a share, its length, the mean log frequency of its
    content words, and the shares of: those that recur, its word pairs that recur, those that are first
    mentions, and those that its document's lead holds.
    """
    words = [terms(sentence.text) for sentence in sentences]
    contents = [set(row) - FUNCTION_WORDS for row in words]
    pairs = [{pair for pair in pairwise(row) if not FUNCTION_WORDS.issuperset(pair)} for row in words]
    frequency: Counter[Any] = Counter(chain(*contents, *pairs))
    recurring = {item for item, count in frequency.items() if count > 1}
    sizes = Counter(sentence.document for sentence in sentences)

    rows = []
    seen: set[str] = set()
    lead: set[str] = set()
    start = 0
    for index, (sentence, content) in enumerate(zip(sentences, contents, strict=True)):
        if index == 0 or sentence.document != sentences[index - 1].document:
            start, seen = index, set()
            lead = set().union(*contents[index : index + min(LEAD, sizes[sentence.document])])
        logs = math.fsum(math.log(frequency[word]) for word in content)
        rows.append(
            [
                float(index - start),
                (index - start) / sizes[sentence.document],
                math.log1p(len(words[index])) / 4,
                2 * logs / max(len(content), 1) / math.log(len(sentences) + 1),
                _share(content, recurring),
                _share(pairs[index], recurring),
                1 - _share(content, seen),
                _share(content, lead),
            ]
        )
        seen |= content
    return rows


def salience(sentences: Sequence[Sentence]) -> list[float]:
    """A score that needs no model: high for early sentences whose words the rest of the text repeats."""
    return [
        (1 + place) ** -0.5 + length * (frequency + repeated_pairs)
        for place, _, length, frequency, _, repeated_pairs, _, _ in sentence_features(sentences)
    ]


def _share(items: Collection[Any], among: Collection[Any]) -> float:
    return sum(item in among for item in items) / len(items) if items else 0.0
