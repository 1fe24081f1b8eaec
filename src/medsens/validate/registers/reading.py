"""Reads shorthand into one plain form, in which two texts can be compared."""

import re
from functools import cache

from medsens.lexicon.english import any_of, word_set
from medsens.lexicon.files import patterns, section
from medsens.records import Verdict
from medsens.validate.diagnosis import diagnose
from medsens.validate.structure.constructions import applied
from medsens.validate.tables import DATA
from medsens.validate.tokens import Words, read_sentence, words_of
from medsens.validate.words import ARTICLES, PEOPLE, singular

REGISTERS = DATA / "registers.txt"
SAME = Verdict(True, "equivalent", "Both texts read the same in plain words.")
UNCHANGED = Verdict(False, "unchanged", "The text is identical to its original.")
_MALE = word_set("man male boy gentleman")
_FEMALE = word_set("woman female girl lady primigravida")
_BYSTANDERS = (PEOPLE - word_set("patient smoker male female adult")) | word_set(
    "parent partner friend girlfriend boyfriend roommate twin aunt uncle cousin nurse donor"
)


def spaced(text: str) -> str:
    """Without articles, and with "3/7" kept from being read as a fraction."""
    words = words_of(text.replace("/", " slash "))
    return " ".join(word for word in words if word not in ARTICLES)


def plain(text: str) -> str:
    """Spaced words, after the rules and then the glossary."""
    for rule in patterns(REGISTERS, "shorthand"):
        text = applied(rule, text)
    pattern, readings = _glossary()
    return pattern.sub(lambda found: readings[found[0]], text)


def pronouns(words: Words) -> Words:
    """The subject, possessive and object pronouns of the first person whose sex is given."""
    first = next((word for word in words if word in _MALE | _FEMALE), None)
    return () if not first else ("he", "his", "him") if first in _MALE else ("she", "her", "her")


def second_person_at(words: Words) -> int:
    """Where a pronoun begins to have two people whom it may mean."""
    patient = next((at for at, word in enumerate(words) if word in _MALE | _FEMALE), -1)
    others = (at for at, word in enumerate(words) if at > patient and singular(word) in _BYSTANDERS)
    return next(others, len(words))


def compared(ours: str, theirs: str) -> Verdict:
    if ours == theirs:
        return SAME
    first, second = read_sentence(ours), read_sentence(theirs)
    return diagnose(first, second, second.words)


@cache
def _glossary() -> tuple[re.Pattern[str], dict[str, str]]:
    readings: dict[str, str] = {}
    for line in section(REGISTERS, "shorthand glossary"):
        names = [spaced(name) for name in line.split(" = ")]
        readings |= dict.fromkeys(names, names[0])
    return re.compile(rf"(?<!\S){any_of(readings)}(?!\S)"), readings
