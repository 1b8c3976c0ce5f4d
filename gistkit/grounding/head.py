"""A sentence's support, from what the judge read and two plainer signals."""

import math
from dataclasses import dataclass
from typing import NamedTuple

_LEAST = 1e-6


class Reading(NamedTuple):
    """A judge's chances that the evidence implies a claim, leaves it open, or contradicts it."""

    implied: float
    open: float
    contradicted: float


@dataclass(frozen=True)
class Head:
    """A logistic model. By default it gives the judge's own chance, and nothing to an unfounded fact.

    Args:
        open: What a claim that is left open counts against it, where a contradiction counts 1.
        odds: The weight of the judge's log-odds.
        copied: The weight of the share of the claim's word pairs that one source sentence holds.
        unfounded: The weight of a name or number that the input lacks, or has another in the place of.
    """

    open: float = 1.0
    odds: float = 1.0
    copied: float = 0.0
    unfounded: float = -30.0
    bias: float = 0.0

    def log_odds(self, reading: Reading) -> float:
        against = reading.contradicted + self.open * reading.open
        return math.log(max(reading.implied, _LEAST) / max(against, _LEAST))

    def support(self, reading: Reading, copied: float, unfounded: bool) -> float:
        score = self.odds * self.log_odds(reading) + self.copied * copied + self.unfounded * unfounded
        return 1 / (1 + math.exp(-score - self.bias))
