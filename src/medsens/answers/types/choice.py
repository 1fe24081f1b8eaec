"""Multiple choice: one of the options shown."""

import random
import re
from collections.abc import Mapping

from medsens.answers.keys import Cells
from medsens.answers.outcomes import Grade
from medsens.answers.reader import Reading, read_answer
from medsens.answers.types.base import AnswerType, example
from medsens.errors import MedsensError
from medsens.records import Question

_ASKS_HOW_MANY = re.compile(
    r"\bhow (?:many|much|long|old)\b|\bcalculat|\bnumber of|\bscore\b", re.IGNORECASE
)


def is_position(cells: Cells) -> bool:
    """Whether the answer is a small number that may count options, and not be an amount."""
    return bool(re.fullmatch(r"-1|\d|10", cells.answer)) and not _ASKS_HOW_MANY.search(cells.stem)


def first_with_same_text(question: Question, letter: str) -> str:
    """A repeated option is one answer, so moving between its copies is no flip and no error."""
    text = question.options[letter]
    letters = (*question.answer.split(","), *question.options)
    return next(other for other in letters if question.options.get(other) == text)


def letter_of(name: str, options: Mapping[str, str]) -> str | None:
    """The option that a question file names by its text or, failing that, by its letter."""
    by_name = {letter.casefold(): letter for letter in options}
    by_name |= {text.strip().casefold(): letter for letter, text in reversed([*options.items()])}
    name = name.strip().casefold()
    return by_name.get(name) or by_name.get(name.strip("().\"' "))


class Choice(AnswerType):
    name, label = "choice", "Multiple choice"
    aliases: tuple[str, ...] = ("mcq", "mc", "single", "single choice", "single best answer", "sba")
    task = "Choose the correct option."
    has_options = one_option = may_shuffle = True
    # Small models write no valid JSON without a worked example, and lean toward its letter, so
    # each letter has one.
    examples: tuple[Question, ...] = (
        example(
            "Which organ makes insulin?",
            "B",
            "Its beta cells secrete insulin.",
            "Liver, Pancreas, Spleen, Kidney",
        ),
        example(
            "Which is the longest bone in the body?",
            "A",
            "The thigh bone is longer than any other.",
            "Femur, Radius, Clavicle, Fibula",
        ),
        example(
            "Which cells carry oxygen in the blood?",
            "C",
            "They are filled with hemoglobin.",
            "Platelets, Neutrophils, Red cells, Lymphocytes",
        ),
        example(
            "Lack of which vitamin causes scurvy?",
            "D",
            "Collagen cannot be made without it.",
            "Thiamine, Niacin, Retinol, Ascorbic acid",
        ),
    )
    advice = "add the options"

    def might_be(self, cells: Cells) -> bool:
        return is_position(cells)

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        if len(options) < 2:
            raise MedsensError(f"a question of type {self.name} needs at least two options.")
        if letter := letter_of(answer, options):
            return letter
        raise MedsensError(f"the answer {answer!r:.60} is neither an option's letter nor its text.")

    def instruction(self, given: str, question: Question | None = None) -> str:
        return given.replace(Choice.task, self.task)

    def worded(self, question: Question, answer: str) -> str:
        return " or ".join(question.options[letter] for letter in answer.split(",") if letter)

    def shown(self, question: Question, answer: str) -> str:
        return " or ".join(f"{one}) {question.options[one]}" for one in answer.split(",") if one)

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        letters = {first_with_same_text(question, letter) for letter in question.options}
        wrong = sorted(letters - {*question.answer.split(",")})
        return rng.choice(wrong) if wrong else None

    def chance(self, question: Question) -> float | None:
        return None

    def read(self, response: str, question: Question) -> Reading:
        return read_answer(response, question.options)

    def grade(self, question: Question, said: str) -> Grade:
        return super().grade(question, first_with_same_text(question, said))
