"""A logistic regression that tells kinds of text apart. scripts/experiments/fit_kinds.py fits its weights."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import regex

from gistkit.records import Record
from gistkit.tokenization.sentences import Sentence

WEIGHTS = Path(__file__).with_name("weights.json")
READ_SENTENCES = 30
LAYOUT_WEIGHT = 0.5  # Of the layout's features, beside the words' vector of length 1.

_TOKEN = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+|\d|[^\s\w]", regex.V1)
_SHAPES = str.maketrans("123456789“”„’", '000000000"""\'')


def probabilities(record: Record) -> dict[str, float]:
    """How likely a record with blocks is to be of each kind that the model knows."""
    kinds, weights = _model()
    scores = sum(
        value * np.array(weights[name]) for name, value in features(record).items() if name in weights
    )
    odds = np.exp(scores + np.array(weights["<bias>"]))
    return dict(zip(kinds, (odds / odds.sum()).tolist(), strict=True))


def features(record: Record) -> dict[str, float]:
    """The words of the documents' first sentences, and the share of those in each kind of block."""
    each = max(3, READ_SENTENCES // len(record.documents))
    documents = groupby(record.sentences, lambda one: one.document)
    read = [one for _, own in documents for one in [*own][:each]][:READ_SENTENCES]
    words = Counter(word for one in read for word in set(_words(one)))
    layout = Counter(f"block={one.block.kind}" for one in read if one.block and one.block.kind != "paragraph")
    layout["block=timed"] = sum(bool(one.time) for one in read)
    layout["block=apart"] = len(read) * (len(record.documents) > 1)
    return {
        **{word: math.sqrt(count / words.total()) for word, count in words.items()},
        **{name: LAYOUT_WEIGHT * count / len(read) for name, count in layout.items() if count},
    }


def _words(sentence: Sentence) -> Iterator[str]:
    """Words and marks, the first word, endings such as "-ed", and pairs of Han characters."""
    tokens = _TOKEN.findall(sentence.spoken.lower().translate(_SHAPES))
    yield from tokens
    yield from (f"first={token}" for token in tokens[:1])
    yield from (f"-{token[-2:]}" for token in tokens if len(token) > 4)
    yield from (a + b for a, b in pairwise(tokens) if len(a + b) == 2 and not (a + b).isascii())
    if speaker := (sentence.speaker or "").lower():
        yield "speaker=named" if len(speaker) > 1 and speaker in tokens else f"speaker={speaker}"


@cache
def _model() -> tuple[list[str], dict[str, list[float]]]:
    model = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return model["kinds"], model["weights"]
