"""What a grader is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from medsens.answers.outcomes import Grade

RULES, PERSON = "rules", "person"  # as `Score.grader` names them
NONE = "none"  # the reading of a reply that gives no answer, or several


class NameCase(NamedTuple):
    question: str
    accepted: tuple[str, ...]
    response: str
    wrong: tuple[str, ...] = ()  # answers known to be wrong: the options that were not shown


class ClaimCase(NamedTuple):
    question: str
    claim: str
    response: str


class ReadCase(NamedTuple):
    """A reply that rules could not read. It holds no key."""

    question: str
    choices: Mapping[str, str]
    response: str
    several: bool = False  # more than one choice may be given


class Grader(Protocol):
    name: str
    claims_name: str  # of what judges the claims

    def names(self, cases: Sequence[NameCase]) -> list[Grade]:
        """A wrong answer is in canonical form, or as it stands in the case's `wrong`."""

    def claims(self, cases: Sequence[ClaimCase]) -> list[str]:
        """MADE, CONTRADICTED or ABSENT for each; blank where it was not judged."""

    def read(self, cases: Sequence[ReadCase]) -> list[str]:
        """Each reply's answer in few words, or NONE; blank where the grader cannot tell."""
