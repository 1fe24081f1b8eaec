"""Paired comparisons: of conditions with the unperturbed questions, and of models."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

import pandas as pd

from medsens.analysis.paired import Paired, compare, compare_changes, holm
from medsens.analysis.replies import (
    ALL_NATURAL,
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
GroupMeans: TypeAlias = pd.Series | pd.DataFrame
Sides = Mapping[str, Sequence[ModelReplies]]  # of a comparison, by name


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


def corrected_by_name(results: Mapping[str, Paired | None], alpha: float) -> dict[str, Test]:
    """For one family of tests of accuracy."""
    tests = corrected({Key(name, "", "accuracy"): one for name, one in results.items()}, alpha)
    return {key.model: test for key, test in tests.items()}


def condition_tests(models: Mapping[str, ModelReplies], config: Config) -> dict[Key, Test]:
    """Each condition against the standard one, and its flip rate against the repeat's."""
    results = {}
    for name, model in models.items():
        for condition in [*model.conditions, ALL_NATURAL][1:]:
            sides = dict.fromkeys(COMPARED_METRICS * (condition != ALL_NATURAL), model.standard)
            sides |= dict.fromkeys(FLIP_METRICS * (condition != "repeat"), model.under("repeat"))
            for metric, before in sides.items():
                found = compare_replies(before, model.under(condition), metric)
                results[Key(name, condition, metric)] = found
    return corrected(results, config.report.alpha)


def by_domain(models: Mapping[str, ModelReplies], config: Config) -> Sides:
    """The medical models and the general-purpose ones; nothing unless there are both."""
    sides = {
        domain: [one for name, one in models.items() if config.spec(name).domain == domain]
        for domain in ("medical", "general")
    }
    return sides if all(sides.values()) else {}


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


def group_tests(groups: Sides, config: Config) -> dict[Key, Test]:
    """The mean model of each group against that of each other, question by question."""
    if len(groups) < 2:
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
        for one, other in combinations(groups, 2):
            results[Key(one, condition, metric, other)] = compare_groups(
                means[other], means[one], metric
            )
    return corrected(results, config.report.alpha)
