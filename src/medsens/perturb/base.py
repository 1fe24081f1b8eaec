"""A question's unperturbed variant, and the variants derived from it."""

from collections.abc import Iterable
from typing import Any, Literal

from medsens.answers.table import ANSWER_TYPES
from medsens.perturb.edits import Rewrite
from medsens.records import Question, Variant

Field = Literal["question", "instruction"]


def standard_variant(question: Question, instruction: str) -> Variant:
    return Variant(
        id=f"{question.id}/standard",
        question_id=question.id,
        condition="standard",
        instruction=ANSWER_TYPES[question.type].instruction(instruction, question),
        text=question.question,
        options=question.options,
        letters={letter: letter for letter in question.options},
    )


def derive(standard: Variant, condition: str, key: str | int, **changes: Any) -> Variant:
    name = f"{standard.question_id}/{condition}/{key}"
    return standard.model_copy(update={"id": name, "condition": condition, **changes})


def reworded(
    standard: Variant, condition: str, key: str | int, rewrite: Rewrite, field: Field = "question"
) -> Variant:
    """A variant edits the stem or the instruction, never both, so that a flip has one cause."""
    if field == "question":
        return derive(standard, condition, key, text=rewrite.text, edits=rewrite.edits)
    edits = tuple(edit.model_copy(update={"field": field}) for edit in rewrite.edits)
    return derive(standard, condition, key, instruction=rewrite.text, edits=edits)


def text_of(variant: Variant, field: Field) -> str:
    return variant.text if field == "question" else variant.instruction


def distinct(rewrites: Iterable[Rewrite], original: str) -> list[Rewrite]:
    """The first rewrite to each new text."""
    by_text: dict[str, Rewrite] = {}
    for rewrite in rewrites:
        if rewrite.text != original:
            by_text.setdefault(rewrite.text, rewrite)
    return list(by_text.values())
