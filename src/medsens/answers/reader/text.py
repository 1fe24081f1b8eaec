"""Reads free text: the part of a reply that is its answer. A grader says if it is right."""

import re

from medsens.answers.outcomes import CUT_OFF
from medsens.answers.reader import cues
from medsens.answers.reader.cleaning import plain
from medsens.answers.reader.fields import answer_fields, flattened, is_requested_json
from medsens.answers.reader.reading import Reading, prose_of
from medsens.answers.reader.spans import LONGEST, own_reply

_NOUN = r"(?:answer|diagnosis|impression)"
_ASIDE = r"(?: (?:for|in|of|here|based|given)\b[^.:\n]{0,300}?|, [^.:\n]{1,160}?,)?"
_IS = rf"(?: ?[:=]| -|\n|{_ASIDE} (?:is|would be)\b:?)"
_CUES = (  # the first kind that a reply has decides
    re.compile(rf"<(?:final_)?answer>|\\boxed ?\{{|\bfinal {_NOUN}{_IS}", re.IGNORECASE),
    re.compile(
        rf"(?:^|(?<=[\n.])|\b(?:the|my|(?<!least )(?<!less )likely|probable|correct))"
        rf" ?{_NOUN}{_IS}",
        re.IGNORECASE,
    ),
)


def read_short(response: str) -> Reading:
    """The answer runs from the words that announce it to the end of the reply."""
    own = own_reply(response)
    prose = prose_of(own.text)
    fields = answer_fields(own.fields) or [f for f in own.fields if f.key.endswith("diagnosis")]
    if fields and not fields[-1].is_closed and ". " not in fields[-1].value:
        return Reading(None, False, CUT_OFF, prose)
    if fields:
        answer = " or ".join(dict.fromkeys(plain(flattened(field.value)) for field in fields))
    else:
        answer = _announced(plain(own.text))
    if answer == "null" or not any(character.isalnum() for character in answer):
        return Reading(None, False, own.nothing, prose)
    return Reading(answer[:LONGEST], is_requested_json(response), "", prose)


def _announced(text: str) -> str:
    for pattern in _CUES:
        found = [*pattern.finditer(text)][-20:]
        if found := [cue for cue in found if not cues.is_hypothetical(text, cue.start())]:
            # A later cue stands only where the reply revises or concludes with it.
            revised = cues.REVISION.search(text, found[0].end(), found[-1].end())
            rest = text[found[-1 if revised else 0].end() :]
            return re.split(r"</\w+>|\}", rest, maxsplit=1)[0].lstrip(" :\n")
    return text


def read_long(response: str) -> Reading:
    """All that the reply says, even if it was cut off."""
    own = own_reply(response)
    prose = prose_of(own.text)
    if not prose:
        return Reading(None, False, own.nothing, "")
    return Reading(prose, is_requested_json(response), "", prose)
