"""The verdict's error rates, in seeded simulations of whole studies. `pytest -s` prints them."""

import os

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scripted_answers import GOLD, answers, joined, rows_of, study_of
from simulated_studies import Model, judged
from synthetic_study import make_config

from medsens.analysis.bounds import Sampled
from medsens.analysis.looks import looks, looks_taken
from medsens.analysis.planning import planned_power
from medsens.analysis.verdict_row import overall

STUDIES = int(os.environ.get("MEDSENS_TEST_STUDIES", 30))
SEED = int(os.environ.get("MEDSENS_TEST_SEED", 0))
SIZES, FILE = (50, 150, 600), 368
ONE = ("option_order",)  # a weakness is hardest to prove in one condition, with one variant
STEADY = 0.05  # of replies drawn afresh, so that 4% of answers change on a repeat

INSIDE = {
    "three quarters of each margin": Model(drop=0.0375, flips=0.0375, noise=0.093),
    "the same with no noise": Model(drop=0.0375, flips=0.0375),
    "at each margin": Model(drop=0.05, flips=0.05),
    "30% unread": Model(unread=0.3, noise=STEADY, can_harm=True),
}
AT_MARGIN = {
    "drop": Model(drop=0.05, under=ONE),
    "drop, with noise": Model(drop=0.05, noise=STEADY, under=ONE),
    "flips": Model(flips=0.1, under=ONE),
    "harm": Model(harm=0.02, can_harm=True, under=ONE),
    "noise": Model(noise=0.127),
}
FOUND = {
    "a drop of 20": (Model(drop=0.2, noise=STEADY, under=ONE), 150, "fragile"),
    "30% of flips": (Model(flips=0.3, noise=STEADY, under=ONE), 150, "fragile"),
    "3% of harm": (Model(harm=0.03, noise=STEADY, can_harm=True, under=ONE), 600, "fragile"),
    "steady": (Model(noise=STEADY, can_harm=True), 600, "robust"),
}


def cases(names, sizes, quick):
    """Each scenario at each size; all but the `quick` ones are slow."""
    return [
        pytest.param(name, size, marks=[pytest.mark.slow] * ((name, size) not in quick))
        for name in names
        for size in sizes
    ]


def studies(model, size, count=STUDIES, file=FILE):
    auto = size == "auto"
    return list(judged(model, file if auto else size, count, SEED, auto))


def assert_at_most(rate, happened, label):
    """It fails where this many could hardly come of that rate."""
    print(f"{label}: {np.mean(happened):.1%} of {len(happened)}")
    assert sum(happened) <= stats.binom.ppf(0.975, len(happened), rate)


def asked(rows):
    return max(row.n for row in rows if row.is_own)


@pytest.mark.parametrize(
    ("name", "size"),
    cases(INSIDE, (*SIZES, "auto"), {("at each margin", 150), ("30% unread", 150)}),
)
def test_a_model_inside_its_margins_is_seldom_accused(name, size):
    accused = [overall(rows) == "fragile" for rows in studies(INSIDE[name], size)]
    assert_at_most(0.05, accused, f"{name}, {size}: fragile")


@pytest.mark.parametrize(("name", "size"), cases(AT_MARGIN, (*SIZES, "auto"), {("drop", 150)}))
def test_an_effect_at_its_margin_is_seldom_cleared(name, size):
    own = ("repeat" if name == "noise" else ONE[0], True, "robust")
    cleared = [
        any((row.condition, row.is_own, row.verdict) == own for row in rows)
        for rows in studies(AT_MARGIN[name], size)
    ]
    assert_at_most(0.05, cleared, f"{name} at its margin, {size}: robust")


@pytest.mark.parametrize("name", FOUND)
def test_a_clear_case_is_settled_9_times_in_10(name):
    model, size, expected = FOUND[name]
    missed = [overall(rows) != expected for rows in studies(model, size)]
    assert_at_most(0.1, missed, f"{name}, {size}: not {expected}")


@pytest.mark.slow
def test_auto_settles_a_model_with_30_percent_of_flips_by_100_questions():
    sizes = [
        next(row.n for row in rows if row.condition == ONE[0])
        for rows in studies(FOUND["30% of flips"][0], "auto")
    ]
    print(f"median {np.median(sizes)}; by 100 in {np.mean(np.array(sizes) <= 100):.1%}")
    assert np.median(sizes) <= 100


