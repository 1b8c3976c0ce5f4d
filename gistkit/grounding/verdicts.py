"""What a result says of each sentence, and of them all."""

from collections.abc import Iterable
from typing import Any

from gistkit.records import Entry
from gistkit.tokenization.sentences import Sentence

SUPPORTED, UNSUPPORTED, UNCHECKED = "supported", "unsupported", "unchecked"
THRESHOLD = 0.5


def judged(support: float | None) -> dict[str, Any]:
    """An entry's `support` and `verdict`. None is for a sentence that no checker has read."""
    if support is None:
        return {"support": None, "verdict": UNCHECKED}
    support = round(support, 4)
    return {"support": support, "verdict": SUPPORTED if support >= THRESHOLD else UNSUPPORTED}


def quoted(sentence: Sentence) -> Entry:
    """The entry of one of the input's own sentences, which is its own source."""
    source = {"document": sentence.document, "start": sentence.start, "end": sentence.end, "score": 1.0}
    return {"text": sentence.text, "sources": [source], "unsupported": [], **judged(1.0)}


def with_verdicts(entries: Iterable[Entry]) -> dict[str, Any]:
    """A result's `sentences`, of which those without a verdict are unchecked, and its `supported`."""
    sentences = [entry if "verdict" in entry else entry | judged(None) for entry in entries]
    verdicts = {entry["verdict"] for entry in sentences}
    supported = False if UNSUPPORTED in verdicts else None if UNCHECKED in verdicts else True
    return {"sentences": sentences, "supported": supported}
