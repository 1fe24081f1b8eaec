"""A dose: an amount, and what is said of how often, by which route and for how long."""

import math
import re
from typing import NamedTuple

from medsens.answers.quantities.amounts import Amount, amounts_in

_DAY = 24.0
_COUNT = r"(?:\d{1,3}|once|twice|thrice|one|two|three|four|five|six|seven|eight|ten|twelve)"
_COUNTS = rf"{_COUNT}(?:(?: ?- ?| to | or ){_COUNT})?"
_HOURS = {"mi": 1 / 60, "h": 1.0, "d": _DAY, "24": _DAY, "w": 7 * _DAY, "mo": 30 * _DAY}
_SPAN = r"(?:min(?:ute)?s?|h(?:ours?|rs?|ourly)?|d(?:ays?)?|w(?:ee)?ks?|months?)"
_NAMED_HOURS = {
    r"morning and (?:evening|night)|b\.?i?\.?d\.?s?": 12.0,
    r"t\.?i\.?d|t\.?d\.?s": 8.0,
    r"q\.?i\.?d|q\.?d\.?s": 6.0,
    r"every other day|(?:on )?alternate days|qod": 48.0,
    r"o\.?d|q\.?d|q[ap]m|q?hs|mane|nocte|nightly|(?:once )?(?:at|every|each) (?:night|bedtime)"
    r"|(?:every|each) (?:morning|evening)": _DAY,
    r"fortnightly|every other week": 14 * _DAY,
    r"weekly|qw|every (?:mon|tues|wednes|thurs|fri|satur|sun)day(?!,| and)": 7 * _DAY,
    r"monthly": 30 * _DAY,
    r"hourly": 1.0,
    r"stat|(?:as )?(?:a )?(?:single|one-off|one-time) dose|once(?: only)?(?! \w)": math.inf,
}
_ROUTES = {
    "IV": r"i\.?v|intravenous(?:ly)?|into (?:a|the) vein",
    "IM": r"i\.?m|intramuscular(?:ly)?|into (?:a|the)(?: \w+)? muscle",
    "SC": r"s[./]?c|sq|sub-?(?:q|cut)|subcutaneous(?:ly)?|under the skin",
    "orally": r"p\.?o|oral(?:ly)?|by mouth",
    "rectally": r"(?-i:PR)|rectal(?:ly)?|per rectum",
    "sublingually": r"sl|sublingual(?:ly)?|under the tongue",
    "intrathecally": r"intrathecal(?:ly)?",
    "intraosseously": r"io|intraosseous(?:ly)?",
    "intranasally": r"(?:intra)?nasal(?:ly)?",
    "inhaled": r"inhaled|by inhalation|nebuli[sz]ed|(?:by|via) nebuli[sz]er",
    **{f"{way}ly": f"{way}(?:ly)?" for way in ("topical", "buccal", "vaginal", "epidural")},
    **{f"{way}dermally": f"{way}dermal(?:ly)?" for way in ("intra", "trans")},
}
# Each group is named for what it says. At one place, the first that fits is taken.
_PARTS = {
    "times": rf"(?P<count>{_COUNTS})(?:(?<=ce)| ?(?:times|x|×))[ -]?"
    r"(?:(?:an?|per|each|every|in) |/ ?)?(?P<period>daily|day|24 ?h\w*|week(?:ly)?|month(?:ly)?)",
    "split": rf"(?:(?:divided|split) )?in(?:to)? (?P<doses>{_COUNTS}) (?:equal(?:ly)? )?"
    r"(?:divided )?doses",
    "daily": r"daily|(?:every|each|per|a) day|in (?:total )?24 ?h(?:ours)?",
    **{f"named{at}": pattern for at, pattern in enumerate(_NAMED_HOURS)},
    "every": rf"(?:once )?(?:every |q ?|(?={_COUNTS}[ -]?hourly))(?P<gap>{_COUNTS})?[ -]?"
    rf"(?P<span>{_SPAN})",
    "course": rf"(?:for|[x×]) ?(?P<length>{_COUNT}) ?(?P<of>d(?:ays?)?|weeks?|months?)",
    "each": r"(?:per|each|a|/) ?dose",
    "divided": r"divided|in total|total",
    **{f"route{at}": pattern for at, pattern in enumerate(_ROUTES.values())},
}
PART = re.compile(
    r"(?:(?<![\w.'])|(?=/))(?:" + "|".join(f"(?P<{n}>{p})" for n, p in _PARTS.items()) + r")\b",
    re.IGNORECASE,
)
GRADED, _BLANKS = ("hours", "routes", "days"), {(), frozenset[str](), 0}
_PERIOD = re.compile(r"/\((second|minute|hour|day|week|month)\)")
_WRITTEN_PERIOD = re.compile(r"(?i)(?: ?/ ?| per | an? | each | in )(?:24 ?)?[a-z]+$")