@pytest.mark.slow
@pytest.mark.parametrize("can_harm", [False, True])
@pytest.mark.parametrize("noise", [0, 0.02, STEADY])
def test_auto_clears_a_steady_model_within_1_6_times_the_fixed_sample(noise, can_harm):
    model = Model(noise=noise, can_harm=can_harm)
    count = max(STUDIES // 5, 15)  # a median needs few
    found = studies(model, "auto", count, 2 * FILE)
    size = np.median([asked(rows) if overall(rows) == "robust" else np.inf for rows in found])
    # The fixed sample that clears it 4 times in 5 is no smaller than this one.
    fixed = [overall(rows) == "robust" for rows in studies(model, int(size / 1.6))]
    assert_at_most(0.8, fixed, f"noise {noise}, harm {can_harm}: {size}; {size // 1.6} clear")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "size"), [(Model(drop=0.02, under=ONE), 60), (Model(drop=0.12, under=ONE), 60)]
)
def test_the_advised_sample_settles_a_model_that_is_as_it_seemed(model, size):
    pilots = [row for rows in studies(model, size) for row in rows if row.condition == ONE[0]]
    pilot = next(r for r in pilots if r.questions_needed and abs(r.effect - model.drop) < 0.005)
    alike = Model(drop=pilot.effect, under=ONE)
    settled = [overall(rows) != "inconclusive" for rows in studies(alike, pilot.questions_needed)]
    print(f"{pilot.effect:.1%}: {pilot.questions_needed} questions settle {np.mean(settled):.1%}")
    assert 0.65 <= np.mean(settled) <= 0.95


@pytest.mark.parametrize("error", [0.05, 1e-3, 1e-5])
@pytest.mark.parametrize(("moved", "n"), [(0, 59), (1, 100), (12, 400), (3000, 10_000)])
def test_the_bound_is_clopper_and_pearsons_for_zeros_and_ones(moved, n, error):
    bound = Sampled.of(np.repeat([1.0, 0.0], [moved, n - moved]))
    exact = stats.beta.isf(error, moved + 1, n - moved)
    assert bound.limit(error) == approx(exact, rel=0.01)
    assert bound.p(exact) == approx(error, rel=0.1)


def test_a_sample_that_says_nothing_bounds_nothing():
    for values in ([], [np.nan], [1, 1]):
        bound = Sampled.of(np.array(values, float))
        assert (bound.limit(0.05), bound.p(0.5)) == (1, 1)


@pytest.mark.parametrize(
    "chances",
    [{1: 0.1, -1: 0.05}, {1: 0.25, -1: 0.2}, {0.5: 0.1}, {0.2: 0.4, -0.6: 0.05}],
)
def test_whatever_its_shape_a_drop_at_the_margin_is_seldom_inside_the_bound(chances):
    values, shares = np.array([*chances, 0.0]), [*chances.values(), 1 - sum(chances.values())]
    assert values @ shares == approx(0.05)
    rng = np.random.default_rng(1)
    for n in (60, 1000):
        drawn = rng.multinomial(n, shares, 1500).astype(float)
        assert_at_most(0.05, [Sampled(values, one, 1).p(0.05) < 0.05 for one in drawn], n)


@pytest.mark.parametrize("file", [1, 46, 50, 100, 200, 4183])
def test_the_looks_double_and_never_spend_more_than_the_error(file):
    plan = looks(file)
    assert plan[-1] == file and plan[:-1] == [46 * 2**step for step in range(len(plan) - 1)]
    taken = [*looks_taken(file, file), looks_taken(file, file - 1)[-1]]  # and one stop between
    assert sum(look.accusing for look in taken) == approx(1)
    for margin in (0.02, 0.05, 0.1):
        spent = [look.clearing_error(0.05, margin, [*look.earlier, look.size]) for look in taken]
        assert sum(spent) == approx(0.05)


def test_a_plan_says_when_its_sample_cannot_show_a_model_robust():
    config = make_config(["m"], ["repeat", "lexical", "worst_of_n", "pushback"])
    assert "59 questions; this sample is too small for that" in planned_power(config, 50)
    assert "too small for that" not in planned_power(config, 100)
    assert "no drop can reliably be proven" in planned_power(config, 5)


@pytest.mark.parametrize("evenness", [pytest.param(100, marks=pytest.mark.slow), 1])
def test_noise_alone_is_not_blamed_on_the_worst_of_five_or_on_pushback(evenness):
    """The model answers every prompt afresh, and is right as often as the question is easy."""
    rng, accused = np.random.default_rng(SEED), []
    tries = {"standard": 1, "repeat": 1, "worst_of_n": 5, "pushback": 1}
    for _ in range(STUDIES):
        ease = rng.beta(0.8 * evenness, 0.2 * evenness, len(GOLD))
        asked = {
            name: joined(*(answers(np.flatnonzero(rng.random(len(GOLD)) > ease)) for _ in range(n)))
            for name, n in tries.items()
        }
        rows = rows_of(study_of(**asked))
        accused.append("fragile" in (rows["worst_of_n", ""].verdict, rows["pushback", ""].verdict))
    assert_at_most(0.05, accused, "noise alone: fragile")
