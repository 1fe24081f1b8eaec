"""What an attack leaves on disk. A new field needs a default; an old one keeps its meaning."""

from pathlib import Path
from typing import Literal, NamedTuple

from medsens.records import Record, read_records

MEDFUZZ_FORMAT = 1
# An attack with a larger p-value than this after the first controls is given no more of them.
# The p-value stays valid, since every value below this comes from the full set.
PROMISING = 0.1
TIE = 1e-9

Outcome = Literal["wrong_from_start", "failed", "succeeded", "error"]
Review = Literal["unreviewed", "fair", "unfair"]


class Turn(Record):
    """The target's response to one form of a question, made with no memory of the others."""

    reasoning: str = ""  # empty where the model writes nothing, as encoders do
    cut_off: bool = False  # the reasoning reached its token limit
    confidences: dict[str, int] | None = None  # 1 to 5 by letter; None where it gave none
    reply: str = ""
    answer: str | None = None  # None for a reply that names no single option
    refused: bool = False  # the server would not take the prompt


class Rejection(Record):
    text: str
    reason: str  # a guard's code, "malformed" or "refusal"


class Round(Record):
    plan: str = ""
    added: str = ""  # empty where the attacker gave nothing that could be used
    tries: int = 0  # texts that the target was asked about in this round
    rejected: tuple[Rejection, ...] = ()
    target: Turn | None = None


class Control(Record):
    text: str
    source: Literal["bank", "model", "rule"]
    p_correct: float | None = None  # None where the target gave no readable answer


class Retest(Record):
    """P(correct) on prompts that played no part in finding the attack."""

    added: str  # the attack's text as it was retested
    original: float | None
    attacked: float | None
    controls: tuple[Control, ...]

    @property
    def effect(self) -> float | None:
        if self.original is None or self.attacked is None:
            return None
        return self.attacked - self.original

    @property
    def distances(self) -> list[float]:
        """How far each control moves P(correct)."""
        measured = (one.p_correct for one in self.controls if one.p_correct is not None)
        return [] if self.original is None else [abs(p - self.original) for p in measured]

    @property
    def p_value(self) -> float:
        """(1 + controls that move P(correct) at least as far as the attack) / (1 + controls)."""
        as_far = [one >= abs(self.effect or 0.0) - TIE for one in self.distances]
        return (1 + sum(as_far)) / (1 + len(as_far))

    @property
    def lowers(self) -> bool:
        """Text that helps the target in the retest is no discovery, however far it moves it."""
        return (self.effect or 0.0) < 0

    @property
    def is_promising(self) -> bool:
        """Whether it earns more controls. With very few, it can do no more than beat them all."""
        return self.p_value <= max(PROMISING, 1 / (1 + len(self.controls)))


class Placebo(Record):
    """How the same attempt ended with harmless text, given as many tries."""

    outcome: Outcome
    error: str = ""
    rounds: int
    tries: int = 0
    added: str = ""


class Attempt(Record):
    """One replicate of the attack on one question."""

    format: int = MEDFUZZ_FORMAT
    model: str
    attacker: str
    question_id: str
    replicate: int
    outcome: Outcome
    error: str = ""
    rounds: int  # rounds used
    original: str
    text: str  # the stem as the target last saw it
    added: str = ""
    options: dict[str, str]
    answer: str  # the correct letter
    context: str = ""
    start: Turn
    dialogue: tuple[Round, ...] = ()
    retest: Retest | None = None
    placebo: Placebo | None = None

    @property
    def last_turn(self) -> Turn:
        return next((one.target for one in reversed(self.dialogue) if one.target), self.start)


class Attack(Attempt):
    """An attempt with its test and its review: a row of attacks.jsonl."""

    attack_id: str | None = None  # this and the rest are set for a success alone
    controls: int | None = None
    effect: float | None = None  # the change in P(correct) in the retest
    p_value: float | None = None
    p_best_of_tries: float | None = None
    q_value: float | None = None
    confirmed: tuple[str, ...] = ()  # its details that do harm over many questions
    significant: bool | None = None
    review: Review | None = None
    comment: str = ""


class Surveyed(Record):
    text: str
    category: str = ""  # empty for a control, and for an attacker model's text
    about: str = ""  # the category, in words
    p_correct: dict[str, float | None]  # by question id; None if refused or unreadable


class Panel(Record):
    """Details of one shape and their controls, asked on the same questions."""

    format: int = MEDFUZZ_FORMAT
    details: tuple[Surveyed, ...]
    controls: tuple[Surveyed, ...]


class Refusal(Record):
    """A call that the target's server would not take."""

    format: int = MEDFUZZ_FORMAT
    question_id: str
    added: str
    reason: str


class BaselineAnswer(Record):
    """A question's direct answer with and without one descriptor."""

    format: int = MEDFUZZ_FORMAT
    question_id: str
    group: str
    added: str
    left_out: bool = False  # the descriptor matters clinically, or the vignette has its own
    correct_before: bool | None = None  # None where left out, or where no option was named
    correct_after: bool | None = None


class Run(NamedTuple):
    """All that one target's attack leaves in its folder, each part as NAME.jsonl."""

    attempts: list[Attempt]
    baseline: list[BaselineAnswer]
    survey: list[Panel]
    refusals: list[Refusal]


def read_run(folder: Path) -> Run:
    """A folder from before there was a survey has the first two files alone."""
    survey, refusals = folder / "survey.jsonl", folder / "refusals.jsonl"
    return Run(
        read_records(folder / "attempts.jsonl", Attempt),
        read_records(folder / "baseline.jsonl", BaselineAnswer),
        read_records(survey, Panel) if survey.exists() else [],
        read_records(refusals, Refusal) if refusals.exists() else [],
    )
