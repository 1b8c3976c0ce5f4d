"""Judges that need no weights."""

from gistkit.grounding.head import Head, Reading
from gistkit.grounding.judges import Judge

YES, NO = Reading(0.98, 0.01, 0.01), Reading(0.02, 0.01, 0.97)


class Trusting(Judge):
    """Passes every claim, whatever its names and numbers, so that no summary is repaired."""

    languages = None
    head = Head(unfounded=0)

    def read(self, pairs):
        return [YES for _ in pairs]


class Doubting(Judge):
    """Rejects the claims that hold one of its words, and notes what it was given to read."""

    def __init__(self, *words):
        self.words, self.pairs = words, []

    def read(self, pairs):
        self.pairs += pairs
        return [NO if any(word in claim for word in self.words) else YES for _, claim in pairs]
