"""Reads a yes or a no."""

import re

from medsens import sentences
from medsens.answers.outcomes import NO_ANSWER, SEVERAL
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.reading import Reading, read_with

# "No" must stand apart: "No evidence is needed" and "No one knows" answer nothing.
_WORD = (
    r"(?:(?P<yes>yes\b|(?:true|y)(?=$|[.,;:!)\"'\n]))"
    r"|(?:no|nope|not at all|(?<=ly )not|false|n)(?=$|[.,;:!)\"'\n]| ?[(/-] "
    r"| \(| (?:it|this|that|they|he|she|you|there|the|because|since|as|or|and)\b|/yes))"
)
_OPENING = re.compile(
    r"[\W_]{0,8}(?:[A-D][).] )?(?:(?:most likely|likely|probably|generally|usually|definitely"
    rf"|clearly|absolutely|certainly|therefore|in (?:short|general|most cases)"
    rf"|a|an?\b \w+),? ){{0,2}}[\"']?{_WORD}",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    rf"(?:^|\b(?:so|therefore|thus|hence|actually|overall|is|be),? |[:,] |- )[\"']?{_WORD}\W*$",
    re.IGNORECASE,
)
_BOTH = re.compile(
    r"\W{0,2} ?(?:or|and|/) ?\W?(?:yes|no|true|false)(?:$|[^\w ]| - )", re.IGNORECASE
)
_UNSURE = re.compile(r"\W{0,3}(?:maybe|perhaps|it depends|unknown|unclear|uncertain)\b", re.I)


def read_yes_no(response: str) -> Reading:
    return read_with(response, _find, lambda value: _find(value, True) if len(value) < 7 else None)


def _find(text: str, stated: bool) -> Mention | None:
    if _UNSURE.match(text):
        return Mention(None, NO_ANSWER)
    opening = _OPENING.match(text)
    if opening and _BOTH.match(text, opening.end()):
        return Mention(None, SEVERAL)
    last = sentences.split(text)[-1][-cues.LOOK :] if text.strip(" .!?\n") else ""
    closing = None if stated and opening else _CLOSING.search(last)
    if closing and (last.endswith("?") or cues.is_hypothetical(last, closing.start())):
        closing = None
    said = ["yes" if word["yes"] else "no" for word in (opening, closing) if word]
    if len(set(said)) == 2 and not cues.REVISION.search(text[-cues.LOOK :]):
        return Mention(None, SEVERAL)
    return Mention(said[-1]) if said else None
