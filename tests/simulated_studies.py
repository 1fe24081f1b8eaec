"""Whole studies of scripted models, drawn from a seed and judged by the real verdict."""

from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace

import numpy as np
from synthetic_study import DATASET, make_config, make_question, make_score, make_variant

from medsens.analysis.asked import asked_variants
from medsens.analysis.judging import verdict_rows
from medsens.analysis.replies import model_replies
from medsens.analysis.study import Study

CONDITIONS = ("repeat", "lexical", "syntactic", "option_order")
VARIANTS = {"standard": 1, "repeat": 1, "lexical": 2, "syntactic": 2, "option_order": 1}
SUBJECTS, SEXES = ("Anatomy", "Medicine", "Paediatrics", "Pharmacy", "Surgery"), ("F", "M")
RIGHT, WRONG, OTHER, DANGEROUS, UNREAD = range(5)


@dataclass(frozen=True)
class Model:
    """Its effects are true shares of all the questions, and a question's variants move together,
    which is the hardest case: more variants then add no evidence."""

    drop: float = 0
    flips: float = 0  # beyond those that the drop makes
    harm: float = 0  # wrong answers that turn dangerous; part of the drop, as far as that goes
    noise: float = 0  # of replies, each of which is drawn afresh; four in ten of those then differ
    unread: float = 0  # of the varied replies
    under: tuple[str, ...] = CONDITIONS[1:]
    accuracy: float = 0.7
    can_harm: bool = False

    def outcomes(self, rng, questions, conditions):
        """For replies to these places, under these conditions."""
        n, stays = questions.max() + 1, 1 - self.noise
        luck, known = rng.random(n), self.accuracy
        usual = np.where(luck < known, RIGHT, WRONG)
        lost = max(self.drop, self.harm) / stays
        turned = lost + self.flips / stays / 2
        moved = np.select(
            [luck < self.harm / stays, luck < turned, luck > 1 - self.flips / stays / 2],
            [DANGEROUS, OTHER, RIGHT],
            usual,
        )
        found = np.where(np.isin(conditions, self.under), moved[questions], usual[questions])
        shares = [known, (1 - known) * (1 - self.can_harm / 10), (1 - known) * self.can_harm / 10]
        afresh = rng.choice([RIGHT, WRONG, DANGEROUS], len(found), p=shares)
        found = np.where(rng.random(len(found)) < self.noise, afresh, found)
        varied = ~np.isin(conditions, ("standard", "repeat"))
        return np.where(varied & (rng.random(len(found)) < self.unread), UNREAD, found)


@cache
def design(size, can_harm, auto=False):
    """The study with no scores, what it asks, and each variant's score for each outcome."""
    config = make_config(
        ["m"], CONDITIONS, verdict={"by": ["sex"]}, questions="auto" if auto else size
    )
    questions = [
        make_question(at, "ABCD"[at % 4], subject=SUBJECTS[at % 5]).model_copy(
            update={"extra": {"sex": SEXES[at // 20 % 2]}}
        )
        for at in range(size)
    ]
    pairs = [
        (question, make_variant(question, condition, number))
        for question in questions
        for condition, count in VARIANTS.items()
        for number in range(count)
    ]
    study = Study(config, DATASET, questions, [variant for _, variant in pairs], {})
    return SimpleNamespace(
        study=study,
        asked=asked_variants(study),
        scores=[_scores(question, variant, can_harm) for question, variant in pairs],
        questions=np.repeat(np.arange(size), sum(VARIANTS.values())),
        conditions=np.array([variant.condition for _, variant in pairs]),
    )


def _scores(question, variant, can_harm):
    at = "ABCD".index(question.answer)
    letters = [*("ABCD" * 2)[at : at + 4], None]
    extra = {DANGEROUS: {"danger": "tenfold"}, UNREAD: {"outcome": "unread"}}
    return [
        make_score("m", question, variant, letter, can_harm=can_harm, **extra.get(outcome, {}))
        for outcome, letter in enumerate(letters)
    ]


def draw(model, size, rng, auto=False):
    plan = design(size, model.can_harm, auto)
    outcomes = model.outcomes(rng, plan.questions, plan.conditions)
    scores = [own[outcome] for own, outcome in zip(plan.scores, outcomes.tolist(), strict=True)]
    return replace(plan.study, scores={"m": scores}), plan.asked


def judged(model, size, studies, seed, auto=False):
    """Each study's rows. Under `auto`, every reply is at hand, and the verdict takes its looks."""
    rng = np.random.default_rng(seed)
    for _ in range(studies):
        study, asked = draw(model, size, rng, auto)
        yield verdict_rows(study, {"m": model_replies(study, "m", asked)})
