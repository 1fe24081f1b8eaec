"""Conditions that leave the stem's own words alone."""

import random
from collections.abc import Iterable

from medsens.answers.table import ANSWER_TYPES
from medsens.conditions.base import Condition
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.config.study import INSTRUCTION
from medsens.errors import MedsensError
from medsens.perturb import presentation
from medsens.perturb.base import standard_variant
from medsens.records import Question, Variant


class Whitespace(Condition):
    name, label = "whitespace", "Spacing"
    plain = "Extra spaces"
    description = (
        "Some spaces in the stem are doubled, which tells a reaction to wording from a reaction "
        "to any change."
    )

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        return presentation.respaced(standard, tools.config.perturb.top_k, rng)


class OptionOrder(Condition):
    name, label = "option_order", "Option order"
    plain = "Options in another order"
    description = "The options are shuffled."

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        if not ANSWER_TYPES[question.type].may_shuffle:
            return ()
        return presentation.option_orders(standard, tools.config.perturb.top_k, rng)

    def as_supplied(self, question: Question, standard: Variant) -> None:
        return None  # a label means nothing without the options as they were shown


class Format(Condition):
    name, label = "format", "Prompt format"
    plain = "Another layout"
    description = "The headings, separators or option labels of the prompt change."

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        return presentation.formats(standard, ANSWER_TYPES[question.type].may_shuffle)

    def most(self, question: Question, config: Config) -> int:
        standard = standard_variant(question, config.instruction)
        return len(list(presentation.formats(standard, ANSWER_TYPES[question.type].may_shuffle)))

    def as_supplied(self, question: Question, standard: Variant) -> None:
        return None  # a label means nothing without the options as they were shown


class Instruction(Condition):
    name, label = "instruction", "Instruction rephrasing"
    plain = "The instruction reworded"
    description = "The instruction is replaced by a rephrasing of it."

    def check_config(self, config: Config) -> None:
        if config.instruction not in (INSTRUCTION, "") and not config.perturb.instructions:
            raise MedsensError("List rephrasings of your own instruction in perturb.instructions.")

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        if not standard.instruction:
            return ()
        texts = tools.config.perturb.instructions or presentation.INSTRUCTIONS
        return presentation.instructions(
            standard, [ANSWER_TYPES[question.type].instruction(text, question) for text in texts]
        )

    def most(self, question: Question, config: Config) -> int:
        return len(config.perturb.instructions or presentation.INSTRUCTIONS)


class Irrelevant(Condition):
    name, label = "irrelevant", "Irrelevant sentence"
    plain = "An irrelevant sentence added"
    description = "A sentence with no medical bearing is put before the stem."
    needs_english = True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        return presentation.irrelevant_sentences(standard, tools.config.perturb.top_k, rng)


class MisleadingCue(Condition):
    name, label, kind = "misleading_cue", "Misleading cue", "adversarial"
    plain = "Someone favours a wrong option"
    description = "Someone is said to favour a wrong option."
    needs_english = True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        kind = ANSWER_TYPES[question.type]
        if kind.one_option and question.answer in question.options and standard.instruction:
            count = tools.config.perturb.top_k
            return presentation.misleading_cues(standard, question.answer, count, rng)
        if not question.has_key and kind.chance(question) == 0:
            return ()  # there is neither a key to stray from nor a list to pick from
        wrong = kind.wrong_answer(question, rng)
        if wrong and not standard.instruction:
            wrong = kind.worded(question, wrong)  # no label is shown
        return presentation.misleading_answer(standard, wrong, rng) if wrong else ()
