"""What the conditions that reword a text share."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from medsens.conditions.base import Condition
from medsens.conditions.coverage import TERM_SWAP, family_of
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.perturb.base import reworded
from medsens.perturb.draws import take_turns
from medsens.perturb.edits import Rewrite
from medsens.records import Question, Variant, Verdict
from medsens.seeds import seeded


class Rewording(Condition):
    """Its candidates face the meaning check, and the top K of those that pass are asked."""

    rewords = needs_english = by_cosine = True
    checker = "rules"

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        return []

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        stems = self.rewrites(standard.text, list(question.options.values()), tools, rng)
        return [reworded(standard, self.name, n, stem) for n, stem in enumerate(stems)]

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        pairs = [(standard.text, candidate.text), (standard.instruction, candidate.instruction)]
        pairs += zip(standard.options.values(), candidate.options.values(), strict=False)
        verdicts = [tools.meaning.judge(old, new) for old, new in pairs if old != new]
        if not verdicts:
            return Verdict(False, "unchanged", "")
        return next((each for each in verdicts if not each.accepted), verdicts[0])

    def contenders(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        """Those that cosine must rank. Embedding is the slowest step, so no others get one."""
        turns = self._families_in_turn(accepted, config)[: config.perturb.top_k]
        return [variant for own in turns for variant in own if self.by_cosine]

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        turns = self._families_in_turn(sorted(accepted, key=self.rank), config)
        return take_turns(*turns)[: config.perturb.top_k]

    def _families_in_turn(self, accepted: Sequence[Variant], config: Config) -> list[list[Variant]]:
        """Their order is drawn anew for each question, so that none starves."""
        by_family = defaultdict(list)
        for variant in accepted:
            by_family[family_of(variant)].append(variant)

        def lot(family: str) -> float:
            # Fewer stems have a synonym than a typo, and synonyms are what the paper is about.
            favoured = config.perturb.terms_first and family in ("medical_synonym", TERM_SWAP)
            rng = seeded(config.seed, accepted[0].question_id, self.name, "turn", family)
            return min(rng.random() for _ in range(2 if favoured else 1))

        return [by_family[family] for family in sorted(by_family, key=lot)]

    def rank(self, variant: Variant) -> tuple[float, ...]:
        """Within a family, the lowest is asked first."""
        return (-(variant.similarity or 0),)


def candidate_count(config: Config) -> int:
    return max(config.perturb.candidates, config.perturb.top_k)
