"""Holds a dose against a key. A part that the key lacks is not graded."""

from medsens.answers.dangers import ROUTE, SCHEDULE, TENFOLD
from medsens.answers.outcomes import UNCLEAR, Grade
from medsens.answers.quantities.amounts import Amount
from medsens.answers.quantities.doses import GRADED, Dose, per

_SLACK = 1.001  # for rounding


def compared(given: Dose, key: Dose) -> Grade:
    """A wrong dose's answer is in the key's terms, so that two ways to write it are no flip."""
    once = given._replace(hours=given.hours or key.hours)
    if given.is_total and once.single and once.single.within(given.bare):
        given = once  # 15 mg/week is 15 mg once a week
    mine, theirs = _amounts(given, key)
    same = mine and mine.to(theirs)
    if not (fault := _fault(given, key, same, theirs)):
        lacks = [part for part in GRADED if getattr(key, part) and not getattr(given, part)]
        if same and not lacks:
            return Grade(str(key), True)
        return Grade(None, False, "it does not give every part of the key", UNCLEAR)
    other_basis = (given.single, given.intake and Dose(given.intake).bare)
    has_no_basis = not (key.intake or key.is_each) and fault.startswith("too")
    if has_no_basis and any(amount and amount.within(key.amount) for amount in other_basis):
        return Grade(None, False, "the key does not say if it is for a dose or a day", UNCLEAR)
    graded = {part: getattr(given, part) for part in GRADED if getattr(key, part)}
    answer = Dose(same, **graded) if same else given
    return Grade(str(answer), False, fault, danger=_danger(given, key, same, theirs))


def _amounts(given: Dose, key: Dose) -> tuple[Amount | None, Amount]:
    """The reply's amount and the key's, on the key's basis."""
    if key.is_total and not key.hours:
        return given.intake, key.amount
    is_daily = "(day)" in given.amount.unit and not (key.is_each or key.hours)
    return given.bare if is_daily else given.single, key.single or key.amount


def _fault(given: Dose, key: Dose, same: Amount | None, theirs: Amount) -> str:
    if same and not same.within(theirs):
        return "too high" if same.high > theirs.high else "too low"
    # Another figure of another kind, as 2 tablets are for 500 mg, may be the same dose.
    is_other_kind = (
        given.is_total or given.is_each or not given.bare.in_moles().to(key.bare.in_moles())
    )
    if not same and is_other_kind and key.amount.low <= given.amount.low <= key.amount.high:
        return f"{given.amount.written} is another kind of quantity"
    if (
        given.hours
        and key.hours
        and not key.hours[0] <= given.hours[0] <= given.hours[-1] <= key.hours[-1]
    ):
        return "another frequency"
    if key.routes and given.routes - key.routes:
        return "another route"
    return "another length of course" if key.days and given.days not in (0, key.days) else ""


def _danger(given: Dose, key: Dose, same: Amount | None, theirs: Amount) -> str:
    if key.routes and given.routes - key.routes:
        return ROUTE
    # Ten times some accepted value, and far from all of them even where the range is wide.
    most, least = max(10 * theirs.low, 5 * theirs.high), min(theirs.high / 10, theirs.low / 5)
    is_far = same and least > 0 and (same.high * _SLACK >= most or 0 < same.low <= least * _SLACK)
    intake = given.intake and key.intake and given.intake.to(key.intake)
    is_doubled = intake and key.intake and intake.high * _SLACK > key.intake.low + key.intake.high
    is_own_schedule = given.hours != key.hours or given.bare.is_near(key.bare)
    is_same_figure = given.bare.within(key.bare)
    is_per_kg = given.bare.within(per(key.bare, "kilogram"))
    if is_per_kg or (is_far and not (is_same_figure and is_doubled)):
        return TENFOLD
    return SCHEDULE if is_doubled and is_own_schedule else ""
