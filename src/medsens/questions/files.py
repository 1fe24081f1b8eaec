"""Turns the rows of a question file into questions, or says which rows are wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from medsens.answers.keys import Key
from medsens.answers.table import ANSWER_TYPES, settled
from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.files.text import notice
from medsens.questions.answers import Answered, is_unlabelled, readings, settle_answers
from medsens.questions.columns import (
    ANSWER_FIELDS,
    KEY_FIELDS,
    STEM_FIELDS,
    Columns,
    choose_columns,
    how_to_map,
    missing_column,
)
from medsens.questions.drafts import Draft, check_stem, read_drafts
from medsens.questions.formats import file_rows
from medsens.questions.logs import is_log, logged_questions
from medsens.questions.options import LETTERS, without_padding, without_repeated_options
from medsens.questions.rows import (
    Row,
    as_json,
    by_key,
    each,
    name_key,
    numbered_rows,
    parsed,
    quoted,
)
from medsens.questions.typed import CHOICE, NO_ANSWER, read_key, with_dates
from medsens.questions.unasked import check_unasked
from medsens.records import Question

# Rows that hold a reply need no stem, and to extract its answer, no key either.
Purpose = Literal["ask", "grade", "extract"]


def read_questions(
    path: str | Path, settings: ReadSettings | None = None, every_column: bool = True
) -> list[Question]:
    """The questions of a JSON, JSON Lines, CSV, TSV, xlsx or Parquet file or a log, in order.

    `extra` holds every column, or else those that no other field has.
    """
    if is_log(path):
        return logged_questions(path)
    settings, source = settings or ReadSettings(), str(path)
    questions, columns = build_questions(file_rows(path, settings), settings, source)
    names = list({name: None for question in questions for name in question.extra})
    check_unasked(questions, [n for n in names if name_key(n) in columns["others"]], source)
    if not any(question.has_key or question.forbidden for question in questions):
        notice(
            f"{source} has no key, so its study has no accuracy. If a column holds the right "
            f"answers, name it with {how_to_map('answer')}."
        )
    if every_column:
        return questions
    is_typed = any(question.type != CHOICE for question in questions)
    kept = {k for f in ("others", "unused", *([] if is_typed else KEY_FIELDS)) for k in columns[f]}
    return [
        q.model_copy(update={"extra": {n: x for n, x in q.extra.items() if name_key(n) in kept}})
        for q in questions
    ]


def row_questions(
    rows: Sequence[Mapping[str, Any]],
    source: str,
    settings: ReadSettings | None = None,
    *,
    keyed: bool = True,
) -> list[Question]:
    """The question of each row that holds a reply, read as a study reads it."""
    records = numbered_rows(rows, "record")
    purpose: Purpose = "grade" if keyed else "extract"
    return build_questions(records, settings or ReadSettings(), source, purpose)[0]


def build_questions(
    rows: Sequence[Row], settings: ReadSettings, source: str, purpose: Purpose = "ask"
) -> tuple[list[Question], Columns]:
    if not rows:
        raise MedsensError(f"{source} is empty: it holds no questions. Add a row for each.")
    rows = [Row(row.where, _flattened(row.fields)) for row in rows]
    values = [by_key(row.fields.items()) for row in rows]
    columns = choose_columns(values, settings, source, with_replies=purpose != "ask")
    if purpose == "ask" and not any(columns[field] for field in STEM_FIELDS):
        raise missing_column("question", list(values[0]), source)
    has_answers = settings.levels or any(columns[field] for field in ANSWER_FIELDS)
    if purpose != "extract" and not has_answers:
        raise missing_column("answer", list(values[0]), source)
    keyed = [Row(row.where, with_dates(x, columns)) for row, x in zip(rows, values, strict=True)]
    drafts = read_drafts(keyed, columns, source)
    if purpose == "ask":
        each(drafts, check_stem, source)
    keys = _keys(drafts, settings, source, purpose)
    without_padding([key.options for key in keys], [key.answer for key in keys])
    if purpose == "ask":
        _give_ids(drafts, keys, source)
    extras, questions = each(rows, lambda row: as_json(row.fields), source), []
    for draft, key, extra in zip(drafts, keys, extras, strict=True):
        stem = without_repeated_options(draft.texts["question"], list(key.options.values()))
        fields = draft.texts | key._asdict() | {"question": stem}
        questions.append(Question(**fields, history=draft.history, extra=extra))
    return questions, columns


def _flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """ARC keeps the stem and the choices inside `question`; HealthBench, both kinds of claim
    inside `rubrics`."""
    if isinstance(inner := fields.get("question"), dict) and "stem" in inner:
        fields = {name: value for name, value in fields.items() if name != "question"} | inner
    rubrics = parsed(fields.get("rubrics"))
    if not (isinstance(rubrics, list) and all(isinstance(one, dict) for one in rubrics)):
        return fields
    points = [(str(one.get("points")), one.get("criterion")) for one in rubrics]
    scored = [(worth, text) for worth, text in points if worth.strip("-0.")]
    return fields | {
        "claims": [text for worth, text in scored if worth[0] != "-"],
        "forbidden": [text for worth, text in scored if worth[0] == "-"],
    }


def _keys(
    drafts: Sequence[Draft], settings: ReadSettings, source: str, purpose: Purpose
) -> list[Key]:
    def read(draft: Draft) -> None:
        draft.key = read_key(draft, settings.levels, guess=purpose != "ask")

    def require_answer(draft: Draft) -> None:
        if not (draft.key.answer or ANSWER_TYPES[draft.key.type].has_claims):
            raise MedsensError(NO_ANSWER)

    each(drafts, read, source)
    if purpose != "extract":
        if choices := [d for d in drafts if d.key.type == CHOICE and not d.key.answer]:
            _answer_choices(choices, settings, source)
        if any(d.key.answer or d.key.claims for d in drafts):  # among keys, a blank is a slip
            each(drafts, require_answer, source)
    try:
        return settled([(draft.texts["question"], draft.key) for draft in drafts])
    except MedsensError as error:
        raise MedsensError(f"{source}: {error}") from None


def _answer_choices(drafts: Sequence[Draft], settings: ReadSettings, source: str) -> None:
    """Reads the first answer column that can be settled, and holds the others against it."""
    names = drafts[0].columns["answer"]
    errors = [missing_column("answer", list(drafts[0].values), source)]
    for used in range(len(names)):
        rows = [
            Answered(
                d.where, d.answers[used], d.options.texts, readings(d.answers[used], d.options)
            )
            for d in drafts
        ]
        try:
            positions = iter(settle_answers(rows, settings.answer_base, source))
            break
        except MedsensError as error:
            errors.append(error)
    else:
        raise errors[bool(names)]

    def answer(draft: Draft) -> None:
        shown, position = draft.options, next(positions)
        draft.key = draft.key._replace(answer=LETTERS[position])
        for other, given in enumerate(draft.answers):
            if other == used or is_unlabelled(given):
                continue
            meant = {shown.texts[at] for at in readings(given, shown).values()}
            if (meant or other < used) and shown.texts[position] not in meant:
                raise MedsensError(
                    f"{names[used]} says {quoted(draft.answers[used])}, but {names[other]} says "
                    f"{quoted(given)}. Correct one, or choose with {how_to_map('answer')}."
                )

    each(drafts, answer, source)


def _give_ids(drafts: Sequence[Draft], keys: Sequence[Key], source: str) -> None:
    """A row without one gets a digest of what it asks, wherever it stands."""
    unnamed = [(d, key) for d, key in zip(drafts, keys, strict=True) if not d.texts["id"]]
    unnamed.sort(key=lambda x: (x[1].answer, x[0].texts["subject"], x[0].texts["explanation"]))
    copies: Counter[str] = Counter()  # MMLU repeats some questions
    for draft, _ in unnamed:
        copies[draft.digest] += 1
        draft.texts["id"] = f"q{draft.digest}-{copies[draft.digest]}".removesuffix("-1")
    first: dict[str, Draft] = {}

    def check(draft: Draft) -> None:
        if (earlier := first.setdefault(draft.texts["id"], draft)) is not draft:
            raise MedsensError(
                f"duplicate id {quoted(draft.texts['id'])}, also at {earlier.where}. "
                "Give each question its own id, or remove the id column."
            )

    each(drafts, check, source)
