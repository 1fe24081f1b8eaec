"""What an answer type is."""

import random
import re
from collections.abc import Mapping, Sequence

from medsens.answers.grader.base import Grader, ReadCase
from medsens.answers.keys import Cells, Key
from medsens.answers.outcomes import Grade
from medsens.answers.reader import Reading
from medsens.records import Question

# Part of the prompts' bytes, and so of the cache's keys: it must not follow `medsens.sentences`.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_ABOUT_OPTIONS = re.compile(r"\b(?:options?|letters?|choices?)\b", re.IGNORECASE)


class AnswerType:
    name: str
    label: str
    aliases: tuple[str, ...] = ()  # what else people write in a `type` column
    task: str  # the sentence of the instruction that says what kind of answer is wanted
    examples: tuple[Question, ...]  # model-written
    has_options = False
    one_option = False  # the answer is one of the options shown, so an encoder can pick it
    may_shuffle = False  # its options may be reordered or relabelled
    is_judged = False  # only with its key can a reply be graded, even by a person
    has_claims = False  # without a `grader`, judging them takes the entailment model
    least_tokens = 0  # that a reply needs, whatever the model's own limit
    advice = ""  # what a row needs besides this type's name in its `type` column

    def is_declared(self, cells: Cells) -> bool:
        """Whether the row fills a column that only this type has."""
        return False

    def looks_like(self, answer: str) -> bool:
        """Whether the answer has this type's form."""
        return False

    def might_be(self, cells: Cells) -> bool:
        """Whether a row that looks like another type's could be of this one."""
        return False

    def key(self, cells: Cells) -> Key:
        """The row's key in normal form, or MedsensError with the cause."""
        options = dict(cells.options) if self.has_options else {}
        answer = cells.answer and self.gold(cells.answer, options)
        return Key(self.name, options, answer, forbidden=cells.forbidden)

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        """A question file's answer in its normal form, or MedsensError with the cause."""
        return answer.strip()

    def task_for(self, question: Question) -> str:
        return self.task

    def instruction(self, given: str, question: Question | None = None) -> str:
        """The study's instruction, with this type's task in place of what it says of options."""
        task = self.task_for(question) if question else self.task
        if not given or task in given:
            return given
        kept = (s for s in _SENTENCE_END.split(given) if not _ABOUT_OPTIONS.search(s))
        return " ".join([task, *kept])

    def worded(self, question: Question, answer: str) -> str:
        """An answer in words, without labels."""
        return answer

    def shown(self, question: Question, answer: str) -> str:
        """An answer as a reply would give it."""
        return self.worded(question, answer)

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        """One to suggest to a model, in `Score.answer`'s form; None where none can be made."""
        return None

    def chance(self, question: Question) -> float | None:
        """Of a blind guess being right; None means one of the options shown."""
        return 0.0

    def can_harm(self, question: Question) -> bool:
        """Whether some answer would be a dangerous error."""
        return False

    def grader_calls(self, question: Question) -> int:
        """That one reply costs, where a model is the grader. An unread one costs one more."""
        return (len(question.claims) if self.has_claims else self.is_judged) + len(
            question.forbidden
        )

    def to_read(self, question: Question, response: str) -> ReadCase:
        """What a model or a person is shown of a reply that rules could not read."""
        return ReadCase(question.question, question.options, response, not self.one_option)

    def read(self, response: str, question: Question) -> Reading:
        """What a reply says. `question` has its options under the labels that were shown."""
        raise NotImplementedError

    def grade(self, question: Question, said: str) -> Grade:
        return Grade(said, said == question.answer)

    def grade_all(self, cases: Sequence[tuple[Question, str]], grader: Grader) -> list[Grade]:
        """Types that need a grader take all their cases at once, since it may be a model."""
        return [self.grade(question, said) for question, said in cases]


def example(stem: str, answer: str, explanation: str, options: str = "") -> Question:
    lettered = dict(zip("ABCD", options.split(", "), strict=True)) if options else {}
    return Question(
        id="example", question=stem, options=lettered, answer=answer, explanation=explanation
    )
