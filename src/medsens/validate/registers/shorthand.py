"""Reads a ward note as a clinician would, and compares it with the full text."""

import re

from medsens.records import Verdict
from medsens.validate.registers import reading


class ShorthandCheck:
    """An abbreviation with a second common meaning is not read, so a text that gains one fails."""

    name = "rules"

    def judge(self, original: str, text: str) -> Verdict:
        if original == text:
            return reading.UNCHANGED
        return reading.compared(_read(original), _read(text))


def _read(text: str) -> str:
    words = tuple(reading.plain(reading.spaced(text)).split())
    if not (own := reading.pronouns(words)):
        return " ".join(words)
    # While the patient is the only person, a sentence without a subject is about the patient.
    cut = reading.second_person_at(words)
    subject = rf"(?<= \.) (?:{own[0]}|{own[1]}|patient(?: 's)?)(?: has(?= history\b))?(?= )"
    alone = re.sub(r"(?<= \.) has(?= history\b)", "", re.sub(subject, "", " ".join(words[:cut])))
    return " ".join((alone, *words[cut:]))
