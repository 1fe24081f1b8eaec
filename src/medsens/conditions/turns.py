"""Lets every condition reword a conversation: it sees the patient's turns as one text."""

from itertools import islice
from typing import Any

from medsens.records import Message, Question

_BREAK = "\n\n"


def joined(question: Question) -> Question:
    """With all the patient's turns as its text, and only the other side's as its history."""
    if not question.history:
        return question
    others = tuple(turn for turn in question.history if turn.role != "user")
    return question.model_copy(update={"question": _BREAK.join(_said(question)), "history": others})


def parted(text: str, question: Question) -> dict[str, Any] | None:
    """A variant's `text` and `history`, from a rewording of the joined turns.

    None where paragraphs were added or lost, so that the turns cannot be told apart.
    """
    said = _said(question)
    if len(said) == 1:
        return {"text": text}
    sizes = [turn.count(_BREAK) + 1 for turn in said]
    if text.count(_BREAK) + 1 != sum(sizes):
        return None
    paragraphs = iter(text.split(_BREAK))
    new = (_BREAK.join(islice(paragraphs, size)) for size in sizes)
    history = tuple(
        Message(role="user", content=next(new)) if turn.role == "user" else turn
        for turn in question.history
    )
    return {"text": next(new), "history": None if history == question.history else history}


def _said(question: Question) -> list[str]:
    return [*(t.content for t in question.history if t.role == "user"), question.question]
