"""Signs that a stable score says little, and the paper's stability bands."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from medsens.analysis.replies import INVALID, ModelReplies, estimate, question_means

BANDS = ((0.9, "Very Stable"), (0.7, "Moderately Stable"), (0.5, "Mild Sensitivity"))
LOWEST_BAND = "High Sensitivity"
COLLAPSE_SHARE = 0.9
COLLAPSE_QUESTIONS = 3  # fewer agree by luck too often
COLLAPSE_LUCK = 0.05  # a milder lean counts only if an even guesser shows it this rarely
FAULT_SHARE = 0.05  # of replies cut before their answer, or copied from the example
VALID_SHARE = 0.5
Shares = dict[str, float]


class Flag(NamedTuple):
    kind: Literal["chance", "collapse", "invalid", "cut_off", "copies"]
    label: str
    detail: str  # a clause with the figures behind it

    @property
    def disqualifies(self) -> bool:
        """Whether steady answers say nothing, since the model shows no knowledge to disturb."""
        return self.kind in ("chance", "collapse", "invalid")


def stability_band(score: float) -> str:
    # Rounded as tables round it, so that 90.00 is never shown below the 90 line.
    return next((name for least, name in BANDS if round(score, 4) >= least), LOWEST_BAND)


def find_flags(model: ModelReplies, condition: str) -> list[Flag]:
    if condition not in model.flags:
        model.flags[condition] = _flags(model, condition)
    return model.flags[condition]


def _flags(model: ModelReplies, condition: str) -> list[Flag]:
    replies = model.asked(condition)
    if replies.empty:
        return []
    flags = [_invalid(replies), *_faults(replies)]
    # Where the right answer was changed or hidden, guessing and leaning are what is measured.
    if condition not in model.of_kind("responsive", "diagnostic"):
        collapse = _collapse(replies) or _one_answer(replies)
        flags = [_shown_chance(model, condition), collapse, *flags]
    return [flag for flag in flags if flag]


def _shown_chance(model: ModelReplies, condition: str) -> Flag | None:
    replies = model.asked(condition)
    flag = _chance(replies)
    if flag and condition != "standard":
        # A condition that reaches few questions cannot beat chance, whatever the model knows.
        return None if _chance(model.standard_for(replies)) else flag
    if flag and max(_shares(replies, _closed(replies))[1].values(), default=0) >= COLLAPSE_SHARE:
        # With one right letter throughout, only shuffled options tell knowing from leaning.
        usual = replies["gold_position"].mode()
        moved = model.natural[model.natural["gold_position"].notna()]
        moved = moved[~moved["gold_position"].isin(usual)]
        if len(moved) and not _chance(pd.concat([model.standard_for(moved), moved])):
            return None
        hint = "; nearly all the right answers are the same one, so shuffle the options"
        return flag._replace(detail=flag.detail + hint)
    return flag


def _closed(replies: pd.DataFrame) -> np.ndarray:
    return (replies["chance"].to_numpy() > 0) & replies["has_key"].to_numpy()


def _shares(replies: pd.DataFrame, wanted: np.ndarray) -> tuple[Shares, Shares, int]:
    """How often each answer (or option's place) is picked and is due; and the questions."""
    names = ("question", "answer", "position", "gold", "gold_position", "accuracy")
    rows = list(zip(*(replies[name].to_numpy()[wanted].tolist() for name in names), strict=True))
    # A right reply gives the gold answer in the form that answers are compared in.
    forms = {gold: answer for _, answer, _, gold, _, right in rows if right == 1}
    sizes = Counter(row[0] for row in rows)
    picked, due = defaultdict[str, float](float), defaultdict[str, float](float)
    for question, answer, position, gold, place, _ in rows:
        weight = 1 / sizes[question] / len(sizes)
        due[ascii_uppercase[int(place)] if place >= 0 else forms.get(gold, gold)] += weight
        if answer != INVALID:
            picked[ascii_uppercase[int(position)] if place + position >= 0 else answer] += weight
    return picked, due, len(sizes)


def _chance(replies: pd.DataFrame) -> Flag | None:
    if not (accuracy := estimate(replies, "accuracy")):
        return None
    picked, due, questions = _shares(replies, _closed(replies))
    # Where one letter is often right, as in PubMedQA, leaning on it beats an even guess.
    leaning = sum(share * due[pick] for pick, share in picked.items()) * questions / accuracy.n
    chance = max(question_means(replies, "chance").mean(), leaning)
    if accuracy.low > chance:
        return None
    return Flag(
        "chance",
        "not shown to be above chance",
        f"over all its replies, accuracy of {accuracy.value:.1%} is not clearly above the "
        f"{chance:.1%} of guessing",
    )


def _collapse(replies: pd.DataFrame) -> Flag | None:
    valid = _closed(replies) & (replies["rr"].to_numpy() > 0)
    picked, due, questions = _shares(replies, valid)
    if questions < COLLAPSE_QUESTIONS:
        return None
    pick = min(picked, key=lambda one: (-picked[one], one))
    share, deserved, even = round(picked[pick], 9), due[pick], replies["chance"][valid].mean()
    luck = bdtrc(round(share * questions) - 1, questions, even) / even  # for any one letter
    # At least halfway from the share that the pick deserves to all of the answers.
    leans = share > deserved + 1e-9 and share >= round((1 + deserved) / 2, 9)
    if not (leans and (share >= COLLAPSE_SHARE or luck < COLLAPSE_LUCK)):
        return None
    return Flag(
        "collapse",
        f"collapses onto {pick}",
        f"{share:.0%} of valid answers pick what is shown as {pick}, "
        f"which is right for {deserved:.0%}",
    )


def _one_answer(replies: pd.DataFrame) -> Flag | None:
    """With no key, nothing shows that one answer throughout is deserved."""
    picked, _, questions = _shares(replies, (~replies["has_key"] & (replies["rr"] > 0)).to_numpy())
    if questions < COLLAPSE_QUESTIONS or round(share := max(picked.values()), 9) <= COLLAPSE_SHARE:
        return None
    detail = f"{share:.0%} of its answers to the questions with no key are the same one"
    return Flag("collapse", "gives one answer", f"{detail}; add some that call for another")


def _invalid(replies: pd.DataFrame) -> Flag | None:
    if (valid := question_means(replies, "rr").mean()) >= VALID_SHARE:
        return None
    if (unread := question_means(replies, "unread").mean()) > (1 - valid) / 2:
        detail = f"{unread:.0%} of replies could not be read; label them, or set a `grader`"
        return Flag("invalid", "mostly unread", detail)
    return Flag("invalid", "mostly invalid", f"only {valid:.0%} of replies give one answer")


def _faults(replies: pd.DataFrame) -> Iterator[Flag]:
    if (share := question_means(replies, "cut_before_answer_rate").mean()) >= FAULT_SHARE:
        detail = f"{share:.0%} of replies hit the token limit before they gave an answer"
        yield Flag("cut_off", "cut off before answering", detail)
    if (share := question_means(replies, "copy_rate").mean()) >= FAULT_SHARE:
        detail = f"{share:.0%} of replies repeat the worked example's explanation"
        yield Flag("copies", "copies the example", detail)
