"""What a condition adds when a model writes its variants."""

from collections.abc import Sequence

from medsens.conditions.base import Condition
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.turns import Ask
from medsens.records import Question, Variant, Verdict

Pair = tuple[Variant, Variant]  # a standard variant and a candidate


class Written(Condition):
    """The writing job calls `write`, and then, if the study has a judge, `guarded`."""

    needs_english = True
    translates = False  # then the judge is calibrated on translations too

    def check_config(self, config: Config) -> None:
        if not config.perturb.paraphraser:
            raise MedsensError(
                f"The {self.name} condition needs a model's name in perturb.paraphraser."
            )

    def write(self, questions: Sequence[Question], config: Config, ask: Ask) -> list[Variant]:
        raise NotImplementedError

    def guarded(self, pairs: Sequence[Pair], config: Config, ask: Ask) -> list[Verdict | None]:
        """The guard that each candidate breaks, if any. `ask` is the judge's model."""
        raise NotImplementedError

    def shown(self, variant: Variant) -> str:
        """What the judge reads."""
        return variant.text

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        """The verdict that the writing job stored."""
        return Verdict(candidate.accepted, candidate.reason, candidate.detail)

    def most_calls(self, config: Config) -> tuple[int, int]:
        """For one question: the writer's and the judge's."""
        return 1, 0


def spare_tokens(config: Config, name: str | None) -> int:
    """Beyond the text itself, so that a model that reasons has the room that it was given."""
    return config.spec(name or "").max_new_tokens
