"""Finds where a reply gives its answer, for the types that are not one option."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from medsens.answers.outcomes import CUT_OFF, EMPTY, NO_ANSWER, UNFINISHED_REASONING
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.claims import Claim, settle
from medsens.answers.reader.cleaning import plain, without_reasoning
from medsens.answers.reader.fields import (
    Field,
    answer_fields,
    find_fields,
    flattened,
    is_json,
    is_requested_json,
)
from medsens.answers.reader.marks import Read, marked
from medsens.answers.reader.reading import Reading, prose_of
from medsens.answers.reader.run_on import before_new_question

LONGEST = 4000  # characters of one span; bounding it keeps the reading linear
_MOST_CUES = 20  # the last ones

# Takes a text, and whether the reply marks it as its answer. The answer goes in Mention.label.
Find = Callable[[str, bool], Mention | None]


class Own(NamedTuple):
    """A reply without its reasoning, and without any question that it goes on to ask itself."""

    text: str
    fields: list[Field]
    nothing: str  # the reason to give if it holds no answer


def own_reply(response: str) -> Own:
    text, unfinished = response, False
    if not is_json(response):
        text, unfinished = without_reasoning(response)
        text = before_new_question(text)
    nothing = UNFINISHED_REASONING if unfinished else NO_ANSWER if response.strip() else EMPTY
    return Own(text, find_fields(text), nothing)


def read_with(response: str, find: Find, whole: Read) -> Reading:
    """Tries a JSON answer, another mark, wordings such as "the answer is", then all the text."""
    own = own_reply(response)
    if answers := answer_fields(own.fields):
        found = [(field.start, _in_field(field, find)) for field in answers]
        mention = settle([Claim(at, one) for at, one in found if one], own.text)
    else:
        text, prose = plain(own.text), partial(_in_prose, find=find)
        mention = marked(text, whole, prose) or prose(text)
    mention = mention or Mention(None, own.nothing)
    follows_format = mention.label is not None and is_requested_json(response)
    prose_read = prose_of(own.text)
    return Reading(mention.label, follows_format, mention.reason, prose_read, mention.from_working)


def _in_field(field: Field, find: Find) -> Mention | None:
    # "50" may have gone on as "500 mg", and "A, C" as "A, C, D".
    if not field.is_closed and not re.search(r"[.!] \w", field.value):
        return Mention(None, CUT_OFF)
    value = plain(flattened(field.value))[:LONGEST]
    mention = find(value, True) if value.lower() not in ("", "null") else None
    return mention and mention._replace(from_working=False)


def _in_prose(text: str, find: Find) -> Mention | None:
    for pattern in (cues.FINAL, cues.STATED):
        claims = []
        for cue in [*pattern.finditer(text)][-_MOST_CUES:]:
            span = text[cue.end() : cue.end() + LONGEST].lstrip(" :\n\"'")
            span = re.split(r"</\w+>|\}(?!\w)", span, maxsplit=1)[0]
            if not cues.is_hypothetical(text, cue.start()) and (mention := find(span, True)):
                claims.append(Claim(cue.start(), mention._replace(from_working=False)))
        if claims:
            return settle(claims, text)
    return find(text, False) if text else None
