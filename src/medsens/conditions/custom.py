"""A condition made by a function that a user wrote."""

import random
from collections.abc import Sequence

from medsens import own_code
from medsens.conditions.rewording.base import Rewording, candidate_count
from medsens.conditions.tools import Tools
from medsens.config.perturb import CustomPerturbation
from medsens.errors import MedsensError
from medsens.perturb.base import distinct
from medsens.perturb.edits import Rewrite
from medsens.records import Edit, Variant, Verdict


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
        """The function takes (text, rng) and returns a new text, a list of them, or None."""
        name = self._settings.function
        function = own_code.load(name, "perturb.custom")
        try:
            result = function(text, rng)
        except Exception as error:
            raise MedsensError(f"{name} raised {error!r} on the stem {text[:80]!r}.") from error
        texts = [] if result is None else [result] if isinstance(result, str) else result
        if not isinstance(texts, list | tuple) or not all(isinstance(new, str) for new in texts):
            raise MedsensError(f"{name} must return a str, a list of str or None, not {result!r}.")
        made = (Rewrite(new, (Edit(family=self.name, before=text, after=new),)) for new in texts)
        return distinct(made, text)[: candidate_count(tools.config)]

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        if self._settings.validated:
            return super().check(candidate, standard, tools)
        return Verdict(True, "not_validated", "")
