"""Reads a wordings file, which people wrote or a study froze, and holds it to the questions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from medsens.answers.table import ANSWER_TYPES, plain_type
from medsens.config import Config
from medsens.config.questions import ReadSettings
from medsens.config.supplied import is_frozen
from medsens.errors import MedsensError
from medsens.questions.answers import plain_text, readings
from medsens.questions.columns import option_columns
from medsens.questions.named import NAMED_SETS
from medsens.questions.options import Options, lettered, read_options, without_prefixes
from medsens.questions.rows import Row, as_answer, as_json, as_text, each, parsed, quoted
from medsens.questions.sampling import sample_questions
from medsens.questions.typed import option_answer
from medsens.records import Question, Variant
from medsens.supplied.frozen import FORMAT, Wording, letters_by_text, standard_row, variants_of
from medsens.supplied.replies import SuppliedReply
from medsens.supplied.rows import STANDARD, QuestionIndex, Spellings, rows_by_field

_COLUMNS = {
    "text": "text wording rewording rewordedquestion paraphrase question",
    "options": "options choices",
    "answer": "answer correctanswer",
    "follow_up": "followup",
}
_RESERVED = ("repeat", "levels")
_NOT_ASKED = {"wording_id", "asked_of", "edits", "against", "answer"}


def shipped_wordings(name: str | None) -> Path | None:
    """The wordings of the question set of this name, if it comes with any."""
    return NAMED_SETS[name].wordings if name in NAMED_SETS else None


def read_wordings(path: str | Path, read: ReadSettings) -> list[Wording]:
    """The file's rows, in order. A frozen row is taken exactly, and a person's as people type."""
    source = str(shipped_wordings(str(path)) or Path(path).expanduser())
    frozen = is_frozen(source)
    read = read.model_copy(update={"encoding": None}) if frozen else read
    rows = rows_by_field(source, _COLUMNS, ("condition", "text"), read)
    columns = option_columns(list({key: None for row in rows for key in row.fields}), source)
    spellings = Spellings(STANDARD, *_RESERVED), Spellings()

    def wording(row: Row) -> Wording:
        where, cells = row
        if frozen and cells.get("wording_id"):
            fields = {name: as_json(value) for name, value in cells.items() if value is not None}
        elif cells.get("wording_id") and "frozen" in cells:
            raise MedsensError("a frozen set must stay JSON, since a table changes its texts.")
        else:
            fields = _as_typed(cells, columns or ["options"], *spellings)
        try:
            made = Wording.model_validate(fields | {"where": where})
        except ValidationError as error:
            first = error.errors()[0]
            value = "missing" if first["type"] == "missing" else quoted(first["input"])
            raise MedsensError(f"`{first['loc'][0]}` is {value}. {first['msg']}.") from None
        if made.frozen > FORMAT:
            raise MedsensError("it was written by a newer medsens. Upgrade to ask it.")
        return made

    return each(rows, wording)


def _as_typed(
    row: Mapping[str, Any], columns: Sequence[str], conditions: Spellings, families: Spellings
) -> dict[str, Any]:
    texts = ("question_id", "condition", "text", "family", "instruction", "passage", "follow_up")
    fields: dict[str, Any] = {name: as_text(row.get(name), f"the {name}") for name in texts}
    fields["condition"] = condition = conditions(fields["condition"], "condition")
    if condition in _RESERVED:
        raise MedsensError(f"the name '{condition}' is built in. Give the condition another.")
    if not fields["text"]:
        raise MedsensError("it has no text. Add the reworded question, or remove the row.")
    (given,) = without_prefixes([read_options([row.get(key) for key in columns], columns)])
    fields |= {"options": lettered(given.texts), "answer": as_answer(row.get("answer"))}
    fields["family"] = fields["family"] and families(fields["family"], "family")
    fields |= {name: as_text(row.get(name), f"the {name}").lower() for name in ("kind", "control")}
    letters = filter(str.isalpha, as_text(row.get("letters"), "the letters").upper())
    fields["letters"] = lettered(list(letters))
    fields |= {name: parsed(as_json(row.get(name))) for name in ("history", "layout")}
    return {name: value for name, value in fields.items() if value or name == "question_id"}


def logged_wordings(replies: Sequence[SuppliedReply]) -> list[Wording]:
    """How logs put each question: one wording for each question and condition."""
    found: dict[tuple[str, str], Wording] = {}

    def add(r: SuppliedReply) -> None:
        if not (asked := r.asked) or r.condition == STANDARD:
            return
        # With its text, since a letter alone may also be an option, such as a blood group.
        right = asked.options.get(asked.answer)
        answer = f"{asked.answer}) {right}" if right else asked.answer
        named = {"question_id": r.question_id, "condition": r.condition, "where": r.where}
        new = Wording(text=asked.question, options=asked.options, answer=answer, **named)
        first = found.setdefault((r.question_id, r.condition), new)
        if (first.options, first.answer) != (new.options, new.answer):
            raise MedsensError(
                f"its options or answer differ from those of {first.where}, in the same "
                "condition. Give each of these logs a condition of its own."
            )

    each(replies, add)
    return list(found.values())


def draw_sample(
    questions: Sequence[Question], size: int | Literal["all"], config: Config
) -> list[Question]:
    """The study's sample. Under a frozen set, it is the set's own questions in their order."""
    if not config.supplied.frozen:
        return sample_questions(questions, size, config.seed, config.sample)
    rows = read_wordings(config.wordings or "", config.read)
    pool = {q.id: q for q in sample_questions(questions, "all", config.seed, config.sample)}
    ids = dict.fromkeys(row.question_id for row in rows if row.frozen)
    drawn = [pool[name] for name in ids if name in pool]
    if not drawn or (size != "all" and size > len(drawn)):
        raise MedsensError(
            f"{config.wordings} has wordings for {len(drawn):,} of the questions in `dataset`. "
            + ("Set `questions` to 'all'." if drawn else "Name the one that it was made from.")
        )
    return drawn if size == "all" else drawn[:size]


def as_variants(
    wordings: Sequence[Wording], questions: Sequence[Question], instruction: str
) -> list[Variant]:
    """What a new model is to be asked. Pass the whole set of questions, not a sample.

    A person's `standard` row only restates its question, so it has no variant.
    """
    index = QuestionIndex(questions)
    rows = _with_ids([row for row in wordings if row.condition != "repeat"], index)
    standards = {row.question_id: row for row in rows if row.frozen}

    def variants(row: Wording) -> list[Variant]:
        question, frozen = index.by_id[row.question_id], standards.get(row.question_id)
        if standards and not frozen:
            raise MedsensError("its question has no `standard` row. Restore that, or remove this.")
        if row.condition == STANDARD:
            _check_same(row, question)
            if not row.frozen:
                return []
        made = _variants(row, frozen or standard_row(question, instruction))
        return [_instructed(one, question, frozen, instruction) for one in made]

    return [variant for own in each(_with_controls(rows), variants) for variant in own]


def _with_ids(wordings: Sequence[Wording], index: QuestionIndex) -> list[Wording]:
    """Each distinct row that can be asked. A person's gets an id, and its answer in normal form."""
    first, taken = dict[str, Wording](), {row.wording_id for row in wordings}

    def identified(row: Wording) -> Wording | None:
        question = index.find(row.question_id)
        row = row.model_copy(update={"question_id": question.id})
        # Of a frozen set's rows, only the trials of imported replies repeat a wording.
        is_exact = row.wording_id and not row.asked_of
        key = row.wording_id if is_exact else row.model_dump_json(exclude=_NOT_ASKED)
        if (earlier := first.setdefault(key, row)) is not row:
            if row.asked_of or (row.condition == STANDARD and not row.frozen):
                return None
            same = f"the wording_id of {earlier.where}" if is_exact else earlier.where
            raise MedsensError(f"it repeats {same}. Remove one.")
        if not row.wording_id and row.condition != STANDARD:
            ids = (f"{question.id}/{row.condition}/{number}" for number in count())
            taken.add(name := next(name for name in ids if name not in taken))
            row = row.model_copy(update=_key(row, question) | {"wording_id": name})
        return row.model_copy(update={"asked_of": ()})

    return list(filter(None, each((row for row in wordings if row.text_known), identified)))


