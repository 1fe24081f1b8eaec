"""Joins the variants that a study made to the wordings, replies and reviews that it was given."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from medsens.conditions import conditions_of
from medsens.conditions.baseline import BASELINES, is_sent, unperturbed, whole_pairs
from medsens.conditions.review import review_folder, reviewed
from medsens.conditions.turns import joined
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.runs import RunRecord
from medsens.perturb.base import standard_variant
from medsens.records import Question, Reply, Variant
from medsens.supplied.frozen import TEXT_UNKNOWN
from medsens.supplied.replies import SuppliedReply, check_ids, read_replies
from medsens.supplied.wordings import as_variants, logged_wordings, read_wordings, shipped_wordings


def gather(
    made: Sequence[Variant],
    everything: Sequence[Question],
    sample: Sequence[Question],
    config: Config,
) -> tuple[list[Variant], dict[str, list[Reply]]]:
    """Every variant of the sample, asked or not, and the imported replies by model."""
    given = _wordings(everything, sample, config)
    standards = {q.id: standard_variant(q, config.instruction) for q in sample}
    standards |= {v.question_id: v for v in given if v.condition == "standard"}
    given = [
        v for v in given if v.condition not in BASELINES and is_sent(v, standards[v.question_id])
    ]
    taken = {(v.question_id, v.condition) for v in given}  # these take the place of the study's own
    variants = [v for standard in standards.values() for v in unperturbed(standard, config)]
    baselines = list(variants)
    variants += (
        v
        for v in made
        if v.condition not in BASELINES and (v.question_id, v.condition) not in taken
    )

    def settled(own: list[Variant]) -> list[Variant]:
        return whole_pairs(reviewed(own, review_folder(config.study), sample, config.read.encoding))

    variants = settled(variants + given)
    if not config.replies:
        return variants, {}

    supplied = check_ids(read_replies(config.replies, config.read), everything)
    before = [v for v in _logged(supplied, everything, config) if v.question_id in standards]
    before = list({v.id: v for v in (*before, *given) if v.review != "dropped"}.values())
    after = settled(baselines + before)[len(baselines) :]
    answered = {(reply.question_id, reply.condition) for reply in supplied}
    for old, new in zip(before, after, strict=True):
        if old.review != new.review == "corrected" and (old.question_id, old.condition) in answered:
            raise MedsensError(
                f"A review corrects a wording of question '{old.question_id}' under "
                f"'{old.condition}', which an imported reply has answered. Drop it; or if the "
                "reply is to the corrected text, put that text in `wordings`."
            )
    return _with_replies(variants, after, supplied, sample, config)


def _wordings(
    everything: Sequence[Question], sample: Sequence[Question], config: Config
) -> list[Variant]:
    if not config.wordings:
        return []
    rows = read_wordings(config.wordings, config.read)
    sampled = {question.id: question for question in sample}
    kinds = {name: one.kind for name, one in conditions_of(config).items()}
    kinds |= {"levels": "natural"} if config.curve_models else {}
    variants = [
        variant
        for variant in as_variants(rows, everything, config.instruction)
        if variant.question_id in sampled and variant.condition in kinds
    ]
    frozen = {row.wording_id for row in rows}
    return [
        v
        if v.id in frozen
        or not v.selected
        or kinds[v.condition] == "responsive"
        or shipped_wordings(config.wordings)
        else _guarded(v, sampled[v.question_id], config)
        for v in variants
    ]


def _guarded(wording: Variant, question: Question, config: Config) -> Variant:
    from medsens.validate.judge.guards import caught  # a frozen set loads no meaning check

    found = caught(joined(question).question, joined(wording.asked(question)).question)
    if not found:
        return wording
    return wording.model_copy(
        update=found[0]._asdict() | {"selected": not config.drop_rejected_wordings}
    )


def _logged(
    supplied: Sequence[SuppliedReply], everything: Sequence[Question], config: Config
) -> list[Variant]:
    logged = as_variants(logged_wordings(supplied), everything, config.instruction)
    for wording in logged:
        changes = config.supplied.conditions.get(wording.condition) == "responsive"
        if wording.answer is not None and not (changes or wording.type):
            raise MedsensError(
                f"replies: the log of '{wording.condition}' has another right answer to question "
                f"'{wording.question_id}' than the question set. If that is meant, list the "
                "condition's texts and answers in a `wordings` file."
            )
    return logged


def _with_replies(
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


def supplied_run(name: str, config: Config) -> RunRecord:
    digests = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in (Path(source.file).expanduser() for source in config.replies)
    }
    return RunRecord(
        id=name,
        backend="supplied",
        revision=None,
        dtype=None,
        identity={"files": digests},
        hardware=[],
        calls=0,
        cache_hits=0,
        seconds=0,
    )
