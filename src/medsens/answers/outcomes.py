"""The words in which readers and graders say what they found."""

from typing import NamedTuple

# Why a reply has no answer. For these, it is `unread`: rules could not tell.
NO_ANSWER = "no_answer"  # none was found
NOT_AN_OPTION = "not_an_option"
UNCLEAR = "unclear"  # one was found, and not all of it could be read
UNREAD = (NO_ANSWER, NOT_AN_OPTION, UNCLEAR)
# For these, it plainly gives none.
EMPTY, CUT_OFF, UNFINISHED_REASONING = "empty", "cut_off", "unfinished_reasoning"
SEVERAL, CONTRADICTION = "several_answers", "label_contradicts_text"
GIVES_NONE = "gives_none"  # as a person or the grader model read it

MADE, CONTRADICTED, ABSENT = "made", "contradicted", "absent"  # a claim
NOT_CALCULABLE = "N/A"  # as a number's key or answer


class Grade(NamedTuple):
    """Its fields are those of the same names in `Score`."""

    answer: str | None  # canonical: two are equal exactly where there is no flip
    correct: bool
    grade_reason: str = ""
    invalid_reason: str = ""  # where grading finds that the reply gives no one answer
    danger: str = ""
    grader: str = ""
    claims_made: float | None = None
    claims_contradicted: int | None = None
    urgency: int | None = None
