"""From a summary sentence back to the source sentences that it came from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from .facts import Casing, find_facts, holds
from .lexicon import FUNCTION_WORDS
from .sentences import Sentence
from .words import terms

MAX_SOURCES = 3

Feature = str | tuple[str, str]


def _features(text: str) -> set[Feature]:
    words = terms(text)
    return {*words, *pairwise(words)}


class Tracer:
    """An index of one input's sentences."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self._casing = Casing(sentence.text for sentence in sentences)
        self._index: dict[Feature, list[int]] = defaultdict(list)
        for number, sentence in enumerate(sentences):
            for feature in _features(sentence.text):
                self._index[feature].append(number)

    def trace(self, text: str) -> dict[str, Any]:
        """The sentence's entry in a result: its text, its sources, and what they do not hold."""
        wanted = _features(text)
        left, cited = set(wanted), []
        while len(cited) < MAX_SOURCES:
            gains = Counter(n for feature in left for n in self._index.get(feature, ()))
            best = min(gains, key=lambda n: (-gains[n], n), default=None)
            if best is None or (cited and gains[best] < 4):
                break
            cited.append(self.sentences[best])
            left -= _features(cited[-1].text)
        missing = [f.text for f in find_facts(text, self._casing) if not any(holds(s.text, f) for s in cited)]
        sources = [
            {
                "document": s.document,
                "start": s.start,
                "end": s.end,
                "score": round(len(wanted & _features(s.text)) / len(wanted), 4),
            }
            for s in cited
        ]
        return {"text": text, "sources": sources, "unsupported": list(dict.fromkeys(missing))}

    def support(self, text: str) -> float:
        """The share of the text's content terms that occur anywhere in the input."""
        words = set(terms(text))
        content = words - FUNCTION_WORDS or words
        return sum(term in self._index for term in content) / len(content) if content else 0.0
