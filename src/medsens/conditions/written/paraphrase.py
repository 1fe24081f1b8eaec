"""A model's paraphrases of the stem."""

import re
from collections.abc import Sequence

from medsens.conditions.rewording.base import Rewording
from medsens.conditions.tools import Tools
from medsens.conditions.written.base import Pair, Written, spare_tokens
from medsens.config import Config
from medsens.models.turns import Ask
from medsens.perturb.paraphrase import FREE, paraphrase
from medsens.records import Question, Variant, Verdict

_SHORTEST_TELLING_OPTION = 4  # characters; "No" and "All" turn up by chance


class Paraphrase(Written, Rewording):
    name, label, plain = "paraphrase", "Model paraphrase", "Freely reworded"
    paraphrases = True
    description = (
        "A model rewords the stem. Hard guards and a calibrated judge model check the meaning, or "
        "the rules do where there is no judge."
    )

    def write(self, questions: Sequence[Question], config: Config, ask: Ask) -> list[Variant]:
        settings = config.perturb
        common = (questions, config.instruction, ask, settings.candidates, config.seed)
        if not settings.judge:
            return paraphrase(*common)
        return paraphrase(*common, FREE, spare_tokens(config, settings.paraphraser))

    def guarded(self, pairs: Sequence[Pair], config: Config, ask: Ask) -> list[Verdict | None]:
        return [self.broken_guard(candidate, standard.text) for standard, candidate in pairs]

    def broken_guard(self, candidate: Variant, original: str) -> Verdict | None:
        from medsens.validate.judge.guards import broken_guard

        # A writer that knows the answer may give it away.
        for option in candidate.options.values():
            named = re.compile(rf"(?<!\w){re.escape(option)}(?!\w)", re.IGNORECASE).search
            is_telling = len(option) >= _SHORTEST_TELLING_OPTION
            if is_telling and named(candidate.text) and not named(original):
                return Verdict(False, "addition", f'It names the option "{option}".')
        return broken_guard(original, candidate.text)

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        checker = Written if tools.config.perturb.judge else Rewording
        return checker.check(self, candidate, standard, tools)

    def rank(self, variant: Variant) -> tuple[float, ...]:
        """What a judge has passed can be trusted however far it moved, so the furthest is asked."""
        if variant.checked_by == "judge":
            return (variant.similarity or 0,)
        return super().rank(variant)

    def most_calls(self, config: Config) -> tuple[int, int]:
        return config.perturb.candidates, config.perturb.candidates
