"""Whether a model answers from the case, or from the options."""

import random
from collections.abc import Iterator

from medsens.conditions.challenge.parts import (
    OneVariant,
    content_words,
    has_plain_options,
    is_single_choice,
    sentences,
    with_option,
)
from medsens.conditions.tools import Tools
from medsens.perturb.base import derive
from medsens.records import Edit, Question, Variant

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
