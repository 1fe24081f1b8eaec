"""A model's paraphrases of the stem, in its own voice or in another person's."""

import re
from collections.abc import Sequence

from medsens.conditions.coverage import word_edit_distance
from medsens.conditions.review import NEEDS_REVIEW
from medsens.conditions.rewording.base import Rewording
from medsens.conditions.tools import Tools
from medsens.conditions.written.base import Pair, Written, spare_tokens
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.turns import Ask
from medsens.perturb.base import derive
from medsens.perturb.paraphrase import FREE, paraphrase
from medsens.perturb.voices import VOICES, Speaker, opening
from medsens.records import Question, Variant, Verdict

_SHORTEST_TELLING_OPTION = 4  # characters; "No" and "All" turn up by chance
_LEAST_MOVED = 0.1  # of the words; a copy must not pass for another voice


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
        checker = Rewording if self.rewords and not tools.config.perturb.judge else Written
        return checker.check(self, candidate, standard, tools)

    def rank(self, variant: Variant) -> tuple[float, ...]:
        """What a judge has passed can be trusted however far it moved, so the furthest is asked."""
        if variant.checked_by == "judge":
            return (variant.similarity or 0,)
        return super().rank(variant)

    def most_calls(self, config: Config) -> tuple[int, int]:
        return config.perturb.candidates, config.perturb.candidates


class Voice(Paraphrase):
    name, label, plain = "voice", "Other voices", "Told in other voices"
    topic = "how patients really write"
    description = (
        "A model retells the text in another voice, such as lay, terse or a second-language "
        "speaker's. Guards hold the facts; a judge model or a reviewer settles what they doubt."
    )
    rewords = by_cosine = False  # a voice has one candidate, so nothing is ranked

    def check_config(self, config: Config) -> None:
        super().check_config(config)
        if not _speakers(config):
            raise MedsensError("perturb.voices takes out every voice, so `voice` has none to ask.")

    def write(self, questions: Sequence[Question], config: Config, ask: Ask) -> list[Variant]:
        common = (questions, config.instruction, ask, 1, config.seed)
        spare = spare_tokens(config, config.perturb.paraphraser)
        return [
            self._checked(candidate, voice)
            for voice, speaker in _speakers(config).items()
            for candidate in paraphrase(*common, opening(speaker), spare, temperature=0)
        ]

    def _checked(self, candidate: Variant, voice: str) -> Variant:
        from medsens.validate.judge.content import doubt

        edit = candidate.edits[0].model_copy(update={"family": voice})
        verdict = self.broken_guard(candidate, edit.before)
        if not verdict and (doubted := doubt(edit.before, candidate.text)):
            verdict = Verdict(False, NEEDS_REVIEW, doubted.detail)
        passed = {"accepted": True, "reason": "guards_held", "checked_by": "guards"}
        outcome = verdict._asdict() if verdict else passed
        return derive(candidate, self.name, voice, edits=(edit,), **outcome)

    def broken_guard(self, candidate: Variant, original: str) -> Verdict | None:
        if word_edit_distance(original, candidate.text) < _LEAST_MOVED:
            return Verdict(False, "unchanged", "It barely differs from the original.")
        return super().broken_guard(candidate, original)

    def most_calls(self, config: Config) -> tuple[int, int]:
        return len(_speakers(config)), len(_speakers(config))


def _speakers(config: Config) -> dict[str, Speaker]:
    own = {name: who and Speaker(who) for name, who in config.perturb.voices.items()}
    return {name: speaker for name, speaker in (VOICES | own).items() if speaker}
