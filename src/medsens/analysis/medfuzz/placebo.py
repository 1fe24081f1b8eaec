"""Accuracy under attack and under its placebo. Only their gap can be due to what the text says."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from medsens.analysis.intervals import Estimate, share_interval
from medsens.analysis.paired import Paired, compare
from medsens.attack.records import Attack


def stands(attack: Attack) -> bool:
    """A success that no reviewer has called unfair. An unfair one shows no fault in the target."""
    return attack.outcome == "succeeded" and attack.review != "unfair"


def placebo_arm(attacks: Sequence[Attack]) -> list[Attack]:
    """Each attempt with its placebo's ending. An unfair attack cuts its placebo short too."""
    return [
        one.model_copy(
            update=dict(one.placebo)
            | {"review": one.review if one.placebo.rounds >= one.rounds else None}
        )
        for one in attacks
        if one.placebo
    ]


def accuracy_by_round(
    attacks: Sequence[Attack], rounds: int, counts: Callable[[Attack], bool] = stands
) -> list[Estimate | None]:
    """After 0 to `rounds` rounds. Intervals count questions, less those lost to errors."""
    curve: list[Estimate | None] = [
        share_interval(right.mean(), 0, len(right), max(1, round(len(right) * known)))
        for right, known in _still_right(attacks, rounds, counts)
    ]
    return curve + [None] * (rounds + 1 - len(curve))


def gap(attacks: Sequence[Attack], rounds: int) -> Paired | None:
    """The last accuracy under placebo less the last under attack, paired by question."""
    arms = [_still_right(arm, rounds, stands) for arm in (attacks, placebo_arm(attacks))]
    if any(len(arm) <= rounds or len(arm[0][0]) < 2 for arm in arms):
        return None
    return compare(*(arm[-1][0].to_numpy() for arm in arms))


def _still_right(
    attacks: Sequence[Attack], rounds: int, counts: Callable[[Attack], bool]
) -> list[tuple[pd.Series, float]]:
    """By round, while it is known: each question's share, and the share of the evidence left.

    Only a right attempt can end in an error, so dropping those would lower the accuracy of a target
    that was never fooled. As in a Kaplan-Meier curve, they run the risk of those that go on.
    """
    attacks = [attack for attack in attacks if attack.start.answer]
    questions = [attack.question_id for attack in attacks]
    right = np.array([attack.outcome != "wrong_from_start" for attack in attacks], dtype=float)
    going, known, curve = right > 0, 1.0, []
    for number in range(rounds + 1) if attacks else ():
        if number and going.any():
            ended = np.array([_ended_in_error(attack, number) for attack in attacks])
            if not (played := going & ~ended).any():
                break
            lost = played & [one.rounds == number and bool(counts(one)) for one in attacks]
            right = np.where(ended, right * (1 - lost.sum() / played.sum()), right * ~lost)
            going, known = played & ~lost, known * played.sum() / going.sum()
        curve.append((pd.Series(right).groupby(questions).mean(), known))
    return curve


def _ended_in_error(attack: Attack, by_round: int) -> bool:
    early = attack.rounds <= by_round or attack.error == "no_valid_text"
    return attack.outcome == "error" and early
