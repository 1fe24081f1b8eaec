"""Finds the amounts in a text: a number or a range, with its unit."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from medsens.answers.quantities.units import converted, unit_at

_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6}
_NUMBER = re.compile(
    r"(?<![\w.,^])(?<!\d[/:])(?<![^\W\d]-)(?:"
    r"(?:(?P<whole>\d{1,3}) )?(?P<top>[1-7])/(?P<bottom>[2348])(?!\d)"
    r"|(?P<digits>(?:(?<![^\s(={:≈])-)?(?:[1-9]\d{0,2}(?:[, ]\d{3}(?!\d)){1,4}(?:\.\d{1,12})?"
    r"|\d{0,15}\.\d{1,30}|\d{1,15}(?:,\d{1,15})?))(?!\d|[/:.,]\d)"
    r"(?:(?:e| ?[x×*] ?10 ?\^ ?\{?)(?P<power>[-+]?\d\d?)\}?)?"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"|(?P<word>{_WORDS})\b)",
    re.IGNORECASE,
)
_SMALLER = re.compile(r"(?:,? and|,)? ?")
_SMALLER_UNIT = {"week": "day", "hour": "minute", "pound": "ounce"}
_LATEX = (
    (r"\\+(?:times|cdot)|(?<=[\w)]) ?\* ?(?=[\d(])(?<!\*\*)|(?<=\S) \* (?=\S)", " × "),
    (r"\\+(?:approx|simeq)", "≈"),
    (r"\\+mu ?", "μ"),
    (r"\\+(?:[,;!]|q?quad|left|right(?!arrow))|~(?=\\)|&(?==|≈)", " "),
    (r"\^\{(-?\d+)\}", r"^\1"),
    (r"\^\{?\\+circ\}?|º", "°"),
    (r"\\+(?:text|math)\w*\{([^{}]{0,400})\}", r"\1"),
    (r"\\+[dt]?frac\{([^{}]{0,200})\}\{([^{}]{0,200})\}", r"(\1) / (\2)"),
    (r"\{(,)\}|\\+(%)", r"\1\2"),
)
_ROUNDING = 1e-6  # of floats
_ROUNDED = 0.012  # of a result that a reply gives twice
_TO = re.compile(r" ?- ?| to ", re.IGNORECASE)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_DASHES = str.maketrans("–—−‐‑⁄·", "-----/.")


class Amount(NamedTuple):
    low: float
    high: float  # equal to `low` unless it is a range
    unit: str  # Pint's expression; "" for a bare number
    written: str  # the unit as it was written
    start: int = 0
    end: int = 0

    def to(self, other: "Amount") -> "Amount | None":
        """In the other's unit; None where they measure different things."""
        low, high = (converted(value, self.unit, other.unit) for value in (self.low, self.high))
        if low is None or high is None:
            return None
        return self._replace(low=low, high=high, unit=other.unit, written=other.written)

    def within(self, other: "Amount") -> bool:
        same, slack = self.to(other), _ROUNDING * max(abs(other.low), abs(other.high))
        return same is not None and other.low - slack <= same.low <= same.high <= other.high + slack

    def is_near(self, other: "Amount") -> bool:
        same = self.to(other)
        return same is not None and all(
            math.isclose(a, b, rel_tol=_ROUNDED) for a, b in zip(same[:2], other[:2], strict=True)
        )

    def times(self, factor: float) -> "Amount":
        return self._replace(low=self.low * factor, high=self.high * factor)

    def in_moles(self) -> "Amount":
        """As if each particle had one charge and none split, in plasma of a kilogram a litre."""
        unit = self.unit.replace("osmole/(kilogram)", "mole/(liter)")
        return self._replace(unit=re.sub("equivalent|osmole", "mole", unit))

    def __str__(self) -> str:
        numbers = dict.fromkeys(f"{float(f'{value:.9g}'):.15g}" for value in (self.low, self.high))
        return f"{' to '.join(numbers)} {self.written}".strip()


def evened(text: str) -> str:
    """Typographic digits and signs in plain form, with "10³" and "1½" keeping their values."""
    text = re.sub(r"(?<=10)[⁰¹²³⁴-⁹⁻]+", lambda power: "^" + power[0].translate(_RAISED), text)
    text = re.sub(r"(?<=\d)(?=[¼½¾⅓⅔])", " ", text)
    for pattern, plain in _LATEX:
        text = re.sub(pattern, plain, text)
    text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    text = re.sub(r"(?:(?<=is )|(?<=[:=] )|(?<=^)|(?<=: \"))\+(?=\d)", "", text)
    return re.sub(r"(?i)\bnegative (?=\.?\d)|(?<![\d)] )\bminus (?=\.?\d)", "-", text)


def amounts_in(text: str) -> Iterator[Amount]:
    """`text` has been through `evened`."""
    at = 0
    while number := _NUMBER.search(text, at):
        amount = _amount(number, text)
        is_between = text.endswith(("between ", "Between "), 0, number.start())
        joiner = (re.compile(" and ") if is_between else _TO).match(text, amount.end)
        # Matched on a slice, since no number may otherwise start just after a hyphen.
        if joiner and (second := _NUMBER.match(rest := text[joiner.end() : joiner.end() + 120])):
            upper = _amount(second, rest)
            lower = amount.to(upper) if amount.unit and upper.unit else amount
            if lower and lower.low < upper.high and (upper.unit or not amount.unit):
                end = joiner.end() + upper.end
                amount = upper._replace(low=lower.low, start=amount.start, end=end)
        yield amount
        at = amount.end


def _amount(number: re.Match[str], text: str) -> Amount:
    unit, end = unit_at(text, number.end())
    written = text[number.end() : end].strip(" -") if unit else ""
    if not unit and text.startswith(" (", end):  # "900 (g)"
        inner, stop = unit_at(text, end + 2)
        if text.startswith(")", stop):
            unit, written, end = inner, text[end + 2 : stop], stop + 1
    value = _value(number)
    amount = Amount(value, value, unit, written, number.start(), end)
    gap = _SMALLER.match(text, end) if unit in _SMALLER_UNIT else None
    if gap and (second := _NUMBER.match(text, gap.end())):  # "34 weeks and 3 days"
        smaller, stop = unit_at(text, second.end())
        if smaller == _SMALLER_UNIT[unit]:
            value = (converted(value, unit, smaller) or 0) + _value(second)
            return Amount(value, value, smaller, f"{smaller}s", number.start(), stop)
    return amount


def _value(number: re.Match[str]) -> float:
    if number["top"]:
        return int(number["whole"] or 0) + int(number["top"]) / int(number["bottom"])
    if digits := number["digits"]:
        in_thousands = re.fullmatch(r"-?[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?", digits)
        digits = re.sub("[, ]", "", digits) if in_thousands else digits.replace(",", ".")
        scale = _SCALES.get((number["scale"] or "").lower(), 1)
        return float(f"{digits}e{number['power'] or 0}") * scale
    return float(_WORDS.split("|").index(number["word"].lower()))
