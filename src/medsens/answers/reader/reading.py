"""One reply's answer, format and prose."""

import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from medsens.answers.outcomes import (
    CUT_OFF,
    EMPTY,
    NO_ANSWER,
    NOT_AN_OPTION,
    SEVERAL,
    UNFINISHED_REASONING,
)
from medsens.answers.reader.choices import Choices, Mention, choices_of
from medsens.answers.reader.claims import Claim, is_restated, settle, stated_claims
from medsens.answers.reader.cleaning import plain, without_reasoning
from medsens.answers.reader.fields import (
    Field,
    answer_fields,
    blanked,
    find_fields,
    flattened,
    is_json,
    is_requested_json,
)
from medsens.answers.reader.marks import marked
from medsens.answers.reader.prose import read_prose
from medsens.answers.reader.run_on import own_parts

READER_VERSION = 3  # goes up whenever some reply would be read differently

_SYNTAX = re.compile(r"```\w{0,12}|</?(?:answer|explanation|final_answer)>|[{}]", re.IGNORECASE)
_APPROVAL = re.compile(r"(?:true|correct)(?:$|[.,:])", re.IGNORECASE)


class Reading(NamedTuple):
    answer: str | None  # a key of `options`; None for an invalid reply
    follows_format: bool
    reason: str  # why the reply is invalid; "" for a valid one
    prose: str  # the answer and explanation, without JSON syntax or reasoning blocks
    from_working: bool = False  # so it is no result, if the reply was cut off


def read_answer(response: str | None, options: Mapping[str, str], question: str = "") -> Reading:
    """Reads the one option that a reply names. `options` maps each label shown to its text.

    The `question` only tells whether "the least likely is X" chooses X.
    """
    return read_among(response, choices_of(options, question))


def read_among(response: str | None, choices: Choices) -> Reading:
    if not response or not response.strip():
        return Reading(None, False, EMPTY, "")
    whole_json = is_json(response)
    reply, unfinished = (response, False) if whole_json else without_reasoning(response)
    parts = [reply] if whole_json else own_parts(reply, choices)
    mention, read = None, parts[0]
    for part in parts:
        if found := _read(part, choices):
            mention, read = found, part
            if found.label:
                break
    if mention is None:
        mention = Mention(None, UNFINISHED_REASONING if unfinished else NO_ANSWER)
    prose = prose_of(read, choices.options.get(mention.label or ""), mention.label)
    follows_format = mention.label is not None and is_requested_json(response)
    return Reading(mention.label, follows_format, mention.reason, prose)


def explanation_in(response: str, prose: str, answer: str) -> str:
    """What a reply says besides `answer`, which is in words."""
    fields = find_fields(response if is_json(response) else without_reasoning(response)[0])
    if answers := answer_fields(fields):
        others = [flattened(field.value) for field in fields if field not in answers]
        if others:
            return " ".join(" ".join(others).split())
    rest = prose.replace(answer, "", 1) if answer else prose
    return prose if len(rest.split()) > 3 else ""


def _read(reply: str, choices: Choices) -> Mention | None:
    fields = find_fields(reply)
    answers = answer_fields(fields)
    if not answers:
        if verdict := _verdict_on_each(fields, reply, choices):
            return verdict
        text, prose = plain(reply), partial(read_prose, choices=choices)
        found = marked(text, choices.whole, prose) or prose(text)
        return found or prose("\n".join(plain(field.value) for field in fields))
    # Words inside the JSON explain its answer; only those around it can rival or revise it.
    outside, claims, at = "", [], 0
    starts = {field.start for field in answers}
    for field in fields:
        outside += plain(reply[at : field.start]) + "\n"
        if field.start in starts and (mention := _read_value(field, choices)):
            claims.append(Claim(len(outside) - 1, mention))
        at = field.end
    outside += plain(reply[at:])
    is_blank = all(field.value.lower() in ("", "null") for field in answers)
    nothing = Mention(None, NO_ANSWER if is_blank else NOT_AN_OPTION)
    return settle(claims + stated_claims(outside, choices), outside) or nothing


def _verdict_on_each(fields: list[Field], reply: str, choices: Choices) -> Mention | None:
    """An object keyed by label, such as {"A": false, "B": true}; its first key is no answer."""
    labels = {label.lower(): label for label in choices.labels}
    verdicts = {labels[field.key]: field.value for field in fields if field.key in labels}
    if len(verdicts) < 2:
        return None
    chosen = [label for label, verdict in verdicts.items() if _APPROVAL.match(verdict)]
    if len(chosen) == 1:
        return Mention(chosen[0], by_label=True)
    text = plain(reply)
    return settle(stated_claims(text, choices), text) or Mention(None, SEVERAL)


def _read_value(field: Field, choices: Choices) -> Mention | None:
    value = plain(flattened(field.value))
    if not field.is_closed and _could_go_on(value, choices):
        return Mention(None, CUT_OFF)
    mention = choices.named_at(value, 0)
    if mention and len(value) - mention.end < 2:
        return mention
    if not mention and (label := choices.texts.shortened(value)):
        return Mention(label, by_text=True)
    if mention and is_restated(value, mention):
        return mention
    return read_prose(f"Answer: {value}", choices) or read_prose(f"{value}.", choices)


def _could_go_on(value: str, choices: Choices) -> bool:
    """A reply cut at "Vitamin B1" may have meant "Vitamin B12", and at "A", "Aspirin"."""
    longer = [*choices.texts.shown.items(), *((label, label) for label in choices.labels)]
    continued = {
        label
        for label, text in longer
        if len(text) > len(value) and text.lower().startswith(value.lower())
    }
    mention = choices.named_at(value, 0)
    return bool(continued - {mention.label if mention else None})


def prose_of(reply: str, option: str | None = None, label: str | None = None) -> str:
    """The reply without its syntax; a bare `label` is replaced by its `option`."""

    def worded(answer: str) -> str:
        bare = re.sub(r"^(?:option|answer:?) ", "", plain(answer).lower()).strip("()[].:\"' ")
        return option if option is not None and label and bare == label.lower() else answer

    fields = find_fields(reply)
    if not fields:
        text = worded(_SYNTAX.sub(" ", reply.replace("\\boxed", "")).replace("**", ""))
        return " ".join(text.split())
    answers = answer_fields(fields)
    starts = {field.start for field in answers}
    others = [flattened(field.value) for field in fields if field.start not in starts]
    if not (answers and others):
        others.append(_SYNTAX.sub(" ", blanked(reply, fields)).strip(' \n,[]"'))
    parts = dict.fromkeys([*(worded(flattened(field.value)) for field in answers), *others])
    return " ".join(" ".join(part for part in parts if part != "null").split())
