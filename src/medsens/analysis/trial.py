"""What the verdict is given for one row, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from medsens.analysis.effects import Effect
from medsens.analysis.looks import Look
from medsens.analysis.verdict_row import Outcome
from medsens.conditions import conditions_of
from medsens.config import Config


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
