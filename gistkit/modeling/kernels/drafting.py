"""Guesses that a summary goes on as its source does, so that one pass of the decoder scores several tokens.

The search still asks for one token's scores at a time. As long as it chooses the guessed tokens, it gets
scores that were computed ahead, so its result is the same as without drafting.
"""

from collections.abc import Sequence

from torch import Tensor

LONGEST_MATCH = 4


def continuation(source: Sequence[int], summary: Sequence[int], most: int) -> list[int]:
    """Find the summary's last few tokens in the source, and return up to `most` tokens that follow."""
    ends = [place + 1 for place, token in enumerate(source) if token == summary[-1]]
    for back in range(2, min(LONGEST_MATCH, len(summary)) + 1):
        ends = [end for end in ends if end >= back and source[end - back] == summary[-back]] or ends
    return [*source[ends[0] : ends[0] + most]] if ends else []


class Lookahead:
    """The logits [1, places, vocabulary] that follow each of the last places of `ids`."""

    def __init__(self, ids: list[int], logits: Tensor) -> None:
        self.ids, self.logits = ids, logits

    def after(self, summary: list[int]) -> Tensor | None:
        """The logits [1, 1, vocabulary] that follow this summary, if it was foreseen."""
        place = self.logits.shape[1] - 1 - (len(self.ids) - len(summary))
        foreseen = place >= 0 and self.ids[: len(summary)] == summary
        return self.logits[:, place : place + 1] if foreseen else None
