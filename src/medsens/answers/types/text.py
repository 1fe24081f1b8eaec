"""Short text, such as a diagnosis, with accepted alternatives. A grader decides."""

import random
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from medsens.answers.keys import Cells, Key, listed
from medsens.answers.types.base import AnswerType, Grade, example
from medsens.errors import MedsensError
from medsens.records import Question

if TYPE_CHECKING:
    from medsens.answers.grader.base import Grader
    from medsens.answers.reader import Reading


class Text(AnswerType):
    name, label = "text", "Short text"
    aliases = ("short", "short answer", "free text", "open", "open ended", "diagnosis", "string")
    task = "Give one short answer."
    examples = (
        example("Which organ makes insulin?", "Pancreas", "Its beta cells secrete insulin."),
        example(
            "Which is the longest bone in the body?",
            "Femur",
            "The thigh bone is longer than any other.",
        ),
    )

    def is_declared(self, cells: Cells) -> bool:
        return bool(cells.alternatives and not cells.claims)

    def looks_like(self, answer: str) -> bool:
        return True

    def key(self, cells: Cells) -> Key:
        first, *others = listed(cells.answer, "\n|") or [cells.answer]
        also = tuple(dict.fromkeys([*others, *cells.alternatives]))
        return super().key(cells._replace(answer=first))._replace(alternatives=also)

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        if not any(character.isalnum() for character in answer):
            raise MedsensError("a question of type text needs an answer.")
        return answer.strip()

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        wrong = [letter for letter, text in question.options.items() if text != question.answer]
        return rng.choice(wrong) if wrong else None

    def grader_calls(self, question: Question) -> int:
        return 1

    def read(self, response: str, question: Question) -> "Reading":
        from medsens.answers.reader.text import read_short

        return read_short(response)

    def grade_all(self, cases: Sequence[tuple[Question, str]], grader: "Grader") -> list[Grade]:
        """Where a question has options that were not shown, an answer that is one of them takes
        its letter, so that it can be compared with the reply that saw them."""
        from medsens.answers.grader.base import NameCase

        asked = [
            NameCase(
                question.question,
                (question.answer, *question.alternatives),
                said,
                tuple(text for text in question.options.values() if text != question.answer),
            )
            for question, said in cases
        ]
        grades = []
        for (question, _), match in zip(cases, grader.names(asked), strict=True):
            letter_of = {text: letter for letter, text in reversed(question.options.items())}
            named = question.answer if match.correct else match.named
            answer = None if named is None else letter_of.get(named, named)
            invalid = "" if answer else match.invalid
            grades.append(Grade(answer, match.correct, match.reason, invalid, grader=match.grader))
        return grades
