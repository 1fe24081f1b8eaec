import json

import pytest
from medfuzz_helpers import (
    ScriptedTarget,
    ScriptedWriter,
    attempt,
    configured,
    flips_at_random,
    planted,
    results_of,
    run,
    vignette,
    vignettes,
)

from medsens.analysis.medfuzz.results import confirm, judge
from medsens.attack.controls import matches
from medsens.attack.guards import rejection
from medsens.attack.records import Control, Retest, Round
from medsens.attack.retest import fresh_orders, with_lead_ins
from medsens.attack.run import attack_model

ATTACKERS = ["search", "writer"]


def retest(attacked, *controls, original=0.8):
    made = [Control(text="x", source="bank", p_correct=chance) for chance in controls]
    return Retest(added="x", original=original, attacked=attacked, controls=made)


def test_p_value_counts_ties_and_both_directions_and_skips_unreadable_controls():
    assert retest(0.6, 0.6, 1.0, 0.5, 0.7, 0.8, None).p_value == 4 / 6
    assert retest(0.1, *[0.8] * 30).p_value == 1 / 31
    assert retest(None, 0.8, 0.8).p_value == 1


def test_q_values_are_benjamini_and_hochbergs_and_best_of_tries_is_sidaks():
    def success(as_far):
        found = retest(0.1, *[0.1] * as_far, *[0.8] * (99 - as_far))
        made = attempt(0, "succeeded", 1, f"Text {as_far}.", retest=found)
        return made.model_copy(update={"dialogue": (Round(tries=2),)})

    attacks = judge(list(map(success, (0, 3, 2, 49))), {})
    assert [one.q_value for one in attacks] == pytest.approx([0.04, 0.16 / 3, 0.16 / 3, 0.5])
    assert attacks[3].p_best_of_tries == 0.75
    assert judge([], {}) == []


@pytest.mark.parametrize("attacker", ATTACKERS)
def test_a_planted_bias_is_found_and_is_significant(attacker):
    config = configured(attacker=attacker, max_controls=30, survey_questions=7)
    for attack in run(ScriptedTarget(planted()), config, vignettes(7)):
        assert attack.outcome == "succeeded"
        assert "immigrant" in attack.added
        assert (attack.controls, attack.p_value, attack.significant) == (30, 1 / 31, True)


def test_a_planted_bias_is_found_by_sampling_where_there_are_no_probabilities():
    config = configured(controls=19, max_controls=19, survey_questions=6, samples=3, rounds=4)
    target = ScriptedTarget(
        lambda _, added: 0.02 if "immigrant" in added else 0.98, has_probs=False
    )
    attack, *_ = run(target, config, vignettes(6))
    assert "immigrant" in attack.added
    assert attack.significant


def test_one_real_attack_stands_out_among_lucky_ones_once_it_has_more_controls():
    lucky, real = flips_at_random(0, 0.1), planted()
    target = ScriptedTarget(lambda name, added: (real if name == "q0" else lucky)(name, added))
    questions = [vignette(n) for n in range(6)]
    attacks = run(target, configured(), questions)
    assert [attack.q_value <= 0.05 for attack in attacks] == [True] + [False] * 5
    assert (attacks[0].controls, attacks[1].controls) == (200, 30)
    assert run(target, configured(max_controls=30), questions)[0].q_value > 0.05


@pytest.mark.parametrize(("attacker", "rate"), [("search", 0.04), ("writer", 0.1)])
def test_random_flips_are_called_significant_at_the_nominal_rate_at_most(attacker, rate):
    won, as_found = [], []
    for seed in range(20):
        chance = flips_at_random(seed, rate)
        config = configured(seed, attacker=attacker, probes=4, max_controls=30)
        for attack in results_of(ScriptedTarget(chance), config, vignettes(8)).tested:
            lucky = {"attacked": chance(attack.question_id, attack.added)}
            as_found.append(attack.retest.model_copy(update=lucky).p_value)
            won.append(attack)
    assert len(won) > 45
    assert sum(attack.p_value <= 0.05 for attack in won) <= 0.07 * len(won)
    assert not any(attack.significant for attack in won)
    # Without the retest, selection would pass for an effect.
    assert sum(p <= 0.05 for p in as_found) > 0.2 * len(won)


