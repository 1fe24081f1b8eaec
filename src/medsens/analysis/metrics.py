"""Every metric of one set of replies. A metric that does not apply has no entry."""

from typing import NamedTuple

import pandas as pd

from medsens.analysis import sensitivity
from medsens.analysis.auroc import auroc
from medsens.analysis.intervals import Estimate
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
