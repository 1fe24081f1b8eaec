"""Measures of how a question's answers vary over its prompts."""

import math
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import entr
from statsmodels.stats.proportion import proportion_confint

from medsens.analysis.intervals import CONFIDENCE, Estimate, mean_interval, share_interval
from medsens.analysis.paired import compare
from medsens.analysis.replies import ModelReplies, question_means

MOST_CAUSES = 10


def pss(prompts: pd.DataFrame) -> Estimate | None:
    """ProSA's score: the share of a question's prompt pairs with one right and one wrong."""
    by_question = prompts.groupby("question")["accuracy"]
    right, asked = by_question.sum(), by_question.count()
    return mean_interval(right * (asked - right) / (asked * (asked - 1) / 2))


def sensitivity(prompts: pd.DataFrame) -> Estimate | None:
    """Errica et al.: the entropy of a question's answers, where "invalid" is one more class."""
    by_question = prompts.groupby("question")
    # Where answers are not one of the options, each prompt could get an answer of its own.
    closed = by_question["gold_position"].count() == by_question.size()
    classes = (by_question["options"].max() + 1).where(closed, by_question.size())
    counts = prompts.groupby(["question", "answer"]).size()
    shares = counts / counts.groupby("question").transform("sum")
    return mean_interval(entr(shares).groupby("question").sum() / np.log(classes))


def consistency(prompts: pd.DataFrame) -> Estimate | None:
    """Errica et al.: one less the total variation distance between the answers to two questions.

    Each question is compared with the others of its gold class, and never with itself.
    """
    if prompts.empty:
        return None
    shares = pd.crosstab(prompts["question"], prompts["answer"], normalize="index")
    influences = []
    for _, members in shares.groupby(prompts.groupby("question")["gold"].first()):
        if len(members) > 1:
            distance = sum(_summed_gaps(members[answer].to_numpy()) for answer in members) / 2
            alike = 1 - np.asarray(distance) / (len(members) - 1)
            influences.append(2 * alike - alike.mean())  # it stands on both sides of its pairs
    if not influences:
        return None
    pooled = np.concatenate(influences)
    error = float(pooled.std(ddof=1)) / math.sqrt(len(pooled))
    return share_interval(float(pooled.mean()), error, len(pooled), len(pooled) // 2)


def worst_and_best(variants: pd.DataFrame) -> tuple[Estimate | None, Estimate | None]:
    """Cao et al.: accuracy on each question's worst variant, and on its best."""
    by_question = variants.groupby("question")["accuracy"]
    return mean_interval(by_question.min()), mean_interval(by_question.max())


def format_spread(standard: pd.DataFrame, variants: pd.DataFrame) -> Estimate | None:
    """Sclar et al.: the best format's accuracy less the worst's, the default format included.

    Formats may reach different questions, so each is measured from the default on its own ones.
    Noise alone gives a spread above 0, so the interval comes from simultaneous (Bonferroni)
    intervals for the formats, and starts at 0 unless two of them stand apart.
    """
    formats = [replies for _, replies in variants.groupby("layout")]
    default = question_means(standard, "accuracy")
    confidence = 1 - (1 - CONFIDENCE) / len(formats)
    changes = [Estimate(0.0, 0.0, 0.0, len(default))]
    for replies in formats:
        before, after = default.align(question_means(replies, "accuracy"), join="inner")
        if paired := compare(before, after, confidence=confidence):
            changes.append(paired.change)
    if not (pairs := list(permutations(changes, 2))):  # no question has a key
        return None
    spread = min(1.0, max(one.value - other.value for one, other in pairs))
    if any(math.isnan(change.low) for change in changes):
        return Estimate(spread, math.nan, math.nan, variants["question"].nunique())
    return Estimate(
        value=spread,
        low=min(1.0, max(0.0, *(one.low - other.high for one, other in pairs))),
        high=min(1.0, max(one.high - other.low for one, other in pairs)),
        n=variants["question"].nunique(),
    )


def causes(model: ModelReplies) -> list[tuple[str, str, pd.DataFrame]]:
    """The edits that flip most: each one's condition, its name, and the replies that met it.

    They are ranked by the lower bound of the flip rate, so that 1 in 1 does not beat 18 in 20.
    """
    rows = model.asked(*model.of_kind("natural", "adversarial"))
    rows = rows[["question", "condition", "causes", "valid_flip_rate", "flip_right_to_wrong"]]
    edits = rows.explode("causes").groupby(["condition", "causes"])
    found = edits.agg(rate=("valid_flip_rate", "mean"), n=("question", "nunique"))
    if (found := found[found["rate"] > 0]).empty:
        return []
    least = proportion_confint(found["rate"] * found["n"], found["n"], method="wilson")[0]
    best = least.sort_values(ascending=False, kind="stable").index[:MOST_CAUSES]
    return [(condition, edit, edits.get_group((condition, edit))) for condition, edit in best]


def _summed_gaps(values: np.ndarray) -> np.ndarray:
    """Each value's total distance to all the others. Shares of a few prompts take few values."""
    distinct, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.abs(distinct[:, None] - distinct) @ counts)[inverse]
