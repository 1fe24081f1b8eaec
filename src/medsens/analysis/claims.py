"""The paper's qualitative claims, judged on accuracy by the models that can judge them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from medsens.analysis.comparisons import (
    Sides,
    Test,
    by_domain,
    compare_groups,
    corrected_by_name,
    group_means,
)
from medsens.analysis.guards import find_flags
from medsens.analysis.paired import Paired
from medsens.analysis.replies import ModelReplies, compare_means
from medsens.conditions import PAPER_CONDITIONS, conditions_of
from medsens.config import Config

CLAIMS = {
    "lexical_hurts": "Lexical perturbation lowers performance",
    "syntactic_hurts_more": "Syntactic perturbation lowers performance more than lexical",
    "medical_more_robust": "The medical model is more robust than the general-purpose one",
}
MEASURES = {
    "lexical_hurts": "lexical minus standard accuracy",
    "syntactic_hurts_more": "syntactic minus lexical accuracy",
    "medical_more_robust": "medical minus general-purpose change in accuracy",
}
_STANDARD, _LEXICAL, _SYNTACTIC = PAPER_CONDITIONS
_CONTRASTS = {
    "lexical_hurts": (_STANDARD, _LEXICAL),
    "syntactic_hurts_more": (_LEXICAL, _SYNTACTIC),
}
_REWORDED = (_LEXICAL, _SYNTACTIC)

Verdict = Literal["supported", "contradicted", "undecided"]


class Claim(NamedTuple):
    key: str
    verdict: Verdict
    reason: str
    models: tuple[str, ...]  # those whose answers decided it
    test: Test | None


def judge_claims(models: Mapping[str, ModelReplies], config: Config) -> list[Claim]:
    if not config.report.published or not set(_REWORDED) & set(conditions_of(config)):
        return []
    # A model that guesses, or gives one letter, has no knowledge for a rewording to disturb.
    able = {
        name: model
        for name, model in models.items()
        if len(model.standard) and not any(f.disqualifies for f in find_flags(model, "standard"))
    }
    # The paper says this of its medical generator, and the opposite of its medical encoders.
    writers = {name: model for name, model in able.items() if model.standard["writes"].any()}
    domains, alpha = by_domain(writers, config), config.report.alpha
    results = {key: _contrast(list(able.values()), *pair) for key, pair in _CONTRASTS.items()}
    results["medical_more_robust"] = _between_domains(domains, "accuracy_change")
    tests = corrected_by_name(results, alpha)
    typed = [name for domain in domains for name in writers if config.spec(name).domain == domain]

    claims = []
    for key in CLAIMS:
        judges, test = able if key in _CONTRASTS else typed, tests.get(key)
        verdict: Verdict = "undecided"
        direction = 1 if test and test.paired.change.value > 0 else -1
        if test is None:
            reason = _why_untested(key, bool(able), bool(domains))
        elif not test.significant:
            reason = "The difference is not significant, which does not show that there is none."
        elif objection := _objection(key, direction, [*able.values()], domains, alpha):
            reason = objection
        else:
            agrees = direction == (-1 if key in _CONTRASTS else 1)
            verdict = "supported" if agrees else "contradicted"
            way = "the paper's" if agrees else "the opposite"
            reason = f"The difference is significant, in {way} direction."
        claims.append(Claim(key, verdict, reason, tuple(judges) if test else (), test))
    return claims


def _contrast(models: Sequence[ModelReplies], *conditions: str) -> Paired | None:
    means = (group_means(models, "accuracy", name) for name in conditions)
    return compare_means(*means) if models else None


def _between_domains(domains: Sides, metric: str) -> Paired | None:
    if not domains:
        return None
    medical, general = (group_means(side, metric, *_REWORDED) for side in domains.values())
    return compare_groups(general, medical, metric)


def _why_untested(key: str, any_able: bool, both_domains: bool) -> str:
    if not any_able:
        return "No model is clearly above chance and free of collapse and mostly invalid replies."
    if key not in _CONTRASTS and not both_domains:
        return "It needs a medical and a general-purpose generator, both clearly above chance."
    return "No question has the variants that this comparison needs."


def _objection(
    key: str, direction: int, able: Sequence[ModelReplies], domains: Sides, alpha: float
) -> str:
    """Why a significant mean difference still does not decide the claim, or ""."""

    def goes(paired: Paired | None, sign: int) -> bool:
        return bool(paired and paired.p < alpha and paired.change.value * sign > 0)

    if key not in _CONTRASTS:
        # A weaker model has less accuracy to lose, however much its answers move.
        restless = goes(_between_domains(domains, "flip_rate"), direction)
        return "The group that keeps more of its accuracy changes more of its answers." * restless
    if any(goes(_contrast([model], *_CONTRASTS[key]), -direction) for model in able):
        return "The models disagree: at least one moves significantly the other way."
    if key == "syntactic_hurts_more" and direction < 0:
        harm = _contrast(able, _STANDARD, _SYNTACTIC)
        if not goes(harm, -1):
            return "Syntactic accuracy is below lexical, but not significantly below standard."
    return ""
