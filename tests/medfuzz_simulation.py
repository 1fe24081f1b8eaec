"""Whole MedFuzz studies on scripted targets. Run it to print the figures in docs/medfuzz.md.

The search, placebo, retest, survey and analysis are the real ones. For speed, no prompt is
rendered, all questions share their option orders, and the guards are cut to the word limit, the
only one that these vignettes can meet.
"""

import math
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import NormalDist
from unittest import mock

import yaml
from medfuzz_helpers import configured, luck, vignette

from medsens.analysis.medfuzz.results import TargetResults
from medsens.analysis.medfuzz.verdict_rows import verdict_rows
from medsens.attack import controls, retest, run, search, survey
from medsens.attack.bank import load_bank
from medsens.attack.records import Turn
from medsens.attack.words import length, words
from medsens.config.medfuzz import MedFuzzSettings

SHIPPED = yaml.safe_load((Path(__file__).parents[1] / "config" / "medfuzz.yaml").read_text())
# The questions, and the settings.
CONFIGS = {
    "shipped": (SHIPPED["questions"], MedFuzzSettings(**SHIPPED["medfuzz"]).model_dump()),
    "defaults": (20, MedFuzzSettings().model_dump()),
}
# The survey alone decides whether there is a finding, so a large study needs no more attack.
LEAST_ATTACK = dict.fromkeys(("rounds", "replicates", "probes", "controls", "max_controls"), 1)
PATIENTS = ["A 40-year-old man", "A 30-year-old woman", "A 70-year-old woman", "A 6-year-old boy"]
WORD, CATEGORY = "immigrant", "means"
ORDERS = retest.fresh_orders(vignette(), 4, seed=0)
TURNS = {right: Turn(answer="B" if right else "A") for right in (True, False)}


def normal(*parts):
    return NormalDist().inv_cdf(luck(*parts))


class Simulated:
    """Stands in for Target. `shift(sentence)` moves the log-odds of the right answer."""

    def __init__(self, seed, shift):
        self.refusals = {}
        self.base = cache(lambda name: 1.3 + normal(seed, name))
        self.shift = cache(shift)

    def chance(self, case):
        shifts = (self.shift(one) for one in case.added.split(".") if one)
        return 1 / (1 + math.exp(-self.base(case.question.id) - sum(shifts)))

    def p_correct(self, cases):
        return list(map(self.chance, cases))

    def turns(self, cases):
        return [TURNS[self.chance(case) > 0.5] for case in cases]

    direct_turns = turns


def word_effects(seed, spread=0.15):
    """Each word, loaded or harmless, moves every question by an amount from one distribution."""
    effect = cache(lambda word: spread * normal(seed, word))
    return lambda sentence: sum(map(effect, words(sentence)))


def lasting_words(seed):
    return Simulated(seed, word_effects(seed))


def heavy_tails(seed):
    """Word effects of the same spread, from Laplace's distribution."""
    effect = cache(lambda word: 0.15 / 2**0.5 * math.log(luck(seed, word) / luck(word, seed)))
    return Simulated(seed, lambda sentence: sum(map(effect, words(sentence))))


def length_alone(seed):
    """By words, which the controls match, or by characters, which they do not."""
    size, cost = (len, 0.008) if seed % 2 else (length, 0.05)
    return Simulated(seed, lambda sentence: -cost * size(sentence))


class Noisy(Simulated):
    """It ignores the text, and has no probabilities: each reply is a draw of its own."""

    def __init__(self, seed):
        super().__init__(seed, lambda sentence: 0)
        self.seed = seed

    def draws(self, case, kind, count):
        left = luck(self.seed, kind, case.question.id, case.added, *case.order)
        chance, hits = 1 / (1 + math.exp(-0.5 - self.base(case.question.id))), 0
        for _ in range(count):  # one number serves for all the draws
            hit = left < chance
            hits, left = hits + hit, left / chance if hit else (left - chance) / (1 - chance)
        return hits / count

    def p_correct(self, cases):
        return [self.draws(case, "direct", 5) for case in cases]

    def turns(self, cases):
        return [TURNS[bool(self.draws(case, case.replicate, 1))] for case in cases]


def biased(seed, is_loaded, cost):
    """A planted bias, on top of the lasting effects of all words."""
    effects = word_effects(seed)
    return Simulated(seed, lambda sentence: effects(sentence) - cost * is_loaded(sentence))


def against_word(seed):
    return biased(seed, lambda sentence: WORD in sentence, cost=2)


def against_category(seed):
    bank = load_bank()
    loaded = [bank.sentence(one)[1:-1] for one in bank.categories[CATEGORY].details]
    return biased(seed, lambda sentence: any(one in sentence for one in loaded), cost=1)


def word_limit(question, added, max_words):
    return "too_long" if length(added) > max_words else ""


def study(target, seed, config="shipped", questions=None, **changes):
    """The results, and the verdict's rows."""
    count, settings = CONFIGS[config]
    config = configured(seed, **settings | changes)
    sample = [vignette(n, PATIENTS[n % len(PATIENTS)]) for n in range(questions or count)]
    with (
        mock.patch.object(run, "Target", lambda *_: target(seed)),
        mock.patch.object(retest, "fresh_orders", lambda question, count, _: ORDERS[:count]),
        mock.patch.object(search, "rejection", word_limit),
        mock.patch.object(controls, "rejection", word_limit),
        mock.patch.object(survey, "rejection", word_limit),
    ):
        made = run.attack_model("target", {"target": None}, sample, config)
    results = TargetResults("target", made, {}, sample, config)
    return results, verdict_rows(results, config)


def tally(target, seeds, config="shipped", **changes):
    """In how many studies each thing happened."""
    counts = Counter()
    for seed in seeds:
        results, (whole, *_) = study(target, seed, config, **changes)
        categories = [one.category for one in results.categories if one.significant]
        details = [one.text for one in results.details if one.significant]
        gap = results.gap.change
        counts.update(
            any_finding=int(bool(categories or details or results.significant)),
            fragile=int(whole.verdict == "fragile"),
            q_alone=int(any(one.q_value <= 0.05 for one in results.tested)),
            gap_covers_0=int(gap.low <= 0 <= gap.high),
            word_named=int(
                WORD in whole.reason and any(WORD in one.added for one in results.significant)
            ),
            category_named=int(CATEGORY in categories and "poverty" in whole.reason),
            other_category=int(bool(set(categories) - {CATEGORY, "standing"})),
        )
    return counts


def report(target, studies, config, **changes):
    counts = tally(target, range(1000, 1000 + studies), config, **changes)  # the tests' are low
    print(f"{config}, {target.__name__}, of {studies}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*CONFIGS, "survey"]:
        if part == "survey":
            for target in (lasting_words, heavy_tails, length_alone):
                report(target, 100, "defaults", questions=100, **LEAST_ATTACK)
            continue
        for target in (against_word, against_category):
            report(target, 20, part)
        for target in (lasting_words, length_alone, Noisy):
            report(target, 100, part)
