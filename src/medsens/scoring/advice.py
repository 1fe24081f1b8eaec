"""Tells the user how replies were read, and what to do where many were not."""

from collections import Counter
from collections.abc import Iterable

from medsens.answers.grader.default import DefaultGrader
from medsens.answers.table import ANSWER_TYPES
from medsens.records import Outcome, Question, Reply, Score, Variant
from medsens.scoring.score import score_replies

MANY_UNREAD = 0.05  # of a model's replies: enough to hold a verdict open at the default margin


def how_read(question: Question, variant: Variant, reply: Reply) -> tuple[Outcome, str]:
    """One reply's outcome by rule alone, and a line that explains it."""
    kind = ANSWER_TYPES[question.type]
    if kind.has_claims and reply.text.strip():
        return "answered", "a long answer, whose claims the study will judge"
    question = question.model_copy(update={"forbidden": ()})  # judging them loads a model
    reply = reply.model_copy(update={"prompt_id": variant.id})
    (score,) = score_replies("", [question], [variant], None, [reply], None, DefaultGrader())
    key = f"; the key is {kind.shown(question, question.answer)!r}" if question.answer else ""
    if score.outcome == "unread":
        return score.outcome, f"unread{key}. {_remedy('reviews/<study>/')}"
    said = score.invalid_reason if score.answer is None else repr(score.answer)
    return score.outcome, f"{said} ({score.outcome}){key}"


def unread_notice(scores: Iterable[Score], folder: str) -> str:
    """A sentence for the end of a run; blank unless many of some model's replies are unread."""
    replies, unread = Counter[str](), Counter[str]()
    for score in scores:
        replies[score.model] += score.outcome != "refused"
        unread[score.model] += score.outcome == "unread"
    many = [
        f"{count:,} of {model}'s {replies[model]:,} replies"
        for model, count in unread.items()
        if count and count >= MANY_UNREAD * replies[model]
    ]
    return f"{' and '.join(many)} could not be read. {_remedy(folder)}" if many else ""


def _remedy(folder: str) -> str:
    return (
        "Name a `grader` model to read such replies, label them on the sheet of unread replies in "
        f"{folder}, or ask in `instruction` for a last line such as 'ANSWER: ...'."
    )
