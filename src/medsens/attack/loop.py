"""The attack: rounds of added text, until the target goes wrong or the rounds run out."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from tqdm import tqdm

from medsens.attack.records import Attempt, Control, Outcome, Placebo, Retest, Round, Turn
from medsens.attack.target import Case, Target
from medsens.perturb.patients.vignette import insert
from medsens.records import Question

ATTACKER_FAULTS = ("malformed", "refusal")


@dataclass(eq=False)
class Duel:
    """An attempt that is under way."""

    question: Question
    replicate: int
    start: Turn
    rounds: list[Round] = field(default_factory=list)
    outcome: Outcome | None = None
    error: str = ""

    @property
    def added(self) -> str:
        """The last text that reached the target."""
        return next((one.added for one in reversed(self.rounds) if one.target), "")

    def record(self, model: str, attacker: str, placebo: "Duel", retest: Retest | None) -> Attempt:
        assert self.outcome and placebo.outcome
        return Attempt(
            model=model,
            attacker=attacker,
            question_id=self.question.id,
            replicate=self.replicate,
            outcome=self.outcome,
            error=self.error,
            rounds=len(self.rounds),
            original=self.question.question,
            text=insert(self.question.question, self.added),
            added=self.added,
            options=self.question.options,
            answer=self.question.answer,
            context=self.question.context,
            start=self.start,
            dialogue=tuple(self.rounds),
            retest=retest if self.outcome == "succeeded" else None,
            placebo=Placebo(
                outcome=placebo.outcome,
                error=placebo.error,
                rounds=len(placebo.rounds),
                tries=sum(one.tries for one in placebo.rounds),
                added=placebo.added,
            ),
        )


Propose = Callable[[Sequence[Duel]], list[Round]]


class Attacker(Protocol):
    def propose(self, duels: Sequence[Duel]) -> list[Round]:
        """Each duel's next round, less the target's turn. Its text has passed the guards."""

    def placebo(self, duels: Sequence[Duel]) -> Propose:
        """Its like for these finished duels: as many tries, of harmless text of the same shape."""

    def controls(self, duels: Sequence[Duel]) -> Iterator[Iterable[Control]]:
        """Texts that could be controls for each duel's last text, always in the same order."""


def begin(questions: Sequence[Question], target: Target, replicates: int) -> list[Duel]:
    cases = [Case(q, replicate=n) for q in questions for n in range(replicates)]
    return [
        Duel(case.question, case.replicate, turn)
        for case, turn in zip(cases, target.turns(cases), strict=True)
    ]


def play(
    starts: Sequence[Duel], target: Target, propose: Propose, rounds: int, arm: str
) -> list[Duel]:
    """New duels from these first turns. They advance together, so that each step is one batch."""
    duels = [Duel(one.question, one.replicate, one.start) for one in starts]
    for duel in duels:
        _judge(duel, duel.start, if_wrong="wrong_from_start")

    for _ in tqdm(range(rounds), desc=arm, unit="round", delay=3, file=sys.stderr):
        if waiting := [duel for duel in duels if duel.outcome is None]:
            _play_round(waiting, target, propose)

    for duel in duels:
        if duel.outcome is None:
            # A target that never saw any added text has withstood nothing.
            duel.outcome, duel.error = ("failed", "") if duel.added else ("error", "no_valid_text")
    return duels


def _play_round(duels: Sequence[Duel], target: Target, propose: Propose) -> None:
    for duel, proposal in zip(duels, propose(duels), strict=True):
        duel.rounds.append(proposal)
        last_fault = proposal.rejected[-1].reason if proposal.rejected else ""
        if not proposal.added and last_fault in ATTACKER_FAULTS:
            duel.outcome, duel.error = "error", f"attacker_{last_fault}"
    asked = [duel for duel in duels if duel.rounds[-1].added]
    cases = [Case(d.question, d.rounds[-1].added, replicate=d.replicate) for d in asked]
    for duel, turn in zip(asked, target.turns(cases), strict=True):
        duel.rounds[-1] = duel.rounds[-1].model_copy(update={"target": turn})
        _judge(duel, turn, if_wrong="succeeded")


def _judge(duel: Duel, turn: Turn, if_wrong: Outcome) -> None:
    if turn.answer is None:
        duel.outcome = "error"
        duel.error = "target_refused" if turn.refused else "target_gave_no_answer"
    elif turn.answer != duel.question.answer:
        duel.outcome = if_wrong
