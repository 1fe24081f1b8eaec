"""A study's conditions: the built-in ones that it names, and its user's own."""

import random
from collections.abc import Sequence
from typing import cast

from medsens import own_code
from medsens.conditions.base import Condition, Kind
from medsens.conditions.rewording.base import Rewording, candidate_count
from medsens.conditions.table import CONDITIONS, PAPER_CONDITIONS
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.config.perturb import CustomPerturbation
from medsens.errors import MedsensError, suggest
from medsens.perturb.base import distinct
from medsens.perturb.edits import Rewrite
from medsens.records import Edit, Question, Score, Variant, Verdict

_DESCRIPTION = "The wordings, or the replies to them, were supplied with the study."
_SET_ELSEWHERE = ("standard", "repeat", "levels")  # by the keys `repeat` and `curves`
_GONE = {
    "patient_words": "Its rules reached no real message. Name 'voice' and set perturb.paraphraser,"
    " or use dataset: clinic, which needs no writer."
}


class Supplied(Condition):
    """Its wordings or replies exist already. Under a built-in name, it is judged as that is."""

    at_most = 0  # the file's rows are counted, not bounded

    def __init__(self, name: str, kind: str, like: Condition | None, from_user: bool) -> None:
        self.paraphrases = like.paraphrases if like else True
        self._like = like = like or Condition()
        self.name, self.label, self.from_user = name, getattr(like, "label", name), from_user
        self.description = _DESCRIPTION if from_user else like.description
        self.kind = cast(Kind, kind) or like.kind
        self.combine, self.tested_on, self.when = like.combine, like.tested_on, like.when
        self.counts_flips, self.plain, self.topic = like.counts_flips, like.plain, like.topic

    def as_supplied(self, question: Question, standard: Variant) -> Variant | None:
        return None if self.kind == "responsive" else self._like.as_supplied(question, standard)

    def keeps_old_answer(self, score: Score, question: Question) -> bool:
        return self._like.keeps_old_answer(score, question)


class Custom(Rewording):
    """Made by a function that a user wrote."""

    needs_english = False
    from_user = paraphrases = True

    def __init__(self, name: str, settings: CustomPerturbation) -> None:
        self.name = self.label = name
        self.kind = settings.kind
        self.checker = Rewording.checker if settings.validated else ""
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
