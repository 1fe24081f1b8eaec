"""Gives each reply that was made elsewhere the variant that it answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from medsens.conditions.baseline import BASELINES
from medsens.conditions.study import conditions_of
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.records import Question, Reply, Variant
from medsens.supplied.frozen import TEXT_UNKNOWN
from medsens.supplied.replies import SuppliedReply


def with_replies(
    own: Sequence[Variant],
    wordings: Sequence[Variant],
    supplied: Sequence[SuppliedReply],
    sample: Sequence[Question],
    config: Config,
) -> tuple[list[Variant], dict[str, list[Reply]]]:
    """A variant for each trial that a model had of a condition, and the replies that there are."""
    conditions = conditions_of(config)
    worded = defaultdict(list)
    for wording in wordings:
        worded[wording.question_id, wording.condition].append(wording)
    standards = {v.question_id: v for v in own if v.condition == "standard"}
    forms: dict[str, Variant] = {}
    asked_of: dict[str, list[str]] = defaultdict(list)
    replies: dict[str, list[Reply]] = defaultdict(list)

    for model, question, name, number, row in _trials(supplied, sample, config.models):
        standard = standards[question.id]
        if name == "standard":
            key = standard.id
        else:
            key = f"{question.id}/{name}/{number if name == 'repeat' else f'trial{number}'}"
        if key not in forms:
            if name in BASELINES:
                form = standard
            elif texts := worded.get((question.id, name)):
                form = _one_of(texts, number)
            elif known := conditions[name].as_supplied(question, standard):
                form = known.model_copy(update={"reason": TEXT_UNKNOWN})
            elif row is None:
                continue
            else:
                raise MedsensError(
                    f"{row.where}: under '{name}' the options or the right answer change, so this "
                    "reply cannot be graded by itself. Add its text, options and answer to a "
                    "`wordings` file, or give the condition another name."
                )
            forms[key] = form.model_copy(update={"id": key, "condition": name})
        asked_of[key].append(model)
        if row and (row.response is not None or row.finish_reason == "refused"):
            replies[model].append(
                Reply(
                    prompt_id=key,
                    text=row.response or "",
                    finish_reason=row.finish_reason,
                    refusal="marked as refused" if row.finish_reason == "refused" else "",
                    option_probs=row.option_probs,
                )
            )

    if live := [name for name in config.tested_models if name not in config.supplied.models]:
        for variant in own:
            forms[variant.id] = variant
            asked_of[variant.id] += live
    variants = [v.model_copy(update={"asked_of": tuple(asked_of[key])}) for key, v in forms.items()]
    return variants, replies


def _trials(
    supplied: Sequence[SuppliedReply], sample: Sequence[Question], models: Sequence[str]
) -> Iterator[tuple[str, Question, str, int, SuppliedReply | None]]:
    """Each question in each trial that a model had of a condition; None where its row is missing.

    The first unperturbed reply that exists is the standard one, and the others are its repeats.
    """
    rows: dict[tuple[str, str], dict[str, list[SuppliedReply]]] = {}
    for row in sorted(supplied, key=_trial_order):
        if row.model in models:
            name = "standard" if row.condition in BASELINES else row.condition
            rows.setdefault((row.model, name), defaultdict(list))[row.question_id].append(row)
    for (model, name), by_question in rows.items():
        numbers = sorted({row.number for given in by_question.values() for row in given})
        if name == "standard":
            numbers = list(range(max(map(len, by_question.values()))))
        for question in sample:
            given = by_question.get(question.id, [])
            placed = dict(enumerate(given)) if name == "standard" else {r.number: r for r in given}
            for number in numbers:
                as_name = "repeat" if name == "standard" and number else name
                yield model, question, as_name, number, placed.get(number)


def _trial_order(row: SuppliedReply) -> tuple[bool, bool, int]:
    return row.response is None, row.condition == "repeat", row.number


def _one_of(wordings: Sequence[Variant], trial: int) -> Variant:
    first = wordings[0]
    if any((one.options, one.answer) != (first.options, first.answer) for one in wordings):
        raise MedsensError(
            f"wordings: question '{first.question_id}' has several wordings under "
            f"'{first.condition}' with different options or answers, so its replies cannot be "
            "matched to them. Give each a condition of its own."
        )
    own = wordings[trial % len(wordings)]
    trials = {
        one.id: f"{one.question_id}/{one.condition}/trial{n}" for n, one in enumerate(wordings)
    }
    return own.model_copy(update={"against": trials.get(own.against, "")})
