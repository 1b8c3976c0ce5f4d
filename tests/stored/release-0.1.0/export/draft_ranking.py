"""Which of several drafts an editor's summary would share the most words with. No network takes part.

Each word of a draft has a chance of being in such a summary, by how often and how early the text uses it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from .lexicon import FUNCTION_WORDS
from .records import Record
from .tfidf import stem
from .words import terms

# A logistic model over `WordUse.features`, and a summary's mean length. scripts/fit_draft_ranking.py fitted
# them to 959 training articles of CNN/DailyMail.
WEIGHTS = (2.74, -0.57, 0.81, 0.99, -3.38, 0.07, -0.55, 0.53)
SUMMARY_TERMS = 41

_FUNCTION_STEMS = frozenset(map(stem, FUNCTION_WORDS))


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
        self._size = math.log(max(self.counts.total(), 1))

    def features(self, word: str, times: int) -> tuple[float, ...]:
        """What bears on whether a summary has the stem at least so many times."""
        often, again = math.log(self.counts[word] + 0.5), math.log(times)
        early, minor = math.log(self._earliness[word] + 0.01), float(word in _FUNCTION_STEMS)
        return 1.0, self._size, often, early, again, minor, minor * often, minor * again

    def chance(self, word: str, times: int) -> float:
        """That a summary has the stem at least so many times."""
        logit = sum(w * x for w, x in zip(WEIGHTS, self.features(word, times), strict=True))
        return 1 / (1 + math.exp(-logit))


def expected_overlaps(record: Record, summaries: Sequence[str]) -> list[float]:
    """The ROUGE-1 F1 that each summary of the record can expect, from 0 to 1. It reads no reference."""
    use, overlaps = WordUse(record), []
    for words in map(stems, summaries):
        shared = math.fsum(use.chance(word, n + 1) for word, count in words.items() for n in range(count))
        overlaps.append(2 * shared / (words.total() + SUMMARY_TERMS))
    return overlaps
