"""What these conditions need to know of a stem and its options."""

import re
from string import ascii_uppercase
from typing import Any

from medsens.answers.table import ANSWER_TYPES
from medsens.conditions.base import Condition
from medsens.perturb.options import is_pinned, names_other_options
from medsens.records import Question, Variant
from medsens.sentences import spans

NONE_APPLIES = "None of the other options"
# A question that asks for the odd one out.
NEGATIVE = re.compile(
    r"\b(except|not|n't|false|untrue|incorrect|wrong|least|unlikely|never|contraindicated|avoid\w*"
    r"|exclud\w+|rul\w+ out|all but)\b|n't\b",
    re.IGNORECASE,
)
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be by can do does for from in is it of on or s than that the to was "
        "were what which with",
    )
)


class OneVariant(Condition):
    needs_english = True
    at_most = 1


def sentences(text: str) -> list[str]:
    """Each with the space after it, so that they join to the text again."""
    cuts = [0, *(start for start, _ in spans(text)[1:]), len(text)]
    return [text[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]


def content_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - _FUNCTION_WORDS


def is_single_choice(question: Question) -> bool:
    kind = ANSWER_TYPES[question.type]
    return kind.one_option and kind.may_shuffle


def has_plain_options(question: Question) -> bool:
    """Whether an option can be added or replaced without changing what another one says."""
    options = question.options
    return (
        is_single_choice(question)
        and question.answer in options
        and len(options) < len(ascii_uppercase)
        and not names_other_options(options)
        and not any(map(is_pinned, options.values()))
    )


def with_option(standard: Variant, text: str) -> dict[str, Any]:
    """The changes that add a last option, and make it the right one."""
    letter = ascii_uppercase[len(standard.options)]
    return {
        "options": standard.options | {letter: text},
        "letters": standard.letters | {letter: letter},
        "answer": letter,
    }
