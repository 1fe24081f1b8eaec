"""An upper bound on each model's calls and tokens, worked out before any variant is made."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from medsens.answers.prompt import opening_messages, render
from medsens.answers.table import ANSWER_TYPES
from medsens.attack.calls import attackable, most_calls
from medsens.check.report import Cost
from medsens.conditions import CONDITIONS, conditions_of
from medsens.conditions.written import judged_in, written_in
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models import open_backend
from medsens.perturb.levels import LEVELS
from medsens.records import Question
from medsens.supplied.replies import read_replies
from medsens.supplied.wordings import read_wordings
from medsens.validate.judge.calibration import cases

_CHARACTERS_PER_TOKEN = 4


def estimate_costs(config: Config, questions: Sequence[Question]) -> list[Cost]:
    costs = []
    if config.sensitivity:
        asked = [name for name in config.tested_models if name in config.called_models]
        costs += [_study_cost(config, name, questions) for name in asked]
        if config.grader:
            calls = sum(_grader_calls(config, name, questions) for name in asked)
            calls += _grader_calls_for_imports(config, questions)
            costs.append(Cost(config.grader, "grading", calls, None, None))
        costs += _writing_costs(config, len(questions))
    if config.medfuzz.enabled:
        attacks = most_calls(config, len(attackable(config, questions)))
        costs += [Cost(name, "MedFuzz", calls, None, None) for name, calls in attacks.items()]
    return costs


def duration_note(config: Config, costs: Sequence[Cost], downloads: Mapping[str, int]) -> str:
    """How long the models that run on this machine will take; a server's speed is not known."""
    seconds = []
    for cost in costs:
        spec = config.spec(cost.model)
        with suppress(MedsensError):  # the model's own check reports it
            seconds.append(open_backend(spec).seconds_for(cost.calls, downloads.get(spec.id)))
    if not any(seconds):
        return ""
    minutes = max(1, round(sum(filter(None, seconds)) / 60))
    time = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes} minute{'s' * (minutes > 1)}"
    note = f"The local models will take about {time} here, or less if replies are in the cache."
    quick = " For a first try of a few minutes, add --configfile config/smoke.yaml."
    return note if config.study == "smoke" or minutes < 10 else note + quick


def _writing_costs(config: Config, questions: int) -> Iterator[Cost]:
    settings = config.perturb
    if settings.paraphraser and (written := written_in(config)):
        calls = questions * sum(condition.most_calls(config)[0] for condition in written)
        yield Cost(settings.paraphraser, "paraphrases", calls, None, None)
    if settings.judge and (judged := judged_in(config)):
        calibration = 2 * len(cases(any(condition.translates for condition in judged)))
        calls = questions * sum(condition.most_calls(config)[1] for condition in judged)
        yield Cost(settings.judge, "judging", calibration + calls, None, None)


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


def _grader_calls(config: Config, name: str, questions: Sequence[Question]) -> int:
    return sum(
        own * ANSWER_TYPES[question.type].grader_calls(question) + free
        for question, own, free in _most_replies(config, name, questions)
    )


def _grader_calls_for_imports(config: Config, questions: Sequence[Question]) -> int:
    """At least one a reply, since a choice may have been asked without its options."""
    each = {q.id: max(1, ANSWER_TYPES[q.type].grader_calls(q)) for q in questions}
    return sum(each.get(row.question_id, 0) for row in read_replies(config.replies, config.read))


def _study_cost(config: Config, name: str, questions: Sequence[Question]) -> Cost:
    spec = config.spec(name)
    opening = sum(len(message.content) for message in opening_messages(spec, config.instruction))
    calls = characters = 0
    for question, own, free in _most_replies(config, name, questions):
        turn = render(config.instruction, question.question, question.options, question.context)
        calls += own + free
        characters += (own + free) * (opening + len(turn))
    reply_tokens = calls * spec.max_new_tokens
    return Cost(name, "the study", calls, characters // _CHARACTERS_PER_TOKEN, reply_tokens)
