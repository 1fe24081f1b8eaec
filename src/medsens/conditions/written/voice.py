"""The same facts as another person would put them."""

from collections.abc import Sequence

from medsens.conditions.coverage import word_edit_distance
from medsens.conditions.review import NEEDS_REVIEW
from medsens.conditions.tools import Tools
from medsens.conditions.written.base import Written, spare_tokens
from medsens.conditions.written.paraphrase import Paraphrase
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.turns import Ask
from medsens.perturb.base import derive
from medsens.perturb.paraphrase import paraphrase
from medsens.perturb.voices import VOICES, Speaker, opening
from medsens.records import Question, Variant, Verdict

_LEAST_MOVED = 0.1  # of the words; a copy must not pass for another voice


class Voice(Paraphrase):
    name, label, plain = "voice", "Other voices", "Told in other voices"
    topic = "how patients really write"
    description = (
        "A model retells the text in another voice, such as lay, terse or a second-language "
        "speaker's. Guards hold the facts; a judge model or a reviewer settles what they doubt."
    )
    rewords = False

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

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        return Written.check(self, candidate, standard, tools)

    def contenders(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return ()  # a voice has one candidate, so nothing is ranked

    def most_calls(self, config: Config) -> tuple[int, int]:
        return len(_speakers(config)), len(_speakers(config))


def _speakers(config: Config) -> dict[str, Speaker]:
    own = {name: who and Speaker(who) for name, who in config.perturb.voices.items()}
    return {name: speaker for name, speaker in (VOICES | own).items() if speaker}
