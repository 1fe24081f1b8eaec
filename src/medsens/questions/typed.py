"""Hands a row's cells to its answer type, which reads the key. Multiple choice is settled apart."""

import re
from collections.abc import Sequence
from typing import Any

from medsens.answers import table
from medsens.answers.keys import Cells, Key, listed
from medsens.answers.table import ANSWER_TYPES, answer_type, inferred_type
from medsens.answers.types.select_all import SelectAll
from medsens.errors import MedsensError
from medsens.files.workbook import DATE, AlteredCell
from medsens.questions.answers import is_letters, readings
from medsens.questions.columns import Columns, how_to_map
from medsens.questions.drafts import Draft
from medsens.questions.faults import RowFault, quoted
from medsens.questions.options import LETTERS, Options, lettered
from medsens.questions.rows import as_text, parsed
from medsens.records import Question

CHOICE: str = Question.model_fields["type"].default
NO_ANSWER = "it has no answer. Add one, or remove the row if it is a note."

_AMOUNTS = ("unit", "tolerance", "range", "min", "max")
_ASKS_FOR_ALL = re.compile(r"\ball that apply|\b(?:select|choose|tick|mark) all\b", re.IGNORECASE)
_ASKS = re.compile(r"\b(?:which|what|select|choose|tick|pick|name|list)\b", re.IGNORECASE)
_ASKS_FOR_ONE = re.compile(r"\b(?:one|single|best|most|(?:which|what) is)\b", re.IGNORECASE)
_POINTS_AT_OPTIONS = re.compile(r"\b(?:which|all|none) of (?:the following|these)\b", re.IGNORECASE)


def read_key(
    draft: Draft, columns: Columns, levels: str | Sequence[str], guess: bool
) -> Key | None:
    """None for multiple choice. `levels` are the config's, for a row that lists no answers."""
    named, own = _cell(draft, columns, "type"), _levels(draft, columns)
    kind = answer_type(named) if named else None
    answer, options = next(filter(None, draft.answers), ""), draft.options
    if options.texts:
        if kind is None and not re.search("[<>]", str(own)):
            kind = SelectAll() if _lists_several(draft.texts["question"], options, answer) else None
        else:
            kind = kind or inferred_type(Cells(levels=own), guess=True)
        if kind is None or kind.name == CHOICE or not kind.has_options:  # "dose" may be a topic
            return None
        key = kind.key(
            Cells(options=lettered(options.texts), levels=own, forbidden=forbidden(draft, columns))
        )
        return key._replace(answer=answer and option_answer(key.type, answer, options))
    amounts: dict[str, Any] = {field: _cell(draft, columns, field) for field in _AMOUNTS}
    cells = Cells(
        answer,
        draft.texts["question"],
        levels=own or levels,
        alternatives=_items(draft, columns, "alternatives"),
        claims=_items(draft, columns, "claims"),
        forbidden=forbidden(draft, columns),
        **amounts,
    )
    if not (kind or guess or cells._replace(answer="", stem="") != Cells()):
        _check_is_open(cells, [draft.values.get(key) for key in columns["others"]])
    key = (kind or inferred_type(cells, guess=guess)).key(cells)
    if not (key.answer or key.claims or key.forbidden or kind or cells.levels or guess):
        raise RowFault(NO_ANSWER)
    return key


def forbidden(draft: Draft, columns: Columns) -> tuple[str, ...]:
    return _items(draft, columns, "forbidden")


def option_answer(name: str, answer: str, options: Options) -> str:
    """An answer of a type that has options, as their letters."""
    ways = readings(answer, options)
    if "label" in ways and "text" not in ways:  # also "B) Urgent" and "Option B"
        return LETTERS[ways["label"]]
    return ANSWER_TYPES[name].gold(answer, lettered(options.texts))


def plain_type(answer: str) -> str:
    return table.plain_type(answer).name


def _lists_several(stem: str, options: Options, answer: str) -> bool:
    """Two letters may also be a slip, or mean that either will do; so the stem must agree."""
    if len(answer) < 2 or "/" in answer or readings(answer, options):
        return False
    is_listed = re.search(r"\W", answer)  # "bad" is not B, A, D
    is_plural = _ASKS.search(stem) and not _ASKS_FOR_ONE.search(stem)
    try:
        is_asked = _ASKS_FOR_ALL.search(stem) or (is_plural and is_listed)
        return bool(is_asked) and "," in SelectAll().gold(answer, lettered(options.texts))
    except MedsensError:
        return False


def _check_is_open(cells: Cells, others: list[Any]) -> None:
    """A row of a stem and an answer alone may be one whose options were not found, or a total."""
    answer, stem = cells.answer, cells.stem
    if not answer:
        raise RowFault(NO_ANSWER)
    lists = [others, *([*x.values()] if isinstance(x, dict) else x for x in others)]
    is_repeated = answer.lower() not in ("yes", "no", "true", "false", "y", "n") and any(
        isinstance(x, list) and len(x) > 1 and answer in x for x in lists
    )
    if is_letters(answer) or _POINTS_AT_OPTIONS.search(stem) or is_repeated:
        raise RowFault(
            f"it reads as multiple choice (the answer is {quoted(answer)}), but has no options. "
            f"Add them as columns A, B, ..., or name them with {how_to_map('options')}. If it has "
            "none, write text, number or yes_no in a `type` column."
        )
    if len(stem.split()) < 3 and not stem.endswith("?"):
        raise RowFault(
            f"what {quoted(stem)} asks is unclear. Give it a `type`, or remove the row if it is a "
            "note or a total."
        )


def with_dates(values: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """A workbook turns a typed 1/2 into a date. Where a date is asked for, it is one."""
    keys = [key for field in ("answer", "min", "max") for key in columns[field]]
    cells = {key: values[key] for key in keys if isinstance(values.get(key), AlteredCell)}
    if not cells:
        return values
    asked = " ".join(str(values.get(key)) for key in (*columns["type"], *columns["question"]))
    wants_date = re.search(r"\b(?:date|EDD)\b|\bwhen\b.*\bdue\b", asked, re.IGNORECASE)
    return values | {k: str(cell) for k, cell in cells.items() if wants_date and cell.fault == DATE}


def _cell(draft: Draft, columns: Columns, field: str) -> str:
    return as_text(draft.values.get(columns[field][0]), f"the {field}") if columns[field] else ""


def _levels(draft: Draft, columns: Columns) -> str | list[str]:
    value = parsed(draft.values.get(columns["levels"][0])) if columns["levels"] else ""
    if isinstance(value, list):
        return [as_text(level, "a level") for level in value]
    return as_text(value, "the levels")


def _items(draft: Draft, columns: Columns, field: str) -> tuple[str, ...]:
    """Of lists, and of cells that hold one."""
    items = []
    for value in (parsed(draft.values.get(key)) for key in columns[field]):
        if isinstance(value, list):
            items += [x for part in value for x in listed(as_text(part, f"one of the {field}"), ())]
            continue
        text = as_text(value, f"the {field}")
        if field == "alternatives" and ", " in text and not re.search(r"[\n|;\]]", text):
            raise RowFault(
                f"its alternatives, {quoted(text)}, could be one or several. Put a semicolon "
                "between them, or after a single one."
            )
        items += listed(text, "\n|;")
    return tuple(dict.fromkeys(items))
