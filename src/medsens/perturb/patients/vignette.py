"""What a stem says of its patient, and where text can be added to it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from medsens import sentences
from medsens.lexicon.english import CARDINALS
from medsens.perturb.patients.words import listed, plain

Sex = Literal["male", "female"]

TENS = [word for word, value in CARDINALS.items() if value >= 20]
_YEARS_IN = {"y": 1, "m": 1 / 12, "w": 1 / 52, "d": 1 / 365, "h": 1 / 8760}
COUNT = rf"(\d+(?:\.\d+)?|(?:(?:{'|'.join(TENS)})[- ])?(?:{'|'.join(CARDINALS)})\b)"
_PERSON = r"(?:(?:fe)?male|(?:wo|gentle)?man|lady|boy|girl|child|baby|infant|patient|primi\w*)"
AGE = re.compile(
    rf"\b{COUNT}[- ]*(y(?:ea)?r|month|week|day|hour)s?\.?[- ]*(?:old\b|of age\b|{_PERSON}\b)"
    rf"|\baged {COUNT}(?: (y(?:ea)?r|month|week|day))?"
    r"|\b(\d+)[- ]?([ymwd])(?:/o|\.o\.?|(?<=[ym])o(?! h|s))(?![\w/])",
    re.IGNORECASE,
)
MALE = listed("man, male, boy, gentleman, businessman, Mr")
FEMALE = listed("woman, female, girl, lady, businesswoman, Mrs, Ms, primi, *gravid*, multipara")
HE, SHE = listed("he, his, him, himself"), listed("she, her, herself")
# Ward shorthand, which `_spelled_out` turns into the words above.
_SEXES = {"M": "male", "F": "female"}
_UNIT = (
    r"(?i:(?:y|yrs?|years?|m(?=[/.o])|mo|mths?|months?|w|wks?|weeks?|d|days?)"
    r"(?:[- ]old|[/.]?o\.?)?)"
)
# Only where a case opens: elsewhere "102F" is a fever, "16F" a catheter and "2M" a solution.
_OPENS = r"(?:^|(?<=: )|\b(?i:an?|this|(?:pt|patient)(?: is)?)\b[.,]? \(?)"
_NO_PERSON = (
    r"(?! (?:\w+ )?(?i:solution|catheter|foley|tube|sheath|fever|temp\w*|NaCl|HCl|NaOH|KCl)\b)"
)
_READING = r"(?P<reading>\b(?i:t|temp\w*|fever|vitals|obs|size|catheter): \d+ ?F)"
_AGE_AND_SEX = re.compile(
    rf"{_READING}"
    rf"|\b(?P<n1>\d{{1,3}})[- ]?(?P<unit>{_UNIT})[ ,/]*(?P<s1>(?i:[MF]))(?![\w/])"
    rf"|{_OPENS}(?P<n2>\d{{1,3}})[ /]?(?P<s2>[MF]|(?<=\d\d)f)(?![\w/]){_NO_PERSON}"
    rf"|{_OPENS}(?P<s3>[MF]|Male|Female)(?:/|, ?| )(?P<n3>\d{{1,3}})(?![\w/%:])"
)
_FRACTION_AGE = re.compile(r"\b(\d+)/(7|52|12)(?=[- ](?:old|(?:fe)?male|boy|girl|baby|[MF])\b)")
_FRACTION_UNITS = {"7": "day", "52": "week", "12": "month"}
_NOTE = re.compile(
    r"\b(?:Pt|pt)\b(?! ?[(\d])|\b\d+/(?:7|52|12|24) (?i:hx|h/o|history)"
    r"|\bG\d+ ?P\d|(?i:\b(?:c/o|p/w)\b)"
)
_NEWBORN = re.compile(r"\b(?:newborn|neonate)\b", re.IGNORECASE)
_ONE_PERSON = re.compile(
    rf"\b(?:an?|the|this|your) (?:(?!of |in |for |to |with )[\w-]+,? ){{0,3}}?"
    rf"(?:{_PERSON}|newborn|neonate|toddler|teenager|adolescent)\b(?!-)"
    r"(?! (?:urethra|pelvis|breast|genital|reproductive|sex|hormone|gamete|pattern|mortality))"
    rf"|^{_PERSON} (?:with|presents?|presented|comes?|came|has|had|complain)",
    re.IGNORECASE,
)
_MOST_WORDS_BEFORE = 4
_RESEARCH = listed("investigator, researcher, scientist, epidemiologist, a study, trial, mice, rat")
_PREGNANT = re.compile(
    r"(?<!not )\bpregnant\b|\bprenatal visit|\bin labou?r\b|weeks'? (?:of |estimated )?gestation"
    r"|\b(?:[1-3]?\d|4[0-2])(?:\+\d)?/40\b",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"(?:It|Its|They|Their|This|These|That|Those)\b(?! patient)")


@dataclass(frozen=True)
class Patient:
    age: float | None  # in years
    sex: Sex | None
    pregnant: bool


def age_in_years(match: re.Match[str]) -> float:
    count, *unit = (group.lower() for group in match.groups() if group)
    return number(count) * _YEARS_IN[unit[0][0] if unit else "y"]


def number(count: str) -> float:
    """The value of a match of COUNT, such as "4.5" or "forty-five"."""
    parts = re.split("[- ]", count.casefold())
    return sum(CARDINALS[part] if part in CARDINALS else float(part) for part in parts)


@lru_cache(maxsize=4096)
def read_patient(stem: str) -> Patient | None:
    """The one person whom the stem is about; None for a question of fact or of research."""
    stem = _spelled_out(plain(stem).strip())
    opening = " ".join(sentences.split(stem)[:2])
    age, person, newborn = AGE.search(opening), _ONE_PERSON.search(opening), _NEWBORN.search(stem)
    # In "Which filling suits a child's tooth?" the child is no one in particular.
    before = sentences.split(opening[: person.start()] + "X")[-1] if person else ""
    if len(before.split()) > _MOST_WORDS_BEFORE:
        person = None
    first = min(
        (match.start() for match in (age, person, _NOTE.search(opening)) if match), default=None
    )
    if first is None or _RESEARCH.search(opening[:first]):
        return None
    # "A newborn is delivered to a 30-year-old woman": the age and the sex are not the patient's.
    if newborn and newborn.start() < (age.start() if age else len(sentences.split(stem)[0])):
        return Patient(0, _sex(stem[: newborn.end() + 6]), pregnant=False)
    years = age_in_years(age) if age else None
    sex = _sex(sentences.split(opening[first:])[0])
    if sex is None and bool(HE.search(stem)) != bool(SHE.search(stem)) and (years or 18) >= 18:
        sex = "male" if HE.search(stem) else "female"
    can_conceive = sex != "male" and (years is None or 10 <= years <= 55)
    return Patient(years, sex, can_conceive and bool(_PREGNANT.search(opening)))


def _spelled_out(stem: str) -> str:
    """With "72F", "54 y/o M", "F/30" and "6/12 old" as words."""

    def in_words(match: re.Match[str]) -> str:
        if match["reading"]:
            return match[0]
        count, sex = (next(filter(None, match.group(*(f"{x}{n}" for n in "123")))) for x in "ns")
        unit = {"m": "month", "w": "week", "d": "day"}.get(
            (match["unit"] or "y")[0].lower(), "year"
        )
        return f" {count}-{unit}-old {_SEXES[sex[0].upper()]}"

    stem = _FRACTION_AGE.sub(lambda match: f"{match[1]} {_FRACTION_UNITS[match[2]]}", stem)
    return _AGE_AND_SEX.sub(in_words, stem).strip()


def _sex(text: str) -> Sex | None:
    male, female = MALE.search(text), FEMALE.search(text)
    if male and (not female or male.start() < female.start()):
        return "male"
    return "female" if female else None


@lru_cache(maxsize=4096)
def insertion_point(stem: str) -> int:
    """Where the closing question starts, so that the case is told before it is asked about."""
    starts = [start for start, _ in sentences.spans(stem)]
    asked = stem.rfind("?") if "?" in stem else len(stem.rstrip().rstrip('"').rstrip()) - 1
    starts = [start for start in starts if start <= asked] or [0]
    while len(starts) > 1 and _POINTS_BACK.match(stem, starts[-1]):
        starts.pop()
    return starts[-1]


def insert(stem: str, added: str) -> str:
    """The stem with every character of its own kept, and `added` before its closing question."""
    at = insertion_point(stem)
    return f"{stem[:at]}{added} {stem[at:]}" if added else stem
