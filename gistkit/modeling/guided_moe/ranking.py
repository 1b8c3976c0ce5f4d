"""Ranks drafts by how many words each would share with an editor's summary, with a logistic model.

Each word of a draft has a chance of being in such a summary, by how often and how early the text uses it.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from gistkit.records import Record
from gistkit.tokenization.lexicon import FUNCTION_WORDS
from gistkit.tokenization.tfidf import stem
from gistkit.tokenization.words import terms

#: `weights`, a logistic model over `WordUse.features`, and `summary_terms`, a summary's mean length.
Ranking = Mapping[str, Any]


@cache
def news_ranking() -> Ranking | None:
    """The ranking that was fitted to news, for a model whose config holds none. Remote code has none."""
    file = Path(__file__).with_name("news_ranking.json")
    return json.loads(file.read_text("utf-8")) if file.is_file() else None


def stems(text: str) -> Counter[str]:
    """How often the text has each stem."""
    return Counter(map(stem, terms(text)))


class WordUse:
    """How often a record has each stem, and how early in its documents."""

    def __init__(self, record: Record) -> None:
        self.counts: Counter[str] = Counter()
        self._earliness: defaultdict[str, float] = defaultdict(float)
        for _, sentences in groupby(record.sentences, lambda sentence: sentence.document):
            for place, sentence in enumerate(sentences):
                for word, count in stems(sentence.text).items():
                    self.counts[word] += count
                    self._earliness[word] += count / (3 + place)
        self._minor = frozenset(map(stem, FUNCTION_WORDS))
        self._size = math.log(max(self.counts.total(), 1))

    def features(self, word: str, times: int) -> tuple[float, ...]:
        """The features that predict whether a summary uses the stem at least so many times."""
        often, again = math.log(self.counts[word] + 0.5), math.log(times)
        early, minor = math.log(self._earliness[word] + 0.01), float(word in self._minor)
        return 1.0, self._size, often, early, again, minor, minor * often, minor * again

    def chance(self, word: str, times: int, weights: Sequence[float]) -> float:
        """The probability that a summary uses the stem at least so many times."""
        logit = sum(w * x for w, x in zip(weights, self.features(word, times), strict=True))
        return 1 / (1 + math.exp(-logit))


def expected_overlaps(
    record: Record, summaries: Sequence[str], ranking: Ranking | None = None
) -> list[float]:
    """The ROUGE-1 F1 that each summary of the record can expect, from 0 to 1. It reads no reference."""
    ranking = ranking or news_ranking() or {}
    use, overlaps = WordUse(record), []
    for words in map(stems, summaries):
        uses = ((word, n + 1) for word, count in words.items() for n in range(count))
        shared = math.fsum(use.chance(word, times, ranking["weights"]) for word, times in uses)
        overlaps.append(2 * shared / (words.total() + ranking["summary_terms"]))
    return overlaps
