"""The paper's two algorithms, and the conditions made of their edits."""

import random
from collections.abc import Iterable, Sequence

from medsens.conditions.rewording.base import Rewording, candidate_count
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.lexicon.language import is_english
from medsens.perturb import draws
from medsens.perturb.base import Field, distinct, reworded, text_of
from medsens.perturb.edits import Rewrite, apply_sites
from medsens.records import Question, Variant


class Algorithm(Rewording):
    """Edits the stem, or else the instruction: a flip then has one cause."""

    paraphrases = True
    on_instruction = False

    def field(self, config: Config) -> Field:
        on_stem = config.perturb.edits_stem and not self.on_instruction
        return "question" if on_stem else "instruction"

    def instruction_rewrites(self, text: str, tools: Tools, rng: random.Random) -> list[Rewrite]:
        return self.rewrites(text, (), tools, rng)

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        field = self.field(tools.config)
        if field == "question":
            return super().make(question, standard, tools, rng)
        text = text_of(standard, field)
        rewrites = self.instruction_rewrites(text, tools, rng) if is_english(text) else []
        return [reworded(standard, self.name, n, new, field) for n, new in enumerate(rewrites)]

    def contenders(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return super().contenders(accepted, config) if self.field(config) == "question" else ()

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        if self.field(config) == "question":
            return super().choose(accepted, config)
        # In the order drawn: cosine would pick the same instruction for every question.
        return accepted[: config.perturb.top_k]


class Lexical(Algorithm):
    name, label = "lexical", "Lexical"
    plain = "Other words"
    description = "Words are changed, one family of edits at a time (Algorithm 1)."

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        sites = tools.lexical.sites(text, rng, options)
        rewrites = draws.lexical_rewrites(text, sites, candidate_count(tools.config), rng)
        # One refused edit must not cost a family its other sites.
        for family in ("medical_synonym", "wording"):
            own = [site for site in sites if site.family == family]
            if len(own) > 1 and not tools.meaning.judge(text, apply_sites(text, own).text).accepted:
                rewrites.append(apply_sites(text, tools.passing(text, own)))
        return distinct(rewrites, text)

    def instruction_rewrites(self, text: str, tools: Tools, rng: random.Random) -> list[Rewrite]:
        sites = tools.lexical.sites(text, rng)
        return draws.partial_rewrites(text, sites, candidate_count(tools.config), rng)

    def rank(self, variant: Variant) -> tuple[float, ...]:
        # By cosine alone, the variant with the fewest edits would always win.
        return -len(variant.edits), *super().rank(variant)


class Syntactic(Algorithm):
    name, label = "syntactic", "Syntactic"
    plain = "Another sentence structure"
    description = "A sentence is restructured, with or without a change of terms (Algorithm 2)."

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        """Structure alone; and terms, then structure."""
        sources = [Rewrite(text)]
        if tools.config.perturb.contextual_terms and (
            terms := tools.passing(text, tools.lexical.contextual_sites(text, options))
        ):
            sources.append(apply_sites(text, terms))
        drawn = [_restructured(source, options, tools, rng) for source in sources]
        return distinct(draws.take_turns(*drawn), text)[: candidate_count(tools.config)]

    def instruction_rewrites(self, text: str, tools: Tools, rng: random.Random) -> list[Rewrite]:
        return _restructured(Rewrite(text), (), tools, rng)[: candidate_count(tools.config)]


def _restructured(
    source: Rewrite, options: Sequence[str], tools: Tools, rng: random.Random
) -> list[Rewrite]:
    """Each rewrite of one sentence, in random order."""
    sites = [site for own in tools.sentence_rewrites(source.text, tuple(options)) for site in own]
    return [source.then([site]) for site in rng.sample(sites, len(sites))]


class LexicalInstruction(Lexical):
    name, label, on_instruction = "lexical_instruction", "Lexical, of the instruction", True
    plain = "Other words in the instruction"
    paraphrases = False
    description = "Words of the instruction are changed, differently from question to question."


class SyntacticInstruction(Syntactic):
    name, label, on_instruction = "syntactic_instruction", "Syntactic, of the instruction", True
    plain = "The instruction restructured"
    paraphrases = False
    description = "The instruction is restructured, differently from question to question."


class WorstOfN(Algorithm):
    name, label, kind, combine = "worst_of_n", "Worst of N lexical", "adversarial", "worst"
    plain = "The worst of several rewordings"
    by_cosine = False
    description = "Several random mixes of lexical edits are asked, and the worst reply counts."

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        sites = tools.lexical.sites(text, rng, options)
        return draws.mixed_rewrites(text, sites, 2 * tools.config.perturb.worst_of, rng)

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return accepted[: config.perturb.worst_of]  # the closest would be the weakest attack

    def most(self, question: Question, config: Config) -> int:
        return config.perturb.worst_of


class Levels(Rewording):
    """Levels 1 to 10 are asked; level 0 is the standard reply to the same questions."""

    name, label = "levels", "Lexical levels"
