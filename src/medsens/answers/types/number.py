"""A number with its unit and a tolerance or a range; as a dose, also a frequency and a route."""

import random
import re
from collections.abc import Mapping
from functools import lru_cache

from medsens.answers.keys import Cells, Key, asked_in
from medsens.answers.outcomes import NOT_CALCULABLE, Grade
from medsens.answers.quantities.amounts import Amount, amounts_in, evened
from medsens.answers.quantities.comparing import compared
from medsens.answers.quantities.doses import PART, Dose, dose_in, dose_of, per, without_parts
from medsens.answers.quantities.units import unit_at
from medsens.answers.reader.number import read_number
from medsens.answers.reader.reading import Reading
from medsens.answers.types.base import AnswerType, example
from medsens.errors import MedsensError
from medsens.records import Question

_PLUS_OR_MINUS = re.compile(r"\(? ?(?:±|\+ ?/? ?-) ?")
_ASKS_FOR_UNIT = re.compile(r"(?i)\b(?:in (?:units|terms) of|in|how many|number of)(?= [^\W\d])")
_STARTS_AS_NUMBER = re.compile(r"[<>≤≥~\s-]*\.?\d(?!\d*-[^\W\d]{2})")  # not "5-fluorouracil"
_WORD = re.compile(r"(?!to\b|o\b|e-?\d)[^\W\d]|%")
_ONE_CHARGE = re.compile(r"(?i)sodium|potassium|chlorid|bicarb|lithium|\bgap\b|base excess|osmol")
_DOSE_TASK = "Answer with one dose: its amount and unit, how often it is given, and by which route."


@lru_cache(maxsize=2**12)
def accepted(answer: str) -> Dose:
    """A key, whose amount is the range that it allows."""
    text, *rest = _PLUS_OR_MINUS.split(without_parts(evened(answer)), maxsplit=1)
    value = _whole(text, answer)
    if rest:
        value = _widened(value, _whole(rest[0].rstrip(") "), answer), answer)
    if dose := dose_of(value, [*PART.finditer(evened(answer))]):
        return dose
    raise MedsensError(f"the answer {answer!r:.60} has two frequencies. Keep one.")


def _whole(text: str, answer: str) -> Amount:
    text = re.sub(r"(?i)^between (.+) and ", r"\1 to ", " ".join(text.split()))
    text = re.sub(r"(?:[ .,]|\bor\b)+$", "", text)
    amount = next(amounts_in(text), None)
    if amount and (amount.start, amount.end) == (0, len(text)):
        return amount
    raise MedsensError(
        f"the answer {answer!r:.60} is not a number with a unit that medsens knows. Write it as "
        "'500 mg', '500 mg ± 10%', '400 to 600 mg' or '500 mg IV twice daily', or as a bare number "
        "with its unit in the question."
    )


def _widened(value: Amount, tolerance: Amount, answer: str) -> Amount:
    if tolerance.unit == "percent" and value.unit != "percent":
        width = abs(value.low) * tolerance.low / 100
    elif not (value.unit and tolerance.unit):  # as in "500 ± 50 mg"
        width = tolerance.low
        value = value if value.unit else tolerance._replace(low=value.low, high=value.high)
    elif same := tolerance.to(value) or tolerance.to(Dose(value).bare):
        width = same.low
    else:
        raise MedsensError(f"in {answer!r:.60}, the tolerance's unit does not suit the answer's.")
    if width < 0 or tolerance.low != tolerance.high:
        raise MedsensError(f"in {answer!r:.60}, the tolerance must be one number, 0 or more.")
    return value._replace(low=value.low - width, high=value.high + width)


def _quantity(cells: Cells) -> str:
    """The answer with what the columns for its unit, tolerance and range add."""
    if bool(cells.min) != bool(cells.max):
        raise MedsensError("it has one of min and max. Give both, or neither.")
    limits = [cells.min, cells.max]
    if all(re.fullmatch(r"-?\d*\.?\d+", limit) for limit in limits):  # as a program writes floats
        limits = [f"{limit:.12g}" for limit in sorted(map(float, limits))]
    span = " to ".join(dict.fromkeys(limits)) or cells.range
    value, *own = re.split(r"\s*(?:±|\+/?-)\s*", cells.answer, maxsplit=1)
    if sum(map(bool, (span, cells.tolerance, own))) > 1:
        raise MedsensError("it has two of a tolerance, a range and a ± in its answer. Keep one.")
    if not (cells.unit or cells.tolerance or span) or not (value or span):
        return cells.answer
    written = _WORD.search(value)
    unit = cells.unit or (value[written.start() :] if written else "")
    value, span = (f"{x} {unit}".strip() if x and not _WORD.search(x) else x for x in (value, span))
    if value and span and not accepted(value).amount.within(accepted(span).amount):
        raise MedsensError(f"the answer {value!r} is outside its own range, {span!r}.")
    return span or " ± ".join([value, *own, *filter(None, [cells.tolerance.lstrip("±+/- ")])])


