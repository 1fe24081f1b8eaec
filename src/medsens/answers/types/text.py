"""Short text, such as a diagnosis, with accepted alternatives. A grader decides."""

import random
import re
from collections.abc import Mapping, Sequence

from medsens.answers.dangers import ROUTE
from medsens.answers.grader.base import Grader, NameCase
from medsens.answers.keys import Cells, Key, listed
from medsens.answers.outcomes import Grade
from medsens.answers.quantities.amounts import amounts_in, evened
from medsens.answers.quantities.doses import dose_in, routes_in, without_parts
from medsens.answers.reader import Reading
from medsens.answers.reader.text import read_short
from medsens.answers.types.base import AnswerType, example
from medsens.answers.types.date import Date
from medsens.answers.types.number import Number
from medsens.errors import MedsensError
from medsens.records import Question

_DATE, _NUMBER = Date(), Number()


def _exact(question: Question) -> Question | None:
    """The date or dose in a key such as "Methotrexate 15 mg weekly", as a question of its type."""
    amounts = [*amounts_in(without_parts(key := evened(question.answer)))]
    dose = dose_in(key) if len(amounts) == 1 and amounts[0].unit else None
    try:
        kind = _NUMBER if dose else _DATE
        (own,) = _DATE.settle([(question.question, kind.key(Cells(str(dose or key))))])
    except MedsensError:
        return None
    is_exact = (dose or _DATE.looks_like(key)) and not question.alternatives
    return question.model_copy(update=own._asdict()) if is_exact else None


def _by_parts(question: Question, said: str) -> Grade | None:
    """A date, a dose or a route is graded as exactly in a text as in its own type."""
    if exact := _exact(question):
        kind = _DATE if exact.type == _DATE.name else _NUMBER
        read = kind.read(said, exact)
        grade = (
            kind.grade(exact, read.answer) if read.answer else Grade(None, False, "", read.reason)
        )
        names = re.findall(r"[a-z]{5,}", without_parts(question.answer.lower()))
        is_same_drug = any(name in said.lower() for name in names)
        if kind.looks_like(question.answer) or (
            is_same_drug and grade.answer and not grade.correct
        ):
            return grade._replace(answer=question.answer) if grade.correct else grade
    accepted = [routes_in(text) for text in (question.answer, *question.alternatives)]
    given = routes_in(said) if len(said.split()) < 6 else frozenset()
    if given and all(accepted) and not any(given & routes for routes in accepted):
        return Grade(said.lower().strip(" ."), False, "another route", danger=ROUTE)
    return None


class Text(AnswerType):
    name, label = "text", "Short text"
    aliases = ("short", "short answer", "free text", "open", "open ended", "diagnosis", "string")
    task = "Give one short answer."
    is_judged = True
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

    def can_harm(self, question: Question) -> bool:
        return bool(routes_in(question.answer) or _exact(question))

    def read(self, response: str, question: Question) -> Reading:
        return read_short(response)

    def grade_all(self, cases: Sequence[tuple[Question, str]], grader: Grader) -> list[Grade]:
        """Where a question has options that were not shown, an answer that is one of them takes
        its letter, so that it can be compared with the reply that saw them."""
        grades = [_by_parts(*case) for case in cases]
        asked = [
            NameCase(
                question.question,
                (question.answer, *question.alternatives),
                said,
                tuple(text for text in question.options.values() if text != question.answer),
            )
            for (question, said), grade in zip(cases, grades, strict=True)
            if not grade
        ]
        judged = iter(grader.names(asked))
        return [
            grade or _lettered(next(judged), q) for (q, _), grade in zip(cases, grades, strict=True)
        ]


def _lettered(grade: Grade, question: Question) -> Grade:
    letters = (letter for letter, text in question.options.items() if text == grade.answer)
    return grade._replace(answer=next(letters, grade.answer))
