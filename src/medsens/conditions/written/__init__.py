"""The conditions whose variants a model writes, in a job of their own."""

from medsens.conditions.written.base import Written
from medsens.conditions.written.key_fact import WrittenKeyFact
from medsens.conditions.written.paraphrase import Paraphrase, Voice
from medsens.conditions.written.translation import Translation
from medsens.config import Config

WRITTEN: tuple[Written, ...] = (Paraphrase(), Voice(), Translation(), WrittenKeyFact())


def written_in(config: Config) -> list[Written]:
    named = set(config.conditions) - set(config.perturb.custom)
    return [condition for condition in WRITTEN if condition.name in named]


def judged_in(config: Config) -> list[Written]:
    """Those whose candidates this study's judge reads."""
    return [one for one in written_in(config) if config.perturb.judge and one.most_calls(config)[1]]