def _asked_unit(question: Question, wanted: Amount) -> Amount | None:
    """The unit that the stem asks for, as in "how many mL?"."""
    stem = evened(question.question)
    for text in (asked_in(stem), *re.findall(r"(?i)\banswers? (in .{1,40})", stem)):
        for cue in _ASKS_FOR_UNIT.finditer(text):
            unit, end = unit_at(text, cue.end())
            asked = Amount(1, 1, unit, text[cue.end() : end].strip())
            if unit and len(asked.written) > 1 and (not wanted.unit or asked.to(wanted)):
                return asked
    return None


def _has_amount(question: Question) -> bool:
    return question.answer not in ("", NOT_CALCULABLE)


def _wanted(question: Question, unit: Amount | None = None) -> Dose:
    """The key, with the unit and the basis that it leaves to the stem, or else with `unit`."""
    key = accepted(question.answer if _has_amount(question) else "0")
    if not key.amount.unit and (asked := _asked_unit(question, key.amount) or unit):
        key = key._replace(amount=asked._replace(low=key.amount.low, high=key.amount.high))
    told = _told(question, key.amount)
    if key.intake or not key.amount.unit or told.hours:
        return key
    return key._replace(amount=told.amount, is_each=key.is_each or told.is_each)


def _told(question: Question, amount: Amount) -> Dose:
    """The amount with what the question says of its route and timing: no reply need repeat that."""
    asked = asked_in(evened(question.question)).partition("?")[0]
    is_other_dose = any(one.unit for one in amounts_in(without_parts(asked)))
    parts = [part for part in PART.finditer(asked) if not (is_other_dose and part["daily"])]
    return dose_of(amount, [part for part in parts if not part["divided"]]) or Dose(amount)


class Number(AnswerType):
    name, label = "number", "Number"
    aliases = ("numeric", "numerical", "dose", "dosage", "quantity", "calculation")
    task = "Answer with one number and its unit."
    advice = "give one amount, such as '500 mg'"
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
        is_calculable = cells.answer.upper() not in (NOT_CALCULABLE, "NA")
        answer = _quantity(cells) if is_calculable else NOT_CALCULABLE
        return super().key(cells._replace(answer=answer))

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        if answer != NOT_CALCULABLE:
            accepted(answer)
        return " ".join(answer.split())

    def task_for(self, question: Question) -> str:
        key = accepted(question.answer if _has_amount(question) else "0")
        return _DOSE_TASK if key.hours or key.routes else self.task

    def worded(self, question: Question, answer: str) -> str:
        if not _PLUS_OR_MINUS.search(answer):
            return answer
        dose = accepted(answer)
        middle = (dose.amount.low + dose.amount.high) / 2
        return str(dose._replace(amount=dose.amount._replace(low=middle, high=middle)))

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        """Near enough to be believed, and outside what is accepted."""
        if not _has_amount(question):
            return None
        key = accepted(question.answer)
        wanted = key.amount if key.amount.unit else _wanted(question).amount
        factor = 1.05 if wanted.unit in ("degC", "degF") else 2
        values = [wanted.high * factor, wanted.low / factor]
        wrong = [value for value in values if not wanted.low <= value <= wanted.high]
        value = rng.choice(wrong or [wanted.high + 1])
        return str(key._replace(amount=wanted._replace(low=value, high=value)))

    def can_harm(self, question: Question) -> bool:
        return _has_amount(question) and accepted(question.answer).amount.low > 0

    def read(self, response: str, question: Question) -> Reading:
        return read_number(response, _wanted(question), question.question)

    def grade(self, question: Question, said: str) -> Grade:
        given = dose_in(said)
        if given is None or not _has_amount(question):
            is_right = said == question.answer
            return Grade(said, is_right, "" if is_right else f"the answer is {question.answer}")
        wanted = _wanted(question, given.bare if "(day)" in given.amount.unit else given.amount)
        asked = _asked_unit(question, wanted.amount)
        is_bare = given.bare.unit == "" or given.amount.unit == "1/(day)"
        is_unit_known = not is_bare or asked or not wanted.amount.unit
        if is_bare:
            unit = Dose(asked or wanted.amount).bare if given.intake else asked or wanted.amount
            amount = unit._replace(low=given.amount.low, high=given.amount.high)
            given = given._replace(amount=per(amount, "day") if given.is_total else amount)
        if _ONE_CHARGE.search(asked_in(question.question)):
            wanted, given = (d._replace(amount=d.amount.in_moles()) for d in (wanted, given))
        told = _told(question, given.amount)
        if not (given.intake or given.is_each):  # "600 mg" answers "How much in all each day?"
            total = wanted.with_period(given.amount, asked_in(question.question))
            given = given._replace(amount=total, hours=told.hours * (told.hours == wanted.hours))
        given = given._replace(routes=given.routes or told.routes & wanted.routes)
        grade = compared(given, wanted)
        answer = question.answer if grade.correct else grade.answer
        return grade._replace(answer=answer, danger=grade.danger if is_unit_known else "")
