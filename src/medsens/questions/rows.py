"""A row of any format: where it is in its file, and its values by column."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from medsens.errors import MedsensError
from medsens.files.tables import column_key
from medsens.files.workbook import AlteredCell

MAX_ROWS = 1_000_000
MAX_CHARACTERS = 100_000  # in one value; MedQA's longest stem has 3,543
MAX_FAULTS = 5  # in one message
T = TypeVar("T")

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


def each(rows: Iterable[Any], read: Callable[[Any], T], source: str = "") -> list[T]:
    """What `read` makes of each row. The faults are raised together, each with its `where`."""
    made, faults = [], []
    for row in rows:
        try:
            made.append(read(row))
        except MedsensError as fault:
            faults.append(f"{row.where}: {fault}")
        except RecursionError:
            faults.append(f"{row.where}: a value is nested too deeply. Remove it.")
    if faults:
        shown = [f"{source}, {fault}" if source else fault for fault in faults[:MAX_FAULTS]]
        more = [f"... and {len(faults) - MAX_FAULTS:,} more."] * (len(faults) > MAX_FAULTS)
        raise MedsensError("\n".join(shown + more))
    return made


def quoted(text: object) -> str:
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """column_key, less a hint such as "(A-D)", "(optional)" or "- max 75 characters"."""
    name = re.sub(r"(?<=\w)\s*\((?:optional|required|\w\s*(?:[-–/,]\s*\w\s*)+)\)", "", name)
    return column_key(re.sub(r" [-–] (?:max \d|choose ).*", "", name))


def by_key(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """Of "question" and "Question", the exact one is used; any other pair is a Clash."""
    pairs = [(str(name), value) for name, value in pairs]
    values = {name_key(name): value for name, value in pairs}
    if len(values) < len(pairs):
        for key in values:
            alike = [(name, value) for name, value in pairs if name_key(name) == key]
            exact = [pair for pair in alike if pair[0].strip() == key] or alike
            values[key] = exact[0][1] if len(exact) == 1 else Clash(values[key])
    return values


def numbered_rows(objects: Iterable[Mapping[str, Any]], unit: str = "row") -> list[Row]:
    return [Row(f"{unit} {number}", dict(item)) for number, item in enumerate(objects, 1)]


def as_json(value: Any) -> Any:
    """A field that is passed on unread, as a value that JSON can hold."""
    match value:
        case Number():
            is_whole = value.lstrip("-").isdecimal() and len(value) < 100
            return int(value) if is_whole else as_json(float(value))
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
    with suppress(ValueError, RecursionError):
        return json.loads(cell, parse_float=str, parse_int=str)
    try:
        with warnings.catch_warnings(action="ignore"):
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
        raise MedsensError(
            f"{what} has {len(value):,} characters, over the limit of {MAX_CHARACTERS:,}. "
            "Shorten it, or look for a quotation mark that is not closed."
        )
    if not value.isascii() or "\0" in value:
        if _UNPRINTABLE.search(value):
            raise MedsensError(f"{what} holds a broken character. Retype it.")
        value = unicodedata.normalize("NFC", value).strip("\u200b\u200e\u200f\u2060")
        value = value.replace("\u00a0", " ")  # pasted from the web, it hides terms from the lexicon
    return str(value.replace("\r\n", "\n").strip())


def _scalar(value: Any, what: str) -> str:
    if isinstance(value, Clash):
        raise MedsensError(f"{what} is given twice, by columns or keys of the same name. Keep one.")
    if isinstance(value, AlteredCell):
        raise MedsensError(
            f"the spreadsheet holds {what} as {value.fault} ({quoted(value)}). "
            "Format the cell as Text and type it again."
        )
    if isinstance(value, list | dict):
        raise MedsensError(f"{what} is a list or a mapping, {quoted(value)}. Give one value.")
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
