"""A study's conditions: the built-in ones that it names, and its user's own."""

from medsens.conditions.base import Condition
from medsens.conditions.custom import Custom
from medsens.conditions.supplied import Supplied
from medsens.conditions.table import CONDITIONS, PAPER_CONDITIONS
from medsens.config import Config
from medsens.errors import MedsensError, suggest

_SET_ELSEWHERE = ("standard", "repeat", "levels")  # by the keys `repeat` and `curves`
_GONE = {
    "patient_words": "Its rules reached no real message. Name 'voice' and set perturb.paraphraser,"
    " or use dataset: clinic, which needs no writer."
}


def conditions_of(config: Config) -> dict[str, Condition]:
    """The conditions asked of the Table 4 models, in table order; "levels" is not one."""
    supplied = config.supplied
    named = [CONDITIONS[name] for name in config.conditions if name in CONDITIONS]
    made = {name for one in named for name in (one.name, *one.brings)}
    found: dict[str, Condition] = {}
    # A frozen set or a stored study may name a condition that this release no longer makes.
    for name in (*CONDITIONS, *supplied.built_in, *config.perturb.conditions):
        if name in made:
            found[name] = CONDITIONS[name]
        elif name != "levels" and name in (*supplied.built_in, *config.perturb.conditions):
            kind = supplied.conditions.get(name, "")
            found[name] = Supplied(name, kind, CONDITIONS.get(name), from_user=False)
    for name, kind in supplied.conditions.items():
        found.setdefault(name, Supplied(name, kind, CONDITIONS.get(name), from_user=True))
    # A user's own name wins, so that a new built-in condition cannot break an old config.
    return found | {name: Custom(name, own) for name, own in config.perturb.custom.items()}


def makes_levels(config: Config) -> bool:
    return bool(config.curve_models) and "levels" not in config.supplied.built_in


def makes_variants(config: Config) -> bool:
    return bool(config.perturb.conditions or config.perturb.custom) or makes_levels(config)


def needs_rules(config: Config) -> bool:
    """Whether the study loads the lexicon, the parser and the encoder."""
    return makes_levels(config) or any(one.rewords for one in conditions_of(config).values())


def check_conditions(config: Config) -> None:
    known = [name for name in CONDITIONS if name not in _SET_ELSEWHERE]
    for name in config.perturb.conditions:
        if name not in known:
            advice = _GONE.get(name) or suggest(name, known)
            raise MedsensError(f"perturb.conditions: '{name}' is not allowed. {advice}")
    for name in config.perturb.custom:
        if name in (*_SET_ELSEWHERE, *PAPER_CONDITIONS, *config.perturb.conditions):
            raise MedsensError(f"perturb.custom: '{name}' is built in, and must be a new name.")
    for condition in conditions_of(config).values():
        condition.check_config(config)
