"""What each row asks: its texts, its options and its earlier turns. Its key is still as written."""

import hashlib
from collections.abc import Sequence
from typing import Any

from medsens.answers.keys import Key
from medsens.errors import MedsensError
from medsens.questions.answers import names_options
from medsens.questions.columns import Columns, how_to_map
from medsens.questions.conversations import read_turns
from medsens.questions.markup import html_text, is_html
from medsens.questions.options import Options, options_in_stem, read_options, without_prefixes
from medsens.questions.rows import Row, as_answer, as_passage, each, quoted

_JOINED_BY = {"id": " ", "question": " ", "explanation": "\n", "subject": " ", "context": "\n"}


class Draft:
    key: Key  # once it is read
    digest: str  # of what it asks as the file has it, so that no tidying changes an id

    def __init__(self, row: Row, columns: Columns, implied: Options | None) -> None:
        self.where, self.values, self.columns = row.where, row.fields, columns
        self.texts = {field: self._joined(field, gap) for field, gap in _JOINED_BY.items()}
        turns = [turn for cell in self.cells("history") for turn in read_turns(cell)]
        last = turns.pop().content if turns and turns[-1].role == "user" else ""
        # The note and the patient's last turn are part of the stem, so that they are reworded.
        stem = self.texts["question"]
        said = filter(None, (self._joined("note", "\n"), last))
        # The stem may hold a copy, but one word is none: "no" is also in "diagnosis".
        before = [x for x in said if not (x in stem if " " in x else x == stem)]
        self.texts["question"], self.history = "\n".join([*before, stem]).strip(), tuple(turns)
        if turns and not self.texts["question"]:
            raise MedsensError("its conversation must end with the patient's turn, which is asked.")
        self.answers = list(map(as_answer, self.cells("answer")))  # one from each column
        if more := list(map(as_answer, self.cells("more_answers"))):
            self.answers = [", ".join(filter(None, self.answers + more))]
        self.options = implied or read_options(self.cells("options"), columns["options"])

    def cells(self, field: str) -> list[Any]:
        return [self.values.get(key) for key in self.columns.get(field, ())]

    def cell(self, field: str) -> Any:
        return next(iter(self.cells(field)), None)

    def _joined(self, field: str, gap: str) -> str:
        return gap.join(filter(None, (as_passage(x, f"the {field}") for x in self.cells(field))))


def read_drafts(rows: Sequence[Row], columns: Columns, source: str) -> list[Draft]:
    """The rows' fields are by column key."""
    implied = None if columns["options"] else _implied_options(rows, columns)
    drafts = each(rows, lambda row: Draft(row, columns, implied), source)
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


def check_stem(draft: Draft) -> None:
    if not (stem := draft.texts["question"]):
        raise MedsensError("it has no question. Add one, or remove the row.")
    if stem.isdecimal():
        raise MedsensError(
            f"its question is only the number {quoted(stem)}. Name the column that holds the "
            f"question with {how_to_map('question')}."
        )
