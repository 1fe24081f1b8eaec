"""Reads replies that a model gave elsewhere, from tables and from other tools' logs."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from medsens.config.questions import ReadSettings, ReplySource
from medsens.errors import MedsensError
from medsens.files.tables import column_key
from medsens.files.text import notice
from medsens.questions.answers import plain_text
from medsens.questions.logs import is_log, read_log
from medsens.questions.logs.entries import Log
from medsens.questions.rows import Row, as_json, as_text, each, quoted
from medsens.records import Question
from medsens.supplied.rows import STANDARD, QuestionIndex, Spellings, as_typed, rows_by_field

Finish = Literal["stop", "length", "unknown", "refused", "choice"]

_COLUMNS = {
    "model": "model modelname modelid",
    "response": "response reply modelresponse modelreply output modeloutput completion",
    "trial": "trial run repeat replicate epoch",
    "finish_reason": "finishreason stopreason",
}
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("", "unknown"), "unknown"),
    **dict.fromkeys(("stop", "end_turn", "stop_sequence", "eos", "eos_token"), "stop"),
    **dict.fromkeys(("complete", "completed"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length", "max_output_tokens"), "length"),
    **dict.fromkeys(("refused", "refusal", "content_filter", "safety"), "refused"),
    **dict.fromkeys(("prohibited_content", "recitation", "blocklist"), "refused"),
    "choice": "choice",
}
_FAILED = ("error", "failed", "timeout")
_NO_VALUE = ("NA", "<NA>", "#N/A", "NaN", "nan", "NULL", "null")  # as R, pandas and SQL write it
_FORMULA_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!", "#SPILL!")


class SuppliedReply(NamedTuple):
    question_id: str
    model: str
    condition: str
    trial: str  # "0" where the file has none
    response: str | None  # None for a call that is missing, failed or was refused
    where: str  # the file and row, for messages
    finish_reason: Finish = "unknown"
    option_probs: dict[str, float] | None = None  # by label as shown
    asked: Question | None = None  # as a log has it
    number: int = 0  # of its trial, from 0; trial n answers a question's nth wording


def read_replies(sources: Sequence[ReplySource], read: ReadSettings) -> list[SuppliedReply]:
    """Every file's replies, in order. Their ids are as written until check_ids has seen them."""
    models, conditions = Spellings(), Spellings(STANDARD)
    replies: list[SuppliedReply] = []

    def named(source: ReplySource, reply: SuppliedReply) -> SuppliedReply:
        model = models(source.model or reply.model, "model")
        condition = conditions(source.condition or reply.condition, "condition")
        return reply._replace(model=model, condition=condition)

    for source in sources:
        given = _from_log(source) if is_log(source.file) else _from_table(source, read)
        replies += each(given, partial(named, source))
    answered = {reply[:4] for reply in replies if reply.response is not None}
    # A call that failed may have been made again.
    replies = [r for r in replies if r.response is not None or r[:4] not in answered]
    _refuse_repeats(replies)
    _require_standard(replies)
    return _numbered(replies)


def _numbered(replies: Sequence[SuppliedReply]) -> list[SuppliedReply]:
    """By the trial's label, so that one that failed or is missing moves no other."""
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, reply in enumerate(replies):
        groups[reply.model, reply.condition].append(at)
    numbers = {}
    for group in groups.values():
        group.sort(key=lambda at: (len(replies[at].trial), replies[at].trial))
        labels = {label: n for n, label in enumerate({replies[at].trial: None for at in group})}
        if all(label.isdecimal() and len(label) < 4 for label in labels):
            labels = {label: int(label) - ("0" not in labels) for label in labels}
        seen: Counter[str] = Counter()
        for at in group:
            numbers[at] = seen[replies[at].question_id]
            seen[replies[at].question_id] += 1
        # Labels that each call has to itself, such as times, give only an order.
        if len(labels) <= max(2 * max(seen.values()), 10):
            numbers |= {at: labels[replies[at].trial] for at in group}
    return [reply._replace(number=numbers[at]) for at, reply in enumerate(replies)]


def check_ids(
    replies: Sequence[SuppliedReply], questions: Sequence[Question]
) -> list[SuppliedReply]:
    """The replies, with their ids as the questions have them. Pass the whole set, not a sample."""
    index = QuestionIndex(questions)
    owners = {trait: question.id for question in questions for trait in _traits(question)}

    def match(reply: SuppliedReply) -> SuppliedReply:
        question = index.find(reply.question_id)
        if reply.asked:
            _check_logged(reply.asked, reply.condition, question, owners)
        if reply.response in _NO_VALUE and _marks_no_value(reply, question):
            notice(
                f"replies: a response of {reply.response} is read as a call that is missing. "
                "If the model did write that, put stop under finish_reason."
            )
            reply = reply._replace(response=None)
        return reply._replace(question_id=question.id)

    matched = each(replies, match)
    _refuse_repeats(matched)
    return matched


def _marks_no_value(reply: SuppliedReply, question: Question) -> bool:
    """NA may also be noradrenaline."""
    answers = (*question.options.values(), question.answer, *question.alternatives)
    is_answer = plain_text(reply.response or "") in map(plain_text, answers)
    return reply.finish_reason == "unknown" and not is_answer


