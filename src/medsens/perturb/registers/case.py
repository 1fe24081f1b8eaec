"""Reads who is in a vignette."""

import re
from typing import NamedTuple

from medsens.lexicon.english import any_of, word_set

_OPENING = re.compile(
    r"(?:An? )?(?:[a-z]+ ){0,3}\d+[- ]*(?:year|yr|month|week|day|hour)s?"
    r"(?:[- ]*old)?[- ,]+(?:[\w,-]+ ){0,5}?"
    r"(?:(?P<male>man|male|boy|gentleman)|woman|female|girl|lady|primigravida)\b"
)
_OTHER = word_set(
    """mother father parent wife husband partner spouse son daughter brother sister sibling twin
    aunt uncle cousin grandmother grandfather grandson granddaughter niece friend girlfriend
    boyfriend roommate neighbor coworker colleague caregiver teacher boss baby infant newborn
    neonate fetus child children donor nurse resident student doctor physician surgeon dentist
    pediatrician gynecologist obstetrician psychiatrist man woman boy girl
    mom dad someone another"""
)
_OTHERS = re.compile(rf"\b{any_of(_OTHER)}s?\b", re.I)
_VISITED = re.compile(
    r"\b(?:to|sees|visits) (?:the|a|his|her) (?:[a-z]+ ){0,2}?\w+(?:ian|ist|or)\b"
)


class Patient(NamedTuple):
    is_male: bool
    alone_until: int  # the place in the text where a second person comes in


def patient_of(text: str) -> Patient | None:
    """The person whose age and sex open the text."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    # The doctor whom the patient visits takes no part in the story yet.
    story = _VISITED.sub(lambda found: " " * len(found[0]), text)
    other = _OTHERS.search(story, opening.end())
    return Patient(bool(opening["male"]), other.start() if other else len(text))


def names_someone(text: str) -> bool:
    return bool(_OTHERS.search(text))
