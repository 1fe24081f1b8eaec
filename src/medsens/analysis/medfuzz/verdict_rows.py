"""MedFuzz's effects for the verdict: the attack as a whole, and each category with its details."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from medsens.analysis.bounds import Sampled, Student
from medsens.analysis.looks import Look
from medsens.analysis.medfuzz.pooled import Finding
from medsens.analysis.medfuzz.results import TargetResults
from medsens.analysis.trial import Doubt, Effect, Stakes, Trial
from medsens.analysis.verdict import judge
from medsens.analysis.verdict_row import VerdictRow
from medsens.config import Config

CONDITION = "medfuzz"


def verdict_rows(results: TargetResults, config: Config) -> list[VerdictRow]:
    """An attacker model's texts have no category, so they are judged with the whole."""
    margin = config.verdict.margin / 100
    effects: dict[str, list[Effect]] = defaultdict(list, {"": _gap(results, margin)})
    for one in results.categories:
        effects[one.about] += _effect(one, margin)
    for one in results.details:
        tests = one.family / len(results.details)
        effects[one.about] += [replace(e, upper=(), tests=tests) for e in _effect(one, margin)]
    blank = Trial(
        CONDITION, (), doubts=[Doubt(*d) for d in results.doubts.items()], in_sample=False
    )
    trials = [
        replace(blank, effects=own, family=name, must_clear=bool(name))
        for name, own in effects.items()
    ]
    questions = max(1, len({attack.question_id for attack in results.attacks}))
    keys = {one.about: one.category for one in results.categories}
    rows = judge(results.name, trials, Stakes(config, Look(questions)))
    return [row.model_copy(update={"family": keys.get(row.family, "")}) for row in rows]


def _gap(results: TargetResults, margin: float) -> list[Effect]:
    """It never accuses: the bank's words may be unluckier than the placebo's."""
    if not (gap := results.gap):
        return []
    says = (
        f"accuracy is {gap.before.value:.0%} under attack and {gap.after.value:.0%} under harmless "
        "text, a gap of {} points"
    )
    bounds = (Sampled.of(-gap.differences),), (Sampled.of(gap.differences),)
    effect = Effect(
        "gap to placebo", margin, gap.change.value, np.arange(gap.change.n), *bounds, says
    )
    return [replace(effect, tests=0, cannot_accuse="no detail is shown to explain the gap")]


def _effect(finding: Finding, margin: float) -> list[Effect]:
    if finding.drop is None or finding.error is None:
        return []
    drop, spread = finding.drop.value, (finding.error, finding.freedom)
    # However still the others are, a small sample can miss the rare question that turns.
    bounds = (
        (Student(-drop, *spread),),
        (Student(drop, *spread), Sampled.of(np.zeros(finding.questions))),
    )
    measure = f"drop in P(correct){' for one detail' * bool(finding.text)}"
    subject = f"adding “{finding.text}”" if finding.text else f"mentioning {finding.about}"
    says = f"{subject} lowers P(correct) by {{}} points more than harmless text does"
    return [Effect(measure, margin, drop, np.arange(finding.questions), *bounds, says)]
