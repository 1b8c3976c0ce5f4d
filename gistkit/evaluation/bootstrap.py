"""Seeded bootstrap intervals and paired tests over rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000
SEED = 0
CONFIDENCE = 95


@dataclass(frozen=True)
class Difference:
    """The mean of a minus b, its 95% interval, and the two-sided p-value for no difference."""

    mean: float
    low: float
    high: float
    p_value: float


def interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    return _bounds(_resampled_means(np.asarray(values, dtype=float)))


def paired_difference(a: ArrayLike, b: ArrayLike) -> Difference:
    """Compare two systems' scores on the same rows."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.shape != second.shape:
        raise ValueError(
            f"Paired scores must be of the same rows, but number {first.size} and {second.size}."
        )
    differences = first - second
    means = _resampled_means(differences)
    mean = float(differences.mean())
    # Centred, the resampled means show how far chance moves the mean of two equal systems.
    as_extreme = int(np.sum(np.abs(means - mean) >= abs(mean)))
    # A single row cannot show a difference.
    p_value = (as_extreme + 1) / (RESAMPLES + 1) if len(differences) > 1 else 1.0
    return Difference(mean, *_bounds(means), p_value)


def _resampled_means(values: np.ndarray) -> np.ndarray:
    if values.ndim != 1 or not values.size:
        raise ValueError("A bootstrap needs a flat list with at least one score.")
    random = np.random.default_rng(SEED)
    return np.array([values[random.integers(len(values), size=len(values))].mean() for _ in range(RESAMPLES)])


def _bounds(means: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(means, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    return float(low), float(high)
