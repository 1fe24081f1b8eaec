"""A condition made by a function that a user wrote."""

import random
from collections.abc import Sequence

from medsens.conditions.rewording.base import Rewording, candidate_count
from medsens.conditions.tools import Tools
from medsens.config.perturb import CustomPerturbation
from medsens.perturb.custom import custom_rewrites
from medsens.perturb.edits import Rewrite
from medsens.records import Variant, Verdict


class Custom(Rewording):
    needs_english = False
    from_user = paraphrases = True

    def __init__(self, name: str, settings: CustomPerturbation) -> None:
        self.name = self.label = name
        self.kind = settings.kind
        self._settings = settings

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        rewrites = custom_rewrites(self.name, self._settings.function, text, rng)
        return rewrites[: candidate_count(tools.config)]

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        if self._settings.validated:
            return super().check(candidate, standard, tools)
        return Verdict(True, "not_validated", "")
