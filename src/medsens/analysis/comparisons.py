"""Paired comparisons: of conditions with the unperturbed questions, and of models."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

import pandas as pd

from medsens.analysis.paired import Paired, compare, compare_changes, holm
from medsens.analysis.replies import (
    SIMILARITIES,
    ModelReplies,
    compare_means,
    compare_replies,
    question_means,
)
from medsens.conditions import conditions_of
from medsens.config import Config

COMPARED_METRICS = ("accuracy", "bertscore", "use", "rr", "fir")
FLIP_METRICS = ("valid_flip_rate", "flip_rate")
ALL_NATURAL = "all natural"  # no condition's name has a space
GroupMeans: TypeAlias = pd.Series | pd.DataFrame


class Key(NamedTuple):
    model: str
    condition: str
    metric: str
    other: str = ""  # the model or group that is subtracted


@dataclass(frozen=True)
class Test:
    paired: Paired
    p_holm: float
    significant: bool
    detectable: float | None  # at the strictest level that Holm's method applies

    @property
    def direction(self) -> int:
        """1 or -1 for a significant rise or fall, else 0."""
        return (1 if self.paired.change.value > 0 else -1) if self.significant else 0


def corrected(results: Mapping[Key, Paired | None], alpha: float) -> dict[Key, Test]:
    """Holm's correction over all the tests of one metric. Repeats and pools stand apart."""
    found = {key: paired for key, paired in results.items() if paired}
    families = defaultdict(list)
    for key in found:
        apart = key.condition if key.condition in ("repeat", ALL_NATURAL) else ""
        families[key.metric, apart].append(key)
    tests = {}
    for keys in families.values():
        for key, p in zip(keys, holm([found[key].p for key in keys]), strict=True):
            least = found[key].detectable(alpha / len(keys), key.metric not in SIMILARITIES)
            tests[key] = Test(found[key], p, p < alpha, least)
    return {key: tests[key] for key in found}


def condition_tests(models: Mapping[str, ModelReplies], config: Config) -> dict[Key, Test]:
    """Each condition against the standard one, and its flip rate against the repeat's."""
    results = {}
    for name in config.models:
        model = models[name]
        asked = {condition: model.under(condition) for condition in list(model.conditions)[1:]}
        for condition, variants in (asked | {ALL_NATURAL: model.natural}).items():
            sides = dict.fromkeys(COMPARED_METRICS * (condition in asked), model.standard)
            sides |= dict.fromkeys(FLIP_METRICS * (condition != "repeat"), model.under("repeat"))
            for metric, before in sides.items():
                results[Key(name, condition, metric)] = compare_replies(before, variants, metric)
    return corrected(results, config.report.alpha)


def model_tests(models: Mapping[str, ModelReplies], config: Config) -> dict[Key, Test]:
    groups = {name: [models[name]] for name in config.models}
    return _group_tests(groups, combinations(config.models, 2), config)


def domain_tests(models: Mapping[str, ModelReplies], config: Config) -> dict[Key, Test]:
    """The mean medical model against the mean general-purpose one, question by question."""
    groups = {
        domain: [models[name] for name in config.models if config.spec(name).domain == domain]
        for domain in ("medical", "general")
    }
    pairs = [("medical", "general")] if all(groups.values()) else []
    return _group_tests(groups, pairs, config)


def group_means(models: Sequence[ModelReplies], metric: str, *conditions: str) -> GroupMeans:
    """Each question's mean over these models. "accuracy_change" has a column for either end."""
    if metric == "accuracy_change":
        ends = [group_means(models, "accuracy", *end) for end in (["standard"], conditions)]
        return pd.concat(ends, axis=1, join="inner")
    means = [question_means(model.under(*conditions), metric) for model in models]
    return pd.concat(means, axis=1).mean(axis=1, skipna=False).dropna()


def compare_groups(first: GroupMeans, second: GroupMeans, metric: str) -> Paired | None:
    if isinstance(first, pd.Series):
        return compare_means(first, second, metric)
    sides = first.align(second, join="inner", axis=0)
    return compare_changes(*(compare(side[0], side[1]) for side in sides))


def _group_tests(
    groups: Mapping[str, Sequence[ModelReplies]], pairs: Iterable[tuple[str, str]], config: Config
) -> dict[Key, Test]:
    if not (pairs := list(pairs)):
        return {}
    measures = [("standard", metric) for metric in ("accuracy", "bertscore", "use")] + [
        (condition, metric)
        for condition, known in conditions_of(config).items()
        if known.kind in ("natural", "adversarial")
        for metric in ("accuracy_change", "flip_rate")
    ]
    results = {}
    for condition, metric in measures:
        means = {name: group_means(group, metric, condition) for name, group in groups.items()}
        for one, other in pairs:
            results[Key(one, condition, metric, other)] = compare_groups(
                means[other], means[one], metric
            )
    return corrected(results, config.report.alpha)
