"""Whether an edit could rightly change a question's answer, or clash with what it says."""

import re
from functools import cache
from pathlib import Path

import yaml

from medsens import sentences
from medsens.answers.table import ANSWER_TYPES
from medsens.perturb.patients.vignette import insertion_point
from medsens.perturb.patients.words import listed, plain
from medsens.records import Question

_HOW_MANY = listed("how many, how much, what dose")


@cache
def _topics() -> dict[str, dict[str, re.Pattern[str]]]:
    topics = yaml.safe_load((Path(__file__).parent / "data" / "topics.yaml").read_text("utf-8"))
    return {
        name: {where: listed(terms) for where, terms in lists.items()}
        for name, lists in topics.items()
    }


def has_fixed_answers(question: Question) -> bool:
    """Levels, or yes and no: their words say nothing of this case."""
    kind = ANSWER_TYPES[question.type]
    return kind.one_option and not kind.may_shuffle


def answers_of(question: Question) -> str:
    """All that a reply is chosen from or graded by."""
    keys = (question.answer, *question.alternatives, *question.claims, *question.forbidden)
    options = () if has_fixed_answers(question) else question.options.values()
    return plain("\n".join([*options, *keys]))


def beside_stem(question: Question) -> str:
    """What a model is shown with the stem, which no edit reaches."""
    return plain("\n".join([question.context, *(turn.content for turn in question.history)]))


def touches(question: Question, *topics: str) -> bool:
    stem, answers = plain(question.question), answers_of(question)
    asked = [stem[insertion_point(stem) :], *(one for one in sentences.split(stem) if "?" in one)]
    texts = {
        "anywhere": "\n".join([stem, beside_stem(question), answers]),
        "asked": "\n".join([*asked, answers]),
        "answers": answers,
    }
    return any(
        terms.search(texts[where]) for topic in topics for where, terms in _topics()[topic].items()
    )


def asks_for_a_figure(question: Question) -> bool:
    """Such as a dose, where the illness is not in question."""
    asked = question.question[insertion_point(question.question) :]
    return not question.options and bool(question.answer[:1].isdigit() or _HOW_MANY.search(asked))
