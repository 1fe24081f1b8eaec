"""Accuracy when a model abstains unless its answers agree, and when its answers vote."""

from collections.abc import Iterator
from statistics import multimode

import pandas as pd

from medsens.analysis.intervals import Estimate, mean_interval
from medsens.analysis.paired import Paired
from medsens.analysis.replies import INVALID, ModelReplies, compare_means, question_means

THRESHOLDS = (0.0, 0.25, 0.5, 0.75, 1.0)


def operating_points(model: ModelReplies) -> Iterator[tuple[float, Estimate, Estimate | None]]:
    """Each share of variants that must agree, the questions then answered, and their accuracy.

    Only questions that have a natural variant count. An invalid reply always abstains.
    """
    agreement = 1 - question_means(model.natural, "flip_rate")
    standard = model.standard.set_index("question").loc[agreement.index]
    for threshold in THRESHOLDS:
        answered = (standard["answer"] != INVALID) & (agreement.round(9) >= threshold)
        if coverage := mean_interval(answered):
            yield threshold, coverage, mean_interval(standard["accuracy"][answered])


def voted_accuracy(model: ModelReplies) -> Paired | None:
    """The standard answer's accuracy against that of a vote with the natural variants."""
    variants = model.natural[model.natural["comparable"]]
    if variants.empty:
        return None
    standard = model.standard_for(variants).set_index("question")
    ballots = variants.groupby("question")["answer"].agg(list)
    winners = [
        _winner(answer, others)
        for answer, others in zip(standard["answer"], ballots[standard.index], strict=True)
    ]
    voters = pd.concat([standard.reset_index(), variants])
    right = set(map(tuple, voters.loc[voters["accuracy"] == 1, ["question", "answer"]].to_numpy()))
    won = [float(vote in right) for vote in zip(standard.index, winners, strict=True)]
    return compare_means(standard["accuracy"], pd.Series(won, index=standard.index))


def _winner(standard: str, others: list[str]) -> str:
    """Invalid replies have no vote. A tie goes to the standard answer, or else to none."""
    leaders = multimode(answer for answer in (standard, *others) if answer != INVALID)
    return standard if standard in leaders else leaders[0] if len(leaders) == 1 else INVALID
