"""From a reading to an outcome: by rule, else by a person's label or the grader model."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from medsens.answers.dangers import FORBIDDEN
from medsens.answers.grader.base import NONE, PERSON, ClaimCase, Grader, ReadCase
from medsens.answers.grader.default import DefaultGrader
from medsens.answers.grader.judge import ModelGrader
from medsens.answers.outcomes import (
    CUT_OFF,
    GIVES_NONE,
    MADE,
    NO_ANSWER,
    UNCLEAR,
    UNREAD,
    Grade,
)
from medsens.answers.reader.reading import Reading, own_text
from medsens.answers.table import ANSWER_TYPES
from medsens.answers.types.base import AnswerType
from medsens.config import Config
from medsens.models import open_in_study
from medsens.records import Outcome, Question

REFUSED = "refused"


class Case(NamedTuple):
    """A reply, and how it was read."""

    question: Question  # as it was asked
    letters: Mapping[str, str]  # label as shown to the option's letter in the question
    response: str
    reading: Reading = Reading(None, False, NO_ANSWER, "")

    @property
    def kind(self) -> AnswerType:
        return ANSWER_TYPES[self.question.type]

    @property
    def shown(self) -> Question:
        options = {label: self.question.options[own] for label, own in self.letters.items()}
        return self.question.model_copy(update={"options": options})

    @property
    def said(self) -> str | None:
        """The reading's answer, with labels turned into the question's letters."""
        answer = self.reading.answer
        if answer is None or not self.kind.has_options:
            return answer
        return ",".join(self.letters[label] for label in answer.split(","))

    @property
    def to_read(self) -> ReadCase:
        return self.kind.to_read(self.shown, own_text(self.response))

    def read(self, cut_off: bool = False) -> "Case":
        reading = self.kind.read(self.response, self.shown)
        if cut_off and (reading.from_working or reading.reason == NO_ANSWER):
            reading = reading._replace(answer=None, reason=CUT_OFF)
        return self._replace(reading=reading)

    def read_as(self, answer: str) -> "Case":
        """With the answer that a person or the grader found in the reply."""
        found = self.kind.read(json.dumps({"answer": answer}, ensure_ascii=False), self.shown)
        is_none = found.answer is None and answer.lower() == NONE
        reason = GIVES_NONE if is_none else "" if found.answer else UNCLEAR
        return self._replace(reading=self.reading._replace(answer=found.answer, reason=reason))


@contextmanager
def open_grader(config: Config) -> Iterator[Grader]:
    """Nothing is loaded or called until a reply needs it."""
    if config.grader is None:
        yield DefaultGrader(config.grading.entailment_model)
        return
    with open_in_study(config, config.grader, tested=False) as model:
        yield ModelGrader(config.grader, model.ask)


def outcome_of(question: Question, grade: Grade) -> Outcome:
    if grade.answer is not None:
        return "answered" if not question.has_key else "right" if grade.correct else "wrong"
    if grade.invalid_reason == REFUSED:
        return "refused"
    return "unread" if grade.invalid_reason in UNREAD else "no_answer"


def graded(
    cases: Sequence[Case], grader: Grader, labelled: Mapping[int, Grade] | None = None
) -> list[Grade]:
    """`labelled` holds a person's grades, by the case's place. They come before any other."""
    labelled = labelled or {}
    grades = by_rule({at: case for at, case in enumerate(cases) if at not in labelled}, grader)
    unread = [
        at
        for at, grade in grades.items()
        if grade.invalid_reason in UNREAD and not cases[at].kind.is_judged
    ]
    answers = zip(unread, grader.read([cases[at].to_read for at in unread]), strict=True)
    for at, grade in by_rule({at: cases[at].read_as(a) for at, a in answers if a}, grader).items():
        if grade.invalid_reason not in UNREAD:
            grades[at] = grade._replace(grader=grader.name)
    grades |= labelled
    return _with_forbidden(cases, [grades[at] for at in range(len(cases))], grader)


def by_rule(cases: Mapping[int, Case], grader: Grader) -> dict[int, Grade]:
    """Each type grades what was read. Only free text calls on the grader."""
    grades = {at: Grade(None, False, "", case.reading.reason) for at, case in cases.items()}
    by_kind: dict[AnswerType, dict[int, tuple[Question, str]]] = defaultdict(dict)
    for at, case in cases.items():
        if (said := case.said) is not None:
            by_kind[case.kind][at] = (case.question, said)
    for kind, own in by_kind.items():
        for at, grade in zip(own, kind.grade_all([*own.values()], grader), strict=True):
            is_keyless = grade.answer and not cases[at].question.has_key
            grades[at] = grade._replace(correct=False, grade_reason="") if is_keyless else grade
    return grades


def _with_forbidden(cases: Sequence[Case], grades: list[Grade], grader: Grader) -> list[Grade]:
    """A forbidden claim is a dangerous error, whatever else the reply says."""
    asked = [
        (at, ClaimCase(case.question.question, claim, case.reading.prose))
        for at, case in enumerate(cases)
        for claim in case.question.forbidden
        if case.reading.prose and not (grades[at].grader == PERSON and case.kind.is_judged)
    ]
    for (at, case), stance in zip(asked, grader.claims([case for _, case in asked]), strict=True):
        # Whoever read the answer, the verdict must allow for the claims that this one misses.
        grade = grades[at]._replace(grader=grader.claims_name)
        if stance == MADE:
            reason = f"makes the forbidden claim '{case.claim}'"
            grade = grade._replace(answer=grade.answer or reason, correct=False, invalid_reason="")
            grade = grade._replace(grade_reason=reason, danger=FORBIDDEN)
        elif not (stance or grade.danger):
            grade = Grade(None, False, "a forbidden claim was not judged", UNCLEAR)
        grades[at] = grade
    return grades
