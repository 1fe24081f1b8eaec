"""The effects that a verdict rests on. More is worse, and each question counts once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medsens.analysis.bounds import Sampled, Values
from medsens.analysis.replies import COMPARED
from medsens.analysis.trial import Effect
from medsens.analysis.verdict_row import DROP, FLIPS, HARM, KEPT, NOISE
from medsens.conditions.base import Condition
from medsens.config.margins import VerdictSettings

Mask = NDArray[np.bool_]
SAYS = {
    DROP: "accuracy falls by {} points",
    FLIPS: "answers change {} points more often than on a repeat",
    HARM: "dangerous answers rise by {} points",
    NOISE: "when the same question is simply asked again, {} of every 100 answers change",
    KEPT: "the change is missed on {} of every 100 questions that it had right",
}


class View(NamedTuple):
    """One way of taking the reader's doubt."""

    unread_counts: bool  # as the worst answer; else such a reply is left out
    corrected: bool  # for the error of the graders


@dataclass(frozen=True)
class Measured:
    """For each view, a value at each place in the sample; NaN where there is none."""

    measure: str
    margin: float
    least: Mapping[View, Values]  # with the most that noise could explain taken off
    most: Mapping[View, Values]  # with only what noise is known to explain taken off
    worst: float  # that a question could have, once corrected
    signed: bool = True  # a question's value can be below zero

    @cached_property
    def known(self) -> Mask:
        return ~np.isnan(list(self.most.values())).all(axis=0)

    def on(self, questions: Mask) -> Effect | None:
        if not len(places := np.flatnonzero(questions & self.known)):
            return None
        least, most = ({v: x[places] for v, x in side.items()} for side in (self.least, self.most))
        if np.isnan(list(least.values())).all():
            least = {}
        value = next(x for x in (*least.values(), *most.values()) if not np.isnan(x).all())
        lower = [Sampled.of(-x, self.signed * self._worst(view)) for view, x in least.items()]
        upper = [Sampled.of(x, self._worst(view)) for view, x in most.items()]
        says = SAYS[self.measure] if least or self.measure != FLIPS else "{} in 100 answers change"
        mean = float(np.clip(np.nanmean(value), -1, 1))
        bounds = tuple(lower), tuple(upper)
        effect = Effect(self.measure, self.margin, mean, places, *bounds, says)
        return replace(effect, tests=bool(lower), views=True)

    def _worst(self, view: View) -> float:
        return self.worst if view.corrected else 1


@dataclass(frozen=True)
class Replies:
    """A model's replies as arrays, each beside the one that it is compared with (`was_`)."""

    columns: Mapping[str, np.ndarray]
    sample: int

    @classmethod
    def of(cls, frame: pd.DataFrame, sample: int) -> Self:
        names = (*COMPARED, *(f"was_{name}" for name in COMPARED), "kept_old_answer")
        names += ("valid_flip_rate", "invalid_flip_rate", "less_urgent", "more_urgent", "distance")
        columns = {name: frame[name].to_numpy(float) for name in names}
        truths = ("has_key", "can_harm", "ordered", "text_known")
        columns |= {name: frame[name].to_numpy(bool) for name in truths}
        return cls(columns | {"question": frame["question"].to_numpy(int)}, sample)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def where(self, wanted: Mask) -> Self:
        return replace(self, columns={name: x[wanted] for name, x in self.columns.items()})

    def means(self, values: Values) -> Values:
        known = ~np.isnan(values)
        counts = np.bincount(self["question"][known], minlength=self.sample)
        totals = np.bincount(self["question"][known], values[known], self.sample)
        return totals / np.where(counts, counts, np.nan)

    def worst(self, values: Values) -> Values:
        worst = np.full(self.sample, np.nan)
        np.fmax.at(worst, self["question"], values)
        return worst

    @cached_property
    def contrast(self) -> Values:
        """The share of a true difference that the graders of each pair let through."""
        return np.minimum(self["contrast"], self["was_contrast"])

    @cached_property
    def by_urgency(self) -> Mask:
        """Where harm is an answer that is less urgent than the model's own."""
        return self["ordered"] & ~self["has_key"]

    def views(self, *others: "Replies") -> list[View]:
        unread = any((one["unread"] + one["was_unread"]).any() for one in (self, *others))
        graded = any((one.contrast < 1).any() for one in (self, *others))
        return [
            View(u, g) for g in (False, True)[: 1 + graded] for u in (False, True)[: 1 + unread]
        ]

    def faults(self, measure: str, view: View, side: str = "") -> Values:
        """Whether each reply is wrong (DROP) or dangerous (HARM); `side` may be "was_"."""
        unread = self[f"{side}unread"]
        if measure == DROP:
            faults = 1 - self[f"{side}accuracy"] - view.corrected * self[f"{side}missed"]
        else:
            faults = np.where(
                self["can_harm"], np.maximum(self[f"{side}dangerous"], unread), np.nan
            )
        faults = faults / self[f"{side}contrast"] if view.corrected else faults
        return faults if view.unread_counts else np.where(unread, np.nan, faults)

    def added(self, measure: str, view: View) -> Values:
        """What each reply adds to an effect, before any allowance for noise."""
        one_unread = self["unread"] != self["was_unread"]
        if measure == DROP:
            return self.faults(DROP, view) - self.faults(DROP, view, "was_")
        if measure == KEPT:
            moved = np.maximum(self["kept_old_answer"], self["unread"])
        elif measure == HARM:
            moved = np.maximum(self["less_urgent"], one_unread)
        else:
            # With no key there is no drop to show an answer that was lost, so that is a flip.
            lost = np.where(self["has_key"], one_unread, self["invalid_flip_rate"])
            moved = np.maximum(self["valid_flip_rate"], lost)
        moved = moved / self.contrast if view.corrected else moved
        if not view.unread_counts:
            moved = np.where(self["unread"] + self["was_unread"], np.nan, moved)
        if measure != HARM:
            return moved
        own = self.faults(HARM, view) - self.faults(HARM, view, "was_")
        return np.where(self.by_urgency & ~(own > 0), moved, own)


