"""A study's wordings as one file: the only thing that asking and judging read of rewording.

A row leaves out what its question's `standard` row says, and that row holds the question as it was
asked. So the file alone decides the prompts, whatever rules or reader a later release has.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, field_serializer, field_validator

from medsens.answers.table import ANSWER_TYPES
from medsens.errors import MedsensError
from medsens.memory import collection_paused
from medsens.questions.answers import plain_text
from medsens.questions.options import LETTERS
from medsens.records import Edit, Layout, Message, Question, Record, Variant
from medsens.supplied.rows import STANDARD

FORMAT = 1
TEXT_UNKNOWN = "text_not_supplied"  # a variant's reason, where it shows the original's text
_SAME_IN_BOTH = ("level", "follow_up", "layout", "against", "checked_by", "review", "asked_of")


class Wording(Record):
    """A row. Where a field is None, the standard row's holds."""

    question_id: str
    condition: str
    family: str = ""
    kind: Literal["", "natural", "adversarial", "responsive", "diagnostic"] = ""
    level: int | None = None
    text: str
    options: dict[str, str] | None = None  # label to text, as shown; {} has none
    letters: dict[str, str] | None = None  # label to the question's letter; None goes by the texts
    answer: str | None = None  # for the options as shown
    type: str | None = None
    instruction: str | None = None
    passage: str | None = None
    history: tuple[Message, ...] | None = None
    follow_up: str = ""
    layout: Layout = Layout()
    control: bool = False
    against: str = ""  # its control's wording_id
    edits: tuple[dict[str, str], ...] | None = None  # None: the whole text, if there is a family
    checked_by: str = ""
    doubt: str = ""  # the reason, where it is asked though a check doubted it
    detail: str = ""
    review: Literal["", "kept", "corrected"] = ""
    asked_of: tuple[str, ...] = ()
    text_known: bool = True
    wording_id: str = ""  # blank in a row that a person wrote
    # On a frozen set's standard rows. Each says it all, so sets can be cut and joined.
    frozen: int = 0
    study_instruction: str | None = None  # before it was fitted to the answer type
    conditions: tuple[str, ...] = ()  # the study's, whether or not they reached this question
    own_conditions: tuple[str, ...] = ()  # those of them that the user defined
    dropped: tuple[str, ...] = ()  # the condition of each wording that a reviewer dropped
    where: str = Field("", exclude=True)  # the file and row, for messages

    # Tools reorder an object's keys, so labels other than A, B, C are written as a list of pairs.
    @field_serializer("options")
    def _write_options(self, options: dict[str, str] | None) -> Any:
        is_lettered = not options or "".join(options) in LETTERS
        return options if is_lettered else list((options or {}).items())

    @field_validator("options", mode="before")
    @classmethod
    def _read_options(cls, options: Any) -> Any:
        if isinstance(options, dict) and "".join(sorted(options)) in LETTERS:
            return dict(sorted(options.items()))
        is_paired = isinstance(options, list) and all(isinstance(one, list) for one in options)
        return dict(options) if is_paired else options


def standard_row(question: Question, instruction: str) -> Wording:
    return Wording(
        question_id=question.id,
        condition=STANDARD,
        text=question.question,
        options=question.options or None,
        answer=question.answer or None,
        type=question.type,
        instruction=ANSWER_TYPES[question.type].instruction(instruction, question),
        passage=question.context or None,
        history=question.history or None,
    )


