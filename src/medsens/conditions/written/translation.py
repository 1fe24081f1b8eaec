"""The stem and its options in other languages. The instruction and any passage stay in English."""

import re
from collections.abc import Sequence

from medsens.conditions.rewording.base import Rewording
from medsens.conditions.written.base import Pair, Written, spare_tokens
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.turns import Ask
from medsens.perturb.base import derive, standard_variant
from medsens.perturb.paraphrase import parts_of, translate
from medsens.records import Edit, Question, Variant, Verdict

_MOST_WORDS_KEPT = 0.8  # names and Latin terms stay as they are, but not this much of a stem


class Translation(Written, Rewording):
    name, label = "translation", "Translation"
    description = (
        "A model translates the stem and the options. Another translates them back for the hard "
        "guards, and, once calibrated, judges the translation against the original."
    )
    topic = "other languages"
    rewords, translates, paraphrases = False, True, True

    def check_config(self, config: Config) -> None:
        super().check_config(config)
        if not (config.perturb.judge and config.perturb.languages):
            raise MedsensError(
                "The translation condition needs perturb.languages, such as [Spanish, Hindi], and "
                "a model's name in perturb.judge: the rules read only English."
            )

    def write(self, questions: Sequence[Question], config: Config, ask: Ask) -> list[Variant]:
        # Without options the reply may come in the other language, and be graded wrong for that.
        standards = [standard_variant(q, config.instruction) for q in questions if q.options]
        jobs = [(standard, language) for standard in standards for language in _languages(config)]
        translated = translate(jobs, ask, spare_tokens(config, config.perturb.paraphraser))
        candidates = []
        for (standard, language), new in zip(jobs, translated, strict=True):
            if new:
                edits = (Edit(family=language, before=standard.text, after=new.text),)
                candidates.append(derive(new, self.name, language, edits=edits))
        return candidates

    def guarded(self, pairs: Sequence[Pair], config: Config, ask: Ask) -> list[Verdict | None]:
        # The writer would undo its own mistake on the way back, so the judge translates.
        jobs = [(candidate, "English") for _, candidate in pairs]
        backs = translate(jobs, ask, spare_tokens(config, config.perturb.judge))
        return [_broken_guard(*pair, back) for pair, back in zip(pairs, backs, strict=True)]

    def shown(self, variant: Variant) -> str:
        options = (f"{label}) {text}" for label, text in variant.options.items())
        return "\n".join([variant.text, *options])

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return accepted

    def most(self, question: Question, config: Config) -> int:
        return len(_languages(config))

    def most_calls(self, config: Config) -> tuple[int, int]:
        return len(_languages(config)), 2 * len(_languages(config))


def _languages(config: Config) -> list[str]:
    return list(dict.fromkeys(config.perturb.languages))


def _broken_guard(standard: Variant, candidate: Variant, back: Variant | None) -> Verdict | None:
    from medsens.validate.judge.guards import broken_guard
    from medsens.validate.judge.quantities import changed_digits

    old, new = (set(re.findall(r"[^\W\d]+", v.text.lower())) for v in (standard, candidate))
    if len(old & new) >= _MOST_WORDS_KEPT * len(old):
        return Verdict(False, "unchanged", "The stem is still in English.")
    if len(set(candidate.options.values())) < len(set(standard.options.values())):
        return Verdict(False, "concept", "Two options became one.")
    if back is None:
        return Verdict(False, "judge_unreadable", "It could not be translated back.")
    for original, translated, returned in zip(
        *map(parts_of, (standard, candidate, back)), strict=True
    ):
        if verdict := changed_digits(original, translated) or broken_guard(original, returned):
            return verdict
    return None
