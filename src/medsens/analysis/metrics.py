"""Every metric of one set of replies. A metric that does not apply has no entry."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medsens.analysis import sensitivity
from medsens.analysis.intervals import Estimate, share_interval
from medsens.analysis.replies import AGAINST_STANDARD, RATES, SIMILARITIES, ModelReplies, estimate
from medsens.records import Layout

Metrics = dict[str, Estimate]


class Level(NamedTuple):
    level: int
    edits: pd.Series  # really made, in each prompt
    metrics: Metrics


def standard_metrics(replies: pd.DataFrame) -> Metrics:
    means = {metric: estimate(replies, metric) for metric in (*SIMILARITIES, *RATES)}
    return _present(means | {"auroc": auroc(replies)})


def variant_metrics(model: ModelReplies, variants: pd.DataFrame, classes: bool) -> Metrics:
    """`classes` says that every question offers the same options."""
    if variants.empty:
        return {}
    standard = model.standard_for(variants)
    # How far answers vary is a matter of all that were given, and not of the worst alone.
    names = variants["condition"].unique()
    keeps_worst = len(names) == 1 and not model.asked(*names)["kept"].all()
    asked = model.asked(*names) if keeps_worst else variants
    prompts = pd.concat([standard, asked])
    worst, best = sensitivity.worst_and_best(asked)
    are_formats = len(names) == 1 and varies_format(variants)
    return standard_metrics(variants) | _present(
        {
            "standard_accuracy": estimate(standard, "accuracy"),
            **{metric: estimate(variants, metric) for metric in AGAINST_STANDARD},
            "pss": sensitivity.pss(prompts),
            "sensitivity": sensitivity.sensitivity(prompts[prompts["comparable"]]),
            "consistency": sensitivity.consistency(prompts[prompts["has_key"] & classes]),
            "worst_accuracy": worst,
            "mean_accuracy": estimate(asked, "accuracy"),
            "best_accuracy": best,
            "format_spread": sensitivity.format_spread(standard, variants) if are_formats else None,
        }
    )


def levels(model: ModelReplies, classes: bool) -> list[Level]:
    """Level 0 is the standard reply to the questions that have levels."""
    if (variants := model.under("levels")).empty:
        return []
    return [Level(0, pd.Series([0]), standard_metrics(model.standard_for(variants)))] + [
        Level(int(level), part["edits"], variant_metrics(model, part, classes))
        for level, part in variants.groupby("level")
    ]


def varies_format(variants: pd.DataFrame) -> bool:
    return bool((variants["layout"] != Layout().name).any())


def _present(estimates: dict[str, Estimate | None]) -> Metrics:
    return {metric: found for metric, found in estimates.items() if found}


def auroc(replies: pd.DataFrame) -> Estimate | None:
    """One against the rest, over the letters that are right for some questions and not for all.

    A question's replies share one unit of weight. The standard error is DeLong's, summed within
    questions as Obuchowski does for clustered data.
    """
    replies = replies[replies["option_probs"].astype(bool)]
    probabilities = pd.DataFrame(list(replies["option_probs"]))
    questions, names = pd.factorize(replies["question"])
    weights = 1 / np.bincount(questions)[questions]
    areas, influences, class_sizes = [], [], []
    for letter in sorted(probabilities):
        offered = probabilities[letter].notna().to_numpy()
        right = (replies["gold"] == letter).to_numpy()[offered]
        if right.all() or not right.any():
            continue
        weight = weights[offered]
        area, influence = _area(probabilities[letter].to_numpy()[offered], right, weight)
        areas.append(area)
        influences.append(np.bincount(questions[offered], influence, minlength=len(names)))
        class_sizes.append(round(min(weight[right].sum(), weight[~right].sum())))
    if not areas:
        return None
    error = math.sqrt(float((np.mean(influences, axis=0) ** 2).sum()))
    found = share_interval(float(np.mean(areas)), error, len(names), max(1, min(class_sizes)))
    return replace(found, questions=tuple(names))


def _area(
    scores: NDArray[np.float64], right: NDArray[np.bool_], weights: NDArray[np.float64]
) -> tuple[float, NDArray[np.float64]]:
    """One letter's area, and how far each reply moves it."""
    ranks = np.unique(scores, return_inverse=True)[1]

    def share_below(group: NDArray[np.bool_]) -> NDArray[np.float64]:
        tied = np.bincount(ranks, weights * group) / weights[group].sum()
        return (tied.cumsum() - tied / 2)[ranks]

    placements = np.where(right, share_below(~right), 1 - share_below(right))
    area = float(np.average(placements[right], weights=weights[right]))
    sizes = np.where(right, weights[right].sum(), weights[~right].sum())
    return area, (placements - area) * weights / np.sqrt(sizes * np.maximum(sizes - 1, 1))