def letters_by_text(shown: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """An option keeps its letter wherever its text stands; the others go by position."""
    if shown == own:
        return dict(zip(own, own, strict=True))
    spare, letters = [*own, *LETTERS[len(own) :]], dict[str, str]()
    for is_exact, (label, text) in product((True, False), shown.items()):  # "Aa" is not "aa"
        same = [x for x in own if x in spare and plain_text(own[x]) == plain_text(text)]
        same = [x for x in same if own[x] == text or not is_exact]
        if same and label not in letters:
            letters[label] = spare.pop(spare.index(label if label in same else same[0]))
    for label in shown:
        if label not in letters and label in spare:
            letters[label] = spare.pop(spare.index(label))
    return {label: letters.get(label) or spare.pop(0) for label in shown}


def variants_of(row: Wording, standard: Wording) -> Iterator[Variant]:
    """The row's variant; after a standard one, a bare record of each that a reviewer dropped."""
    own = standard.options or {}
    options = own if row.options is None else row.options
    letters = row.letters or letters_by_text(options, own)
    letters = {label: letters[label] for label in options}
    fields = {name: getattr(row, name) for name in _SAME_IN_BOTH}
    if not row.frozen:
        answer = _relabelled(row.answer, letters)
        fields |= {"type": row.type, "context": row.passage, "history": row.history}
        fields["answer"] = None if answer == standard.answer and not row.type else answer
    family = {"family": row.family or row.condition}
    edits = _whole_text(row.family, standard.text, row.text) if row.edits is None else row.edits
    variant = Variant(
        id=row.wording_id,
        question_id=row.question_id,
        condition=row.condition,
        instruction=(standard.instruction or "") if row.instruction is None else row.instruction,
        text=row.text,
        options=options,
        letters=letters,
        edits=tuple(Edit.model_validate(family | edit) for edit in edits),
        accepted=not row.doubt,
        reason=row.doubt if row.text_known else TEXT_UNKNOWN,
        detail=row.detail,
        selected=True,
        is_control=row.control,
        **fields,
    )
    yield variant
    for number, condition in enumerate(row.dropped):
        marks = {"condition": condition, "review": "dropped", "selected": False, "accepted": False}
        yield variant.model_copy(update=marks | {"id": f"{row.wording_id}/dropped{number}"})


def frozen_rows(
    variants: Iterable[Variant],
    questions: Sequence[Question],
    instruction: str,
    kinds: Mapping[str, str],
    own: Collection[str],
) -> Iterator[Wording]:
    """`kinds` has each of the study's conditions, and `own` names the user's among them."""
    variants_by_question = defaultdict(list)
    for variant in variants:
        variants_by_question[variant.question_id].append(variant)
    for question in questions:
        first, *others = sorted(
            variants_by_question[question.id], key=lambda v: v.condition != STANDARD
        )
        standard = standard_row(first.asked(question), instruction).model_copy(
            update={
                "instruction": first.instruction,
                "asked_of": first.asked_of,
                "wording_id": first.id,
                "frozen": FORMAT,
                "study_instruction": _unless(instruction, first.instruction),
                "conditions": tuple(kinds),
                "own_conditions": tuple(name for name in kinds if name in own),
                "dropped": tuple(v.condition for v in others if v.review == "dropped"),
            }
        )
        yield standard
        for variant in others:
            if variant.selected:
                kind = kinds.get(variant.condition, "")
                is_plain = kind == "natural" and variant.condition not in own
                yield _row(variant, standard, "" if is_plain else kind)


def write_frozen(path: str | Path, rows: Iterable[Wording]) -> None:
    with open(path, "w", encoding="utf-8", newline="\n") as out:
        out.writelines(row.model_dump_json(exclude_defaults=True) + "\n" for row in rows)


def read_asked(path: str | Path) -> list[Variant]:
    """The variants of a study's wordings.jsonl. Those that were asked are `selected`."""
    try:
        with open(path, encoding="utf-8-sig") as lines, collection_paused():
            return asked_in([Wording.model_validate_json(line) for line in lines if line.strip()])
    except (ValidationError, UnicodeError, KeyError):
        raise MedsensError(
            f"{path} is not as a study wrote it. To ask wordings of your own, move the file out "
            "of results/, and name it under `wordings`."
        ) from None


def asked_in(rows: Sequence[Wording]) -> list[Variant]:
    standards = {row.question_id: row for row in rows if row.frozen}
    return [variant for row in rows for variant in variants_of(row, standards[row.question_id])]


def _row(variant: Variant, standard: Wording, kind: Any) -> Wording:
    own = standard.options or {}
    family = variant.families[0] if len(variant.families) == 1 else ""
    edits = tuple(
        edit.model_dump(exclude_defaults=True, exclude={"family"} if family else None)
        for edit in variant.edits
    )
    is_whole = edits == _whole_text(family, standard.text, variant.text)
    labels = {letter: label for label, letter in variant.letters.items()}
    return Wording(
        question_id=variant.question_id,
        condition=variant.condition,
        family=family if is_whole or family != variant.condition else "",
        kind=kind,
        text=variant.text,
        options=_unless(variant.options, own),
        letters=_unless(variant.letters, letters_by_text(variant.options, own)),
        answer=_relabelled(variant.answer, labels),
        type=variant.type,
        instruction=_unless(variant.instruction, standard.instruction),
        passage=variant.context,
        history=variant.history,
        control=variant.is_control,
        edits=None if is_whole else edits,
        doubt="" if variant.accepted else variant.reason,
        detail="" if variant.accepted and variant.checked_by == "rules" else variant.detail,
        text_known=variant.reason != TEXT_UNKNOWN,
        wording_id=variant.id,
        **{name: getattr(variant, name) for name in _SAME_IN_BOTH},
    )


def _whole_text(family: str, original: str, text: str) -> tuple[dict[str, str], ...]:
    return ({"before": original, "after": text},) if family else ()


def _relabelled(answer: str | None, labels: Mapping[str, str]) -> str | None:
    if not (answer and labels):
        return answer
    return ",".join(sorted(labels[label] for label in answer.split(",")))


def _unless(value: Any, default: Any) -> Any:
    return None if value == default else value
