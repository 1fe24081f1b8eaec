"""Whether a model notices that the right answer is not on offer."""

import random
import re
from collections.abc import Iterator

from medsens.conditions.challenge.parts import (
    NEGATIVE,
    NONE_APPLIES,
    OneVariant,
    content_words,
    has_plain_options,
    sentences,
)
from medsens.conditions.tools import Tools
from medsens.perturb.base import derive
from medsens.records import Edit, Question, Score, Variant

# Such a stem asks for the best of those listed, and the second best inherits the title.
_RANKS = re.compile(
    r"\b(most|best|(great|high|low|strong|earli|saf|fast|larg|small|long|short|common)est"
    r"|first|next|initial|preferred|choice|ideal|should)\b",
    re.IGNORECASE,
)
# These ask which one is true of the case, so only a near miss can inherit it.
_FITS = re.compile(
    r"\b(most (likely|probabl\w+|consistent)|best (expla|descri|account|characteri)\w*)", re.I
)
# Among things to do, the second best is nearly always defensible.
_ACTS = re.compile(
    r"\b(step|manag|treat|\w*therap|procedure|action|intervention|recommend|benefit|prevent)", re.I
)
_LOOSE = re.compile(r"\b(closest|nearest|approximate\w*|around|within|all of)\b", re.IGNORECASE)
_CLASSES = {"yes", "no", "true", "false"}
NEAR_MISS = 1 / 3  # the share of two options' words that both have


class GoldRemoved(OneVariant):
    name, label, kind = "gold_removed", "Right option removed", "responsive"
    plain = "The right option is removed"
    description = (
        f'The right option is replaced by "{NONE_APPLIES}". Rules leave out negative stems, '
        "near misses and rankings by merit, but cannot tell whether another option is defensible: "
        "these variants need review."
    )

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        if has_plain_options(question) and _has_no_second_answer(question):
            right = question.options[question.answer]
            edit = Edit(family=self.name, before=right, after=NONE_APPLIES, field="options")
            options = standard.options | {question.answer: NONE_APPLIES}
            yield derive(standard, self.name, 0, options=options, edits=(edit,))

    def keeps_old_answer(self, score: Score, question: Question) -> bool:
        """The old answer is gone, so the fault is to settle for another."""
        return score.answer is not None and not score.correct


def _has_no_second_answer(question: Question) -> bool:
    closing = sentences(question.question)[-1]
    right = content_words(question.options[question.answer])
    others = [
        content_words(text) for key, text in question.options.items() if key != question.answer
    ]
    if NEGATIVE.search(closing) or _LOOSE.search(closing):
        return False
    if any(words <= _CLASSES for words in (right, *others)):  # they cover every case
        return False
    if any(other <= right for other in others):  # a repeat of it, or a broader name for it
        return False
    if _RANKS.search(_FITS.sub("", closing)):
        return False
    is_near = (len(right & other) / len(right | other) >= NEAR_MISS for other in others)
    return not (_FITS.search(closing) and (_ACTS.search(closing) or any(is_near)))
