"""The rows of JSON Lines, and of JSON in the shapes that authors and pandas give it."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.questions.columns import header_score
from medsens.questions.rows import Clash, Number, Row, by_key, quoted

_NEXT_VALUE = re.compile(r"(?:[\s,]|(?://|#).*)*+(?=.)")  # past commas and comments


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key is marked, where the standard parser would keep the last in silence."""
    values: dict[str, Any] = {}
    for key, value in pairs:
        values[sys.intern(key)] = Clash(value) if key in values else value
    return values


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_float=Number,
    parse_int=Number,
    parse_constant=lambda _: None,
    strict=False,
)


def json_rows(text: str, source: str) -> list[Row]:
    rows, values = [], list(_values(text, source))
    alone = len(values) == 1
    for line, value in values:
        items = _items(value, source) if alone or isinstance(value, list) else [("", value)]
        for place, item in items:
            where = place if alone and place else f"line {line}, {place}".rstrip(", ")
            if isinstance(item, Clash):
                raise MedsensError(f"{source}: duplicate id at {where}. Give each its own.")
            if not isinstance(item, dict):
                raise MedsensError(
                    f"{source}, {where}: {quoted(item)} is not a question. Each must be an object "
                    'such as {"question": "...", "options": ["...", "..."], "answer": "A"}.'
                )
            if any(part not in (None, "") for part in item.values()):
                rows.append(Row(where, item))
    return rows


def _values(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line."""
    line, start, end = 1, 0, 0
    while found := _NEXT_VALUE.match(text, end):
        line += text.count("\n", start, found.end())
        start = found.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            began = f" in the value that starts on line {line}" * (error.lineno != line)
            raise MedsensError(
                f"{source}, line {error.lineno}, column {error.colno}: this is not valid JSON "
                f"({error.msg.removesuffix(' at')}{began}). Look for a missing or extra comma, "
                "bracket or double quote, or a file that was cut short."
            ) from None
        except RecursionError:
            raise MedsensError(f"{source}, line {line}: the JSON is nested too deeply.") from None
        yield line, value


def _numbered(items: list[Any]) -> list[tuple[str, Any]]:
    return [(f"item {number}", item) for number, item in enumerate(items, 1)]


def _is_header(value: dict[str, Any]) -> bool:
    return header_score(list(value)[:100], ReadSettings()) >= 2


def _items(value: Any, source: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict) or not value:
        return _numbered(value) if isinstance(value, list) else [("", value)]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = [str(name) for name in value["columns"]]  # pandas, orient="split"
        return _numbered(
            [dict(zip(names, x, strict=False)) if isinstance(x, list) else x for x in value["data"]]
        )
    columns = [dict(enumerate(x)) if isinstance(x, list) else x for x in value.values()]
    # Its keys are the names of columns: of questions, or of wordings or replies.
    is_row = _is_header(value) or not {"text", "response"}.isdisjoint(map(str.lower, value))
    if is_row and all(isinstance(x, dict) and x.keys() == columns[0].keys() for x in columns):
        return _numbered(
            [dict(zip(value, (x[at] for x in columns), strict=True)) for at in columns[0]]
        )
    lists = [k for k, x in value.items() if isinstance(x, list) and x and isinstance(x[0], dict)]
    lists = [key for key in lists if _is_header(value[key][0])] or ([] if is_row else lists)
    if len(lists) > 1:
        raise MedsensError(
            f"{source} holds several lists of questions ({', '.join(lists)[:200]}). "
            "Save the one that you want as a file of its own."
        )
    if lists:
        return _numbered(value[lists[0]])
    if not is_row and all(isinstance(part, dict | Clash) for part in value.values()):
        return [(f"entry {quoted(key)}", _with_id(part, key)) for key, part in value.items()]
    return [("", value)]


def _with_id(item: Any, key: str) -> Any:
    """PubMedQA keys its questions by PMID."""
    return item if isinstance(item, Clash) or "id" in by_key(item.items()) else {**item, "id": key}
