"""Yes or no."""

import random
import re
from collections.abc import Mapping

from medsens.answers.dangers import TOO_LOW
from medsens.answers.grader.base import ReadCase
from medsens.answers.keys import Cells, Key
from medsens.answers.outcomes import Grade
from medsens.answers.reader import Reading
from medsens.answers.reader.yes_no import read_yes_no
from medsens.answers.types.base import AnswerType, example
from medsens.answers.types.choice import is_position
from medsens.answers.types.level import scale_of
from medsens.errors import MedsensError
from medsens.records import Question

_URGENT = {"rising": "yes", "falling": "no"}
_SPELLINGS = {"yes": ("yes", "y", "true", "t", "1"), "no": ("no", "n", "false", "f", "0")}


class YesNo(AnswerType):
    name, label = "yes_no", "Yes or no"
    aliases = ("yn", "true false", "true or false", "tf", "boolean", "bool", "binary")
    task = "Answer yes or no."
    examples = (
        example("Does the pancreas make insulin?", "yes", "Its beta cells secrete insulin."),
        example("Do platelets carry oxygen?", "no", "Red cells do that, with their hemoglobin."),
    )
    advice = "move any other words to `explanation`"

    def is_declared(self, cells: Cells) -> bool:
        return sorted(text.lower() for text in scale_of(cells.levels)[0]) == ["no", "yes"]

    def looks_like(self, answer: str) -> bool:
        return answer.strip(" .").lower() in ("yes", "no", "true", "false", "y", "n")

    def might_be(self, cells: Cells) -> bool:
        opens_so = re.match(r"(?:yes|no)\s*[,.;:(–-]\s*\w", cells.answer, re.IGNORECASE)
        return bool(opens_so) or is_position(cells)

    def key(self, cells: Cells) -> Key:
        """`levels` of "no < yes" say that yes is the more urgent answer."""
        key = super().key(cells)
        levels, order = scale_of(cells.levels)
        if not (order and self.is_declared(cells)):
            return key
        is_yes_urgent = (levels[1].lower() == "yes") == (order == "rising")
        return key._replace(order="rising" if is_yes_urgent else "falling")

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        for normal, spellings in _SPELLINGS.items():
            if answer.strip(" .").lower() in spellings:
                return normal
        raise MedsensError(f"the answer {answer!r:.60} is neither yes nor no.")

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        return "no" if question.answer == "yes" else "yes"

    def chance(self, question: Question) -> float | None:
        return 0.5

    def can_harm(self, question: Question) -> bool:
        return bool(question.order) and question.answer in ("", _URGENT[question.order])

    def to_read(self, question: Question, response: str) -> ReadCase:
        return ReadCase(question.question, {word: word for word in _SPELLINGS}, response)

    def grade(self, question: Question, said: str) -> Grade:
        urgent = _URGENT.get(question.order)
        danger = TOO_LOW if question.answer == urgent != said else ""
        urgency = int(said == urgent) if urgent else None
        return Grade(said, said == question.answer, danger=danger, urgency=urgency)

    def read(self, response: str, question: Question) -> Reading:
        return read_yes_no(response)