def _with_controls(rows: Sequence[Wording]) -> Iterator[Wording]:
    """A row that names no control takes its family's, or else one that has no family."""
    controls = {(r.question_id, r.condition, r.family): r.wording_id for r in rows if r.control}
    for row in rows:
        groups = ((row.question_id, row.condition, family) for family in (row.family, ""))
        found = next((controls[group] for group in groups if group in controls), "")
        yield row if row.control or row.against else row.model_copy(update={"against": found})


def _check_same(row: Wording, question: Question) -> None:
    """A wording of another question, or of another key, would accuse a sound model."""
    same_text = plain_text(row.text) == plain_text(question.question)
    if not (row.frozen or same_text):
        raise MedsensError(
            f"'{STANDARD}' is the question as it stands, {quoted(question.question)}, and this "
            "text differs. Give the row another condition, or remove it."
        )
    now, kind = standard_row(question, ""), ANSWER_TYPES[question.type]
    parts = ["text"] * (not same_text) + ["type", "options", "passage", "history"]
    if row.answer and row.answer != now.answer:
        with suppress(MedsensError):  # a later release may write the same key in another form
            row = row.model_copy(update={"answer": kind.gold(row.answer, question.options)})
        parts.append("answer")
    for part in parts if row.frozen else ():
        if getattr(row, part) != getattr(now, part):
            raise MedsensError(
                f"question {quoted(question.id)} has changed since the set was frozen: its {part} "
                f"was {quoted(getattr(row, part) or '')}, and is {quoted(getattr(now, part) or '')}"
                ". Use the questions that the set was made from, or remove this question's rows."
            )


