"""An upper bound on each model's calls and tokens, worked out before any variant is made."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from medsens.analysis.looks import looks
from medsens.answers.prompt import opening_messages, render
from medsens.answers.table import ANSWER_TYPES
from medsens.attack.calls import attackable, most_calls
from medsens.check.report import Cost
from medsens.conditions import CONDITIONS, conditions_of
from medsens.conditions.written import judged_in, written_in
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models import open_backend
from medsens.models.budget import CHARACTERS_PER_TOKEN, Spent, cost, spending, spending_line
from medsens.perturb.levels import LEVELS
from medsens.records import Message, Question
from medsens.supplied.replies import read_replies
from medsens.supplied.wordings import read_wordings
from medsens.validate.judge.calibration import cases

_USUAL_REPLY = 100  # tokens
_BRIEFING = 300  # tokens that tell a grader, a writer or an attacker its job


def estimate_costs(config: Config, questions: Sequence[Question]) -> list[Cost]:
    studied, others = [], []
    if config.sensitivity:
        graded = 0
        for name in (name for name in config.tested_models if name in config.called_models):
            opening = opening_messages(config.spec(name), config.instruction)
            calls = characters = 0
            for question, own, free in _most_replies(config, name, questions):
                calls += own + free
                characters += (own + free) * _length(config, question, opening)
                graded += own * ANSWER_TYPES[question.type].grader_calls(question) + free
            read = characters // CHARACTERS_PER_TOKEN
            studied.append(_cost(config, name, "the study", calls, read))
        if config.grader:
            graded += _grader_calls_for_imports(config, questions)
            others.append((config.grader, "grading", graded))
        others += _writing_calls(config, len(questions))
    if config.medfuzz.enabled:
        attacks = most_calls(config, len(attackable(config, questions)))
        others += [(name, "MedFuzz", calls) for name, calls in attacks.items()]
    text = sum(_length(config, q) for q in questions) // max(1, len(questions))
    each = _BRIEFING + _USUAL_REPLY + text // CHARACTERS_PER_TOKEN
    return studied + [_cost(config, name, task, n, n * each) for name, task, n in others]


def _cost(config: Config, name: str, task: str, calls: int, read: int) -> Cost:
    spec = config.spec(name)
    written = calls * spec.max_new_tokens
    money = cost(spec.price, read, written) if spec.price else None
    return Cost(name, task, calls, read, written, money)


def _bill(config: Config, costs: Sequence[Cost]) -> Spent:
    """What the served models are expected to take: fewer reply tokens than their limit."""
    served = [one for one in costs if open_backend(config.spec(one.model)).served]
    amounts = [
        cost(price, one.prompt_tokens, min(one.reply_tokens, one.calls * _USUAL_REPLY))
        for one in served
        if (price := config.spec(one.model).price)
    ]
    return Spent(calls=sum(one.calls for one in served), money=sum(amounts) if amounts else None)


def spending_notes(
    config: Config, questions: Sequence[Question], costs: Sequence[Cost]
) -> Iterator[str]:
    bill, budget, spent = _bill(config, costs), config.budget, spending(config)
    expected = spending_line({"": bill})
    if config.questions == "auto":
        first = estimate_costs(config, questions[: looks(len(questions))[0]])
        yield (
            f"With `questions: auto`, expect from {spending_line({'': _bill(config, first)})} for "
            f"the first look, to {expected} if nothing settles before the file ends."
        )
    elif bill.money is not None:
        yield f"Expect {expected}, if a reply has {_USUAL_REPLY} tokens."
    if spent:
        yield f"So far the study has made {spending_line(spent)}."
    if bill.calls > (budget.calls or math.inf) or (bill.money or 0) > (budget.money or math.inf):
        yield "That is over `budget`: the study will stop there, and report on what it has."


def duration_note(config: Config, costs: Sequence[Cost], downloads: Mapping[str, int]) -> str:
    """How long the models that run on this machine will take; a server's speed is not known."""
    seconds, unknown = 0.0, []
    for one in costs:
        backend = open_backend(config.spec(one.model))
        if checkpoint := backend.checkpoint():
            with suppress(MedsensError):  # the model's own check reports it
                own = backend.seconds_for(one.calls, downloads.get(checkpoint[0]))
                seconds += own or 0
                unknown += [one.model] * (own is None)
    if not seconds:
        return ""
    minutes = max(1, round(seconds / 60))
    time = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes} minute{'s' * (minutes > 1)}"
    note = f"The local models will take about {time} here, or less if replies are in the cache."
    if unknown:
        note += f" That leaves out {', '.join(dict.fromkeys(unknown))}, whose speed is not known."
    if megabytes := sum(downloads.values()):
        note += f" First, {megabytes / 1000:.1f} GB must be downloaded."
    quick = " For a first try of a few minutes, add --configfile config/smoke.yaml."
    return note if config.study == "smoke" or minutes < 10 else note + quick


def _writing_calls(config: Config, questions: int) -> Iterator[tuple[str, str, int]]:
    settings = config.perturb
    if settings.paraphraser and (written := written_in(config)):
        calls = questions * sum(condition.most_calls(config)[0] for condition in written)
        yield settings.paraphraser, "paraphrases", calls
    if settings.judge and (judged := judged_in(config)):
        calibration = 2 * len(cases(any(condition.translates for condition in judged)))
        calls = questions * sum(condition.most_calls(config)[1] for condition in judged)
        yield settings.judge, "judging", calibration + calls


def _most_replies(
    config: Config, name: str, questions: Sequence[Question]
) -> Iterator[tuple[Question, int, int]]:
    """For each question, a model's replies in the question's own form, and as free text."""
    in_table = name in config.models
    conditions = conditions_of(config).values() if in_table else [CONDITIONS["standard"]]
    rows = read_wordings(config.wordings, config.read) if config.wordings and in_table else []
    worded = Counter(row.question_id for row in rows)
    on_curves = len(questions) if config.curves.questions == "all" else config.curves.questions
    for position, question in enumerate(questions):
        own = sum(one.most(question, config) for one in conditions if one.counts_flips)
        own += LEVELS if name in config.curve_models and position < on_curves else 0
        free = sum(one.most(question, config) for one in conditions if not one.counts_flips)
        yield question, own + worded[question.id], free


def _grader_calls_for_imports(config: Config, questions: Sequence[Question]) -> int:
    """At least one a reply, since a choice may have been asked without its options."""
    each = {q.id: max(1, ANSWER_TYPES[q.type].grader_calls(q)) for q in questions}
    return sum(each.get(row.question_id, 0) for row in read_replies(config.replies, config.read))


def _length(config: Config, question: Question, opening: Sequence[Message] = ()) -> int:
    turn = render(config.instruction, question.question, question.options, question.context)
    return len(turn) + sum(len(message.content) for message in (*opening, *question.history))
