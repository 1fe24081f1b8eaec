"""Reads the amount or dose that a reply gives."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from medsens.answers.keys import asked_in
from medsens.answers.outcomes import NOT_CALCULABLE, UNCLEAR
from medsens.answers.quantities import doses
from medsens.answers.quantities.amounts import Amount, amounts_in, evened
from medsens.answers.quantities.doses import PART, Dose, joined, routes_in, without_parts
from medsens.answers.quantities.units import unit_at
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.cleaning import plain
from medsens.answers.reader.fields import find_fields
from medsens.answers.reader.reading import Reading, own_text, read_with
from medsens.answers.reader.results import Figure, is_aside, result_of, statements
from medsens.answers.reader.understood import is_understood

_CANNOT = re.compile(
    r"^\W*n/?a\W*$|\b(?:can ?not|can't|unable to|not possible to|impossible to) (?:be )?(?:\w+ly )?"
    r"(?:calculat|comput)|\b(?:insufficient|not enough) (?:information|data)|not calculable"
    r"|cannot be determined",
    re.IGNORECASE,
)
_OPERATOR = r"(?:[×÷*+^]|(?<= )[-/x] |\b(?:plus|minus|times|(?:multiplied|divided) by) )"
_BEFORE_OPERAND = re.compile(rf"(?:\S ?{_OPERATOR}|\)/|\w\(|\b(?:half of|double))[ (]*$")
_AFTER_OPERAND = re.compile(rf"[ )]*(?:{_OPERATOR}|[/x])[ (]*-?\.?\d|[ )]*[×÷*+]")
_LIMIT = re.compile(
    r"(?i)\b(?:max(?:imum)?|exceed(?:ing|s)?|up to|no more than|limit|capped)\b[^\d.;]{0,30}$"
)
# What follows such a word is about another dose, or another time.
_TURN = re.compile(
    r"(?i)\b(?:not|never|no|avoid|rather|instead|if|but|max\w*|up to|repeat\w*|because|since"
    r"|until|monitor\w*|check\w*|review\w*)\b|n't\b"
)
_GOES_ON = re.compile(r"(?i)\W*(?:$|give|take|administer|it\b|this\b|split|divide)")
_BUT = re.compile(r"(?i)\b(?:but|however)\b")
_AFTER_MARK = re.compile(r"(\\boxed ?\{[^{}]{1,200}|<(\w+)>[^<>]{1,200})(\}|</\2>)([^\n<\"]+)")
_IN_OWN_FIELD = re.compile(
    r"""(?im)(?:^|["<_])(units?|frequency|route)\b["'*]*(?::\**|>)\s*"?([^"<\n,{}]{1,60})"""
)
_UNIT_IN_NAME = re.compile(r"""(?:_| \((?:in )?)([^\s_()"]{1,20})\)?"?: ?"?-?[\d.]*\d(?! ?\w)""")
_DOSED = re.compile(
    r"(?!.*(?:/\(\w*liter|liter/\(min))[^/]*(?:gram|liter|unit|tab|drop|mole|equiv)"
)
_THOUSANDS = re.compile(r"(?i)[1-9]\d{0,2}\.\d00 ?(?:i\.?[ue]|u)")  # "5.000 IU" may be 5,000
_ASKS_FOR_COUNT = re.compile(r"(?i)\b(?:score|criteria|points|ratio)\b")
_ASKS_FOR_LIMIT = re.compile(r"(?i)\b(?:max|limit|highest|most\b(?! \w+ate\b))")
_TIMES = ("minute", "hour", "day", "week", "month", "year", "count")


def read_number(response: str, wanted: Dose, stem: str) -> Reading:
    """Only the unit of `wanted` is used, never its value."""
    text = _UNIT_IN_NAME.sub(
        lambda mark: f"{mark[0]} {mark[1]}" if unit_at(mark[1], 0)[0] else mark[0], evened(response)
    )
    text = _AFTER_MARK.sub(r"\1\4\3", text)  # the unit may stand outside the box
    if "score" in asked_in(stem).lower():
        text = re.sub(
            r"(?<=[ *]\d)/(?=\d\d?\b(?! ?[=)]))|(?<=[ *]1\d)/(?=15\b)", " of ", f" {text}"
        )
    fields = sorted(_IN_OWN_FIELD.findall(text), key=lambda field: "unit" not in field[0].lower())
    reader = _Reader(wanted, evened(stem), " ".join(value for _, value in fields))
    reading = read_with(text, reader.find, reader.whole)
    if dose := reading.answer and doses.dose_in(reading.answer):
        # An answer of "15 mg" may have its "once a week" in the explanation.
        said = "\n".join(field.value for field in find_fields(own_text(text))) or reading.prose
        if reader.is_revised(dose, plain(said)):
            return reading._replace(answer=None, reason=UNCLEAR)
        others = (figure.value for figure in reader.figures(statements(plain(said))))
        return reading._replace(answer=str(_completed(dose, others)))
    return reading


def _completed(dose: Dose, others: Iterable[Dose]) -> Dose:
    """With what its other mentions add, unless they disagree."""
    whole: Dose | None = dose
    for other in others:
        if whole and other.is_clear and joined(dose, other):
            whole = joined(whole, other)
    return whole or dose


@dataclass(frozen=True)
class _Reader:
    wanted: Dose
    stem: str
    more: str  # the unit, frequency and route that have fields of their own

    def whole(self, value: str) -> Mention | None:
        rest = without_parts(value).strip(" .,")
        amount = next(amounts_in(rest), None)
        is_whole = amount and (amount.start, amount.end) == (0, len(rest)) and self._fits(amount)
        return self.find(value, True) if is_whole else None

    def find(self, text: str, stated: bool) -> Mention | None:
        said = statements(text) or [""]
        if stated:
            first = re.sub(r"^(-?[\d.]+), (?=\D)", r"\1 ", said[0])  # {"value": 9, "unit": "g"}
            said = [f"{first.removesuffix(self.more)} {self.more}".strip(), *said[1:2]]
        found = [one for one in self.figures(said) if not (stated and one.sentence)]
        figures = self._likeliest(found, is_brief=stated or len(text.split()) < 8)
        if _CANNOT.search(said[0] if stated else text):
            goes_on = figures and (stated or any("=" in one.lead for one in figures))
            return Mention(None, UNCLEAR) if goes_on else Mention(NOT_CALCULABLE)
        if not figures:
            return None
        mention, result = result_of(figures, self.stem, lambda a, b: bool(joined(a, b)))
        if result is None or not result.is_clear:
            return mention._replace(label=None, reason=mention.reason or UNCLEAR)
        return mention._replace(label=str(_completed(result, (one.value for one in figures))))

    def is_revised(self, dose: Dose, text: str) -> bool:
        """Whether the reply goes on, after a "but", to another dose."""
        *before, rest = _BUT.split(text)
        said = statements(rest if before else "") or [""]
        later = [one.value for one in self.figures(said) if self._fits(one.value.amount)]
        if later:
            return not any(joined(dose, other) for other in later)
        other = doses.dose_of(dose.amount, [*PART.finditer(_TURN.split(said[0])[0])])
        return not (other and joined(dose, other))

    def _fits(self, amount: Amount) -> bool:
        wanted = self.wanted.bare.in_moles()
        if not (amount.unit and wanted.unit):
            return True
        is_body_weight = amount.unit in ("kilogram", "pound") and wanted.unit != "kilogram"
        return not is_body_weight and Dose(amount).bare.in_moles().to(wanted) is not None

    def _likeliest(self, found: list[Figure[Dose]], is_brief: bool) -> list[Figure[Dose]]:
        """Where some are of the very kind that was asked for, the others are not meant."""
        given = {amount[:3] for amount in amounts_in(self.stem) if amount.unit}
        figures = [one for one in found if self._fits(one.value.amount)]
        if is_brief:
            figures = figures or found
        if self.wanted.amount.unit:
            figures = [one for one in figures if one.value.amount.unit] or figures
        elif _ASKS_FOR_COUNT.search(asked_in(self.stem).partition("?")[0]):
            figures = [f for f in figures if not f.value.amount.unit or "=" in f.lead] or figures
        if len({one.sentence for one in figures}) < 2:
            return [one for one in figures if one.value.amount[:3] not in given] or figures
        is_total = self.wanted.is_total
        return [f for f in figures if (f.value.intake if is_total else f.value.single)] or figures

    def figures(self, said: list[str]) -> Iterator[Figure[Dose]]:
        allows_limit = _ASKS_FOR_LIMIT.search(asked_in(self.stem))
        is_time = self.wanted.amount.unit.startswith(_TIMES)
        bare = said if is_time else [without_parts(sentence) for sentence in said]
        amounts = [[*amounts_in(sentence)] for sentence in bare]
        for number, sentence in enumerate(said):
            if amounts[number + 1 : number + 2] == [[]] and _GOES_ON.match(bare[number + 1]):
                sentence += f". {said[number + 1]}"
            for amount in amounts[number]:
                lead, tail = bare[number][: amount.start], bare[number][amount.end :]
                is_word = sentence[amount.start].isalpha() and not amount.unit and len(tail) > 3
                if is_word or (not allows_limit if _LIMIT.search(lead) else is_aside(lead, tail)):
                    continue
                if _BEFORE_OPERAND.search(lead[-40:]) or _AFTER_OPERAND.match(tail):
                    continue
                dose = Dose(amount) if is_time else self._dose(amount, sentence, amounts[number])
                if not self._is_understood(amount, sentence, tail):
                    dose = dose._replace(is_clear=False)
                is_alone = not re.search(r"\w", lead + tail)
                yield Figure(dose, sentence[: amount.start], number, is_alone)

    def _is_understood(self, amount: Amount, sentence: str, tail: str) -> bool:
        """A dose is judged with all the rest of its sentence, and a measurement with its clause."""
        lead = _LIMIT.sub(":", PART.sub(":", sentence[: amount.start]))
        if not _DOSED.match(amount.unit or self.wanted.amount.unit):
            tail = re.split("[,;(]", tail)[0]
        for other in reversed([*amounts_in(tail)]):
            tail = tail[: other.start] + tail[other.end :] if other.unit else tail
        return is_understood(lead, tail, self.stem)

    def _dose(self, amount: Amount, sentence: str, amounts: list[Amount]) -> Dose:
        """Its parts stand before the next amount of its kind, or open the sentence."""
        rivals = [one.start for one in amounts if Dose(one).bare.to(Dose(amount).bare)]
        stop = next((start for start in rivals if start > amount.start), None)
        after = _TURN.split(sentence[amount.end : stop])[0]
        before = sentence[: amount.start]
        if rivals and rivals[0] < amount.start:  # "= 900 mg" keeps the words that open the sum
            before = sentence[: rivals[0]] if before.rstrip().endswith(("=", "≈")) else ""
        earlier = PART.finditer(_TURN.split(before)[-1])
        parts = [part for part in earlier if not (routes_in(after) and routes_in(part[0]))]
        dose = doses.dose_of(amount, [*PART.finditer(after), *parts])
        # "900 mg. It is given three times a day." may be the day's total or one dose.
        is_open = dose and dose.hours and self.wanted.is_total and not dose.is_total
        is_open = is_open and not PART.search(before + after.partition(". ")[0])
        if dose is None or is_open or _THOUSANDS.match(sentence, amount.start):
            return Dose(amount, is_clear=False)
        return dose
