"""What files of replies and of wordings share: their columns, names and question ids."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError, suggest
from medsens.questions.columns import named_columns
from medsens.questions.formats import file_rows
from medsens.questions.rows import Row, by_key, name_key, quoted
from medsens.records import Question
from medsens.supplied.batch import from_batch

STANDARD = "standard"

_SHARED = {"question_id": "questionid qid caseid itemid id", "condition": "condition"}
_NUMBER = re.compile(r"\d{1,30}(?:[.,]0*|\.\d{1,30})?(?:e\+?\d\d?)?")
_DERIVED_ID = re.compile(r"q[0-9a-f]{12}(?:-\d+)?")


def rows_by_field(
    path: str, names: Mapping[str, str], required: Collection[str], read: ReadSettings
) -> list[Row]:
    """Rows keyed by field. `names` gives a field's column names, the likeliest first."""
    groups = {field: usual.split() for field, usual in {**_SHARED, **names}.items()}
    required = ("question_id", *required)

    def columns(header: Collection[str]) -> dict[str, str]:
        keys = list(map(name_key, header))
        return {field: key for field in groups for key in named_columns(field, keys, groups)}

    rows = from_batch(file_rows(path, read, lambda cells: columns(cells).keys() >= {*required}))
    needs = f"It needs the columns {', '.join(required)}."
    if not rows:
        raise MedsensError(f"{path} has no rows under a header. {needs}")
    header = {name: None for row in rows for name in row.fields}
    chosen = columns(header)
    if missing := [field for field in required if field not in chosen]:
        raise MedsensError(
            f"{path} has no column for the {missing[0]}; it has: {', '.join(header)[:300]}. {needs}"
        )
    keyed = ((row.where, by_key(row.fields.items())) for row in rows)
    return [
        Row(f"{path}, {where}", values | {field: values.get(key) for field, key in chosen.items()})
        for where, values in keyed
    ]


class Spellings:
    """Makes one name of those that differ in case, spacing or a last period; the first is kept."""

    def __init__(self, *fixed: str) -> None:
        self.first = {name: name for name in fixed}

    def __call__(self, name: str, what: str) -> str:
        name = " ".join(unicodedata.normalize("NFKC", name).split()).rstrip(".")
        if not name:
            raise MedsensError(f"it has no {what}. Fill it in, in every row.")
        return self.first.setdefault(name.casefold(), name)


def as_typed(label: str) -> str:
    """An id or trial, less what a spreadsheet changes: 012, 12.0 and 1.2E+01 are all 12."""
    label = label.casefold()
    if not _NUMBER.fullmatch(label) or re.fullmatch(r"\d+,000", label):
        return label
    return f"{Decimal(label.replace(',', '.')).normalize():f}" if len(label) < 25 else label


class QuestionIndex:
    def __init__(self, questions: Sequence[Question]) -> None:
        self.by_id = {question.id: question for question in questions}
        self.alike: dict[str, list[Question]] = defaultdict(list)
        for question in questions:
            self.alike[as_typed(question.id)].append(question)
        self.advised = False

    def find(self, question_id: str) -> Question:
        if question := self.by_id.get(question_id):
            return question
        alike = self.alike.get(as_typed(question_id), [])
        if len(alike) == 1:
            return alike[0]
        raise MedsensError(
            f"no question has the id {quoted(question_id)}.{self._advice(question_id)}"
        )

    def _advice(self, question_id: str) -> str:
        if self.advised:  # once is enough, and a search of every id is slow
            return ""
        self.advised = True
        if all(map(_DERIVED_ID.fullmatch, self.by_id)):
            return " The questions have no id column: add one, with the ids that are used here."
        hint = suggest(question_id, self.by_id)
        examples = f"Their ids are such as {', '.join(map(quoted, list(self.by_id)[:3]))}."
        return f" {hint if hint.startswith('Did') else examples} Correct it, or check `dataset`."
