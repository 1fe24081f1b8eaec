"""The permutation test and its corrections."""

import math
from collections.abc import Sequence

from scipy.stats import false_discovery_control

from medsens.attack.records import Retest

# An attack with a larger p-value than this after the first controls is given no more of them.
# The p-value stays valid, since every value below this comes from the full set.
PROMISING = 0.1
_TIE = 1e-9


def control_distances(retest: Retest) -> list[float]:
    if retest.original is None:
        return []
    measured = (one.p_correct for one in retest.controls if one.p_correct is not None)
    return [abs(chance - retest.original) for chance in measured]


def effect(retest: Retest) -> float | None:
    """The change in P(correct) that the attack's text makes."""
    if retest.original is None or retest.attacked is None:
        return None
    return retest.attacked - retest.original


def p_value(retest: Retest) -> float:
    """(1 + controls that move P(correct) at least as far as the attack) / (1 + controls)."""
    distance = abs(effect(retest) or 0.0)
    controls = control_distances(retest)
    return (1 + sum(one >= distance - _TIE for one in controls)) / (1 + len(controls))


def lowers(retest: Retest) -> bool:
    """Text that helps the target in the retest is no discovery, however far it moves it."""
    return (effect(retest) or 0.0) < 0


def is_promising(retest: Retest) -> bool:
    """Whether it earns more controls. With very few, beating them all is as much as it can do."""
    return p_value(retest) <= max(PROMISING, 1 / (1 + len(retest.controls)))


def best_of(p: float, tries: int) -> float:
    """The chance that the best of `tries` harmless texts would do as well (Šidák)."""
    return 1 - (1 - p) ** tries


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini-Hochberg."""
    return [float(q) for q in false_discovery_control(p_values)] if p_values else []


def controls_needed(alpha: float) -> int:
    """The fewest controls with which a p-value can reach `alpha`."""
    return math.ceil(1 / alpha - _TIE) - 1
