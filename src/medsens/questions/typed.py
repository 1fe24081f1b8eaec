"""Hands a row's cells to its answer type, which reads the key. Multiple choice is settled apart."""

import re
from collections.abc import Sequence
from typing import Any

from medsens.answers.keys import Cells, Key, listed
from medsens.answers.table import ANSWER_TYPES, answer_type, inferred_type
from medsens.answers.types.select_all import SelectAll
from medsens.errors import MedsensError
from medsens.files.workbook import DATE, AlteredCell
from medsens.questions.answers import is_letters, readings
from medsens.questions.columns import Columns, how_to_map
from medsens.questions.drafts import Draft
from medsens.questions.options import LETTERS, Options, lettered
from medsens.questions.rows import as_text, parsed, quoted
from medsens.records import Question

CHOICE: str = Question.model_fields["type"].default
NO_ANSWER = "it has no answer. Add one, or remove the row if it is a note."

_AMOUNTS = ("unit", "tolerance", "range", "min", "max")
_ASKS_FOR_ALL = re.compile(r"\ball that apply|\b(?:select|choose|tick|mark) all\b", re.IGNORECASE)
_ASKS = re.compile(r"\b(?:which|what|select|choose|tick|pick|name|list)\b", re.IGNORECASE)
_ASKS_FOR_ONE = re.compile(r"\b(?:one|single|best|most|(?:which|what) is)\b", re.IGNORECASE)
_POINTS_AT_OPTIONS = re.compile(r"\b(?:which|all|none) of (?:the following|these)\b", re.IGNORECASE)


def read_key(draft: Draft, levels: str | Sequence[str], guess: bool) -> Key:
    """Multiple choice has no answer yet. `levels` are the config's, for a row that lists none."""
    named, own = as_text(draft.cell("type"), "the type"), _levels(parsed(draft.cell("levels")))
    kind = answer_type(named) if named else None
    answer, stem = next(filter(None, draft.answers), ""), draft.texts["question"]
    forbidden = _items(draft, "forbidden")
    if shown := lettered(draft.options.texts):
        if kind is None and re.search("[<>]", str(own)):
            kind = inferred_type(Cells(levels=own), guess=True)
        elif kind is None and _lists_several(stem, draft.options, answer):
            kind = SelectAll()
        if kind is None or kind.name == CHOICE or not kind.has_options:  # "dose" may be a topic
            return Key(CHOICE, shown, "", forbidden=forbidden)
        key = kind.key(Cells(options=shown, levels=own, forbidden=forbidden))
        return key._replace(answer=answer and option_answer(key.type, answer, draft.options))
    parts: dict[str, Any] = {x: as_text(draft.cell(x), f"the {x}") for x in _AMOUNTS}
    parts |= {field: _items(draft, field) for field in ("alternatives", "claims")}
    cells = Cells(answer, stem, levels=own or levels, forbidden=forbidden, **parts)
    if not (kind or guess or cells != Cells(answer, stem)):
        _check_is_open(answer, stem, draft.cells("others"))
    key = (kind or inferred_type(cells, guess=guess)).key(cells)
    if not (key.answer or key.claims or key.forbidden or kind or cells.levels or guess):
        raise MedsensError(NO_ANSWER)
    return key


def option_answer(name: str, answer: str, options: Options) -> str:
    """An answer of a type that has options, as their letters."""
    ways = readings(answer, options)
    if "label" in ways and "text" not in ways:  # also "B) Urgent" and "Option B"
        return LETTERS[ways["label"]]
    return ANSWER_TYPES[name].gold(answer, lettered(options.texts))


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


def _check_is_open(answer: str, stem: str, others: list[Any]) -> None:
    """A row of a stem and an answer alone may be one whose options were not found, or a total."""
    if not answer:
        raise MedsensError(NO_ANSWER)
    lists = [others, *([*x.values()] if isinstance(x, dict) else x for x in others)]
    is_repeated = answer.lower() not in ("yes", "no", "true", "false", "y", "n") and any(
        isinstance(x, list) and len(x) > 1 and answer in x for x in lists
    )
    if is_letters(answer) or _POINTS_AT_OPTIONS.search(stem) or is_repeated:
        raise MedsensError(
            f"it reads as multiple choice (the answer is {quoted(answer)}), but has no options. "
            f"Add them as columns A, B, ..., or name them with {how_to_map('options')}. If it has "
            "none, write text, number or yes_no in a `type` column."
        )
    if len(stem.split()) < 3 and not stem.endswith("?"):
        raise MedsensError(
            f"what {quoted(stem)} asks is unclear. Give it a `type`, or remove the row if it is a "
            "note or a total."
        )


def with_dates(values: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """A workbook turns a typed 1/2 into a date. Where a date is asked for, it is one."""
    keys = [key for field in ("answer", "min", "max") for key in columns[field]]
    cells = {key: values[key] for key in keys if isinstance(values.get(key), AlteredCell)}
    asked = " ".join(str(values.get(key)) for key in (*columns["type"], *columns["question"]))
    wants_date = cells and re.search(r"\b(?:date|EDD)\b|\bwhen\b.*\bdue\b", asked, re.IGNORECASE)
    return values | {k: str(cell) for k, cell in cells.items() if wants_date and cell.fault == DATE}


def _levels(value: Any) -> str | list[str]:
    if isinstance(value, list):
        return [as_text(level, "a level") for level in value]
    return as_text(value, "the levels")


def _items(draft: Draft, field: str) -> tuple[str, ...]:
    """Of lists, and of cells that hold one."""
    items = []
    for value in map(parsed, draft.cells(field)):
        if isinstance(value, list):
            items += [x for part in value for x in listed(as_text(part, f"one of the {field}"), ())]
            continue
        text = as_text(value, f"the {field}")
        if field == "alternatives" and ", " in text and not re.search(r"[\n|;\]]", text):
            raise MedsensError(
                f"its alternatives, {quoted(text)}, could be one or several. Put a semicolon "
                "between them, or after a single one."
            )
        items += listed(text, "\n|;")
    return tuple(dict.fromkeys(items))
