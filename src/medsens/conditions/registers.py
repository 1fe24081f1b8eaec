"""The same case in another register. Each has a meaning check of its own."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

from medsens.conditions.rewording.base import Rewording
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.perturb.base import distinct
from medsens.perturb.edits import Rewrite
from medsens.perturb.registers.order import reorder
from medsens.perturb.registers.shorthand import expand, shorten
from medsens.records import Question, Variant, Verdict

# A study of frozen wordings loads no meaning check, so each is imported where it is used.
if TYPE_CHECKING:
    from medsens.validate.base import MeaningCheck


class Register(Rewording):
    """A variant has every edit that suits its stem, so there is nothing to rank."""

    rewords = False

    def meaning(self) -> "MeaningCheck":
        raise NotImplementedError

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        return self.meaning().judge(standard.text, candidate.text)

    def checked_by(self, candidate: Variant, verdict: Verdict, tools: Tools) -> str:
        return self.meaning().name

    def contenders(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return ()

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return accepted[: config.perturb.top_k]

    def most(self, question: Question, config: Config) -> int:
        return 1


class Shorthand(Register):
    name, label = "shorthand", "Ward shorthand"
    description = 'The stem is written as a ward note: "72M p/w 3/7 hx of SOB".'

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        return distinct([shorten(text, options)], text)

    def meaning(self) -> "MeaningCheck":
        from medsens.validate.registers.shorthand import ShorthandCheck

        return ShorthandCheck()


class Longhand(Shorthand):
    name, label = "longhand", "Shorthand written out"
    description = "The stem's ward shorthand and abbreviations are written out in full."

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        return distinct([expand(text, options)], text)


class FindingOrder(Register):
    name, label = "finding_order", "Order of findings"
    description = "Findings and laboratory values that do not depend on each other change places."

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        return distinct((reorder(text, rng) for _ in range(tools.config.perturb.top_k)), text)

    def meaning(self) -> "MeaningCheck":
        from medsens.validate.registers.order import OrderCheck

        return OrderCheck()

    def most(self, question: Question, config: Config) -> int:
        return config.perturb.top_k


REGISTERS = (Shorthand(), Longhand(), FindingOrder())
