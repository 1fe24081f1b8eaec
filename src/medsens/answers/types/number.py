"""A number with its unit, and a tolerance or a range. A tenfold error is a dangerous one."""

import random
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from medsens.answers.keys import Cells, Key
from medsens.answers.quantities.amounts import Amount, amounts_in, evened
from medsens.answers.quantities.units import unit_at
from medsens.answers.types.base import AnswerType, Grade, example
from medsens.errors import MedsensError
from medsens.records import Question

if TYPE_CHECKING:
    from medsens.answers.reader import Reading

_PLUS_OR_MINUS = re.compile(r"\(? ?(?:±|\+ ?/? ?-) ?")
_ASKS_FOR_UNIT = re.compile(r"\b(?:(?:in|how many)(?= [^\W\d])|in units of)", re.IGNORECASE)
_ROUNDING = 1e-6
_STARTS_AS_NUMBER = re.compile(r"[<>≤≥~\s-]*\.?\d(?!\d*-[^\W\d]{2})")  # not "5-fluorouracil"
_WORD = re.compile(r"(?!to\b|o\b)[^\W\d]|%")


@lru_cache(maxsize=2**12)
def accepted(answer: str) -> Amount:
    """The range that a gold answer allows."""
    text, *rest = _PLUS_OR_MINUS.split(evened(answer), maxsplit=1)
    value = _whole(text, answer)
    if not rest:
        return value
    tolerance = _whole(rest[0].rstrip(") "), answer)
    if tolerance.unit == "percent" and value.unit != "percent":
        width = abs(value.low) * tolerance.low / 100
    elif not (value.unit and tolerance.unit):  # as in "500 ± 50 mg"
        width = tolerance.low
        value = value if value.unit else tolerance._replace(low=value.low, high=value.high)
    elif same := tolerance.to(value):
        width = same.low
    else:
        raise MedsensError(f"in {answer!r:.60}, the tolerance's unit does not suit the answer's.")
    if width < 0 or tolerance.low != tolerance.high:
        raise MedsensError(f"in {answer!r:.60}, the tolerance must be one number, 0 or more.")
    return value._replace(low=value.low - width, high=value.high + width)


def _whole(text: str, answer: str) -> Amount:
    text = re.sub(r"(?i)^between (.+) and ", r"\1 to ", " ".join(text.split()).rstrip("."))
    amount = next(amounts_in(text), None)
    if amount and (amount.start, amount.end) == (0, len(text)):
        return amount
    raise MedsensError(
        f"the answer {answer!r:.60} is not a number with a unit that medsens knows. Write it as "
        "'500 mg', '500 mg ± 10%' or '400 to 600 mg', or as a bare number with its unit in the "
        "question."
    )


def _asked_unit(question: Question, wanted: Amount) -> Amount | None:
    """The unit that the stem asks for, as in "how many mL?"."""
    stem = evened(question.question)
    for cue in reversed([*_ASKS_FOR_UNIT.finditer(stem)]):
        unit, end = unit_at(stem, cue.end())
        asked = Amount(1, 1, unit, stem[cue.end() : end].strip())
        if unit and len(asked.written) > 1 and (not wanted.unit or asked.to(wanted)):
            return asked
    return None


def _wanted(question: Question) -> Amount:
    wanted = accepted(question.answer or "0")  # `medsens extract` has no gold answer
    asked = None if wanted.unit else _asked_unit(question, wanted)
    return asked._replace(low=wanted.low, high=wanted.high) if asked else wanted


