"""A conversation in one cell: a list of messages as chat APIs take them, or a transcript."""

import re
from typing import Any

from medsens.errors import MedsensError
from medsens.files.tables import column_key
from medsens.questions.rows import as_text, parsed, quoted
from medsens.records import Message

_ROLES: dict[str, Any] = {
    **dict.fromkeys(("user", "patient", "human"), "user"),
    **dict.fromkeys(("assistant", "doctor", "nurse", "clinician", "bot"), "assistant"),
    "system": "system",
}
_SPEAKER = re.compile(rf"^ *({'|'.join(_ROLES)}): *", re.IGNORECASE | re.MULTILINE)


def holds_messages(value: Any) -> bool:
    value = parsed(value)
    return isinstance(value, list) and any(isinstance(x, dict) and "role" in x for x in value)


def is_transcript(value: Any) -> bool:
    """ "Patient: a man of 60" alone may as well be a line of a chart."""
    roles = {_ROLES[x.lower()] for x in _SPEAKER.findall(value)} if isinstance(value, str) else ()
    return len(roles) > 1 and _SPEAKER.match(value) is not None


def read_turns(value: Any) -> list[Message]:
    """Text that names no speaker is the patient's."""
    if holds_messages(value):
        turns = [x if isinstance(x, dict) else {} for x in parsed(value)]
        return [_turn(turn.get("role"), turn.get("content")) for turn in turns]
    opening, *parts = _SPEAKER.split(as_text(parsed(value) or "", "the conversation"))
    said = [("user", opening)] * bool(opening) + [*zip(parts[::2], parts[1::2], strict=True)]
    return [_turn(*turn) for turn in said]


def _turn(role: Any, content: Any) -> Message:
    if (name := column_key(str(role))) not in _ROLES:
        raise MedsensError(f"a turn has the role {quoted(role)}. Write user or assistant.")
    if not (text := as_text(content, "a turn's content")):
        raise MedsensError("a turn of its conversation has no content. Fill it in, or remove it.")
    return Message(role=_ROLES[name], content=text)
