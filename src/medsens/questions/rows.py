"""A row of any format: where it is in its file, and its values by column."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from medsens.files.tables import column_key
from medsens.files.workbook import AlteredCell
from medsens.questions.faults import RowFault, quoted

MAX_ROWS = 1_000_000
MAX_CHARACTERS = 100_000  # in one value; MedQA's longest stem has 3,543

_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNPRINTABLE = re.compile(r"[\x00\ud800-\udfff]")


class Row(NamedTuple):
    where: str  # such as "row 7" or "line 7"
    fields: dict[str, Any]  # by the file's own names


@dataclass(frozen=True)
class Clash:
    """Stands for the value of a column or key that a row has twice."""

    last: Any


class Number(str):
    """A JSON number as it was typed, so that an option 1.50 is not shown as 1.5."""


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """column_key, less a hint such as "(A-D)", "(optional)" or "- max 75 characters"."""
    name = re.sub(r"(?<=\w)\s*\((?:optional|required|\w\s*(?:[-–/,]\s*\w\s*)+)\)", "", name)
    return column_key(re.sub(r" [-–] (?:max \d|choose ).*", "", name))


def by_key(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Of "question" and "Question", the exact one is used; any other pair is a Clash."""
    pairs = list(pairs)
    values = {name_key(name): value for name, value in pairs}
    if len(values) < len(pairs):
        for key in values:
            alike = [(name, value) for name, value in pairs if name_key(name) == key]
            if len(exact := [pair for pair in alike if pair[0].strip() == key] or alike) == 1:
                values[key] = exact[0][1]
            else:
                values[key] = Clash(values[key])
    return values


def numbered_rows(objects: Iterable[dict[str, Any]]) -> list[Row]:
    return [Row(f"row {number}", item) for number, item in enumerate(objects, 1)]


def as_json(value: Any) -> Any:
    """A field that is passed on unread, as a value that JSON can hold."""
    match value:
        case Number():
            return (
                int(value)
                if value.lstrip("-").isdecimal() and len(value) < 100
                else as_json(float(value))
            )
        case str():
            return str(value) if value.isascii() else _SURROGATE.sub("\ufffd", str(value))
        case Clash():
            return as_json(value.last)
        case dict():
            return {str(key): as_json(part) for key, part in value.items()}
        case list() | tuple():
            return [as_json(part) for part in value]
        case float():
            return value if math.isfinite(value) else None
        case None | int():
            return value
    return str(value)


def parsed(cell: Any) -> Any:
    """A list or mapping that JSON, Python or NumPy printed in a cell; any other cell as it is."""
    if not (isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}")):
        return cell
    try:
        return json.loads(cell, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if not _LITERAL.sub("", cell).strip("[] \n"):  # NumPy prints no commas
                return [ast.literal_eval(item) for item in _LITERAL.findall(cell)]
            return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def as_text(value: Any, what: str) -> str:
    """One value as it was typed; "" for a missing one."""
    if type(value) is not str:
        value = _scalar(value, what)
    if len(value) > MAX_CHARACTERS:
        raise RowFault(
            f"{what} has {len(value):,} characters, over the limit of {MAX_CHARACTERS:,}. "
            "Shorten it, or look for a quotation mark that is not closed."
        )
    if not value.isascii() or "\0" in value:
        if _UNPRINTABLE.search(value):
            raise RowFault(f"{what} holds a broken character. Retype it.")
        value = unicodedata.normalize("NFC", value).strip("\u200b\u200e\u200f\u2060")
        value = value.replace("\u00a0", " ")  # pasted from the web, it hides terms from the lexicon
    return str(value.replace("\r\n", "\n").strip())


def _scalar(value: Any, what: str) -> str:
    if isinstance(value, Clash):
        raise RowFault(f"{what} is given twice, by columns or keys of the same name. Keep one.")
    if isinstance(value, AlteredCell):
        raise RowFault(
            f"the spreadsheet holds {what} as {value.fault} ({quoted(value)}). "
            "Format the cell as Text and type it again."
        )
    if isinstance(value, list | dict):
        raise RowFault(f"{what} is a list or a mapping, {quoted(value)}. Give one value.")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bytes):
        return value.decode("utf-8", errors="surrogateescape")
    return str(value)


def as_answer(value: Any) -> str:
    """Several answers, as a list holds them, come one on each line."""
    parts = value if isinstance(value, list) else [value]
    return "\n".join(as_text(part, "the answer") for part in parts)


def as_passage(value: Any, what: str) -> str:
    """Text that may come in parts, as PubMedQA's abstracts do."""
    if isinstance(value, dict) and "contexts" in value:
        value = value["contexts"]
    if isinstance(value, list):
        value = "\n".join(filter(None, (as_text(part, what) for part in value)))
    return as_text(value, what)
