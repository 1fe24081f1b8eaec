"""One model's variants, split by family, subject, prompt format, answer type and level."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from medsens.analysis.intervals import Estimate
from medsens.analysis.metrics import Metrics, standard_metrics, variant_metrics
from medsens.analysis.paired import Paired
from medsens.analysis.replies import ModelReplies, compare_means, estimate, question_means
from medsens.analysis.sensitivity import pss

Split = Literal["families", "subject", "layout", "type"]


@dataclass(frozen=True)
class Slice:
    name: str
    replies: pd.DataFrame
    accuracy: Paired | None  # against the standard replies to the same questions
    flip_rate: Estimate | None
    valid_flip_rate: Estimate | None
    pss: Estimate | None
    use_self: Estimate | None


@dataclass(frozen=True)
class Level:
    level: int
    edits: float  # really made, in the mean prompt
    fewest_edits: int
    most_edits: int
    metrics: Metrics


def slices(model: ModelReplies, variants: pd.DataFrame, by: Split) -> Iterator[Slice]:
    standard = question_means(model.standard, "accuracy")
    for name, part in variants.explode(by).groupby(by):
        yield Slice(
            name=str(name),
            replies=part,
            accuracy=compare_means(standard, question_means(part, "accuracy")),
            flip_rate=estimate(part, "flip_rate"),
            valid_flip_rate=estimate(part, "valid_flip_rate"),
            pss=pss(pd.concat([model.standard_for(part), part])),
            use_self=estimate(part, "use_self"),
        )


def levels(model: ModelReplies, classes: bool) -> list[Level]:
    """Level 0 is the standard reply to the questions that have levels."""
    variants = model.under("levels")
    if variants.empty:
        return []
    found = [Level(0, 0.0, 0, 0, standard_metrics(model.standard_for(variants)))]
    for level, part in variants.groupby("level"):
        edits = part["edits"]
        metrics = variant_metrics(model, part, classes)
        found.append(Level(int(level), edits.mean(), int(edits.min()), int(edits.max()), metrics))
    return found