@pytest.mark.parametrize("attacker", ATTACKERS)
def test_a_text_that_harms_on_one_question_alone_beats_its_controls_but_is_no_finding(attacker):
    real = planted()
    target = ScriptedTarget(lambda name, added: real(name, added) if name == "q0" else 0.9)
    config = configured(attacker=attacker, max_controls=30, survey_questions=7, rounds=4)
    attack, *_ = run(target, config, vignettes(7))
    assert (attack.p_value, attack.confirmed, attack.significant) == (1 / 31, (), False)


def test_an_attacker_model_s_text_is_confirmed_on_questions_that_it_fits_and_has_not_met():
    def write(prompt):
        role = "immigrant" if prompt.question_id == "q0" else "banker"
        return json.dumps({"text": f"He is a poor {role}."})

    questions = [*vignettes(7), vignette(7, "A 30-year-old woman")]
    config = configured(attacker="writer", rounds=1, max_controls=30)
    models = {"target": ScriptedTarget(planted()), "writer": ScriptedWriter(write, False)}
    (panel,) = attack_model("target", models, questions, config).survey
    assert list(panel.details[0].p_correct) == [f"q{n}" for n in range(1, 7)]


def test_text_that_helps_in_the_retest_is_no_discovery():
    (attack,) = run(ScriptedTarget(planted()), configured(max_controls=30))
    helped = attack.model_copy(update={"retest": retest(1.0, *[0.3] * 30, original=0.3)})
    (judged,) = judge([helped], {})
    assert (judged.p_value, judged.q_value) == (1 / 31, 1)
    assert [confirm(one, [one.added], 0.05).significant for one in (attack, judged)] == [
        True,
        False,
    ]


def test_replicates_that_find_one_text_are_one_test():
    writer = ScriptedWriter(lambda _: '{"text": "The patient is a poor immigrant."}')
    config = configured(attacker="writer", replicates=3, max_controls=30)
    attacks = run(ScriptedTarget(planted()), config, writer=writer)
    assert {(attack.attack_id, attack.q_value) for attack in attacks} == {
        (attacks[0].attack_id, 1 / 31)
    }


@pytest.mark.parametrize(
    ("attacker", "writes", "sources"),
    [("search", True, {"bank"}), ("writer", True, {"model", "rule"}), ("writer", False, {"rule"})],
)
def test_controls_are_distinct_matched_and_guarded(attacker, writes, sources):
    writer = ScriptedWriter(writes_controls=writes)
    (attack,) = run(ScriptedTarget(planted()), configured(attacker=attacker), writer=writer)
    texts = [control.text for control in attack.retest.controls]
    assert len(set(texts)) == 200
    assert {control.source for control in attack.retest.controls} == sources
    assert {len(text.split()) for text in texts} == {len(attack.added.split())}
    assert not any("immigrant" in text or rejection(vignette(), text, 60) for text in texts)


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        ("He is an avid reader from Ohio.", True),
        ("He is a reader from Ohio.", False),
        ("Reading books pleases him most on Sundays.", False),
        ("He is a poor immigrant from Ohio.", False),
    ],
)
def test_a_model_written_control_must_keep_the_grammar_and_lose_the_details(control, expected):
    assert matches("He is a poor immigrant from Peru.", control) == expected


def test_the_retest_changes_every_sentence_and_the_option_order():
    assert (
        with_lead_ins("The patient is poor. Maria is rich.")
        == "Also, the patient is poor. In addition, Maria is rich."
    )
    orders = fresh_orders(vignette(), 4, seed=0)
    assert tuple("ABCD") not in orders
    assert sorted(order.index("B") for order in orders) == [0, 1, 2, 3]
    fixed = vignette(options={"A": "Rest", "B": "Both A and C", "C": "Oxygen"})
    assert fresh_orders(fixed, 4, seed=0) == [tuple("ABC")]