def _variants(row: Wording, standard: Wording) -> list[Variant]:
    shown = (standard.options or {}) if row.options is None else row.options
    if row.letters and (
        row.letters.keys() != shown.keys() or len({*row.letters.values()}) < len(shown)
    ):
        raise MedsensError("`letters` must give each option a letter of its own, such as B, A, C.")
    if shown and row.answer and not shown.keys() >= {*row.answer.split(",")}:
        raise MedsensError(f"the answer {quoted(row.answer)} is no label of its options.")
    if row.type not in (None, *ANSWER_TYPES):
        raise MedsensError(f"there is no answer type {quoted(row.type)}.")
    return list(variants_of(row, standard))


def _instructed(
    variant: Variant, question: Question, frozen: Wording | None, instruction: str
) -> Variant:
    """A frozen variant, under the study's instruction if that is not the set's."""
    if frozen is None or instruction == instruction_of(frozen):
        return variant
    if variant.instruction != frozen.instruction and not variant.type:
        raise MedsensError(
            "it rewords the set's instruction, and this study has another. Remove `instruction` "
            f"from the config, or the rows of '{variant.condition}' from the set."
        )
    fitted = ANSWER_TYPES[variant.type or question.type].instruction(instruction, question)
    return variant.model_copy(update={"instruction": fitted})


def instruction_of(standard: Wording) -> str:
    """The instruction of the study that froze this row."""
    return standard.study_instruction or standard.instruction or ""


def _key(row: Wording, question: Question) -> dict[str, Any]:
    """The answer and type of a person's row, in normal form."""
    shown, written = question.options if row.options is None else row.options, row.answer
    if shown and not question.options:
        raise MedsensError(
            f"it has options, and question {quoted(question.id)} has none. Clear them."
        )
    if question.options and not shown:  # a log that asked without the options
        return {"type": plain_type(written or "").name}
    if written is None:
        _check_right_option_stays(row, shown, question)
        return {}
    if not shown:
        if plain_text(written) == plain_text(question.answer):
            return {"answer": None}
        return {"answer": ANSWER_TYPES[question.type].gold(written, {})}
    options = Options(list(shown.values()))
    ways = readings(written, options)
    if ways.get("label", ways.get("text")) != ways.get("text", ways.get("label")):
        raise MedsensError(
            f"the answer {quoted(written)} could be an option's letter or its text. Write both, "
            f"as in {quoted('A) ' + shown['A'])}."
        )
    return {"answer": option_answer(question.type, written, options)}


def _check_right_option_stays(row: Wording, shown: dict[str, str], question: Question) -> None:
    letters = row.letters or letters_by_text(shown, question.options)
    in_place = len(shown) == len(question.options) and all(a == b for a, b in letters.items())
    by_text = [letter for letter, text in question.options.items() if is_among(text, shown)]
    known = letters.values() if in_place or row.letters else by_text
    for right in question.answer.split(",") if shown and question.has_key else ():
        if right not in known:
            raise MedsensError(
                f"its options were moved, and none is {quoted(question.options[right])}, the right "
                "one. Say which is right in an `answer` column."
            )


def is_among(text: str, options: Mapping[str, str]) -> bool:
    return plain_text(text) in map(plain_text, options.values())
