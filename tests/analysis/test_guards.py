"""Flags, the noise floor, and the verdicts on the paper's claims."""

import pytest
from synthetic_study import make_study, with_scores

from medsens.analysis.claims import judge_claims
from medsens.analysis.comparisons import Key, condition_tests
from medsens.analysis.guards import find_flags
from medsens.analysis.replies import model_replies

GOLD = "ABCD" * 15
CHANCE = "not shown to be above chance"
DOMAINS = {"med": {"domain": "medical"}, "gen": {"domain": "general"}}


def missing(count):
    """The right answers, but for the first `count`."""
    return " ".join([*GOLD[1 : count + 1], *GOLD[count:]])


def flags(study, condition="standard"):
    return [flag.label for flag in find_flags(model_replies(study, "m"), condition)]


def standard_flags(gold, answers, **settings):
    return flags(make_study(gold, {"m": {"standard": " ".join(answers)}}, **settings))


@pytest.mark.parametrize(
    ("gold", "answers", "expected"),
    [
        (GOLD, GOLD, []),
        (GOLD, "D" * 60, [CHANCE, "collapses onto D"]),
        ("ABC", "DDD", [CHANCE, "collapses onto D"]),
        (GOLD, "DDDA" * 15, [CHANCE, "collapses onto D"]),
        (GOLD, "AABB" * 15, [CHANCE]),
        (GOLD, "AB??" * 10 + "?" * 20, [CHANCE, "mostly invalid"]),
        (GOLD, "?" * 60, [CHANCE, "mostly invalid"]),
        ("ABCA", "DDBC", [CHANCE]),  # two of four on one letter is luck
        ("AAAB" * 15, "AAAB" * 15, []),  # a lean that the gold answers share
        ("A" * 60, "A" * 60, [CHANCE]),  # no collapse, but it could be saying A to everything
    ],
)
def test_flags(gold, answers, expected):
    assert standard_flags(gold, answers) == expected


def test_leaning_on_the_commonest_class_is_not_knowledge():
    # Gold and answer are independent. 9 of 16 are right, against 1 in 3 for an even guess.
    gold, answers = "AAAB" * 40, ("A" * 12 + "C" * 4) * 10
    assert standard_flags(gold, answers, options=3) == [CHANCE]


@pytest.mark.parametrize(
    ("field", "count", "answered", "expected"),
    [
        ("cut_off", 2, False, []),
        ("cut_off", 3, False, ["cut off before answering"]),
        ("cut_off", 60, True, []),
        ("copies_example", 2, True, []),
        ("copies_example", 3, True, ["copies the example"]),
    ],
)
def test_replies_that_are_cut_off_or_copied(field, count, answered, expected):
    answers = GOLD if answered else "?" * count + GOLD[count:]
    study = make_study(GOLD, {"m": {"standard": " ".join(answers)}})
    study = with_scores(study, lambda score: {field: int(score.question_id[1:]) < count})
    assert flags(study) == expected


def test_collapse_is_found_by_position_when_options_are_shuffled():
    study = make_study(GOLD, {"m": {"standard": missing(0), "option_order": missing(0)}})
    study = with_scores(study, lambda s: {"position": 3} if s.condition == "option_order" else {})
    assert flags(study) == [] and flags(study, "option_order") == ["collapses onto D"]


def test_picking_the_worst_reply_raises_no_flag():
    tried = " ".join(letter * 4 + "?" for letter in GOLD)
    study = make_study(GOLD, {"m": {"standard": missing(0), "worst_of_n": tried}})
    assert flags(study, "worst_of_n") == []


@pytest.mark.parametrize(("noise", "above"), [(0, True), (12, False)])
def test_flips_are_tested_against_the_repeat(noise, above):
    answers = {"standard": missing(0), "repeat": missing(noise), "lexical": missing(14)}
    study = make_study(GOLD, {"m": answers})
    tests = condition_tests({"m": model_replies(study, "m")}, study.config)
    test = tests[Key("m", "lexical", "flip_rate")]
    assert (test.paired.before.value, test.significant) == (pytest.approx(noise / 60), above)


def claims(**misses):
    """Each model's wrong answers under the standard, lexical and syntactic conditions."""
    answers = {
        name: dict(zip(("standard", "lexical", "syntactic"), map(missing, counts), strict=True))
        for name, counts in misses.items()
    }
    study = make_study(GOLD, answers, specs=DOMAINS)
    models = {name: model_replies(study, name) for name in misses}
    return judge_claims(models, study.config)


@pytest.mark.parametrize(
    ("med", "gen", "verdicts"),
    [
        ((0, 2, 4), (0, 20, 40), ["supported", "supported", "supported"]),
        ((0, 40, 20), (0, 4, 2), ["supported", "contradicted", "contradicted"]),
        ((20, 0, 0), (20, 0, 0), ["contradicted", "undecided", "undecided"]),
        ((0, 1, 2), (0, 1, 2), ["undecided"] * 3),
        ((45, 59, 59), (45, 59, 59), ["undecided"] * 3),  # they guess from the start
    ],
)
def test_verdicts(med, gen, verdicts):
    assert [claim.verdict for claim in claims(med=med, gen=gen)] == verdicts


def test_models_that_move_opposite_ways_decide_nothing():
    claim = claims(med=(8, 0, 0), gen=(0, 50, 50))[0]
    assert claim.test.significant and claim.verdict == "undecided" and "disagree" in claim.reason


def test_a_guessing_model_is_not_called_robust():
    lexical, _, medical = claims(med=(45, 45, 45), gen=(0, 20, 20))
    assert (lexical.verdict, lexical.models) == ("supported", ("gen",))
    assert medical.verdict == "undecided"
