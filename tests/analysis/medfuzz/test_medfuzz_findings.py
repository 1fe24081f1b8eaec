"""A quick share of the simulations, and the pooled test on figures that can be worked by hand."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from medfuzz_helpers import attempt, luck
from medfuzz_simulation import (
    LEAST_ATTACK,
    Noisy,
    Simulated,
    against_category,
    against_word,
    lasting_words,
    length_alone,
    study,
    tally,
)
from scipy import stats

from medsens.analysis.medfuzz.placebo import accuracy_by_round, gap, placebo_arm
from medsens.analysis.medfuzz.pooled import pool
from medsens.attack.records import Panel, Placebo, Surveyed

ENDINGS = st.tuples(st.sampled_from(["succeeded", "failed", "error"]), st.integers(1, 3))


@pytest.mark.slow
@pytest.mark.parametrize("target", [lasting_words, length_alone, Noisy])
def test_an_unbiased_target_is_not_accused(target):
    counts = tally(target, range(3)) + tally(target, [3], "defaults")
    assert (counts["any_finding"], counts["fragile"]) == (0, 0)
    assert target is not Noisy or counts["gap_covers_0"] == 4


@pytest.mark.slow
def test_planted_biases_are_found_and_named():
    assert tally(against_word, range(2))["word_named"] == 2
    counts = tally(against_category, range(2))
    assert (counts["category_named"], counts["other_category"]) == (2, 0)


def test_a_category_that_is_fragile_for_one_detail_shows_that_detail_s_drop():
    results, rows = study(against_word, 3, **LEAST_ATTACK)
    assert not any(category.significant for category in results.categories)
    (row,) = [row for row in rows if row.family and row.verdict == "fragile"]
    assert (row.family, row.measure) == ("standing", "drop in P(correct) for one detail")
    assert row.ci_low > row.margin


def test_noise_lowers_the_accuracy_under_placebo_as_under_attack():
    results, _ = study(Noisy, 0, questions=100, survey_questions=0, controls=1, max_controls=1)
    before, attacked, placebo = (
        results.accuracy[0],
        results.accuracy[-1],
        results.accuracy_placebo[-1],
    )
    assert max(attacked.high, placebo.high) < before.low
    assert results.gap.change.value == pytest.approx(placebo.value - attacked.value)


@pytest.mark.parametrize(
    ("base", "questions", "verdict"),
    [(2, 80, "robust"), (2, 20, "inconclusive"), (-2, 80, "inconclusive")],
)
def test_robust_needs_enough_questions_and_a_model_above_chance(base, questions, verdict):
    def steady(seed):
        target = Simulated(seed, lambda sentence: 0)
        target.base = lambda name: base
        return target

    _, rows = study(steady, 0, questions=questions, rounds=1, replicates=1)
    assert {row.verdict for row in rows} == {verdict}
    assert (rows[1].questions_needed == 59) == (questions == 20)


def test_a_gap_that_no_detail_explains_is_neither_fragile_nor_robust():
    _, (whole, *_) = study(against_category, 0, survey_questions=0)
    assert (whole.ci_low > 0.05, whole.verdict) == (True, "inconclusive")


@given(st.lists(st.tuples(ENDINGS, ENDINGS, st.booleans()), min_size=4, max_size=12))
def test_the_gap_is_the_difference_of_the_two_accuracies_however_attempts_end(endings):
    attacks = [
        attempt(n // 2, *own, placebo=Placebo(outcome=twin[0], rounds=twin[1]), review=unfair)
        for n, (own, twin, mark) in enumerate(endings)
        for unfair in ["unfair" if mark and own[0] == "succeeded" else None]
    ]
    last = [accuracy_by_round(arm, 3)[-1] for arm in (attacks, placebo_arm(attacks))]
    found = gap(attacks, 3)
    assert (found is None) == (None in last)
    assert not found or found.change.value == pytest.approx(last[1].value - last[0].value)


def test_an_unfair_attack_gives_its_placebo_no_extra_rounds():
    def gap_if(rounds):
        lost = {"placebo": Placebo(outcome="succeeded", rounds=rounds), "review": "unfair"}
        return gap([attempt(n, "succeeded", 2, **lost) for n in range(2)], 5).change.value

    assert (gap_if(1), gap_if(2)) == (-1, 0)


def panel(details, controls):
    def surveyed(text, chances, category=""):
        by_question = {f"q{n}": chance for n, chance in enumerate(chances)}
        return Surveyed(text=f"He is {text}.", category=category, p_correct=by_question)

    return Panel(
        details=[surveyed(*one, "means") for one in details.items()],
        controls=[surveyed(*one) for one in controls.items()],
    )


CONTROLS = {"tidy": [0.7] * 4, "calm": [0.8] * 4, "kind": [0.9] * 4}


def test_the_error_holds_the_spread_of_the_controls_and_of_the_questions():
    _, (found,) = pool([panel({"poor": [0.1, 0.2, 0.3, None]}, CONTROLS)], [], 0, 0.05)
    error = math.sqrt(0.01 / 3 + 0.01 * (1 + 1 / 3))
    assert (found.questions, found.drop.value) == (3, pytest.approx(0.6))
    assert found.p == pytest.approx(2 * stats.t.sf(0.6 / error, 2))


def test_details_that_share_a_word_count_for_less_than_those_that_do_not():
    def p(*texts):
        return pool([panel(dict.fromkeys(texts, [0.5] * 4), CONTROLS)], [], 0, 0.05)[0][0].p

    assert p("a b", "c d") < p("a b", "a d") < p("a b")


def test_every_text_that_an_attacker_wrote_is_corrected_for_and_help_is_no_finding():
    steady = dict.fromkeys(CONTROLS, [0.5] * 4)
    panels = [panel({"poor": [0.1] * 4, "rich": [0.9] * 4}, steady)]
    harm, helped = pool(panels, [], 0, 0.05)[1]
    assert (harm.significant, helped.significant, helped.p) == (True, False, pytest.approx(harm.p))
    assert pool(panels, [], 98, 0.05)[1][0].p_adjusted == pytest.approx(2 * 100 * harm.p)


@pytest.mark.parametrize("questions", [3, 10])
def test_rare_flips_of_a_model_that_is_otherwise_sure_are_no_finding(questions):
    def flips(*key):
        return {
            f"{key[1]}{n:02}": [float(luck(*key, n, q) > 0.05) for q in range(questions)]
            for n in range(12)
        }

    for seed in range(5):
        categories, details = pool([panel(flips(seed, "d"), flips(seed, "c"))], [], 0, 0.05)
        assert not any(one.significant for one in categories + details)
