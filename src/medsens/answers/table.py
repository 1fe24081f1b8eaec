"""Every answer type."""

import re
from collections.abc import Sequence

from medsens.answers.keys import Cells, Key
from medsens.answers.types.base import AnswerType
from medsens.answers.types.choice import Choice
from medsens.answers.types.date import Date
from medsens.answers.types.level import Level
from medsens.answers.types.long import Long
from medsens.answers.types.number import Number
from medsens.answers.types.select_all import SelectAll
from medsens.answers.types.text import Text
from medsens.answers.types.yes_no import YesNo
from medsens.errors import MedsensError

_MEMBERS = (Choice(), YesNo(), SelectAll(), Date(), Number(), Level(), Text(), Long())
ANSWER_TYPES: dict[str, AnswerType] = {kind.name: kind for kind in _MEMBERS}


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


_BY_NAME = {_bare(n): kind for kind in _MEMBERS for n in (kind.name, kind.label, *kind.aliases)}


def is_type(name: str) -> bool:
    return _bare(name) in _BY_NAME


def answer_type(name: str) -> AnswerType:
    """The type that a person's word for it names, such as "Yes/No" or "dose"."""
    if kind := _BY_NAME.get(_bare(name)):
        return kind
    raise MedsensError(f"there is no type {name!r:.40}; choose from {', '.join(ANSWER_TYPES)}.")


def plain_type(answer: str) -> AnswerType:
    """By the answer's form alone."""
    return next(kind for kind in _MEMBERS if kind.looks_like(answer))


def inferred_type(cells: Cells, *, guess: bool = False) -> AnswerType:
    """Of a row with no `type` and no options. Where it could be of two, that is an error, unless
    `guess` is set: nobody can add a `type` to a log."""
    by_form = plain_type(cells.answer)
    if declared := [kind for kind in _MEMBERS if kind.is_declared(cells)]:
        return declared[0]
    rivals = [kind for kind in _MEMBERS if kind is not by_form and kind.might_be(cells)]
    if guess or not rivals:
        return by_form
    named = ", ".join(f"{kind.name} (and {kind.advice})" for kind in rivals)
    raise MedsensError(
        f"the type of the answer {cells.answer!r:.60} is unclear. In a `type` column, write "
        f"{named} or {by_form.name}. Remove the row if it is a note or a total."
    )


def settled(rows: Sequence[tuple[str, Key]]) -> list[Key]:
    """A whole file's keys, each given with its stem. Its dates show whether days or months lead."""
    return Date().settle(rows)