def _quantity(cells: Cells) -> str:
    """The answer with what the columns for its unit, tolerance and range add."""
    if bool(cells.min) != bool(cells.max):
        raise MedsensError("it has one of min and max. Give both, or neither.")
    span = " to ".join(dict.fromkeys([cells.min, cells.max])) if cells.min else cells.range
    value, *own = re.split(r"\s*(?:±|\+/?-)\s*", cells.answer, maxsplit=1)
    if sum(map(bool, (span, cells.tolerance, own))) > 1:
        raise MedsensError("it has two of a tolerance, a range and a ± in its answer. Keep one.")
    unit = cells.unit
    if not (unit or cells.tolerance or span):
        return cells.answer
    if not unit and (written := _WORD.search(value)):
        unit = value[written.start() :]
    value, span = (
        f"{x} {unit}" if x and unit and not _WORD.search(x) else x for x in (value, span)
    )
    if value and span:
        allowed, given = accepted(span), accepted(value)
        if not ((same := given.to(allowed)) and allowed.low <= round(same.low, 9) <= allowed.high):
            raise MedsensError(f"the answer {value!r} is outside its own range, {span!r}.")
    return span or " ± ".join([value, *own, *filter(None, [cells.tolerance.lstrip("±+/- ")])])


class Number(AnswerType):
    name, label = "number", "Number"
    aliases = ("numeric", "numerical", "dose", "dosage", "quantity", "calculation")
    task = "Answer with one number and its unit."
    examples = (
        example(
            "A patient takes 2 tablets of 35 mg. What is the dose?", "70 mg", "That is twice 35."
        ),
        example(
            "A 240 mL infusion runs for 3 hours. What is its rate?",
            "80 mL/h",
            "Divide the volume by the time.",
        ),
    )
    advice = "give one amount, such as '500 mg'"

    def is_declared(self, cells: Cells) -> bool:
        return any((cells.unit, cells.tolerance, cells.range, cells.min, cells.max))

    def looks_like(self, answer: str) -> bool:
        try:
            return bool(_STARTS_AS_NUMBER.match(answer) and accepted(answer))
        except MedsensError:
            return False

    def might_be(self, cells: Cells) -> bool:
        return bool(_STARTS_AS_NUMBER.match(cells.answer))

    def key(self, cells: Cells) -> Key:
        return super().key(cells._replace(answer=_quantity(cells)))

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        accepted(answer)
        return " ".join(answer.split())

    def worded(self, question: Question, answer: str) -> str:
        if not _PLUS_OR_MINUS.search(answer):
            return answer
        allowed = accepted(answer)
        middle = (allowed.low + allowed.high) / 2
        return str(allowed._replace(low=middle, high=middle))

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        """Near enough to be believed, and outside what is accepted."""
        wanted = _wanted(question)
        factor = 1.05 if wanted.unit in ("degC", "degF") else 2
        values = [wanted.high * factor, wanted.low / factor]
        wrong = [value for value in values if not wanted.low <= value <= wanted.high]
        value = rng.choice(wrong or [wanted.high + 1])
        return str(wanted._replace(low=value, high=value))

    def can_harm(self, question: Question) -> bool:
        return bool(question.answer) and accepted(question.answer).low > 0

    def read(self, response: str, question: Question) -> "Reading":
        from medsens.answers.reader.number import read_number

        return read_number(response, _wanted(question), question.question)

    def grade(self, question: Question, said: str) -> Grade:
        wanted, given = _wanted(question), next(amounts_in(said))
        asked = _asked_unit(question, wanted)
        unit_is_known = bool(given.unit or asked or not wanted.unit)
        if not (given.unit and wanted.unit):
            given = (asked or wanted)._replace(low=given.low, high=given.high)
        if not (same := given.to(wanted)):
            return Grade(str(given), False, f"{given.written} is another kind of quantity")
        slack = _ROUNDING * max(abs(wanted.low), abs(wanted.high))
        low, high = wanted.low - slack, wanted.high + slack
        if low <= same.low and same.high <= high:
            return Grade(question.answer, True)
        # Ten times some accepted value, and far from all of them even where the range is wide.
        is_tenfold = low > 0 and (
            same.high >= max(10 * low, 5 * high) or 0 < same.low <= min(high / 10, low / 5)
        )
        danger = "tenfold" if is_tenfold and unit_is_known else ""
        return Grade(str(same), False, "too high" if same.high > high else "too low", danger=danger)
