"""A sentence's support, from the judge's chance and a few plainer signals."""

import math
from dataclasses import astuple, dataclass

from .cases import Case
from .drafts import content_words

_LEAST = 1e-6


def signals(chance: float, case: Case) -> tuple[float, ...]:
    """What a Head weighs, in the order of its fields."""
    odds = math.log(max(chance, _LEAST) / max(1 - chance, _LEAST))
    length = math.log(max(1, len(content_words(case.claim))))
    return odds, case.evidence.copied, float(case.absent), float(case.misplaced), length, 1.0


@dataclass(frozen=True)
class Head:
    """A logistic model. By default it gives the judge's own chance, and nothing to a wrong name or number.

    Args:
        odds: The weight of the judge's log-odds.
        copied: The weight of the share of the claim's word pairs that one source sentence holds.
        absent, misplaced: The weights of these fields of a Case.
        length: The weight of the log of the claim's length. A judge doubts long claims, sound or not.
    """

    odds: float = 1.0
    copied: float = 0.0
    absent: float = -30.0
    misplaced: float = -30.0
    length: float = 0.0
    bias: float = 0.0

    def support(self, values: tuple[float, ...]) -> float:
        score = sum(weight * value for weight, value in zip(astuple(self), values, strict=True))
        return 1 / (1 + math.exp(-score))
