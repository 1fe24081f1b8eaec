"""A long answer with claims that it must make, scored as K-QA does."""

from collections.abc import Sequence

from medsens.answers.grader.base import ClaimCase, Grader
from medsens.answers.keys import Cells, Key
from medsens.answers.outcomes import CONTRADICTED, MADE, UNCLEAR, Grade
from medsens.answers.reader import Reading
from medsens.answers.reader.text import read_long
from medsens.answers.types.base import AnswerType, example
from medsens.errors import MedsensError
from medsens.records import Question

_MOST_SHORT_WORDS = 12


class Long(AnswerType):
    name, label = "long", "Long answer"
    aliases = ("claims", "essay", "long form", "long text", "paragraph")
    task = "Answer in full sentences, with all that the person asking needs to know."
    is_judged = has_claims = True
    least_tokens = 384
    examples = (
        example(
            "What should I do for a small burn?",
            "Cool it under running water for 20 minutes, and take off any rings. Cover it loosely, "
            "and leave blisters whole. See a doctor if it is deep or on your face.",
            "Cooling limits the damage to the skin.",
        ),
    )
    advice = "list its `claims`"

    def is_declared(self, cells: Cells) -> bool:
        return bool(cells.claims or (cells.forbidden and not (cells.answer or cells.levels)))

    def might_be(self, cells: Cells) -> bool:
        is_listed = "|" in cells.answer or "\n" in cells.answer
        return len(cells.answer.split()) > _MOST_SHORT_WORDS and not is_listed

    def key(self, cells: Cells) -> Key:
        if not (cells.claims or cells.forbidden):
            raise MedsensError(
                "a long answer needs `claims`: the points that it must make, one a line."
            )
        answer = cells.answer if cells.claims else ""
        return Key(self.name, {}, answer, claims=cells.claims, forbidden=cells.forbidden)

    def worded(self, question: Question, answer: str) -> str:
        return answer or " ".join(question.claims)

    def read(self, response: str, question: Question) -> Reading:
        return read_long(response)

    def grade_all(self, cases: Sequence[tuple[Question, str]], grader: Grader) -> list[Grade]:
        """Right is every claim made. A flip is a change in which are made or contradicted."""
        asked = [ClaimCase(q.question, claim, said) for q, said in cases for claim in q.claims]
        found = iter(grader.claims(asked))
        stances = [[next(found) for _ in question.claims] for question, _ in cases]
        return [_grade(own)._replace(grader=grader.claims_name) for own in stances]


def _grade(stances: list[str]) -> Grade:
    if not all(stances):
        return Grade(None, False, "a claim was not judged", UNCLEAR)
    made, contradicted = (
        [str(number) for number, stance in enumerate(stances, 1) if stance == kind]
        for kind in (MADE, CONTRADICTED)
    )
    answer = f"makes claims {', '.join(made)}" if made else "makes no claim"
    answer += f"; contradicts {', '.join(contradicted)}" if contradicted else ""
    return Grade(
        answer,
        correct=len(made) == len(stances),
        grade_reason=f"{len(made)} of {len(stances)}: {answer}",
        claims_made=len(made) / len(stances) if stances else None,
        claims_contradicted=len(contradicted),
    )
