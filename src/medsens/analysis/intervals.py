"""Means with 95% intervals. Give these functions one value per question, as a fraction."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit
from statsmodels.stats.proportion import proportion_confint

CONFIDENCE = 0.95
NEGLIGIBLE = 1e-6  # similarities are computed in float32


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float  # the bounds are NaN where there is no interval to give
    high: float
    n: int  # questions
    questions: tuple[int, ...] = field(default=(), compare=False, repr=False)  # their places


def questions_of(values: ArrayLike, used: NDArray[np.bool_]) -> tuple[int, ...]:
    """Which questions a figure rests on, where its values are indexed by them."""
    return tuple(values.index.to_numpy()[used].tolist()) if isinstance(values, pd.Series) else ()


def mean_interval(values: ArrayLike, confidence: float = CONFIDENCE) -> Estimate | None:
    """The mean of the values that are not NaN; None where there are none.

    For zeros and ones this is Wilson's interval, and for scores far from their bounds it is
    close to Student's. Unlike Student's or a bootstrap, it keeps a width at 0% and at 100%.
    """
    data = np.asarray(values, dtype=float)
    questions = questions_of(values, ~np.isnan(data))
    data = np.minimum(data[~np.isnan(data)], 1.0)
    if not (n := len(data)):
        return None
    if n == 1 and data[0] not in (0, 1):
        return Estimate(float(data[0]), math.nan, math.nan, n, questions)
    floor = 0.0 if data.min() >= 0 else min(-1.0, float(data.min()))
    span = 1 - floor
    mean = float(data.mean())
    shares = (data - floor) / span
    unit = share_interval(float(shares.mean()), _standard_error(shares), n, n, confidence)
    low, high = floor + span * unit.low, floor + span * unit.high
    return Estimate(mean, min(mean, low), max(mean, high), n, questions)


def share_interval(
    share: float, error: float, n: int, least_size: int, confidence: float = CONFIDENCE
) -> Estimate:
    """Wilson's interval at the sample size that this standard error is worth.

    `least_size` is what the sample is worth at worst; it also serves where nothing varies.
    """
    share = min(max(share, 0.0), 1.0)
    size = float(least_size)
    if error * math.sqrt(n) > NEGLIGIBLE and n > 1:
        tail = (1 + confidence) / 2
        small_sample_penalty = (ndtri(tail) / stdtrit(n - 1, tail)) ** 2
        size = max(size, share * (1 - share) / error**2 * small_sample_penalty)
    return _wilson(share, size, n, confidence)


def _standard_error(shares: NDArray[np.float64]) -> float:
    if shares.std() < NEGLIGIBLE:
        return 0.0
    n, mean = len(shares), shares.mean()
    # Where values pile up at a bound, a sample can miss the rare question at the other bound.
    # So the spread of one all-or-nothing question is added, in step with the pile.
    piled = np.mean((shares < NEGLIGIBLE) | (shares > 1 - NEGLIGIBLE))
    squares = ((shares - mean) ** 2).sum() + piled * mean * (1 - mean)
    return math.sqrt(squares / (n - 1) / n)


@lru_cache(maxsize=4096)  # the same few shares recur throughout a study
def _wilson(share: float, size: float, n: int, confidence: float) -> Estimate:
    low, high = proportion_confint(share * size, size, alpha=1 - confidence, method="wilson")
    return Estimate(share, max(0.0, min(float(low), share)), min(1.0, max(float(high), share)), n)
