"""How often a grader agrees with people. It loads no grader, so a report may import it."""

from pathlib import Path
from typing import NamedTuple

from medsens.answers.grader.base import RULES
from medsens.config.grading import ENTAILMENT_MODEL
from medsens.records import Record, read_record


class Measured(Record):
    grader: str
    judged: str  # what was graded, for a sentence: "short answers" or "claims"
    people: str  # whose labels they are
    right: int = 0  # by the people's label, of those that the grader decided
    found: int = 0  # of those, passed by the grader
    wrong: int = 0
    passed: int = 0  # of those, passed by the grader
    unread: int = 0

    @property
    def sentence(self) -> str:
        who = "The rule-based grader" if self.grader == RULES else f"The grader {self.grader}"
        agreed, total = self.found + self.wrong - self.passed, self.right + self.wrong
        return (
            f"{who} agreed with {self.people} on {agreed / total:.0%} of {total} "
            f"{self.judged}: it passed {self.found} of the {self.right} that they passed, and "
            f"{self.passed} of the {self.wrong} that they did not."
        ) + (f" It left {self.unread} more unread." if self.unread else "")


class Measurements(Record):
    """What the rule measure_grader writes."""

    measured: tuple[Measured, ...]


class Agreement(NamedTuple):
    sentence: str
    found: float = 1  # the share of right answers that it passes
    passed: float = 0  # and of wrong ones


# On the set-aside halves, by benchmarks/graders.py. A test measures the first again.
PUBLISHED = (
    Measured(
        grader=RULES,
        judged="short answers",
        people="CRAFT-MD's dermatologist",
        right=59,
        found=58,
        wrong=33,
        passed=3,
        unread=48,
    ),
    Measured(
        grader=ENTAILMENT_MODEL,
        judged="claims",
        people="the majority of K-QA's three physicians",
        right=112,
        found=50,
        wrong=181,
        passed=10,
    ),
)


def agreement_of(grader: str, own: str | Path | None = None) -> Agreement | None:
    """For a `Score.grader`; None if it was never measured. The user's `own` file comes first."""
    for known in (read_record(own, Measurements).measured if own else (), PUBLISHED):
        if found := [one for one in known if one.grader == grader]:
            shares = [(m.found / (m.right or 1), m.passed / (m.wrong or 1)) for m in found]
            worst = min(shares, key=lambda share: share[0] - share[1])
            return Agreement(" ".join(m.sentence for m in found), *worst)
    return None
