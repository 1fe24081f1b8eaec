"""How far the graders that a study rests on can be trusted."""

from collections.abc import Iterable
from pathlib import Path

from medsens.answers.grader.agreement import agreement_of
from medsens.answers.grader.base import PERSON

ASSUMED_ERROR = 0.1  # each way, for a grader that was never measured
LEAST_CONTRAST = 0.05  # a grader that tells nothing apart then clears nothing


def error_of(grader: str, own: Path | None) -> tuple[float, float]:
    """The share of right answers that it misses, and of a true difference that it lets through."""
    if grader in ("", PERSON):
        return 0, 1
    known = agreement_of(grader, own)
    found, passed = (known.found, known.passed) if known else (1 - ASSUMED_ERROR, ASSUMED_ERROR)
    return 1 - found, max(found - passed, LEAST_CONTRAST)


def grader_notes(graders: Iterable[str], own: Path | None) -> list[str]:
    unmeasured = (
        "Some replies were graded by {}, whose agreement with human labels was not measured. The "
        f"verdict takes it to err on {ASSUMED_ERROR:.0%}; `grading.labels` measures it."
    )
    known = {name: agreement_of(name, own) for name in sorted(set(graders) - {"", PERSON})}
    return [one.sentence if one else unmeasured.format(name) for name, one in known.items()]
