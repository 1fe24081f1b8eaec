"""What a row says of its right answer: as it was written, and in normal form."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Literal, NamedTuple

from medsens import sentences

Order = Literal["", "rising", "falling"]
_BULLET = re.compile(r"^(?:[-*•]|\d\d?[.)])\s+")


class Cells(NamedTuple):
    """A row's cells, each blank where the file lacks it."""

    answer: str = ""  # a list of answers comes one on each line
    stem: str = ""
    options: Mapping[str, str] = MappingProxyType({})  # from "A" on
    unit: str = ""
    tolerance: str = ""
    range: str = ""
    min: str = ""
    max: str = ""
    levels: str | Sequence[str] = ""  # text is left unsplit, since its < and > give the order
    alternatives: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()


class Key(NamedTuple):
    """Its fields are those of the same names in `Question`."""

    type: str
    options: dict[str, str]
    answer: str  # blank where the row has no key
    alternatives: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    order: Order = ""


def listed(cell: str, separators: Sequence[str]) -> list[str]:
    """A cell's items, cut at the first of the separators that it has."""
    separator = next((mark for mark in separators if mark in cell), "\0")
    return [item for part in cell.split(separator) if (item := _BULLET.sub("", part.strip()))]


@lru_cache(maxsize=2**10)
def asked_in(stem: str) -> str:
    """A stem from its last question on, without the case before that."""
    spans = sentences.spans(stem) or [(0, 0)]
    start = next((a for a, z in reversed(spans) if stem[z - 1 : z] == "?"), spans[-1][0])
    return stem[start:]
