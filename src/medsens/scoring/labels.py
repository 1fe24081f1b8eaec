"""The sheets on which a person labels the replies that rules could not read."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from medsens.answers.grader.base import NONE, PERSON
from medsens.answers.grader.default import DefaultGrader
from medsens.answers.outcomes import GIVES_NONE, Grade
from medsens.errors import MedsensError
from medsens.files.sheets import SheetKind, find_sheets
from medsens.files.tables import read_columns, undo_spreadsheet_safe
from medsens.scoring.grading import Case, by_rule, outcome_of

_SHEET = SheetKind("reply", "response", {})
_LONGEST_CELL = 30_000  # characters; a spreadsheet cuts a cell at 32,767
_VERDICTS = {"right": True, "correct": True, "wrong": False, "incorrect": False}


def labels_folder(study: str, model: str = "") -> Path:
    """`model` is its folder's name."""
    return Path("reviews", study, "unread", model)


def labels_digest(folder: Path, encoding: str | None = None) -> str:
    """Of the labels in and under a folder. A new blank sheet does not change it."""
    try:
        folders = [folder, *folder.glob("*/")]
        rows = {row[:3] for own in folders for row in _rows(own, encoding) if row[1]}
    except MedsensError as error:
        return str(error)  # the job then runs, and reports it
    return hashlib.sha256(json.dumps(sorted(rows)).encode()).hexdigest()[:16] if rows else ""


def _rows(folder: Path, encoding: str | None) -> Iterator[tuple[str, str, str, str]]:
    for path in find_sheets(folder):
        for number, cells in read_columns(path, ("reply_id", "label", "response"), encoding):
            label, text = (undo_spreadsheet_safe(cells[name]) for name in ("label", "response"))
            yield cells["reply_id"].lower(), label.strip(), _letters(text), f"{path}, row {number}"


def _letters(text: str) -> str:
    """Saving in another encoding can change any other character."""
    return re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFC", text))[:200]


def _id(case: Case) -> str:
    """A label follows the reply's text, so it holds in every wording and every later run."""
    question = case.shown
    key = [question.answer, question.claims] if case.kind.is_judged else []
    return _SHEET.item_id([question.id, question.type, question.options, key, case.response])


class Labels:
    def __init__(self, folder: Path, encoding: str | None = None, offers: bool = True) -> None:
        """Unless it `offers`, it writes no sheet."""
        self._folder, self._offers = folder, offers
        self._rows = [*_rows(folder, encoding)]

    def grades(self, cases: Sequence[Case]) -> dict[int, Grade]:
        """Of the cases that have a label, by their place."""
        places: dict[str, list[int]] = {}
        for at, case in enumerate(cases if any(row[1] for row in self._rows) else ()):
            places.setdefault(_id(case), []).append(at)
        grades: dict[int, Grade] = {}
        for reply_id, label, letters, where in self._rows:
            if label and not re.fullmatch(r"reply-[0-9a-f]{12}", reply_id):
                raise MedsensError(f"{where}: {reply_id!r} is not a reply_id. Restore the cell.")
            for at in places.get(reply_id, ()) if label else ():
                if letters != _letters(cases[at].response):
                    raise MedsensError(
                        f"{where}: the response is not that of {reply_id}. If the columns were "
                        "sorted apart or the text was edited, restore it."
                    )
                grade = _grade(cases[at], label, where)
                if grades.setdefault(at, grade) != grade:
                    raise MedsensError(f"{where}: {reply_id} has another label too. Keep one.")
        return grades

    def offer(self, cases: Sequence[Case], grades: Sequence[Grade]) -> None:
        """Puts on a new sheet the unread replies that none lists, then those that a model read."""
        unread, read = [], []
        for case, grade in zip(cases, grades, strict=True):
            if outcome_of(case.question, grade) == "unread":
                unread.append((case, ""))
            elif grade.grader and case.reading.answer is None:
                read.append((case, grade.answer or NONE))
        rows = {_id(case): _row(case, by_grader) for case, by_grader in unread + read}
        listed = {row[0] for row in self._rows}
        if new := self._offers and [
            {"reply_id": own} | row for own, row in rows.items() if own not in listed
        ]:
            _SHEET.write_new(self._folder, new)


def _row(case: Case, by_grader: str) -> dict[str, str]:
    question, choices = case.question, case.to_read.choices
    key = " | ".join([question.answer, *question.alternatives, *question.claims])
    wanted = "\n".join(
        f"{label}) {text}" if label != text else text for label, text in choices.items()
    )
    if case.kind.is_judged:
        wanted = f"right or wrong, against: {key}"
    return {
        "label": "",
        "write_one_of": f"{wanted or 'the answer that the response gives'}\n{NONE}",
        "response": case.response[:_LONGEST_CELL],
        "question": question.question[:_LONGEST_CELL],
        "needs_label": "no: the grader read it" if by_grader else "yes",
        "comment": "",
    }


def _grade(case: Case, label: str, where: str) -> Grade:
    word = label.lower().strip(" .")
    if word == "no answer" or (word == NONE and case.kind.is_judged):
        return Grade(None, False, "", GIVES_NONE, grader=PERSON)
    if case.kind.is_judged and word in _VERDICTS:
        right = case.question.answer or "makes every claim"
        answer = right if _VERDICTS[word] else " ".join(case.response.lower().split())[:200]
        return Grade(answer, _VERDICTS[word], f"labelled {word}", grader=PERSON)
    if not case.kind.is_judged:
        grade = by_rule({0: case.read_as(label)}, DefaultGrader())[0]
        if outcome_of(case.question, grade) != "unread":
            return grade._replace(grader=PERSON)
        if grade.grade_reason:  # a dose that lacks a part of the key
            return Grade(word, False, grade.grade_reason, grader=PERSON)
    raise MedsensError(
        f"{where}: the label {label!r:.60} cannot be read. Write what write_one_of lists, or "
        "leave it empty; anything else belongs under comment."
    )
