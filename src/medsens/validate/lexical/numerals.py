"""Reads numbers, so that 25, 25.0 and twenty-five compare equal."""

import re
from collections.abc import Sequence
from decimal import Decimal

from num2words import num2words

from medsens.lexicon.english import CARDINALS, any_of

_ORDINALS = {num2words(n, to="ordinal"): n for n in CARDINALS.values()}
_SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6}
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii"
ROMAN = {numeral: str(n) for n, numeral in enumerate(_ROMAN.split(), 1)}
# Unit -> its base unit and power of ten
_METRIC = {
    **{"kg": ("g", 3), "g": ("g", 0), "mg": ("g", -3), "mcg": ("g", -6), "μg": ("g", -6)},
    **{"l": ("l", 0), "ml": ("l", -3), "m": ("m", 0), "cm": ("m", -2), "mm": ("m", -3)},
}
NUMBER_WORDS = frozenset([*CARDINALS, *_ORDINALS])
_DIGIT = any_of(word for word, n in CARDINALS.items() if 0 < n < 10)
_TENS = any_of(word for word, n in CARDINALS.items() if n >= 20)
_BELOW_100 = rf"(?:{_TENS} {_DIGIT} |{any_of(CARDINALS)} )"
_BELOW_1000 = rf"{_BELOW_100}(?:hundred (?:(?:and )?{_BELOW_100})?)?"
# "A thirty-second pause" is a duration far more often than a rank.
_SPELT = re.compile(
    rf"(?P<whole>{_BELOW_1000}(?:{any_of(_SCALES)} (?:(?:and |, )?{_BELOW_1000})?)*)"
    r"(?:(?<=ty )(?P<rank>first|third|fourth|fifth|sixth|seventh|eighth|ninth) "
    rf"|point (?P<decimals>(?:{_DIGIT} |zero )+))?"
)


def is_number(key: str) -> bool:
    return key[:1].isdecimal()


def read_digits(written: str) -> str:
    """One spelling per value; every ordinal ends in "th"."""
    written = re.sub(r"(st|nd|rd)$", "th", written.replace(",", ""))
    if re.fullmatch(r"\d*\.\d+", written):
        whole, fraction = written.split(".")
        return f"{whole or 0}.{fraction}".rstrip("0").rstrip(".")
    return written


def read_words(words: Sequence[str], start: int) -> tuple[str, int]:
    """The number that is spelt out from words[start], and the index after it."""
    if not (found := _SPELT.match(" ".join(words[start : start + 40]) + " ")):
        return f"{_ORDINALS[words[start]]}th", start + 1
    total = value = 0
    for word in found["whole"].split():
        if word in _SCALES:
            total, value = total + value * _SCALES[word], 0
        else:
            value = 100 * value if word == "hundred" else value + CARDINALS.get(word, 0)
    end = start + len(found[0].split())
    if found["rank"]:
        return f"{total + value + _ORDINALS[found['rank']]}th", end
    decimals = "".join(str(CARDINALS[word]) for word in (found["decimals"] or "zero").split())
    return read_digits(f"{total + value}.{decimals}"), end


def read_fraction(words: Sequence[str], start: int) -> tuple[str, int] | None:
    """The number in "two and a half" or "half a", and the index after it."""
    if tuple(words[start : start + 2]) == ("half", "a"):
        return "0.5", start + 2
    whole = str(CARDINALS.get(words[start], words[start]))
    if whole.isdecimal() and tuple(words[start + 1 : start + 4]) == ("and", "a", "half"):
        return f"{whole}.5", start + 4
    return None


def quantity(number: str, unit: str) -> tuple[Decimal, str] | None:
    """The same for 0.25 mg and 250 mcg."""
    if unit not in _METRIC or not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12})?", number):
        return None
    base, power = _METRIC[unit]
    return Decimal(number).scaleb(power), base
