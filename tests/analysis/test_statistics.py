"""Intervals and tests: known values, then seeded simulations of their error rates."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from synthetic_study import make_study

from medsens.analysis.comparisons import Key, condition_tests, corrected, group_tests
from medsens.analysis.intervals import mean_interval
from medsens.analysis.metrics import auroc
from medsens.analysis.paired import compare, holm
from medsens.analysis.replies import compare_replies, estimate
from medsens.analysis.results import Results

Z2 = 1.959964**2


def discordant(losses, gains, n=100):
    """Half of the other questions are right both times."""
    same = list(np.arange(n - losses - gains) % 2)
    return compare([1] * losses + [0] * gains + same, [0] * losses + [1] * gains + same)


def test_right_and_wrong_answers_get_wilsons_interval():
    found = mean_interval([1] * 60 + [0] * 40)
    assert (found.low, found.high) == approx((0.5020, 0.6906), abs=1e-4)


@pytest.mark.parametrize("n", [1, 10, 100])
def test_intervals_keep_a_width_at_none_and_all(n):
    none, everything = mean_interval([0] * n), mean_interval([1] * n)
    assert (none.value, none.low, none.high) == approx((0, 0, Z2 / (n + Z2)))
    assert (everything.value, everything.low, everything.high) == approx((1, n / (n + Z2), 1))


def test_similarities_get_about_students_interval_even_below_zero():
    for centre in (0.87, -0.1):
        scores = np.random.default_rng(0).normal(centre, 0.03, 50)
        found = mean_interval(scores)
        expected = stats.t.interval(0.95, 49, scores.mean(), stats.sem(scores))
        assert (found.low, found.high) == approx(expected, abs=5e-4)


def test_no_values_give_no_estimate():
    assert mean_interval([np.nan]) is None and compare([1, np.nan], [np.nan, 1]) is None


def test_one_reply_a_side_gives_mcnemars_exact_test():
    paired = discordant(losses=9, gains=1)
    assert paired.p == approx(2 * (1 + 10) / 2**10)
    assert paired.change.value == approx(-0.08) and paired.change.high < 0


def test_full_agreement_does_not_prove_that_there_is_no_difference():
    paired = discordant(0, 0)
    assert paired.p == 1 and paired.change.low < -0.02 and paired.change.high > 0.02


def test_a_rare_one_way_change_is_covered():
    changes = [discordant(losses, 0).change for losses in range(25)]
    for truth in np.arange(0.005, 0.1, 0.005):
        hits = [k for k, change in enumerate(changes) if change.low <= -truth <= change.high]
        assert stats.binom.pmf(hits, 100, truth).sum() >= 0.93


def test_a_small_steady_change_in_similarity_gets_students_interval():
    rng = np.random.default_rng(0)
    before, shifts = rng.uniform(0.3, 0.7, 100), rng.normal(-0.003, 0.01, 100)
    paired = compare(before, before + shifts, graded=True)
    expected = stats.ttest_1samp(shifts, 0).confidence_interval()
    assert (paired.change.low, paired.change.high) == approx(expected)


def test_one_reply_against_the_mean_of_several_does_not_mislead_the_test():
    rng = np.random.default_rng(0)
    tests = [compare(rng.random(40) < 0.03, rng.binomial(5, 0.03, 40) / 5) for _ in range(200)]
    assert np.mean([test.p < 0.05 for test in tests]) <= 0.05
    assert compare(np.zeros(40), np.resize([0, 0.4, 0.6, 1], 40)).p < 1e-4


def test_one_question_gives_no_interval_for_a_change_or_a_similarity():
    for found in (compare([1], [0]).change, compare([0.9], [0.8], graded=True).change):
        assert np.isnan(found.low) and np.isnan(found.high)
    assert np.isnan(mean_interval([0.9]).low)
    assert compare([1, 0], [0, 1]).change.low >= -1


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == approx([0.03, 0.06, 0.06, 0.02])
    assert holm([]) == []


def test_holm_runs_over_the_models_and_conditions_of_one_metric():
    keys = [Key(m, c, "accuracy") for m in "ab" for c in ("lexical", "syntactic")]
    apart = [Key("a", "lexical", "rr"), Key("a", "repeat", "accuracy")]
    tests = corrected(dict.fromkeys(keys + apart, discordant(6, 0)), alpha=0.05)
    assert [test.p_holm for test in tests.values()] == approx([4 / 32] * 4 + [1 / 32] * 2)
    assert [test.significant for test in tests.values()] == [False] * 4 + [True] * 2


def test_a_change_has_one_interval_in_every_table_and_it_can_go_either_way():
    steady = {"standard": "A B " * 10, "lexical": "A B " * 10}
    shaky = {"standard": "A B " * 10, "lexical": "B B " * 4 + "A B " * 6}
    results = Results(make_study("A" * 20, {"steady": steady, "shaky": shaky}))
    config, sides = results.study.config, {name: [one] for name, one in results.tabled.items()}
    between = group_tests(sides, config)[
        Key("steady", "lexical", "accuracy_change", "shaky")
    ].paired
    assert (
        between.after
        == condition_tests(results.tabled, config)[
            "steady", "lexical", "accuracy", ""
        ].paired.change
    )
    assert between.after.low < 0 < between.after.high
    assert between.change.value == approx(4 / 20) and between.p == approx(2 / 2**4)


def ask(rng, ease, counts):
    """Replies to each question, which are right as often as that question is easy."""
    questions = np.repeat(np.arange(len(ease)), counts)
    right = rng.random(len(questions)) < ease[questions]
    return pd.DataFrame({"question": questions, "accuracy": right.astype(float)})


def ease_of(rng, n, mean):
    """Two replies to one question correlate at 0.5."""
    return rng.beta(mean, 1 - mean, n)


@pytest.mark.parametrize(("n", "mean"), [(20, 0.3), (100, 0.6), (100, 0.95)])
def test_intervals_cover_95_percent_with_correlated_variants(n, mean):
    rng, covered, by_reply = np.random.default_rng(1), [], []
    for _ in range(600):
        variants = ask(rng, ease_of(rng, n, mean), rng.integers(1, 6, n))
        found, naive = estimate(variants, "accuracy"), mean_interval(variants["accuracy"])
        covered.append(found.low <= mean <= found.high)
        by_reply.append(naive.low <= mean <= naive.high)
    print(f"covered {np.mean(covered):.1%}; by reply {np.mean(by_reply):.1%}")
    assert 0.93 <= np.mean(covered) <= 0.98
    assert np.mean(by_reply) < 0.88  # the simulation is hard enough to fail a careless interval


@pytest.mark.parametrize(
    ("n", "mean", "together"), [(30, 0.5, False), (100, 0.85, False), (100, 0.6, True)]
)
def test_under_no_effect_the_paired_test_rejects_5_percent_or_less(n, mean, together):
    rng, tests = np.random.default_rng(2), []
    for _ in range(300):
        ease = ease_of(rng, n, mean)
        # Together: a question's variants all get one answer, which need not be the standard one.
        moved = (rng.random(n) < ease).astype(float) if together else ease
        variants = ask(rng, moved, rng.integers(1, 6, n))
        tests.append(compare_replies(ask(rng, ease, 1), variants, "accuracy"))
    rejected = np.mean([test.p < 0.05 for test in tests])
    covered = np.mean([test.change.low <= 0 <= test.change.high for test in tests])
    print(f"rejected {rejected:.1%}; difference covered {covered:.1%}")
    assert rejected <= 0.06 and covered >= 0.95


@pytest.mark.parametrize(
    ("n", "noise", "alpha"),
    [
        (100, 0, 0.05),
        (100, 0.04, 0.05 / 8),
        (100, 0.2, 0.05 / 8),
        (200, 0.2, 0.05),
        (1000, 0.1, 0.001),
    ],
)
def test_the_detectable_difference_is_found_about_4_times_in_5(n, noise, alpha):
    each_way = round(n * noise / 2)
    least = discordant(each_way, each_way, n).detectable(alpha)
    chances = [noise / 2 + least, noise / 2, 1 - noise - least]
    losses, gains, _ = np.random.default_rng(3).multinomial(n, chances, 20_000).T
    found = np.mean(2 * stats.binom.cdf(gains, losses + gains, 0.5) < alpha)  # McNemar's test
    print(f"found {found:.1%}")
    assert 0.75 <= found <= 0.85
    assert discordant(1, 1, n=6).detectable(alpha=0.05) is None


def test_auroc_intervals_cover_95_percent_with_correlated_variants():
    rng, covered = np.random.default_rng(4), []
    truth = stats.norm.cdf(1 / np.sqrt(2 * 1.25))
    for _ in range(300):
        is_a, questions = rng.random(60) < 0.5, np.repeat(np.arange(60), 3)
        lean = (is_a + rng.normal(size=60))[questions] + rng.normal(0, 0.5, 180)
        replies = {
            "question": questions,
            "gold": np.where(is_a, "A", "B")[questions],
            "option_probs": [{"A": p, "B": 1 - p} for p in stats.norm.cdf(lean)],
        }
        found = auroc(pd.DataFrame(replies))
        covered.append(found.low <= truth <= found.high)
    print(f"AUROC covered {np.mean(covered):.1%}")
    assert 0.92 <= np.mean(covered) <= 0.99
