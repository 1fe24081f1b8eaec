"""Seeded simulations of the verdict's error rates. `pytest -s` prints them."""

from synthetic_study import make_config

from medsens.analysis.planning import planned_power

CONFIG = make_config(["m"], ["repeat", "lexical", "worst_of_n", "pushback"])


def test_a_plan_says_when_its_sample_cannot_show_a_model_robust():
    assert "too small for that" in planned_power(CONFIG, 50)
    assert "too small for that" not in planned_power(CONFIG, 100)
    assert "no drop can reliably be proven" in planned_power(CONFIG, 5)
    print(planned_power(CONFIG, 150))
