"""Turns the rows of a question file into questions, or says which rows are wrong."""

from collections import defaultdict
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
from medsens.questions.drafts import Draft, read_drafts
from medsens.questions.faults import Faults, quoted
from medsens.questions.formats import question_rows
from medsens.questions.logs import is_log, logged_questions
from medsens.questions.options import LETTERS, lettered, without_padding, without_repeated_options
from medsens.questions.rows import Row, as_json, by_key, name_key, parsed
from medsens.questions.typed import CHOICE, NO_ANSWER, forbidden, read_key, with_dates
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
    questions, columns = build_questions(question_rows(path, settings), settings, source)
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
    records = [
        Row(f"record {number}", {str(name): value for name, value in row.items()})
        for number, row in enumerate(rows, 1)
    ]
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
    drafts = read_drafts(keyed, columns, source, to_ask=purpose == "ask")
    keys = _keys(drafts, columns, settings, source, purpose)
    without_padding([key.options for key in keys], [key.answer for key in keys])
    ids = _ids(drafts, keys, source) if purpose == "ask" else [d.texts["id"] for d in drafts]
    faults, questions = Faults(source), []
    for row, draft, key, own_id in zip(rows, drafts, keys, ids, strict=True):
        with faults.at(row.where):
            stem = without_repeated_options(draft.texts["question"], list(key.options.values()))
            fields = draft.texts | key._asdict() | {"id": own_id, "question": stem}
            questions.append(Question(**fields, history=draft.history, extra=as_json(row.fields)))
    faults.raise_any()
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
    drafts: Sequence[Draft], columns: Columns, settings: ReadSettings, source: str, purpose: Purpose
) -> list[Key]:
    faults, found = Faults(source), {}
    for at, draft in enumerate(drafts):
        with faults.at(draft.where):
            key = read_key(draft, columns, settings.levels, guess=purpose != "ask")
            options = lettered(draft.options.texts)
            found[at] = key or Key(CHOICE, options, "", forbidden=forbidden(draft, columns))
    faults.raise_any()
    choices = [at for at, key in found.items() if key.type == CHOICE and not key.answer]
    if choices and purpose != "extract":
        positions = _positions([drafts[at] for at in choices], columns["answer"], settings, source)
        for at, position in zip(choices, positions, strict=True):
            found[at] = found[at]._replace(answer=LETTERS[position])
    # A file has keys or has none: among keys, a blank is a slip.
    if purpose != "extract" and any(key.answer or key.claims for key in found.values()):
        for at, key in found.items():
            if not (key.answer or ANSWER_TYPES[key.type].has_claims):
                faults.add(drafts[at].where, NO_ANSWER)
    faults.raise_any()
    try:
        return settled([(drafts[at].texts["question"], key) for at, key in found.items()])
    except MedsensError as error:
        raise MedsensError(f"{source}: {error}") from None


def _positions(
    drafts: Sequence[Draft], names: Sequence[str], settings: ReadSettings, source: str
) -> list[int]:
    """Reads the first answer column that can be settled, and holds the others against it."""
    errors = [missing_column("answer", list(drafts[0].values), source)]
    for used in range(len(names)):
        rows = [Answered(d.where, d.answers[used], d.options) for d in drafts]
        try:
            positions = settle_answers(rows, settings.answer_base, source)
            break
        except MedsensError as error:
            errors.append(error)
    else:
        raise errors[bool(names)]
    faults = Faults(source)
    for draft, position in zip(drafts, positions, strict=True):
        shown = draft.options
        for other, answer in enumerate(draft.answers):
            if other == used or is_unlabelled(answer):
                continue
            meant = {shown.texts[at] for at in readings(answer, shown).values()}
            if (meant or other < used) and shown.texts[position] not in meant:
                faults.add(
                    draft.where,
                    f"{names[used]} says {quoted(draft.answers[used])}, but {names[other]} says "
                    f"{quoted(answer)}. Correct one, or choose with {how_to_map('answer')}.",
                )
    faults.raise_any()
    return positions


def _ids(drafts: Sequence[Draft], keys: Sequence[Key], source: str) -> list[str]:
    """The file's ids; a row without one gets a digest of what it asks, wherever it stands."""
    texts = [draft.texts for draft in drafts]
    ids = [own["id"] for own in texts]
    unnamed: dict[str, list[int]] = defaultdict(list)
    for at, draft in enumerate(drafts):
        if not ids[at]:
            unnamed[f"q{draft.digest}"].append(at)
    for digest, repeats in unnamed.items():  # MMLU repeats some questions
        repeats.sort(key=lambda i: (keys[i].answer, texts[i]["subject"], texts[i]["explanation"]))
        for number, at in enumerate(repeats, 1):
            ids[at] = digest if number == 1 else f"{digest}-{number}"
    faults = Faults(source)
    first: dict[str, int] = {}
    for at, question_id in enumerate(ids):
        if question_id in first:
            faults.add(
                drafts[at].where,
                f"duplicate id {quoted(question_id)}, also at {drafts[first[question_id]].where}. "
                "Give each question its own id, or remove the id column.",
            )
        else:
            first[question_id] = at
    faults.raise_any()
    return ids
