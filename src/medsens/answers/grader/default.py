"""The grader that needs no key: rules for short answers, and an entailment model for claims."""

from collections.abc import Sequence

from medsens.answers.grader.base import RULES, ClaimCase, NameCase, ReadCase
from medsens.answers.grader.entailment import probabilities, stance
from medsens.answers.grader.rules import grade_name
from medsens.answers.outcomes import Grade
from medsens.config.grading import ENTAILMENT_MODEL


class DefaultGrader:
    name = RULES

    def __init__(self, entailment_model: str = ENTAILMENT_MODEL) -> None:
        self.claims_name = entailment_model

    def names(self, cases: Sequence[NameCase]) -> list[Grade]:
        return [grade_name(case) for case in cases]

    def claims(self, cases: Sequence[ClaimCase]) -> list[str]:
        return [stance(*found) for found in probabilities(self.claims_name, cases)]

    def read(self, cases: Sequence[ReadCase]) -> list[str]:
        return [""] * len(cases)
