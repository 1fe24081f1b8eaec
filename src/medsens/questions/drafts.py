"""What each row asks: its texts, its options and its earlier turns. Its key is still as written."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from medsens.questions.answers import names_options
from medsens.questions.columns import Columns, how_to_map
from medsens.questions.conversations import read_turns
from medsens.questions.faults import Faults, RowFault, quoted
from medsens.questions.markup import html_text, is_html
from medsens.questions.options import Options, options_in_stem, read_options, without_prefixes
from medsens.questions.rows import Row, as_answer, as_passage
from medsens.records import Message

_JOINED_BY = {"id": " ", "question": " ", "explanation": "\n", "subject": " ", "context": "\n"}


@dataclass(slots=True)
class Draft:
    where: str
    values: dict[str, Any]  # by column key
    texts: dict[str, str]  # the id, question, explanation, subject and context
    history: tuple[Message, ...]
    options: Options
    answers: list[str]  # one from each answer column
    digest: str = ""  # of what it asks as the file has it, so that no tidying changes an id


def read_drafts(rows: Sequence[Row], columns: Columns, source: str, to_ask: bool) -> list[Draft]:
    """The rows' fields are by column key."""
    implied = None if columns["options"] else _implied_options(rows, columns)
    faults, drafts = Faults(source), []
    for row in rows:
        with faults.at(row.where):
            drafts.append(_draft(row, columns, implied))
            if to_ask:
                _check_stem(drafts[-1].texts["question"])
    faults.raise_any()
    options = without_prefixes([draft.options for draft in drafts])
    for draft, own in zip(drafts, options, strict=True):
        turns = [turn.content for turn in draft.history]
        asked = "\0".join([*turns, draft.texts["context"], draft.texts["question"], *own.texts])
        draft.digest = hashlib.sha256(" ".join(asked.split()).encode()).hexdigest()[:12]
    if is_html([draft.texts["question"] for draft in drafts]):
        for draft in drafts:
            draft.texts = {field: html_text(text) for field, text in draft.texts.items()}
            draft.options = Options(list(map(html_text, draft.options.texts)), draft.options.names)
            draft.answers = list(map(html_text, draft.answers))
        options = without_prefixes([draft.options for draft in drafts])
    for draft, own in zip(drafts, options, strict=True):
        draft.options = own
        if not own.texts and any(draft.answers):
            stem, listed = options_in_stem(draft.texts["question"])
            if listed.texts and names_options(draft.answers, listed):
                draft.texts["question"], draft.options = stem, listed
    return drafts


def _implied_options(rows: Sequence[Row], columns: Columns) -> Options | None:
    """PubMedQA lists no options: they are always yes, no and maybe."""
    for column in columns["answer"][:1]:
        answers = {str(row.fields.get(column)).strip().lower() for row in rows}
        if column == "final_decision" or answers == {"yes", "no", "maybe"}:
            return Options(["yes", "no", "maybe"])
    return None


def _draft(row: Row, columns: Columns, implied: Options | None) -> Draft:
    values = row.fields

    def joined(field: str, separator: str) -> str:
        parts = (as_passage(values.get(key), f"the {field}") for key in columns[field])
        return separator.join(filter(None, parts))

    texts = {field: joined(field, separator) for field, separator in _JOINED_BY.items()}
    turns = [turn for key in columns["history"] for turn in read_turns(values.get(key))]
    # The note and the patient's last turn are part of the stem, so that they are reworded.
    before = [joined("note", "\n"), turns.pop().content if _ends_with_patient(turns) else ""]
    stem = texts["question"]
    texts["question"] = "\n".join([*(text for text in before if text not in stem), stem]).strip()
    if turns and not texts["question"]:
        raise RowFault("its conversation must end with the patient's turn, which is asked.")
    answers = [as_answer(values.get(key)) for key in columns["answer"]]
    if more := [as_answer(values.get(key)) for key in columns.get("more_answers", ())]:
        answers = [", ".join(filter(None, answers + more))]
    cells = [values.get(key) for key in columns["options"]]
    options = implied or read_options(cells, columns["options"])
    return Draft(row.where, values, texts, tuple(turns), options, answers)


def _ends_with_patient(turns: Sequence[Message]) -> bool:
    return bool(turns) and turns[-1].role == "user"


def _check_stem(stem: str) -> None:
    if not stem:
        raise RowFault("it has no question. Add one, or remove the row.")
    if stem.isdecimal():
        raise RowFault(
            f"its question is only the number {quoted(stem)}. Name the column that holds the "
            f"question with {how_to_map('question')}."
        )
