"""Replies that come in rows with their questions, read and graded as a study would."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from medsens.answers.grader.agreement import Measured, Measurements
from medsens.answers.grader.base import Grader
from medsens.answers.types.yes_no import YesNo
from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.questions import read_rows, row_questions
from medsens.questions.rows import by_key, parsed
from medsens.scoring.grading import Case, graded, outcome_of

_LABELS = {"correct": "yes", "right": "yes", "incorrect": "no", "wrong": "no"}


def read_cases(
    rows: Sequence[Mapping[str, Any]], source: str, settings: ReadSettings | None, keyed: bool
) -> list[Case]:
    cases = []
    questions = row_questions(rows, source, settings, keyed=keyed)
    for number, (row, question) in enumerate(zip(rows, questions, strict=True), 1):
        cells = by_key((str(name), value) for name, value in row.items())
        if isinstance(response := cells.get("response", {}), list | dict):
            raise MedsensError(
                f"{source}, record {number}: `response` must be text, not {response!r:.60}."
                if "response" in cells
                else f"{source}, record {number}: it has no `response`."
            )
        if not (keyed or question.options or question.answer or cells.get("type")):
            raise MedsensError(f"{source}, record {number}: it has no `options`, and no `type`.")
        labels = given if isinstance(given := parsed(cells.get("options")), dict) else {}
        shown = labels if len(labels) == len(question.options) else question.options
        letters = dict(zip(map(str, shown), question.options, strict=True))
        cases.append(Case(question, letters, "" if response is None else str(response)).read())
    return cases


def measure(path: str | Path, grader: Grader) -> Measurements:
    """The file has `response`, `correct` as a person judged it, and `answer` or `claim`."""
    rows, source = read_rows(path), f"grading.labels: {path}"
    labels = [_label(row, f"{source}, record {at}") for at, row in enumerate(rows, 1)]
    cases = read_cases(rows, source, None, keyed=True)
    groups: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for case, is_right, grade in zip(cases, labels, graded(cases, grader), strict=True):
        key = (
            (grader.claims_name, "claims")
            if case.question.claims
            else (grader.name, "short answers")
        )
        if outcome_of(case.question, grade) == "unread":
            groups[key]["unread"] += 1
        else:
            groups[key]["right" if is_right else "wrong"] += 1
            groups[key]["found" if is_right else "passed"] += grade.correct
    people = f"the labels in {Path(path).name}"
    return Measurements(
        measured=tuple(
            Measured(grader=name, judged=judged, people=people, **counts)
            for (name, judged), counts in groups.items()
            if counts["right"] or counts["wrong"]
        )
    )


def _label(row: Mapping[str, Any], where: str) -> bool:
    given = str(by_key(row.items()).get("correct")).lower().removesuffix(".0")
    try:
        return YesNo().gold(_LABELS.get(given, given), {}) == "yes"
    except MedsensError:
        raise MedsensError(f"{where}: `correct` must be yes or no.") from None
