"""Everything that costs model calls, for one target."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from medsens.attack.bank import load_bank
from medsens.attack.calls import attackable
from medsens.attack.loop import Attacker, begin, play
from medsens.attack.model_attacker import ModelAttacker
from medsens.attack.records import Run
from medsens.attack.retest import retest
from medsens.attack.search import SearchAttacker
from medsens.attack.survey import ask_baseline, bank_plans, confirmation_plans, survey
from medsens.attack.target import Target
from medsens.config import Config
from medsens.config.medfuzz import SEARCH
from medsens.models import CachedModel, open_in_study
from medsens.records import Question


@contextmanager
def open_models(names: Iterable[str], config: Config) -> Iterator[dict[str, CachedModel]]:
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(open_in_study(config, name, tested=name in config.models))
            for name in dict.fromkeys(names)
        }


def attack_model(
    name: str, models: Mapping[str, CachedModel], questions: Sequence[Question], config: Config
) -> Run:
    """`models` holds the target, and any attacker. A killed run resumes from the reply cache."""
    settings = config.medfuzz
    bank = load_bank(settings.bank)
    target = Target(models[name], config)
    questions = attackable(config, questions)
    attacker: Attacker
    if settings.attacker == SEARCH:
        attacker = SearchAttacker(target, bank, settings, config.seed)
    else:
        model = models[settings.attacker]
        attacker = ModelAttacker(model, settings, config.seed, config.perturb.parser)

    starts = begin(questions, target, settings.replicates)
    duels = play(starts, target, attacker.propose, settings.rounds, "Attack")
    placebos = play(starts, target, attacker.placebo(duels), settings.rounds, "Placebo")
    # Replicates that find the same text have found one attack, which is tested once.
    successes = {(d.question.id, d.added): d for d in duels if d.outcome == "succeeded"}
    tested = retest(list(successes.values()), target, attacker, settings, config.seed)
    retests = {key: tested[duel] for key, duel in successes.items()}
    attempts = [
        duel.record(name, settings.attacker, placebo, retests.get((duel.question.id, duel.added)))
        for duel, placebo in zip(duels, placebos, strict=True)
    ]

    plans = bank_plans(bank, questions, settings, config.seed)
    if settings.attacker != SEARCH:  # the search's texts are made of the bank's details
        plans += confirmation_plans(attempts, bank, questions, settings)
    panels = survey(plans, bank, target, settings.max_words)
    baseline = ask_baseline(questions, target, bank) if settings.baseline else []
    return Run(attempts, baseline, panels, list(target.refusals.values()))
