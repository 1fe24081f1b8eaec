"""The same case in another register. Each has a meaning check of its own."""

import random
from collections.abc import Sequence

from medsens.conditions.rewording.base import Rewording
from medsens.conditions.tools import Tools
from medsens.perturb.base import distinct
from medsens.perturb.edits import Rewrite
from medsens.perturb.registers.order import reorder
from medsens.perturb.registers.shorthand import expand, shorten
from medsens.records import Variant, Verdict


class Register(Rewording):
    """A variant has every edit that suits its stem, so there is nothing to rank.

    A study of frozen wordings loads no meaning check, so each is imported where it is used.
    """

    rewords = by_cosine = False


class Shorthand(Register):
    name, label = "shorthand", "Ward shorthand"
    description = 'The stem is written as a ward note: "72M p/w 3/7 hx of SOB".'
    at_most = 1

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        return distinct([shorten(text, options)], text)

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        from medsens.validate.registers.shorthand import same_note

        return same_note(standard.text, candidate.text)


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

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        from medsens.validate.registers.order import same_findings

        return same_findings(standard.text, candidate.text)


REGISTERS = (Shorthand(), Longhand(), FindingOrder())
