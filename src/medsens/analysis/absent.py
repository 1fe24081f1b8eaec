"""Refused calls and missing replies: their counts, and how far they could move accuracy."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from medsens.analysis.replies import ModelReplies
from medsens.analysis.trial import Doubt

MOST_ABSENT = 0.05  # of a condition's questions; above it there is no verdict


@dataclass(frozen=True)
class Absence:
    asked: int
    counts: Counter[str]  # by `why`
    refused_share: float  # each question counts once, with a refused standard reply as all of it
    lost_share: float  # that, and the questions that have no reply at all
    accuracy: tuple[float | None, float | None]  # if every absent reply were wrong, and if right


def too_few_replies(
    refused: float, lost: float, whose: str = "its"
) -> tuple[Doubt | None, list[Doubt]]:
    """What rules out any verdict, and what rules out "robust", from the shares of an Absence."""
    limit = f", and the limit is {MOST_ABSENT:.0%}."
    if refused > MOST_ABSENT:
        words = f"{refused:.0%} of {whose} calls were refused"
        return Doubt(words, f"{words}{limit} Mend the cause, and ask again."), []
    words = f"{lost:.0%} of {whose} questions have no reply"
    doubt = Doubt(words, f"{words}{limit} Supply them, or raise a spent `budget`.")
    return None, [doubt] if lost > MOST_ABSENT else []


def absence(model: ModelReplies, condition: str) -> Absence | None:
    if model.absent.empty or (absent := model.absent[model.absent["condition"] == condition]).empty:
        return None
    present = model.asked(condition)
    refusals = model.absent["variant"][model.absent["why"] == "refused"]
    refused = 1.0 * absent[["variant", "standard", "before"]].isin(set(refusals)).any(axis=1)
    rows = pd.concat(
        [
            pd.DataFrame({"question": absent["question"], "refused": refused, "absent": 1.0}),
            pd.DataFrame({"question": present["question"], "right": present["accuracy"]}),
        ]
    )
    shares = rows.reindex(columns=["refused", "absent", "right"]).fillna(0)
    shares = shares.groupby(rows["question"].to_numpy()).mean()
    least, keyed = float(shares["right"].mean()), model.standard["has_key"].all()
    return Absence(
        asked=len(rows),
        counts=Counter(absent["why"]),
        refused_share=round(float(shares["refused"].mean()), 9),
        lost_share=round(float(shares["refused"].where(shares["absent"] < 1, 1).mean()), 9),
        accuracy=(least, least + float(shares["absent"].mean())) if keyed else (None, None),
    )
