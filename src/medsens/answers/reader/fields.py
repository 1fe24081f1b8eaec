"""Finds the keys and values of a JSON reply, be it whole, broken, cut off or without braces."""

import json
import re
from typing import Any, NamedTuple

REQUESTED_KEYS = ["answer", "explanation"]

_NAME = r"[A-Za-z][\w -]{0,40}+"
_SPACE = r"\s{0,20}+"
_KEY = re.compile(
    rf"""(?:\\?["'“”]({_NAME}):?\\?["'“”]"""
    rf"""|(?<=\{{){_SPACE}({_NAME})"?|(?<=,){_SPACE}(answer|explanation)"?)"""  # unquoted
    rf"{_SPACE}[:=]\s*+"
)
_NEXT_KEY = rf"""["']{_NAME}["']{_SPACE}:"""
# A string ends at a quote that JSON could go on from, or at the next key if that quote is missing.
_JSON_GOES_ON = (
    rf"""\s*+(?:[}}\]]|$|```|{_NEXT_KEY}|,\s*+(?:["'“}}]|$|\w+"?:|//))| *+,? *+(?:\n|//)"""
)
_REQUESTED_KEY = rf',{_SPACE}"(?:answer|explanation)\w{{0,20}}"\s?:'
_VALUE = re.compile(
    rf"""(?P<quote>["'“”])(?P<string>(?:\\.?+|[^\\])*?)"""
    rf"(?:(?P<closes>(?:(?P=quote)|”)(?={_JSON_GOES_ON})|(?={_REQUESTED_KEY}))|\Z)"
    r"""|(?P<nested>[\[{](?:"(?:[^"\\]|\\.){0,2000}+"|[^\[\]{}]){0,2000}+[\]}]?)"""
    rf"|.*?(?=[}}\n]|,?{_SPACE}(?:{_NEXT_KEY}|explanation:)|\Z)",
    re.DOTALL,
)
_FENCE = re.compile(r"```[A-Za-z]{0,12}+(.*)```", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})++|\\[\\/\"'nrt]")

ASIDE = re.compile(  # names a field that is about the answer, and is not it
    r"expla|reason|why|justif|rational|think|thought|analy|confiden|certain|probab|wrong|incorrect"
    r"|other|eliminat|exclu|initial|possib|second|alternat|runner|previous|differential|contraind"
    r"|distract|avoid|\b(?:not|if|unless|least|normal|max\w*|min\w*|note)\b"
    r"|(?:option|choice)(?:s| \w)$"
)
_ANSWER_KEYS = (  # the first kind that a reply has decides
    re.compile(r"final.?(?:answer|choice|option)"),
    re.compile(r"answer|^ans$|(?:correct|selected|chosen|best).?(?:option|choice|letter)"),
    re.compile(r"^(?:my.)?(?:option|choice|letter|label|selection|selected|correct|prediction)$"),
)


class Field(NamedTuple):
    key: str
    value: str
    start: int
    end: int
    is_closed: bool  # false where the reply stops inside the value


def json_keys(reply: str) -> list[str] | None:
    """The sorted keys of a reply that is one JSON object."""
    value = _parse(reply)
    return sorted(key for key, _ in value) if isinstance(value, tuple) else None


def is_json(reply: str) -> bool:
    return isinstance(_parse(reply), tuple | list)


def _parse(reply: str) -> Any:
    """Objects come as tuples of pairs, which keep repeated keys."""
    fenced = _FENCE.fullmatch(reply.strip())
    try:
        # `int` refuses NaN and Infinity, which JSON lacks.
        return json.loads(
            fenced[1] if fenced else reply, object_pairs_hook=tuple, parse_constant=int
        )
    except (ValueError, RecursionError):
        return None


def find_fields(reply: str) -> list[Field]:
    fields, at = [], 0
    while (key := _KEY.search(reply, at)) and (found := _VALUE.match(reply, key.end())):
        name, at = (key[1] or key[2] or key[3]).strip().lower(), found.end()
        if found["quote"]:
            value, is_closed = found["string"], found["closes"] is not None
        elif not (value := found["nested"]):
            value, is_closed = found[0].strip('\\", '), at < len(reply)
        elif reply.startswith(("{", "["), at) or (value[0] == "{" and answer_rank(name) is None):
            at = key.end()  # its own fields come next
            continue
        else:
            is_closed = value[-1] in "]}"
        fields.append(
            Field(name, _ESCAPE.sub(_unescape, value).strip(), key.start(), at, is_closed)
        )
    return fields


def _unescape(escape: re.Match[str]) -> str:
    text = "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))
    return text.encode(errors="replace").decode()  # half of a surrogate pair cannot be stored


def answer_rank(key: str) -> int | None:
    if ASIDE.search(key) or re.search("prob|format|type|detail|step|^is", key):
        return None
    return next((rank for rank, kind in enumerate(_ANSWER_KEYS) if kind.search(key)), None)


def answer_fields(fields: list[Field]) -> list[Field]:
    ranks = [answer_rank(field.key) for field in fields]
    best = min((rank for rank in ranks if rank is not None), default=-1)
    return [field for field, rank in zip(fields, ranks, strict=True) if rank == best]


def flattened(value: str) -> str:
    """A list or an object as text: ["A", "C"] gives "A, C", and {"B": "Mumps"} "B) Mumps"."""
    if value[:1] not in ("[", "{") or not re.search("[\"']", value):
        return value
    parts = re.findall(r"""("(?:[^"\\]|\\.)*+"|'[^']*+'|[\w.]++)(\s*+:)?""", value)
    text, is_object = "", value[0] == "{"
    for part, is_key in parts:
        part = part.strip("\"'")
        if not is_key:
            text += part + ", "
        elif is_object and len(part) < 3:
            text += part + ") "
    return text.removesuffix(", ")


def blanked(reply: str, fields: list[Field]) -> str:
    parts, at = [], 0
    for field in fields:
        parts += [reply[at : field.start], " " * (field.end - field.start)]
        at = field.end
    return "".join(parts) + reply[at:]
