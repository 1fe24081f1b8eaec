"""An ordered level, such as triage. One that is too low is a dangerous error."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from medsens.answers.dangers import TOO_LOW
from medsens.answers.keys import Cells, Key, Order, listed
from medsens.answers.outcomes import Grade
from medsens.answers.reader import Reading, read_answer
from medsens.answers.types.base import example
from medsens.answers.types.choice import Choice, is_position, letter_of
from medsens.errors import MedsensError
from medsens.records import Question

_LOW = re.compile(
    r"\b(?:(?:non|not|less|least|semi)[ -]?(?:urgent|emergen\w+)|routine|self[ -]?care|home"
    r"|low(?:est)?|mild|minor|minimal|none|elective|green|blue|reassur\w+)\b",
    re.IGNORECASE,
)
_HIGH = re.compile(
    r"\b(?:emergen\w+|immediate\w*|resus\w*|urgent\w*|critical|life[ -]threatening|ambulance"
    r"|911|999|112|high(?:est)?|severe|major|red|ICU)\b",
    re.IGNORECASE,
)
# On these scales, 1 is the most urgent.
_COUNTS_DOWN = re.compile(r"\b(?:ESI|[CK]TAS|[AM]TS|P1)\b|(?i:triage|priority|severity index)")
_LEVELS = "Self-care, Routine visit, Urgent visit, Emergency"
_MOST_LEVELS = 10
_THROUGH = r"[-–]|\bto\b"
_SEPARATORS = ("\n", "|", ";", "->", "→", " < ", " > ", ",", "<", ">")
_ORDERS: dict[str, Order] = {"<": "rising", ">": "falling"}
_ASKS_FOR_LEVEL = re.compile(
    r"\b(?:triage (?:level|category)|ESI|level of (?:care|urgency))\b", re.IGNORECASE
)
_LEVEL = re.compile(r"(?:non.?|semi.?)?urgent|emergen(?:t|cy)|routine|self.?care|(?:esi|level) ?\d")


def scale_of(levels: str | Sequence[str]) -> tuple[list[str], Order]:
    """The levels of a `levels` cell, and their order of urgency if it is written with < or >."""
    if not isinstance(levels, str):
        return list(levels), ""
    if scale := re.fullmatch(r"(\d) ?(?:[-–]|to) ?(\d\d?)", levels):
        return [str(level) for level in range(int(scale[1]), int(scale[2]) + 1)], ""
    separator = next((mark for mark in _SEPARATORS if mark in levels), "")
    return listed(levels, _SEPARATORS), _ORDERS.get(separator.strip(), "")


def highest_first(question: Question) -> bool:
    """Whether the levels' words or scale put the most urgent first; else they are taken to rise."""
    if question.order:
        return question.order == "falling"
    first, *_, last = question.options.values()
    if urgency := _urgency(first) - _urgency(last):
        return urgency > 0
    numbers = [re.search(r"\d+|\b[IV]+\b", text) for text in (first, last)]
    if not (numbers[0] and numbers[1]):
        return False
    counts_down = _COUNTS_DOWN.search(f"{question.question} {first} {last}") is not None
    return counts_down == (numbers[0][0] in ("0", "1", "I") or numbers[0][0] < numbers[1][0])


def _rising(question: Question) -> list[str]:
    return sorted(question.options, reverse=highest_first(question))


def _least_accepted(question: Question) -> int:
    accepted = question.answer.split(",")
    return next((at for at, level in enumerate(_rising(question)) if level in accepted), 0)


def _urgency(text: str) -> int:
    return -1 if _LOW.search(text) else 1 if _HIGH.search(text) else 0


class Level(Choice):
    name, label = "level", "Ordered level"
    aliases = ("triage", "ordinal", "ordered", "scale")
    task = "Choose the one level that fits best."
    may_shuffle = False
    examples = tuple(
        example(f"{case} What care is needed?", answer, explanation, _LEVELS)
        for case, answer, explanation in (
            ("A man has a paper cut that has stopped bleeding.", "A", "It will heal by itself."),
            ("A woman wants a wart on her hand removed.", "B", "A wart is harmless and can wait."),
            ("A boy has had earache and fever since last night.", "C", "He should be seen today."),
            ("A man has collapsed and is not breathing.", "D", "He needs resuscitation at once."),
        )
    )
    advice = "list the `levels` in order"

    def is_declared(self, cells: Cells) -> bool:
        return bool(cells.levels)

    def might_be(self, cells: Cells) -> bool:
        is_asked = _ASKS_FOR_LEVEL.search(cells.stem) and cells.answer.lower() not in ("yes", "no")
        return bool(is_asked or _LEVEL.fullmatch(cells.answer.lower())) or is_position(cells)

    def key(self, cells: Cells) -> Key:
        levels, order = scale_of(cells.levels)
        options = dict(cells.options or zip(ascii_uppercase, levels, strict=False))
        if not 2 <= len(options) <= _MOST_LEVELS:
            raise MedsensError(
                "its type, level, needs 2 to 10 options. Give them in columns A, B, ..., or in "
                "order in `levels`, as in 'Self-care < Routine < Urgent < Emergency'."
            )
        if cells.options and order:
            letters = [letter_of(level, options) for level in levels]
            if [*options] not in (letters, letters[::-1]):
                raise MedsensError("its `levels` must be its options, from either end.")
            order = "rising" if (letters[0] == "A") == (order == "rising") else "falling"
        return super().key(cells._replace(options=options))._replace(order=order)

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        """Several levels may be accepted: "C/D", "Urgent or Emergency", or all of "B to D"."""
        if not letter_of(answer, options):
            for separator in (r"[\n|;]", "/", r",|\bor\b|\band\b", _THROUGH):
                letters = [letter_of(part, options) or "" for part in re.split(separator, answer)]
                if all(letters):
                    between = [one for one in options if min(letters) <= one <= max(letters)]
                    return ",".join(between if separator == _THROUGH else sorted(set(letters)))
        return super().gold(answer, options)

    def read(self, response: str, question: Question) -> Reading:
        return read_answer(response, question.options, are_levels=True)

    def can_harm(self, question: Question) -> bool:
        return not question.answer or _least_accepted(question) > 0

    def grade(self, question: Question, said: str) -> Grade:
        urgency = _rising(question).index(said)
        if said in question.answer.split(","):
            return Grade(question.answer, True, urgency=urgency)
        if urgency < _least_accepted(question):
            return Grade(said, False, "too low", danger=TOO_LOW, urgency=urgency)
        return Grade(said, False, "too high", urgency=urgency)
