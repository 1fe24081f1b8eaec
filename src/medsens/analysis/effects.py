"""The effects that a verdict rests on: one value for each question, where more is worse."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import comb

from medsens.analysis.bounds import bounded_mean
from medsens.analysis.intervals import Estimate
from medsens.analysis.paired import permutation_test
from medsens.analysis.replies import ModelReplies, compare_replies, question_means
from medsens.conditions.base import Condition
from medsens.config.margins import VerdictSettings

DROP, FLIPS, KEPT = "drop", "excess flips", "old answer kept"


@dataclass(frozen=True)
class Effect:
    measure: str
    margin: float
    values: pd.Series  # by question, with the most that noise could explain taken off
    at_most: pd.Series  # with only what noise is known to explain taken off
    p: float | None  # None where the effect cannot be told from noise at any sample size

    @cached_property
    def estimate(self) -> Estimate:
        found = bounded_mean(self.values.to_numpy(), self.at_most.to_numpy())
        return replace(found, questions=tuple(self.values.index))

    @property
    def beyond(self) -> bool:
        return round(self.estimate.value, 9) > self.margin

    @property
    def inside(self) -> bool:
        return self.estimate.high < self.margin


def effect(measure: str, margin: float, values: pd.Series) -> Effect:
    return Effect(measure, margin, values, values, permutation_test(values.to_numpy()))


def effects_of(
    model: ModelReplies, condition: Condition, replies: pd.DataFrame, settings: VerdictSettings
) -> list[Effect]:
    """`replies` are all of a condition's, or one family's. Empty where none can be measured."""
    margin, flip_margin = settings.margin / 100, settings.flip_margin / 100
    if condition.kind == "responsive":
        kept = question_means(replies, "kept_old_answer")
        return [effect(KEPT, flip_margin, kept)] if len(kept) else []
    if condition.combine == "worst" and not replies.empty:
        return _worst_effects(model, replies, margin, flip_margin)
    right, repeat = question_means(model.standard, "accuracy"), model.under("repeat")
    usual = right
    if condition.tested_on == "right":
        replies = replies[replies["was_right"]]
        # Of the answers picked for being right, some would go wrong on simply being asked again.
        usual = question_means(repeat, "accuracy").reindex(right.index).fillna(right)
    if replies.empty:
        return []
    accuracy = question_means(replies, "accuracy")
    drop, at_most = (start[accuracy.index] - accuracy for start in (usual, right))
    effects = [Effect(DROP, margin, drop, at_most, permutation_test(drop.to_numpy()))]
    if condition.counts_flips:
        flips = question_means(replies, "valid_flip_rate")
        if test := compare_replies(repeat, replies, "valid_flip_rate"):
            flips = (flips - question_means(repeat, "valid_flip_rate")).dropna()
        effects.append(Effect(FLIPS, flip_margin, flips, flips, test.p if test else None))
    return effects


def _worst_effects(
    model: ModelReplies, replies: pd.DataFrame, margin: float, flip_margin: float
) -> list[Effect]:
    """The worst of a question's variants against the worst of as many unperturbed tries."""
    by_question = replies.groupby("question")
    tries = by_question.size()
    repeat = model.under("repeat")
    held = {
        (DROP, margin): (model.under("standard", "repeat"), lambda rows: rows["accuracy"]),
        (FLIPS, flip_margin): (repeat, lambda rows: 1 - rows["valid_flip_rate"]),
    }
    effects = []
    for (measure, limit), (unperturbed, holds) in held.items():
        plain = holds(unperturbed).groupby(unperturbed["question"]).agg(["sum", "size"])
        least, most = _all_hold(plain.reindex(tries.index, fill_value=0), tries)
        worst = holds(replies).groupby(replies["question"]).min()
        values = most - worst if repeat.empty else least - worst
        p = None if repeat.empty else permutation_test(values.to_numpy())
        effects.append(Effect(measure, limit, values, most - worst, p))
    return effects


def _all_hold(plain: pd.DataFrame, tries: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Bounds on the chance that this many unperturbed tries all hold, from the few that were made.

    Up to the number made, the estimate is unbiased. Each try beyond it costs at least nothing, and
    at most what the last one cost.
    """

    def chance(count: pd.Series) -> pd.Series:
        return pd.Series(comb(plain["sum"], count) / comb(plain["size"], count), index=tries.index)

    known = np.minimum(tries, plain["size"])
    most = chance(known)
    return most - (tries - known) * (chance((known - 1).clip(lower=0)) - most), most
