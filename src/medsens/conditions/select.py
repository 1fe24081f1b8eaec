"""Makes each condition's candidates, judges them, and selects those that models are asked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pydantic import TypeAdapter

from medsens.conditions.base import Condition
from medsens.conditions.baseline import is_sent, unperturbed, whole_pairs
from medsens.conditions.study import conditions_of, makes_levels, needs_rules
from medsens.conditions.table import CONDITIONS
from medsens.conditions.tools import Tools
from medsens.conditions.turns import joined, parted
from medsens.conditions.workers import for_each
from medsens.memory import collection_paused
from medsens.perturb.base import Field, standard_variant, text_of
from medsens.perturb.levels import build_levels, in_order
from medsens.records import Question, Variant, Verdict
from medsens.seeds import seeded

QUOTED = re.compile(r'"[^"]*"')
_VARIANTS = TypeAdapter(list[Variant])
_TURNS_LOST = Verdict(False, "turns", "The patient's turns can no longer be told apart.")


def candidates(question: Question, condition: Condition, tools: Tools) -> list[Variant]:
    """They depend on the question and the seed, and on no other condition."""
    question = joined(question)
    if not _suits(question, condition, tools):
        return []
    rng = seeded(tools.config.seed, question.id, condition.name)
    standard = standard_variant(question, tools.config.instruction)
    return [v for v in condition.make(question, standard, tools, rng) if is_sent(v, standard)]


def _levels(question: Question, standard: Variant, tools: Tools) -> list[Variant]:
    rng = seeded(tools.config.seed, question.id, "levels")
    field: Field = "question" if tools.config.perturb.edits_stem else "instruction"
    options = list(question.options.values()) if field == "question" else []
    steps = in_order(tools.lexical.sites(text_of(standard, field), rng, options), rng)
    built = build_levels(standard, field, steps, tools.meaning.judge)
    passed = {"checked_by": tools.meaning.name}
    return [v.model_copy(update=passed) if v.accepted else v for v in built]


def judge(candidate: Variant, standard: Variant, tools: Tools) -> Variant:
    condition = (CONDITIONS | conditions_of(tools.config))[candidate.condition]
    keys = [sorted(QUOTED.findall(variant.instruction)) for variant in (standard, candidate)]
    if keys[0] != keys[1]:
        verdict = Verdict(False, "json_keys", "The instruction's quoted keys changed.")
    else:
        verdict = condition.check(candidate, standard, tools)
    checked_by = (candidate.checked_by or condition.checker) if verdict.accepted else ""
    return candidate.model_copy(update=verdict._asdict() | {"checked_by": checked_by})


def make_variants(
    tools: Tools, written: Iterable[Variant] = (), workers: int = 1, part: Sequence[Question] = ()
) -> list[Variant]:
    """Every variant of the sample or a `part` of it, with its verdict; rejected ones are kept."""
    config, conditions = tools.config, conditions_of(tools.config)
    last = None if config.curves.questions == "all" else config.curves.questions
    on_curves = {question.id for question in tools.sample[:last] if makes_levels(config)}
    written_for = defaultdict(list)
    for candidate in written:
        written_for[candidate.question_id].append(candidate)

    def work(question: Question) -> bytes:
        whole = joined(question)
        standard = standard_variant(whole, config.instruction)
        proposed = [v for one in conditions.values() for v in candidates(question, one, tools)]
        proposed += written_for[question.id]
        judged = [
            judge(candidate, standard, tools)
            if parted(candidate.text, question)
            else candidate.model_copy(update=_TURNS_LOST._asdict())
            for candidate in proposed
            if _suits(whole, conditions[candidate.condition], tools)
        ]
        made = unperturbed(standard, config) + _select(standard.text, judged, tools)
        if question.id in on_curves and tools.is_english(whole):
            made += _levels(whole, standard, tools)
        return _VARIANTS.dump_json([v.model_copy(update=parted(v.text, question)) for v in made])

    checked = for_each(part or tools.sample, work, workers, "perturb", lambda: _load(tools))
    with collection_paused():
        return [variant for own in checked for variant in _VARIANTS.validate_json(own)]


def _suits(question: Question, condition: Condition, tools: Tools) -> bool:
    if (condition.needs_key or condition.kind == "responsive") and not question.has_key:
        return False
    return not condition.needs_english or tools.is_english(question)


def _load(tools: Tools) -> None:
    """Before the workers fork, so that they share it."""
    config = tools.config
    if makes_levels(config) or any(one.needs_english for one in conditions_of(config).values()):
        all(tools.is_english(joined(question)) for question in tools.sample)  # one process warns
    if needs_rules(config):
        tools.load_rules()


def _select(original: str, judged: list[Variant], tools: Tools) -> list[Variant]:
    final = {variant.id: variant for variant in judged}
    sound = {"", *(variant.id for variant in judged if variant.accepted)}
    eligible = [v for v in judged if v.accepted and not v.is_control and v.against in sound]
    for name, condition in conditions_of(tools.config).items():
        if accepted := [variant for variant in eligible if variant.condition == name]:
            ranked = condition.contenders(accepted, tools.config)
            cosines = tools.similarities(original, [variant.text for variant in ranked])
            for variant, cosine in zip(ranked, cosines, strict=True):
                final[variant.id] = variant.model_copy(update={"similarity": cosine})
            chosen = condition.choose([final[variant.id] for variant in accepted], tools.config)
            for key in {key for variant in chosen for key in (variant.id, variant.against)} - {""}:
                final[key] = final[key].model_copy(update={"selected": True})
    return whole_pairs(list(final.values()))
