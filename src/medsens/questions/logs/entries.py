"""What the tools' logs have in common."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from medsens.answers.table import plain_type
from medsens.answers.types.select_all import SelectAll
from medsens.errors import MedsensError
from medsens.questions.options import LETTERS, Options, lettered
from medsens.questions.rows import as_json
from medsens.questions.typed import CHOICE, option_answer
from medsens.records import Question


class Entry(NamedTuple):
    where: str
    question: Question  # as it was asked
    trial: str
    response: str
    finish: str  # in the tool's own word; "error" for a call that failed
    option_probs: dict[str, float] | None = None


class Log(NamedTuple):
    model: str
    task: str
    entries: list[Entry]


def asked(
    where: str, options: Sequence[str], targets: Sequence[str], several: bool = False, **texts: Any
) -> Question:
    """`targets` are the right options' letters or texts, or without options, the accepted texts."""
    targets, texts = as_json([x.strip() for x in targets if x.strip()]), as_json(texts)
    try:
        if not targets:
            raise MedsensError("it has no target, so nothing could be scored.")
        if not options:
            kind = plain_type(targets[0])
            key = {"answer": kind.gold(targets[0], {}), "alternatives": targets[1:]}
            return Question(**texts, **key, options={}, type=kind.name)
        if len(options) > len(LETTERS):
            raise MedsensError(f"it has {len(options)} options, over the limit of {len(LETTERS)}.")
        shown = lettered(as_json([text.strip() for text in options]))
        listed = Options(list(shown.values()))
        letters = {x if x in shown else option_answer(SelectAll.name, x, listed) for x in targets}
    except MedsensError as fault:
        raise MedsensError(f"{where}: {fault}") from None
    answer = ",".join(sorted(letters))
    name = SelectAll.name if several or "," in answer else CHOICE
    return Question(**texts, options=shown, answer=answer, type=name)
