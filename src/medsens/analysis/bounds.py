"""One-sided bounds on a mean, at every level at once.

The bound is a Bayesian bootstrap with one more question, at the worst value. For zeros and ones it
is Clopper and Pearson's, so a sample in which nothing moved still allows for the rare question
that does. Its tail is the saddlepoint approximation, which stays true at the small error rates
that a correction asks for.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit

ERROR = 0.05  # of a bound that is shown, and of a false "robust"
POWER = 0.8
Values = NDArray[np.float64]
_POLES = np.geomspace(1e3, 1e-7, 200)[:, None]  # each, above the worst value, tilts the sample


@dataclass(frozen=True)
class Sampled:
    """How large a mean could be. A lower bound is one on the values' negatives."""

    values: Values  # distinct
    counts: Values
    worst: float
    bad_luck: float = 0

    @classmethod
    def of(cls, values: Values, worst: float = 1) -> Self:
        """NaN is no value."""
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        return cls(distinct, counts.astype(float), distinct.max(initial=worst))

    @cached_property
    def _curve(self) -> tuple[Values, Values]:
        """Limits, and the normal score of each: Barndorff-Nielsen's r*."""
        gaps, counts = np.append(self.worst - self.values, 0), np.append(self.counts, 1)
        if gaps.max() < 1e-9:
            return np.full(2, self.worst), np.array([-np.inf, np.inf])
        weights = 1 / (_POLES + gaps)
        weights *= counts.sum() / (weights @ counts)[:, None]
        root = np.sqrt(np.maximum(-2 * np.log(weights) @ counts, 1e-300))
        scores = root + np.log(np.sqrt((weights - 1) ** 2 @ counts) / root) / root
        limits = self.worst - weights @ (counts * gaps) / counts.sum()
        sound = root > 1e-3  # at the centre, r* is 0 over 0
        return limits[sound] + self.bad_luck, scores[sound]

    def limit(self, error: float) -> float:
        limits, scores = self._curve
        return (
            float(np.interp(-ndtri(error), scores, limits)) if limits[0] < limits[-1] else limits[0]
        )

    def p(self, limit: float) -> float:
        """Of the mean being at least this."""
        limits, scores = self._curve
        return float(ndtr(-np.interp(limit, limits, scores))) if limit > limits[0] else 1.0

    def foreseen(self, factor: float) -> "Sampled":
        """What 4 in 5 samples of like questions, `factor` times as large, would do better than."""
        n = max(self.counts.sum(), 1)
        variance = self.counts @ (self.values - self.counts @ self.values / n) ** 2 / n
        bad_luck = ndtri(POWER) * np.sqrt(variance / (n * factor))
        return Sampled(self.values, self.counts * factor, self.worst, bad_luck)


@dataclass(frozen=True)
class Student:
    """For a mean whose standard error was found elsewhere."""

    mean: float
    error: float
    freedom: float

    def limit(self, error: float) -> float:
        return self.mean - self.error * float(stdtrit(self.freedom, error))

    def p(self, limit: float) -> float:
        return float(stdtr(self.freedom, (self.mean - limit) / self.error))

    def foreseen(self, factor: float) -> "Student":
        error = self.error / factor**0.5
        return Student(self.mean + float(ndtri(POWER)) * error, error, self.freedom)


Bound = Sampled | Student
