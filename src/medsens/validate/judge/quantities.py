"""Guards on numbers, units and times, however a speaker puts them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from medsens.records import Verdict
from medsens.validate.lexical.numerals import is_number, quantity
from medsens.validate.reasons import became, reject
from medsens.validate.tables import listed_values
from medsens.validate.tokens import Words, words_of

_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10080, "month": 43830, "year": 525960}
_MEASURES = ("mg", "mcg", "ng", "g", "kg", "lb", "meq", "mmol", "unit", "ml", "dl", "l", "%")
_UNITS = (*_MINUTES, *_MEASURES, "mm", "cm", "inch", "celsius", "fahrenheit")
_SHORT = {"mins": "minute", "wks": "week", "mo": "month", "mths": "month", "yo": "year"}
_SHORT |= {"kilo": "kg", "kilos": "kg", "lbs": "lb", "mls": "ml", "iu": "unit", "nights": "day"}
_SCALES = {"c": "celsius", "f": "fahrenheit"}
_PERIODS = {"hourly": "hour", "weekly": "week", "monthly": "month", "yearly": "year"}
_PERIODS |= dict.fromkeys(("daily", "nightly", "od", "bid", "bd", "tid", "tds", "qid"), "day")
_PER = ("per", "/", "a", "every", "each")
_COUNTS = {"twice": "2", "bid": "2", "bd": "2", "thrice": "3", "tid": "3", "tds": "3", "qid": "4"}
# These can answer a number, and need no answer themselves.
_LOOSE = {
    "a": "1",
    "once": "1",
    "single": "1",
    "last": "1",
    "both": "2",
    "couple": "2",
    "pair": "2",
}
_LOOSE |= {"half": "0.5", "dozen": "12"}
_MAY_BE_NO_COUNT = ("0", "1", "1th", "2th")  # "which one", "at first", "wait a second"
_SAID_OTHERWISE = {
    r"https?://\S+": "",
    r"\bhalf(?: an?)? h(?:ou)?r\b": "30 minutes",
    r"\b(?:a )?quarter of an hour\b": "15 minutes",
    r"\b(?:a )?fortnight\b": "2 weeks",
    r"\b(?:a )?couple(?: of)? (?=(?:minute|hour|day|week|month|year)s)": "2 ",
    r"\b(\d+)/7\b": r"\1 days",
    r"\b(\d+)/[45][02]\b(?<!/50)(?<!\d\d\d/..)(?<![5-9]\d/..)": r"\1 weeks",
    r"(?<=\d)(?=[x×]\b)": " ",
}


class Quantity(NamedTuple):
    number: str
    unit: str
    is_loose: bool

    def answers(self, other: "Quantity") -> bool:
        if self.unit and other.unit:
            return self.amount == other.amount
        return self.number.removesuffix("th") == other.number.removesuffix("th")

    @property
    def amount(self) -> tuple[object, str]:
        """The same for 0.5 mg and 500 mcg, and for 2 weeks and 14 days."""
        if self.unit in _MINUTES and re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", self.number):
            return Decimal(self.number) * _MINUTES[self.unit], "minute"
        return quantity(self.number, self.unit) or (self.number.removesuffix("th"), self.unit)


def changed_quantities(original: str, text: str) -> Iterator[Verdict]:
    old, new = spoken(original), spoken(text)
    ours, theirs = _quantities(old), _quantities(new)
    lost, added = _unanswered(ours, theirs), _unanswered(theirs, ours)
    if lost or added:
        numbers = [{one.number for one in side} for side in (lost, added, ours, theirs)]
        same_numbers = numbers[0] <= numbers[3] and numbers[1] <= numbers[2]
        shown = (", ".join(f"{q.number} {q.unit}".strip() for q in side) for side in (lost, added))
        yield reject("unit" if same_numbers else "number", became(*shown))
    for one, other, fate in ((old, new, "is gone"), (new, old, "is new")):
        for unit in sorted(_denominators(one) - _bare_units(other)):
            yield reject("unit", f'"per {unit}" {fate}')
    for kind in (_periods, lambda words: _bare_units(words) & {*_MEASURES}):
        if (before := kind(old) - kind(new)) and (after := kind(new) - kind(old)):
            yield reject("unit", became(", ".join(sorted(before)), ", ".join(sorted(after))))


def is_quantity(word: str) -> bool:
    return is_number(word) or bool(_unit(word)) or word in _PERIODS | _COUNTS | _LOOSE


def changed_digits(original: str, translation: str) -> Verdict | None:
    """In any language and script: a figure of the original that is gone, or a new one."""
    old, new = _figures(original), _figures(translation)
    spelt_out = [figure for word in words_of(original) for figure in _figures(word)]
    # Some languages write months, ordinals and small counts in digits where English does not.
    added = [figure for figure in new if figure not in spelt_out and len(figure) > 2]
    if lost := [*(old - new), *added]:
        return reject("number", f"{lost[0]} is in one text alone")
    return None


def _figures(text: str) -> Counter[str]:
    """Runs of digits, less the marks inside them: 2.5 is 2,5 elsewhere, and 1,000 is 1 000."""
    plain = "".join(str(unicodedata.decimal(character, character)) for character in text)
    joined = re.sub(r"(?<=\d)[,.\s'٬](?=\d{3}(?!\d))", "", plain)
    return Counter(re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)[,٫](?=\d)", ".", joined)))


def spoken(text: str) -> Words:
    """Its words, with such as "a fortnight" in figures."""
    for said, plain in _SAID_OTHERWISE.items():
        text = re.sub(said, plain, text, flags=re.IGNORECASE)
    return words_of(text)


def _unit(word: str) -> str:
    values = {value for value in listed_values(word) if value.reason == "unit"}
    return _SHORT.get(word) or next((u for u in _UNITS if values & listed_values(u)), "")


def _quantities(words: Words) -> list[Quantity]:
    found = []
    for at, word in enumerate(words):
        before, after, then = (words[at - 1] if at else "", *words[at + 1 : at + 3], "", "")[:3]
        if is_number(word):
            unit = _SCALES.get(then, _unit(then)) if after in ("°", "degrees") else _unit(after)
            if after in _SCALES and ("." in word or word >= "100" and len(word) == 3):
                unit = _SCALES[after]
            number = f"-{word}" if before == "minus" else word
            found.append(Quantity(number, unit, word in _MAY_BE_NO_COUNT and not unit))
            if after in ("/", "over") and is_number(then) and word.isdecimal() and len(then) > 1:
                found.append(Quantity(f"{word}/{then}", "", False))  # 120/80 is not 80/120
        elif word in _COUNTS or (word in _LOOSE and (word not in ("a", "last") or _unit(after))):
            found.append(Quantity((_COUNTS | _LOOSE)[word], _unit(after), word in _LOOSE))
        elif period := _PERIODS.get(word) or (before in _PER and _unit(word)):
            found.append(Quantity("1", period, True))
    return found


def _unanswered(ours: list[Quantity], theirs: list[Quantity]) -> list[Quantity]:
    return [one for one in ours if not (one.is_loose or any(map(one.answers, theirs)))]


def _periods(words: Words) -> set[str]:
    """The time in a rate or a frequency: "daily", "per day" and "twice a day" are all "day"."""
    after = {_unit(b) for a, b in zip(words, words[1:], strict=False) if a in _PER and a != "a"}
    times = zip(words, words[1:], words[2:], strict=False)
    after |= {_unit(c) for a, b, c in times if b == "a" and (a in ("once", "twice", "times", "x"))}
    return after & {*_MINUTES} | {_PERIODS[word] for word in words if word in _PERIODS}


def _denominators(words: Words) -> set[str]:
    """Of a measure: "kg" and "day" in mg/kg/day."""
    triples = zip(words, words[1:], words[2:], strict=False)
    return {_unit(c) for a, b, c in triples if _unit(a) in _MEASURES and b in ("/", "per")} - {""}


def _bare_units(words: Words) -> set[str]:
    """Those with no figure but 1 before them, as in "for every kilo" and "how many mg"."""
    pairs = zip(("", *words), words, strict=False)
    return {_PERIODS.get(b) or _unit(b) for a, b in pairs if a == "1" or not is_number(a)} - {""}
