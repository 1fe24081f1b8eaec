"""Proposes each condition's candidates, judges them, and selects those that models are asked."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from pydantic import TypeAdapter

from medsens.conditions.base import Condition
from medsens.conditions.rewording.base import Rewording
from medsens.conditions.table import CONDITIONS, conditions_of
from medsens.conditions.tools import Tools
from medsens.conditions.workers import for_each
from medsens.memory import collection_paused
from medsens.perturb.base import derive, standard_variant
from medsens.perturb.levels import LevelPlan, build_levels, plan_levels
from medsens.records import Question, Variant, Verdict
from medsens.seeds import seeded

QUOTED = re.compile(r'"[^"]*"')
_VARIANTS = TypeAdapter(list[Variant])


def candidates(question: Question, condition: Condition, tools: Tools) -> Iterable[Variant]:
    """They depend on the question and the seed, and on no other condition."""
    if not _suits(question, condition, tools):
        return ()
    rng = seeded(tools.config.seed, question.id, condition.name)
    standard = standard_variant(question, tools.config.instruction)
    return condition.make(question, standard, tools, rng)


def propose(question: Question, tools: Tools) -> list[Variant]:
    conditions = conditions_of(tools.config).values()
    return [variant for one in conditions for variant in candidates(question, one, tools)]


def level_plan(question: Question, tools: Tools) -> LevelPlan:
    config = tools.config
    rng = seeded(config.seed, question.id, "levels")
    if not tools.is_english(question):
        return LevelPlan(question_id=question.id, steps=())
    if not config.perturb.edits_stem:
        sites = tools.lexical.sites(standard_variant(question, config.instruction).instruction, rng)
        return plan_levels(question.id, "instruction", sites, rng)
    sites = tools.lexical.sites(question.question, rng, list(question.options.values()))
    return plan_levels(question.id, "question", sites, rng)


def propose_all(tools: Tools, workers: int = 1) -> tuple[list[Variant], list[LevelPlan]]:
    """The sample's candidates, and a plan of levels for each question that the curves show."""
    config = tools.config
    last = None if config.curves.questions == "all" else config.curves.questions
    on_curves = {question.id for question in tools.sample[:last] if config.curve_models}

    def work(question: Question) -> tuple[list[Variant], list[LevelPlan]]:
        plans = [level_plan(question, tools)] if question.id in on_curves else []
        return propose(question, tools), plans

    loads = _loads(tools)
    made = for_each(tools.sample, work, workers, "perturb", lambda: [load() for load in loads])
    return [v for own, _ in made for v in own], [plan for _, own in made for plan in own]


def judge(candidate: Variant, standard: Variant, tools: Tools) -> Variant:
    condition = (CONDITIONS | conditions_of(tools.config))[candidate.condition]
    keys = [sorted(QUOTED.findall(variant.instruction)) for variant in (standard, candidate)]
    if keys[0] != keys[1]:
        verdict = Verdict(False, "json_keys", "The instruction's quoted keys changed.")
    else:
        verdict = condition.check(candidate, standard, tools)
    checked_by = ""
    if verdict.accepted and isinstance(condition, Rewording):
        checked_by = condition.checked_by(candidate, verdict, tools)
    return candidate.model_copy(update=verdict._asdict() | {"checked_by": checked_by})


def select_variants(
    proposed: Iterable[Variant], plans: Iterable[LevelPlan], tools: Tools, workers: int = 1
) -> list[Variant]:
    """Every variant with its verdict, question by question; rejected ones are kept."""
    conditions = conditions_of(tools.config)
    # They wait as JSON. As objects they are six times as large, and a fork copies what it reads.
    candidates_of = defaultdict(list)
    for candidate in proposed:
        candidates_of[candidate.question_id].append(candidate.model_dump_json())
    plan_of = {plan.question_id: plan for plan in plans}

    def check(question: Question) -> tuple[bytes, bytes]:
        standard = standard_variant(question, tools.config.instruction)
        judged = [
            judge(candidate, standard, tools)
            for candidate in map(Variant.model_validate_json, candidates_of[question.id])
            if _suits(question, conditions[candidate.condition], tools)
        ]
        levels = []
        if plan := plan_of.get(question.id):
            built = build_levels(standard, plan, tools.meaning.judge)
            passed = {"checked_by": tools.meaning.name}
            levels = [v.model_copy(update=passed) if v.accepted else v for v in built]
        return _VARIANTS.dump_json(judged), _VARIANTS.dump_json(levels)

    def rank(question: Question) -> bytes:
        standard = standard_variant(question, tools.config.instruction)
        asked = standard.model_copy(update={"accepted": True, "selected": True})
        variants = [asked, derive(asked, "repeat", 1)] if tools.config.repeat else [asked]
        judged, levels = map(_VARIANTS.validate_json, checked[question.id])
        return _VARIANTS.dump_json(variants + _select(standard, judged, tools) + levels)

    verdicts = for_each(tools.sample, check, workers, "validate", *_loads(tools))
    checked = {question.id: own for question, own in zip(tools.sample, verdicts, strict=True)}
    ranked = for_each(tools.sample, rank, workers, "rank")
    with collection_paused():
        return [variant for own in ranked for variant in _VARIANTS.validate_json(own)]


def _suits(question: Question, condition: Condition, tools: Tools) -> bool:
    return not condition.needs_english or tools.is_english(question)


def _loads(tools: Tools) -> list[Callable[[], None]]:
    """What is worth loading before the workers fork: for the rules, then for the encoder."""
    conditions = conditions_of(tools.config).values()
    if tools.config.curve_models or any(condition.needs_english for condition in conditions):
        all(map(tools.is_english, tools.sample))  # so that one process warns
    rewords = tools.config.curve_models or any(condition.rewords for condition in conditions)
    return [tools.load_rules, tools.import_encoders] if rewords else []


def _select(standard: Variant, judged: list[Variant], tools: Tools) -> list[Variant]:
    conditions = conditions_of(tools.config)
    final = {variant.id: variant for variant in judged}
    for name, condition in conditions.items():
        accepted = [v for v in judged if v.accepted and v.condition == name]
        if not accepted:
            continue
        if isinstance(condition, Rewording):
            ranked = condition.contenders(accepted, tools.config)
            cosines = tools.similarities(standard.text, [variant.text for variant in ranked])
            for variant, cosine in zip(ranked, cosines, strict=True):
                final[variant.id] = variant.model_copy(update={"similarity": cosine})
        chosen = condition.choose([final[variant.id] for variant in accepted], tools.config)
        final |= {v.id: v.model_copy(update={"selected": True}) for v in chosen}
    return list(final.values())
