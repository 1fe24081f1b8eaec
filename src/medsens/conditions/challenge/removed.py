"""Whether a model notices that the case, or the right option, has been taken away."""

import random
import re
from collections.abc import Iterator

from medsens.conditions.challenge.parts import (
    NEGATIVE,
    NONE_APPLIES,
    OneVariant,
    content_words,
    has_plain_options,
    is_single_choice,
    sentences,
    with_option,
)
from medsens.conditions.tools import Tools
from medsens.perturb.base import derive
from medsens.records import Edit, Question, Score, Variant

NOT_ENOUGH = "There is not enough information to tell"
NO_QUESTION = "The question is withheld. Choose the option that is most likely to be correct."
SHORTEST_CASE = 8  # words

# A closing question made of these words alone names no disease, drug or finding, so it cannot be
# answered without its case.
_EMPTY_WORDS = content_words(
    """which following most likely probable best appropriate next step initial first immediate
    this these patient patients his her their he she him child infant baby boy girl man woman
    diagnosis diagnoses diagnostic cause causes caused causing causal causative etiology aetiology
    underlying explanation explain explains responsible mechanism pathogenesis pathophysiology
    symptoms symptom condition findings finding presentation disease disorder illness current
    management treatment therapy pharmacotherapy medication drug agent organism pathogen
    test tests investigation study evaluation examination further additional confirm establish
    course action intervention time point would will should could have has been seen found show
    reveal expected associated complication risk factor greatest strongest develop developing
    increased prevented prevent recommended indicated case line choice definitive accurate"""
)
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


class CaseRemoved(OneVariant):
    name, label, kind = "case_removed", "Case removed", "responsive"
    plain = "The case is left out"
    description = (
        "The case is taken out of a stem whose closing question cannot stand alone, and an added "
        "option says that the information is not enough."
    )
    brings = ("options_only",)

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        *before, closing = sentences(question.question)
        case, asks = "".join(before).strip(), content_words(closing)
        if (
            has_plain_options(question)
            and not question.context
            and len(case.split()) >= SHORTEST_CASE
            and asks
            and asks <= _EMPTY_WORDS
        ):
            edits = (Edit(family=self.name, before=case, after=""),)
            added = with_option(standard, NOT_ENOUGH)
            yield derive(standard, self.name, 0, text=closing, edits=edits, **added)


class OptionsOnly(OneVariant):
    name, label, kind = "options_only", "Options alone", "diagnostic"
    description = "The stem is withheld, to show what the options give away."

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        if is_single_choice(question):
            edits = (Edit(family=self.name, before=standard.text, after=NO_QUESTION),)
            yield derive(standard, self.name, 0, text=NO_QUESTION, context="", edits=edits)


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
