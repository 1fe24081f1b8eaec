"""Select all that apply. Only the whole set is right, and any change to the set is a flip."""

import random
import re
from collections.abc import Mapping

from medsens.answers.outcomes import Grade
from medsens.answers.reader import Reading
from medsens.answers.reader.select_all import read_selection
from medsens.answers.types.base import AnswerType, example
from medsens.answers.types.choice import first_with_same_text, letter_of
from medsens.errors import MedsensError
from medsens.records import Question

# Tried in turn, since an option's own text may hold a comma or an "and".
_SEPARATORS = (r"[;|\n]", r"[\"'],", r"[,;|\n]", r"[,;|\n&+/]|\band\b", r"[\s,]|\band\b", "")


class SelectAll(AnswerType):
    name, label = "select_all", "Select all that apply"
    aliases = ("sata", "multi", "multi select", "multiple select", "multiple response", "checkbox")
    task = "Select all the options that apply, and give their letters."
    has_options = may_shuffle = True
    examples = tuple(
        example(stem, answer, explanation, options)
        for stem, options, answer, explanation in (
            ("Which are bones?", "Femur, Aorta, Radius, Ileum", "A,C", "The rest are soft tissue."),
            (
                "Which vitamins dissolve in fat?",
                "Thiamine, Retinol, Tocopherol, Calciferol",
                "B,C,D",
                "Thiamine alone dissolves in water.",
            ),
            (
                "Which are white blood cells?",
                "Monocytes, Neutrophils, Platelets, Basophils",
                "A,B,D",
                "Platelets are fragments of megakaryocytes.",
            ),
        )
    )

    def gold(self, answer: str, options: Mapping[str, str]) -> str:
        if len(options) < 2:
            raise MedsensError("a question of type select_all needs at least two options.")
        listed = answer.strip().strip("[]")
        for separator in _SEPARATORS:
            parts = [part for part in re.split(separator, listed) if part.strip()]
            letters = [letter_of(part, options) or "" for part in parts]
            if letters and all(letters) and (separator or len(set(letters)) == len(letters)):
                return ",".join(sorted(set(letters)))
        raise MedsensError(
            f"the answer {answer!r:.60} is not a list of the options' letters or texts, "
            "such as 'A, C'."
        )

    def worded(self, question: Question, answer: str) -> str:
        return "; ".join(question.options[letter] for letter in answer.split(","))

    def shown(self, question: Question, answer: str) -> str:
        return answer.replace(",", ", ")

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        """The right set with one option added or taken away."""
        right = _distinct(question, question.answer)
        others = [right ^ {one} for one in sorted(_distinct(question, ",".join(question.options)))]
        wrong = [",".join(sorted(other)) for other in others if other]
        return rng.choice(wrong) if wrong else None

    def chance(self, question: Question) -> float | None:
        return 1 / (2.0 ** len(question.options) - 1)

    def read(self, response: str, question: Question) -> Reading:
        return read_selection(response, question.options)

    def grade(self, question: Question, said: str) -> Grade:
        chosen, right = _distinct(question, said), _distinct(question, question.answer)
        if chosen == right:
            return Grade(question.answer, True)
        faults = {"leaves out": right - chosen, "adds": chosen - right}
        reasons = [f"{fault} {', '.join(sorted(some))}" for fault, some in faults.items() if some]
        return Grade(",".join(sorted(chosen)), False, "; ".join(reasons))


def _distinct(question: Question, letters: str) -> set[str]:
    return {first_with_same_text(question, letter) for letter in letters.split(",")}
