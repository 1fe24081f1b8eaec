"""Reads free text: the part of a reply that is its answer. A grader says if it is right."""

import re

from medsens.answers.reader import cues
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.reading import LONGEST, Reading, read_with

_DIAGNOSIS = re.compile(
    r"(?i)(?:^|(?<=[\n.\"])|\b(?:the|my|final|(?<!least )(?<!less )likely|probable|correct))"
    r" ?(?:diagnosis|impression)(?:\"? ?[:=] ?\"?| -|\n"
    r"|(?:,? (?:for|in|of|here|based|given)\b[^.:\n]{0,300}?)? (?:is|would be)\b:?)"
)


def read_short(response: str) -> Reading:
    """The answer runs from the words that announce it to the end of the reply."""
    return read_with(response, _find, lambda _: None)


def _find(text: str, stated: bool) -> Mention | None:
    found = [
        c for c in _DIAGNOSIS.finditer(text[:LONGEST]) if not cues.is_hypothetical(text, c.start())
    ]
    if found and not stated:  # a later one stands only where the reply revises or concludes with it
        revised = cues.REVISION.search(text, found[0].end(), found[-1].end())
        text = re.split(r'"[,}]', text[found[-1 if revised else 0].end() :])[0].lstrip(" :\n")
    return Mention(text[:LONGEST]) if re.search(r"[^\W_]", text) else None


def read_long(response: str) -> Reading:
    """All that the reply says, even if it was cut off."""
    reading = read_short(response)
    return reading._replace(answer=reading.prose, reason="") if reading.prose else reading
