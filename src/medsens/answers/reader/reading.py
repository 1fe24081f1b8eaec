"""Finds where a reply gives its answer. Each type of answer says what stands there."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from medsens.answers import outcomes
from medsens.answers.reader import cues, fields
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.cleaning import plain, without_reasoning
from medsens.answers.reader.marks import Read, marked

READER_VERSION = 4  # goes up whenever some reply would be read differently
LONGEST = 4000  # characters of one span; bounding it keeps the reading linear
_MOST_CUES = 20  # the last ones

_SYNTAX = re.compile(r"```\w{0,12}|</?(?:answer|explanation|final_answer)>|[{}]|\\boxed|\*\*", re.I)
_NEW_QUESTION = re.compile(
    r"(?:\n|(?<=[.}] )|(?<=\}))[#* ]{0,8}+(?:(?:Human|User|USER|Instruction)\*{0,2}[:\n]"
    r"|(?:(?:Next|New|Another) [Qq]uestion|Question|QUESTION|Q|Problem)"
    r" ?#?\d{0,4}\*{0,2}(?::|(?<=\d)[.)\n]))"
)

# Takes a text, and whether the reply marks it as its answer. The answer goes in Mention.label.
Find = Callable[[str, bool], Mention | None]
Claim = tuple[int, Mention]  # with its place


class Reading(NamedTuple):
    answer: str | None  # for an option, its label; None where no one answer was read
    follows_format: bool
    reason: str  # why there is no answer
    prose: str  # the answer and explanation, without JSON syntax or reasoning blocks
    from_working: bool = False  # so it is no result, if the reply was cut off


def own_text(response: str) -> str:
    """A reply without its reasoning, and without any question that it goes on to ask itself."""
    if fields.is_json(response):
        return response
    return _NEW_QUESTION.split(without_reasoning(response)[0], maxsplit=1)[0]


def read_with(
    response: str, find: Find, whole: Read, options: Mapping[str, str] | None = None
) -> Reading:
    """Tries a JSON answer, another mark, wordings such as "the answer is", then all the text."""
    in_prose = partial(_in_prose, find=find)
    own = own_text(response)
    if fields.answer_fields(found := fields.find_fields(own)):
        mention = _in_json(own, found, find)
    else:
        mention = marked(text := plain(own), whole, in_prose) or in_prose(text)
        if mention and mention.label and (corrections := [*cues.CORRECTION.finditer(text)]):
            again = in_prose(text[corrections[-1].start() :].strip())
            if not again or again.label != mention.label:  # the answer may have been withdrawn
                mention = Mention(None, outcomes.UNCLEAR)
    if mention is None:
        nothing = outcomes.NO_ANSWER if response.strip() else outcomes.EMPTY
        is_unfinished = without_reasoning(response)[1]
        mention = Mention(None, outcomes.UNFINISHED_REASONING if is_unfinished else nothing)
    label = mention.label
    follows_format = label is not None and fields.json_keys(response) == fields.REQUESTED_KEYS
    prose = prose_of(own, {label.lower(): options[label]} if label and options else {})
    return Reading(label, follows_format, mention.reason, prose, mention.from_working)


def _in_json(reply: str, found: list[fields.Field], find: Find) -> Mention | None:
    """Words inside the JSON explain its answer; only those around it can rival or revise it."""
    answers = set(fields.answer_fields(found)[-_MOST_CUES:])
    outside, claims, at = "", [], 0
    for field in found:
        outside += plain(reply[at : field.start]) + "\n"
        at = field.end
        value = plain(fields.flattened(field.value))[:LONGEST] if field in answers else ""
        if value and not (field.is_closed or re.search(r"[.!)] \w", value)):
            claims.append((len(outside) - 1, Mention(None, outcomes.CUT_OFF)))  # "50" of "500"
        elif (
            value and value != "null" and (one := find(value, True) or _in_prose(f"{value}.", find))
        ):
            claims.append((len(outside) - 1, one._replace(from_working=False)))
    outside += plain(reply[at:])
    return settle(claims + _claims(outside, find), outside)


def _in_prose(text: str, find: Find) -> Mention | None:
    return settle(_claims(text, find), text) or (find(text, False) if text else None)


def _claims(text: str, find: Find) -> list[Claim]:
    """As in "the answer is B". One that is marked as final cancels the others before it."""
    claims: list[Claim] = []
    for pattern in (cues.FINAL, cues.STATED):
        for cue in [*pattern.finditer(text, claims[-1][0] + 12 if claims else 0)][-_MOST_CUES:]:
            span = text[cue.end() : cue.end() + LONGEST].lstrip(" :\n\"'")
            mention = find(re.split(r"</\w+>|\}(?!\w)", span, maxsplit=1)[0], True)
            # Once an answer is given, what it "would be" is about another patient.
            is_aside = claims and claims[-1][1].label and " would be" in cue[0]
            if mention and not (is_aside or cues.is_hypothetical(text, cue.start())):
                claims.append((cue.start(), mention._replace(from_working=False)))
    return claims


def settle(claims: list[Claim], text: str) -> Mention | None:
    """The last claim stands if it agrees with the one before or openly revises it."""
    standing, since = None, 0
    for at, mention in sorted(claims, key=lambda claim: claim[0]):
        if standing and mention.label and standing.label != mention.label:
            # A closing line that is only the answer settles an earlier "either ... or".
            is_closing = standing.by_text and text.endswith(("\n\n", "\nThe "), 0, at)
            is_rival = standing.label or (standing.reason == outcomes.SEVERAL and not is_closing)
            if is_rival and not cues.REVISION.search(
                text, cues.sentence_start(text, since), at + 12
            ):
                mention = Mention(None, outcomes.SEVERAL)
        standing, since = mention, at
    return standing


def prose_of(reply: str, worded: Mapping[str, str]) -> str:
    """The reply without its syntax, its answer first. A bare label is `worded`."""
    found = fields.find_fields(reply)
    answers = fields.answer_fields(found)
    parts = [fields.flattened(field.value) for field in dict.fromkeys([*answers, *found])]
    if not answers or len(answers) == len(found):
        parts.append(_SYNTAX.sub("", fields.blanked(reply, found)).strip(' \n,[]"'))
    bare = re.sub(r"^(?:option|answer:?) ", "", parts[0].lower()).strip("()[].:\"' ")
    parts[0] = worded.get(bare, parts[0])
    return " ".join(" ".join(part for part in dict.fromkeys(parts) if part != "null").split())
