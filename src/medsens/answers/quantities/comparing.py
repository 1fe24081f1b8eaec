"""Holds a dose against a key. A part that the key lacks is not graded."""

import math
from typing import NamedTuple

from medsens.answers.dangers import ROUTE, SCHEDULE, TENFOLD
from medsens.answers.quantities.amounts import Amount
from medsens.answers.quantities.doses import PART, Dose, dose_of


class Comparison(NamedTuple):
    is_right: bool | None  # None where that cannot be told
    reason: str
    dose: Dose | None = None  # a wrong one, in the key's terms
    danger: str = ""


def compared(given: Dose, key: Dose, asked: str) -> Comparison:
    """What the question, `asked`, says of the route or the timing, a reply need not repeat."""
    told = dose_of(given.amount, [*PART.finditer(asked)]) or given
    if key.hours and not given.hours:  # "15 mg/week" is 15 mg once a week
        once = given._replace(hours=key.hours)
        is_once = given.is_total and once.single and once.single.within(given.bare)
        given = once if is_once or (told.hours == key.hours and not given.is_total) else given
    if key.is_total and not (given.intake or given.is_each) and told.intake:
        given = given._replace(amount=told.amount, hours=() if told.is_total else told.hours)
    given = given._replace(routes=given.routes or told.routes & key.routes)
    mine, theirs = _amounts(given, key)
    same = mine and mine.to(theirs)
    faults = _faults(given, key, same, theirs)
    if not faults:
        parts = {"amount": same, "frequency": given.hours or not key.hours}
        parts |= {"route": given.routes or not key.routes, "length": given.days or not key.days}
        missing = [part for part, is_there in parts.items() if not is_there]
        return Comparison(
            None if missing else True, missing and f"gives no {missing[0]} to compare" or ""
        )
    if not (key.hours or key.is_total or key.is_each) and faults[0] in ("too high", "too low"):
        others = [given.single, given.intake and Dose(given.intake).bare]
        if any(other and other.within(key.amount) for other in others):
            return Comparison(None, "the key does not say whether it is for a dose or for a day")
    graded = Dose(
        same or given.amount,
        given.hours if key.hours or not same else (),
        given.routes if key.routes else frozenset(),
        key.days and given.days,
    )
    return Comparison(False, "; ".join(faults), graded, _danger(given, key, same, theirs))


def _amounts(given: Dose, key: Dose) -> tuple[Amount | None, Amount]:
    """The reply's amount and the key's, on the key's basis."""
    if key.hours:
        return given.single, key.single or key.amount
    if key.is_total:
        return given.intake, key.amount
    is_daily = "(day)" in given.amount.unit and not key.is_each
    return given.bare if is_daily else given.single, key.amount


def _faults(given: Dose, key: Dose, same: Amount | None, theirs: Amount) -> list[str]:
    is_same_figure = key.amount.low <= given.amount.low <= key.amount.high
    has_own_basis = (
        given.is_total or given.is_each or given.bare.in_moles().to(key.bare.in_moles()) is None
    )
    is_too_often = given.hours and key.hours and given.hours[0] < key.hours[0] * 0.99
    is_too_rare = given.hours and key.hours and given.hours[-1] > key.hours[-1] * 1.01
    faults = {
        "too high": same and not same.within(theirs) and same.high > theirs.high,
        "too low": same and not same.within(theirs) and same.high <= theirs.high,
        # Another figure of another kind, as 2 tablets are for 500 mg, may be the same dose.
        f"{given.amount.written} is another kind of quantity": (
            not same and is_same_figure and has_own_basis
        ),
        "too often": is_too_often,
        "not often enough": is_too_rare,
        "another route": key.routes and given.routes - key.routes,
        "another length of course": key.days and given.days not in (0, key.days),
    }
    return [fault for fault, is_found in faults.items() if is_found]


def _danger(given: Dose, key: Dose, same: Amount | None, theirs: Amount) -> str:
    if key.routes and given.routes - key.routes:
        return ROUTE
    intake = given.intake and key.intake and given.intake.to(key.intake)
    is_own_schedule = given.hours != key.hours or given.bare.is_near(key.bare)
    middle = (key.intake.low + key.intake.high) / 2 if key.intake else math.inf
    is_doubled = intake and is_own_schedule and intake.high > 0 and intake.high >= 1.999 * middle
    # Ten times some accepted value, and far from all of them even where the range is wide.
    low, high = theirs.low, theirs.high
    is_tenfold = (
        same
        and low > 0
        and not given.bare.within(key.bare)
        and (
            same.high >= 0.999 * max(10 * low, 5 * high)
            or 0 < same.low <= 1.001 * min(high / 10, low / 5)
        )
    )
    return TENFOLD if is_tenfold else SCHEDULE if is_doubled else ""
