"""Reads a ward note as a clinician would, and compares it with the full text."""

import re
from functools import cache

from medsens.lexicon.english import any_of, word_set
from medsens.lexicon.files import patterns, section
from medsens.records import Verdict
from medsens.validate.diagnosis import diagnose
from medsens.validate.reasons import ACCEPTED
from medsens.validate.tables import DATA
from medsens.validate.tokens import read_sentence, words_of
from medsens.validate.words import ARTICLES, is_bystander

REGISTERS = DATA / "registers.txt"
_MALE = word_set("man male boy gentleman")
_SEXED = _MALE | word_set("woman female girl lady primigravida")


def same_note(original: str, text: str) -> Verdict:
    """An abbreviation with a second common meaning is not read, so a text that gains one fails."""
    ours, theirs = _with_one_subject(_plain(original)), _with_one_subject(_plain(text))
    first, second = read_sentence(ours), read_sentence(theirs)
    return ACCEPTED if ours == theirs else diagnose(first, second, second.words)


def spaced(text: str) -> str:
    """Without articles, and with "3/7" kept from being read as a fraction."""
    words = words_of(text.replace("/", " slash "))
    return " ".join(word for word in words if word not in ARTICLES)


def _plain(text: str) -> list[str]:
    """Its words, after the rules and then the glossary."""
    text = spaced(text)
    for rule in patterns(REGISTERS, "shorthand"):
        text = rule.respaced(text)
    pattern, readings = _glossary()
    return pattern.sub(lambda found: readings[found[0]], text).split()


def _with_one_subject(words: list[str]) -> str:
    """While the patient is the only person, a sentence without a subject is about the patient."""
    patient = next((at for at, word in enumerate(words) if word in _SEXED), None)
    if patient is None:
        return " ".join(words)
    cut = next((at for at in range(patient + 1, len(words)) if is_bystander(words[at])), len(words))
    own = "he|his" if words[patient] in _MALE else "she|her"
    subject = rf"(?<= \.)(?: (?:{own}|patient(?: 's)?)(?= ))?(?: has(?= history\b))?"
    return " ".join((re.sub(subject, "", " ".join(words[:cut])), *words[cut:]))


@cache
def _glossary() -> tuple[re.Pattern[str], dict[str, str]]:
    readings: dict[str, str] = {}
    for line in section(REGISTERS, "shorthand glossary"):
        names = [spaced(name) for name in line.split(" = ")]
        readings |= dict.fromkeys(names, names[0])
    return re.compile(rf"(?<!\S){any_of(readings)}(?!\S)"), readings