class Dose(NamedTuple):
    """An amount over a period, such as 900 mg/day, is a total. Any other is given each time."""

    amount: Amount
    hours: tuple[float, ...] = ()  # between doses, least and most; infinite for a single dose
    routes: frozenset[str] = frozenset()
    days: float = 0  # of the course
    is_each: bool = False  # it says "per dose"
    is_clear: bool = True  # false where more was said of it than could be read

    @property
    def is_total(self) -> bool:
        return _PERIOD.search(self.amount.unit) is not None

    @property
    def bare(self) -> Amount:
        """The amount without its period."""
        unit, written = self.amount.unit, self.amount.written
        written = _WRITTEN_PERIOD.sub("", written) if self.is_total else written
        return self.amount._replace(unit=_PERIOD.sub("", unit), written=written)

    @property
    def single(self) -> Amount | None:
        """What is given each time, where that is known."""
        if not self.is_total:
            return self.amount
        rate = self.amount.to(per(self.bare, "hour")) if self.hours else None
        return rate and self.bare._replace(
            low=rate.low * self.hours[0], high=rate.high * self.hours[-1]
        )

    @property
    def intake(self) -> Amount | None:
        """What is given over time, where that is known."""
        if self.is_total or not self.hours:
            return self.amount if self.is_total else None
        low, high = self.amount.low / self.hours[-1], self.amount.high / self.hours[0]
        return per(self.amount._replace(low=low * _DAY, high=high * _DAY), "day")

    def with_period(self, amount: Amount, asked: str) -> Amount:
        """Another amount over this total's period, if the question names that period."""
        period = "".join(_PERIOD.findall(self.amount.unit)[-1:])
        name = "day|daily|24 ?h" if period == "day" else period
        return per(amount, period) if period and re.search(rf"(?i)\b(?:{name})", asked) else amount

    def __str__(self) -> str:
        hours = " to ".join(f"{hours:.12g}" for hours in self.hours)
        parts = (
            str(self.amount),
            self.is_each and "per dose",
            hours and ("as a single dose" if hours == "inf" else f"every {hours} hours"),
            " or ".join(sorted(self.routes)),
            self.days and f"for {self.days:g} days",
        )
        return " ".join(part for part in parts if isinstance(part, str) and part)


def dose_of(amount: Amount, parts: list[re.Match[str]]) -> Dose | None:
    """The amount with these matches of PART; None where they give two frequencies."""
    kinds = {str(part.lastgroup): part for part in parts}
    frequencies = {_hours(part) for part in parts} - {()}
    hours = max(frequencies, default=())
    if len(frequencies) > 1 or 0 in hours or ("daily" in kinds and hours > (_DAY,)):
        return None
    routes = routes_in(", ".join(part[0] for part in parts))
    course = kinds.get("course")
    days = _counts(course["length"])[0] * _length(course["of"]) / _DAY if course else 0
    dose = Dose(amount, hours, routes, days, "each" in kinds)
    is_daily = kinds.keys() & ({"split", "divided"} if hours else {"daily"})
    if is_daily and not (dose.is_total or dose.is_each):
        return dose._replace(amount=per(amount, "day"))
    return dose


def dose_in(text: str) -> Dose | None:
    """Of a text that holds one amount, such as a Dose's own."""
    amount = next(amounts_in(without_parts(text)), None)
    if amount is None:
        return next(map(Dose, amounts_in(text)), None)
    return dose_of(amount, [*PART.finditer(text)])


def joined(one: Dose, other: Dose) -> Dose | None:
    """Both as one dose, in the first's terms; None unless they say the same."""
    if any(len({getattr(one, part), getattr(other, part)} - _BLANKS) > 1 for part in GRADED):
        return None
    both = one._replace(**{part: getattr(one, part) or getattr(other, part) for part in GRADED})
    if one.is_total == other.is_total and one.amount.is_near(other.amount):
        return both
    if one.intake and other.intake:
        return both if one.intake.is_near(other.intake) else None
    # "900 mg" is both "900 mg/day" and "300 mg three times a day".
    if other.intake and not one.is_each and per(one.amount, "day").is_near(other.intake):
        return both._replace(amount=per(one.amount, "day"))
    if one.intake and not other.is_each and one.intake.is_near(per(other.amount, "day")):
        return both
    return both if one.single and other.single and one.single.is_near(other.single) else None


def routes_in(text: str) -> frozenset[str]:
    kinds = {part.lastgroup for part in PART.finditer(text)}
    return frozenset(name for at, name in enumerate(_ROUTES) if f"route{at}" in kinds)


def without_parts(text: str) -> str:
    """Of the same length, so that the "8" of "every 8 hours" is not taken for an amount."""
    return PART.sub(lambda part: " " * len(part[0]), text)


def per(amount: Amount, period: str) -> Amount:
    written = f"{amount.written}/{period}"
    return amount._replace(unit=f"{amount.unit or 1}/({period})", written=written)


def _hours(part: re.Match[str]) -> tuple[float, ...]:
    if counts := part["count"] or part["doses"]:
        period = _length(part["period"] or "day")
        return tuple(
            round(period / count, 6) if count else 0 for count in reversed(_counts(counts))
        )
    if part["span"]:
        return tuple(
            round(count * _length(part["span"]), 6) for count in _counts(part["gap"] or "1")
        )
    return tuple(hours for at, hours in enumerate(_NAMED_HOURS.values()) if part[f"named{at}"])


def _counts(text: str) -> list[float]:
    text = text.lower().replace("once", "1").replace("twice", "2").replace("thrice", "3")
    found = amounts_in(text.replace("-", " or "))
    return sorted({value for amount in found for value in (amount.low, amount.high)}) or [0]


def _length(span: str) -> float:
    return next(hours for start, hours in _HOURS.items() if span.lower().startswith(start))