def standard_log(sources: Sequence[ReplySource]) -> str | None:
    """The first log of the standard condition, whose questions `dataset` may default to."""
    for source in sources:
        if is_log(source.file) and _condition(source).casefold() == STANDARD:
            return source.file
    return None


def _condition(source: ReplySource, log: Log | None = None) -> str:
    """A log is named after its task, unless its owner has renamed it."""
    stem = Path(source.file).stem
    if source.condition or not re.search(r"\d{4}-\d\d-\d\dT", stem):
        return source.condition or stem
    return (log or read_log(source.file)).task


def _traits(question: Question) -> set[Any]:
    return {plain_text(question.question), frozenset(question.options.values())} - {frozenset()}


def _check_logged(asked: Question, name: str, question: Question, owners: dict[Any, str]) -> None:
    """A log's ids may be mere positions, and its letters are those of its own options."""
    if others := sorted(owners[x] for x in _traits(asked) - _traits(question) if x in owners):
        raise MedsensError(
            f"its id is {quoted(question.id)}, but it asks question {quoted(others[0])}. The logs "
            "must list the same questions in the same order, or give them ids."
        )
    shown, own = ([*map(plain_text, x.options.values())] for x in (asked, question))
    if name == STANDARD and shown != own:
        raise MedsensError(
            f"its options are not those of question {quoted(question.id)}, in their order. Set "
            "`dataset` to this log, or if it shuffles them, give it a condition of its own."
        )


def _from_log(source: ReplySource) -> Iterator[SuppliedReply]:
    log = read_log(source.file)
    name = _condition(source, log)
    for where, asked, trial, text, finish, probs in log.entries:
        response, reason = _outcome(text.strip(), finish if finish in _FINISHES else "error")
        yield SuppliedReply(asked.id, log.model, name, trial, response, where, reason, probs, asked)


def _from_table(source: ReplySource, read: ReadSettings) -> list[SuppliedReply]:
    unnamed = [field for field in ("model", "condition") if not getattr(source, field)]
    path = str(Path(source.file).expanduser())
    return each(rows_by_field(path, _COLUMNS, [*unnamed, "response"], read), _reply)


def _reply(row: Row) -> SuppliedReply:
    question_id, model, condition, trial, finish = (
        as_text(row.fields.get(field), f"the {field}")
        for field in ("question_id", "model", "condition", "trial", "finish_reason")
    )
    response, reason = _outcome(_response(row.fields["response"]), finish)
    next_row = rf"\n(?:\S*[,;\t])?{re.escape(model)}[,;\t]\S+[,;\t]"
    if response and model and re.search(next_row, response):
        raise MedsensError("its response holds whole rows. Close its quotation mark.")
    trial = as_typed(trial) or "0"
    return SuppliedReply(question_id, model, condition, trial, response, row.where, reason)


def _response(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict | list):  # a JSON reply that was stored parsed
        return json.dumps(as_json(value), ensure_ascii=False) if value else ""
    if value in _FORMULA_ERRORS:
        raise MedsensError(
            f"the response is {value}, so a spreadsheet took the reply for a formula. Format the "
            "column as Text, and paste the reply again."
        )
    if type(value) is str:  # a model's text may be long, or hold a broken character
        return str(as_json(value)).strip()
    return as_text(value, "the response")


def _outcome(text: str, finish: str) -> tuple[str | None, Finish]:
    """A blank is a call that failed, unless its finish reason shows that the model said nothing."""
    key = column_key(finish) if finish else ""
    if key in _FAILED:
        return None, "unknown"
    if key not in _FINISHES:
        raise MedsensError(
            f"the finish_reason is {quoted(finish)}. Write stop, length, refused or error."
        )
    reason = _FINISHES[key]
    is_reply = reason in ("stop", "length") or (text and reason != "refused")
    return text if is_reply else None, reason


def _refuse_repeats(replies: Sequence[SuppliedReply]) -> None:
    first: dict[tuple[str, ...], SuppliedReply] = {}

    def check(reply: SuppliedReply) -> None:
        if (earlier := first.setdefault(reply[:4], reply)) is not reply:
            raise MedsensError(
                f"it repeats {earlier.where} (question {quoted(reply.question_id)}, model "
                f"{quoted(reply.model)}, condition {quoted(reply.condition)}). Remove one, or "
                "number them in a `trial` column."
            )

    each(replies, check)


def _require_standard(replies: Sequence[SuppliedReply]) -> None:
    answered = {r.model for r in replies if r.condition == STANDARD and r.response is not None}
    if lacking := next((reply for reply in replies if reply.model not in answered), None):
        has = dict.fromkeys(
            r.condition for r in replies if r.model == lacking.model and r.response is not None
        )
        raise MedsensError(
            f"{lacking.where}: the model {quoted(lacking.model)} has no reply in the condition "
            f"'{STANDARD}', so there is nothing to compare with (it has: "
            f"{', '.join(has)[:200] or 'blanks alone'}). Call its unperturbed replies '{STANDARD}'."
        )