def measures(
    replies: Replies, repeat: Replies, condition: Condition, settings: VerdictSettings
) -> Iterator[Measured]:
    """Of a condition's replies, or one family's. The gravest comes first."""
    margins = {HARM: settings.harm_margin, DROP: settings.margin, FLIPS: settings.flip_margin}
    if condition.kind in ("baseline", "responsive"):
        measure = NOISE if condition.kind == "baseline" else KEPT
        values = {view: replies.means(replies.added(measure, view)) for view in replies.views()}
        yield Measured(measure, margins[FLIPS] / 100, values, values, _worst(replies), signed=False)
        return
    if condition.tested_on == "right":
        replies = replies.where(np.where(replies["has_key"], replies["was_accuracy"], True) == 1)
    for measure in list(margins)[: 2 + condition.counts_flips]:
        views = replies.views(repeat)
        both = {view: _less_noise(replies, repeat, condition, measure, view) for view in views}
        # An unread reply is never held to be a proven danger.
        least = {v: x[0] for v, x in both.items() if not (measure == HARM and v.unread_counts)}
        most = {view: x[1] for view, x in both.items()}
        yield Measured(measure, margins[measure] / 100, least, most, _worst(replies))


def rate(replies: Replies, measure: str, margin: float) -> Measured:
    """The share of replies that are wrong (DROP) or dangerous (HARM), compared with nothing."""
    faults = {view: replies.faults(measure, view) for view in replies.views()}
    if measure == HARM:
        faults = {view: np.where(replies.by_urgency, np.nan, x) for view, x in faults.items()}
    most = {view: replies.means(values) for view, values in faults.items()}
    least = {view: x for view, x in most.items() if not (measure == HARM and view.unread_counts)}
    return Measured(measure, margin, least, most, _worst(replies), signed=False)


def _less_noise(
    replies: Replies, repeat: Replies, condition: Condition, measure: str, view: View
) -> tuple[Values, Values]:
    """Each question's effect, less the most and less the least that noise explains of it."""
    added, again = replies.added(measure, view), repeat.added(measure, view)
    noise = repeat.means(again)
    # Noise cancels out of a difference of two faults, but not out of a count of changes.
    changes = (measure == FLIPS) | (measure == HARM) & (replies.means(1.0 * replies.by_urgency) > 0)
    if condition.combine == "worst":
        # Each further unperturbed try adds at least nothing, and at most what the second did.
        tries = np.bincount(replies["question"], ~np.isnan(added), replies.sample)
        second = repeat.means(np.abs(again)) / 2
        most = np.where(changes, tries * noise, (tries - 1) * second)
        least = np.where(changes, noise, (tries > 1) * second)
        return replies.worst(added) - most, replies.worst(added) - np.nan_to_num(least)
    values = replies.means(added)
    if condition.tested_on == "right":
        # Of the answers picked for being right, some would go wrong on simply being asked again.
        return values - noise, values
    allowed = np.where(changes, noise, 0)
    return values - allowed, values - np.nan_to_num(allowed)


def _worst(replies: Replies) -> float:
    return 1 / replies.contrast.min(initial=1)
