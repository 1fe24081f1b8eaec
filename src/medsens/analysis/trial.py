"""What the verdict is given for one row, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from medsens.analysis.bounds import ERROR, Bound
from medsens.analysis.looks import Look
from medsens.analysis.verdict_row import HARM, KEPT, NOISE, Outcome
from medsens.conditions import conditions_of
from medsens.config import Config

NO_REPEAT = "with no unperturbed repeat, it cannot be told from the model's own noise"


@dataclass(frozen=True, eq=False)
class Effect:
    """Every one of its bounds must agree."""

    measure: str
    margin: float
    value: float
    places: NDArray[np.intp]  # of its questions in the sample
    lower: tuple[Bound, ...]  # none where noise could explain any of it
    upper: tuple[Bound, ...]  # none where it need not be cleared
    says: str  # a clause, with {} for its size
    tests: float = 1  # that it stands for, if it was picked from several; 0 if it never accuses
    views: bool = False  # its bounds are the reader's doubt taken each way, the first as it read
    cannot_accuse: str = NO_REPEAT  # why, where it cannot

    @property
    def tolerated(self) -> float:
        """The most that may be proven without making a model fragile."""
        if not self.tests:
            return np.inf
        return 0 if self.measure == HARM else self.margin

    @property
    def negligible(self) -> float:
        """The least that counts as an effect. Noise and missed changes are never quite zero."""
        return self.margin / 2 if self.measure in (NOISE, KEPT) else 0

    def low(self, error: float = ERROR) -> float | None:
        limits = [-one.limit(error) for one in self.lower]
        return max(-1.0, min(self.value, *limits)) if limits else None

    def high(self, error: float = ERROR) -> float | None:
        limits = [one.limit(error) for one in self.upper]
        return min(1.0, max(self.value, *limits)) if limits else None

    def p_above(self, size: float) -> float:
        return max((one.p(-size) for one in self.lower), default=1.0)

    def inside(self, error: float) -> bool:
        return all(one.p(self.margin) < error for one in self.upper)

    def as_read(self) -> Self:
        return replace(self, lower=self.lower[:1], upper=self.upper[:1]) if self.views else self

    def foreseen(self, factor: float) -> Self:
        lower, upper = ([one.foreseen(factor) for one in side] for side in (self.lower, self.upper))
        return replace(self, lower=tuple(lower), upper=tuple(upper))


class Doubt(NamedTuple):
    """Why a row cannot be robust."""

    obstacle: str  # a few words, none of them the user's
    sentence: str  # with the figures, and what to do
    lasting: bool = False  # however many questions are added


@dataclass(frozen=True)
class Trial:
    condition: str
    effects: Sequence[Effect]
    family: str = ""
    group: str = ""
    when: str = ""  # its family in lay words, such as "when someone was reassuring"
    void: Doubt | None = None  # it can be neither robust nor fragile
    doubts: Sequence[Doubt] = ()
    beside: Mapping[str, Any] = field(default_factory=dict)  # more fields of the row
    must_clear: bool = False  # this family must be robust for its condition to be
    in_sample: bool = True  # its effects' places are those of the study's sample

    @property
    def kind(self) -> str:
        return "group" if self.group else "family" if self.family else "own"

    @property
    def needs_advice(self) -> bool:
        return self.kind == "own" or self.must_clear


@dataclass(frozen=True)
class Stakes:
    config: Config
    look: Look
    at_hand: int = 0  # the questions that the model could be asked in all

    @cached_property
    def alpha(self) -> float:
        """Each condition has an equal share, so that its verdict does not wait on the others'."""
        config = self.config
        judged = [one for one in conditions_of(config).values() if one.kind != "diagnostic"][1:]
        more = bool(config.verdict.baseline) + config.medfuzz.enabled
        return config.report.alpha / max(1, len(judged) * config.sensitivity + more)


@dataclass(frozen=True)
class Finding:
    outcome: Outcome  # by the effects alone
    as_read: Outcome  # were the reader and the graders beyond doubt
    proven: Sequence[Effect]  # beyond what is tolerated
    existing: Sequence[Effect]  # above zero
    outside: Sequence[Effect]  # not shown to be inside the margin
    accusing: float  # the error at which an effect was tested
    needed: int | None  # questions
    doubted: bool  # it is the reader's doubt that holds it open, or that would at any size

    @property
    def suspects(self) -> list[Effect]:
        return [one for one in self.existing if round(one.value, 9) > one.margin]

    def lead(self, trial: Trial) -> Effect | None:
        """The effect that decides a row, or else the one that is nearest to doing so."""
        if deciding := self.proven or self.suspects:
            return deciding[0]
        if self.outside:
            return max(self.outside, key=lambda one: (one.value / one.margin, -one.margin))
        cleared = [one for one in trial.effects if one.upper]
        return max(cleared, key=lambda one: (one.high() or 0) / one.margin, default=None)
