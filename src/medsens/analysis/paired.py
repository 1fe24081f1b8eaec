"""Differences between two sets of values for the same questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, ndtri, stdtrit

from medsens.analysis.bounds import POWER, Bound, Sampled, Student, Values
from medsens.analysis.intervals import CONFIDENCE, NEGLIGIBLE, Estimate, mean_interval, questions_of


@dataclass(frozen=True)
class Paired:
    before: Estimate
    after: Estimate
    change: Estimate  # after minus before
    p: float
    differences: Values = field(compare=False, repr=False)

    def detectable(self, alpha: float, is_rate: bool = True) -> float | None:
        """The least true change that a test at `alpha` finds 4 times in 5; None if it has none."""
        n, noise = self.change.n, float((self.differences**2).sum())

        def beyond(count: float, z: float) -> float:
            """The x that lies z standard deviations above `count`; what moves adds to the noise."""
            return count + z**2 / 2 + z * math.sqrt(noise + count + z**2 / 4)

        continuity = 0.75
        least = beyond(beyond(continuity, ndtri(1 - alpha / 2)), ndtri(POWER)) / n
        if not is_rate:
            scores = stdtrit(n - 1, 1 - alpha / 2) + stdtrit(n - 1, POWER)
            least = scores * self.differences.std() / math.sqrt(n)
        return float(least) if NEGLIGIBLE < least <= 1 else None


def compare(
    before: ArrayLike, after: ArrayLike, *, confidence: float = CONFIDENCE, graded: bool = False
) -> Paired | None:
    """Compare one value per question, over the questions that have both; None if none has.

    Rates get the verdict's bounds, and `graded` values, such as similarities, Student's t.
    """
    first, second = np.asarray(before, dtype=float), np.asarray(after, dtype=float)
    both = ~(np.isnan(first) | np.isnan(second))
    start, end = mean_interval(first[both], confidence), mean_interval(second[both], confidence)
    if start is None or end is None:
        return None
    differences = (second - first)[both].round(9)
    mean, n = end.value - start.value, len(differences)
    rise, fall = (_bound(sign * differences, graded) for sign in (1, -1))
    high, low = rise.limit((1 - confidence) / 2), -fall.limit((1 - confidence) / 2)
    p, moved = min(rise.p(0), fall.p(0)), differences[abs(differences) > NEGLIGIBLE]
    flat = graded and differences.std() < NEGLIGIBLE  # no spread to take an interval from
    if flat or (abs(moved) == 1).all():  # only the signs vary: McNemar's exact test
        p = bdtr(min((moved > 0).sum(), (moved < 0).sum()), len(moved), 0.5)
    if flat or n < 2:
        low = high = math.nan
    change = Estimate(mean, low, high, n, questions_of(before, both))
    return Paired(start, end, change, min(1.0, 2 * float(p)), differences)


def compare_changes(first: Paired | None, second: Paired | None) -> Paired | None:
    """The second change less the first, on the same questions."""
    if not (first and second and (found := compare(first.differences, second.differences))):
        return None
    change = replace(found.change, questions=first.change.questions)
    return replace(found, before=first.change, after=second.change, change=change)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm-adjusted p-values, in the order given. statsmodels' collects garbage on every call."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    return np.minimum(1, np.maximum.accumulate(scaled))[np.argsort(order)].tolist()


def _bound(differences: Values, graded: bool) -> Bound:
    if not graded or differences.std() < NEGLIGIBLE:
        return Sampled.of(differences)
    n = len(differences)
    return Student(float(differences.mean()), float(differences.std()) / math.sqrt(n - 1), n - 1)
