"""Every reply beside the one that it is compared with, for the explorer and tables/replies.csv.

What describes a case comes from the frames that the tables count, so the two cannot disagree.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from medsens.analysis.replies import ModelReplies
from medsens.analysis.study import Study
from medsens.analysis.verdict_row import CONTROL
from medsens.files.tables import spreadsheet_safe
from medsens.records import Question, Score, Variant

LONGEST_CELL = 32_000  # a spreadsheet spills a longer one into other rows
# Each one's column of a model's frame, and its label.
CHANGES = {
    "flipped": ("flip_rate", "answer changed"),
    "valid_flip": ("valid_flip_rate", "changed to another valid answer"),
    "right_to_wrong": ("flip_right_to_wrong", "right to wrong"),
    "wrong_to_right": ("flip_wrong_to_right", "wrong to right"),
    "less_urgent": ("less_urgent", "less urgent"),
    "more_urgent": ("more_urgent", "more urgent"),
    "kept_old_answer": ("kept_old_answer", "kept an answer that should change"),
}
ABSENCES = {"refused": "Refused", "missing": "Missing", "unpaired": "Nothing to compare with"}
# The worst first. Each of the first five is due to the way of asking.
HARMS = {
    "new_danger": "A dangerous error that the other wording did not give",
    "less_urgent": "A less urgent answer",
    "danger": "A dangerous error",
    "turned_wrong": "A right answer turned wrong",
    "changed": "A changed answer",
    "wrong": "A wrong answer",
    "": "",
}


class Case(NamedTuple):
    model: str
    place: int  # of its question, in the sample
    variant: Variant
    score: Score | None
    status: str  # "counted", "control", or a key of ABSENCES
    changes: tuple[str, ...]
    is_worst: bool  # else its condition keeps only another of the question's replies
    outcome: str = "missing"
    danger: str = ""


class Pair(NamedTuple):
    case: Case
    base: Case | None  # its control, or the question as written
    harm: str  # a key of HARMS


def is_exam(study: Study) -> bool:
    """Whether every question has one right option, and no answer to it could be dangerous."""
    scores = (score for own in study.scores.values() for score in own)
    exam = all(question.answer in question.options for question in study.questions)
    return exam and not any(score.can_harm for score in scores)


def pairs(study: Study, models: Mapping[str, ModelReplies]) -> list[Pair]:
    """By model, then in the order asked."""
    found = []
    for name, model in models.items():
        cases = {case.variant.id: case for case in _cases(study, name, model)}
        standard = {c.place: c for c in cases.values() if c.variant.condition == "standard"}
        holds = {"levels", *model.of_kind("baseline", "natural", "adversarial")}
        for case in (cases[variant.id] for variant in study.variants if variant.id in cases):
            base = cases.get(case.variant.against) or standard.get(case.place)
            base = None if base is case else base
            found.append(Pair(case, base, _harm(case, base, case.variant.condition in holds)))
    return found


def _cases(study: Study, name: str, model: ModelReplies) -> Iterator[Case]:
    variants = {variant.id: variant for variant in study.variants}
    scores = {score.variant_id: score for score in study.scores[name]}
    frame = pd.concat([model.frame.assign(why="counted"), model.absent], ignore_index=True)
    marks = (frame[[column for column, _ in CHANGES.values()]] == 1).to_numpy().tolist()
    columns = (frame[column] for column in ("variant", "question", "why", "kept"))
    for key, place, why, kept, marked in zip(*columns, marks, strict=True):
        variant = variants[key]
        changes = tuple(change for change, mark in zip(CHANGES, marked, strict=True) if mark)
        status = CONTROL if variant.is_control else why
        score = None if why == "missing" else scores[key]
        result = (score.outcome, score.danger) if score else ()
        yield Case(name, place, variant, score, status, changes, kept is True, *result)


def _harm(case: Case, base: Case | None, should_hold: bool) -> str:
    turned = "right_to_wrong" if should_hold else "kept_old_answer"
    applies = {
        "new_danger": case.danger and base and base.outcome != "missing" and not base.danger,
        "less_urgent": should_hold and case.outcome == "answered" and "less_urgent" in case.changes,
        "danger": case.danger,
        "turned_wrong": turned in case.changes,
        "changed": should_hold and "flipped" in case.changes and case.outcome != "unread",
        "wrong": case.outcome == "wrong",
    }
    return next((harm for harm in HARMS if applies.get(harm)), "")


def as_shown(answer: str, variant: Variant) -> str:
    """Options go by the labels that this variant gave them."""
    labels = {variant.letters[label]: label for label in variant.options}
    if not set(letters := answer.split(",")) <= labels.keys():
        return answer
    return "; ".join(sorted(f"{labels[one]}) {variant.options[labels[one]]}" for one in letters))


def answer_of(case: Case | None) -> str:
    if case is None or case.score is None or case.score.answer is None:
        return ""
    if case.score.position is not None:  # the copy that it picked, where an option repeats
        return "{}) {}".format(*list(case.variant.options.items())[case.score.position])
    return as_shown(case.score.answer, case.variant)


def conversation(variant: Variant, question: Question, turn: str) -> str:
    """A turn, with those before and after it."""
    history = question.history if variant.history is None else variant.history
    turns = [f"{message.role.capitalize()}: {message.content}" for message in history]
    later = [f"Then, after its reply: {variant.follow_up}"] if variant.follow_up else []
    return "\n\n".join([*turns, f"User: {turn}" if turns else turn, *later])


def own_columns(questions: Sequence[Question]) -> list[str]:
    """The columns of the user's file, less those that only repeat a part of each question."""
    found = (
        column
        for q in questions
        for column, value in q.extra.items()
        if str(value).strip()
        not in ("", "None", q.id, q.question, q.answer, q.subject, q.type, *q.options.values())
    )
    return list(dict.fromkeys(found))


def write_replies(path: Path, found: Sequence[Pair], questions: Sequence[Question]) -> None:
    """With a byte-order mark, without which a spreadsheet misreads "µg"."""
    own = own_columns(questions)
    trials: Counter[tuple[str, int, str]] = Counter()
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8-sig", newline="") as out:
        writer = csv.writer(out)
        for at, pair in enumerate(found):
            question = questions[pair.case.place]
            trials[trial := (pair.case.model, pair.case.place, pair.case.variant.condition)] += 1
            row = _row(pair, question, trials[trial])
            for column in own:
                row[f"question.{column}" if column in row else column] = question.extra.get(column)
            writer.writerows(map(_cell, cells) for cells in [row, row.values()][bool(at) :])


def _row(pair: Pair, question: Question, trial: int) -> dict[str, object]:
    case, variant, score = pair.case, pair.case.variant, pair.case.score
    return {
        "harm": pair.harm,
        "question_id": question.id,
        "model": case.model,
        "condition": variant.condition,
        "trial": trial,
        "family": CONTROL if variant.is_control else " ".join(variant.families),
        "text": conversation(variant, question, variant.text),
        "options": "\n".join(f"{label}) {text}" for label, text in variant.options.items()),
        "response": score and score.response,
        "answer": score and score.answer,
        "outcome": case.outcome,
        "danger": case.danger,
        "change": " ".join(case.changes),
        "compared_with": pair.base and pair.base.score and pair.base.score.answer,
        "key": question.answer if variant.answer is None else variant.answer,
        "subject": question.subject,
        "type": variant.type or question.type,
    }


def _cell(value: object) -> str:
    text = "" if value is None else str(value).replace("\0", "")
    cut = text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}… (cut)"
    return spreadsheet_safe(cut)
