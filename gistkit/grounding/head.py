"""A sentence's support, from the judge's chance and three plainer signals."""

import math
from dataclasses import astuple, dataclass

from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import terms

_LEAST = 1e-6


def signals(chance: float, claim: str, copied: float, unfounded: bool) -> tuple[float, ...]:
    """What a Head weighs, in the order of its fields."""
    odds = math.log(max(chance, _LEAST) / max(1 - chance, _LEAST))
    return odds, copied, float(unfounded), math.log(max(1, len(keywords(terms(claim))))), 1.0


@dataclass(frozen=True)
class Head:
    """A logistic model. By default it gives the judge's own chance, and nothing to an unfounded fact.

    Args:
        odds: The weight of the judge's log-odds.
        copied: The weight of the share of the claim's word pairs that one source sentence holds.
        unfounded: The weight of a name or number that the input lacks, or has another in the place of.
        length: The weight of the log of the claim's length. A judge doubts long claims, sound or not.
    """

    odds: float = 1.0
    copied: float = 0.0
    unfounded: float = -30.0
    length: float = 0.0
    bias: float = 0.0

    def support(self, values: tuple[float, ...]) -> float:
        score = sum(weight * value for weight, value in zip(astuple(self), values, strict=True))
        return 1 / (1 + math.exp(-score))
