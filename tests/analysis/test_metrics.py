"""Every metric against a value worked out by hand."""

from dataclasses import replace
from math import log

import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score
from synthetic_study import make_study, random_study, with_scores

from medsens.analysis.guards import stability_band
from medsens.analysis.metrics import auroc, standard_metrics, variant_metrics
from medsens.analysis.replies import model_replies
from medsens.analysis.results import Results
from medsens.analysis.thresholding import operating_points, voted_accuracy
from medsens.errors import MedsensError
from medsens.report.names import Names
from medsens.report.tables.sensitivity import families

# The last question has no variant.
STUDY = make_study("ABCDA", {"m": {"standard": "A B A ? A", "lexical": "AAB ? CD D? -"}})


def replies(gold, **conditions):
    return model_replies(make_study(gold, {"m": conditions}), "m")


def metrics(model, condition, classes=False):
    return variant_metrics(model, model.under(condition), classes)


def entropy(*shares):
    return -sum(share * log(share) for share in shares)


@pytest.fixture(scope="module")
def model():
    return model_replies(STUDY, "m")


@pytest.fixture(scope="module")
def lexical(model):
    return metrics(model, "lexical")


def test_an_invalid_reply_lowers_rr_and_accuracy_but_not_fir(model):
    found = standard_metrics(model.standard)
    assert (found["rr"].value, found["rr"].n) == (approx(4 / 5), 5)
    assert (found["accuracy"].value, found["accuracy"].n) == (approx(3 / 5), 5)
    assert (found["fir"].value, found["fir"].n) == (1, 4)


@pytest.mark.parametrize(
    ("metric", "by_question"),
    {
        "accuracy": [2 / 3, 0, 1 / 2, 1 / 2],
        "standard_accuracy": [1, 1, 0, 0],
        "rr": [1, 0, 1, 1 / 2],
        "use": [2 / 3, 0.4, 0.6, 0.6],
        "flip_rate": [1 / 3, 1, 1, 1 / 2],
        "flip_right_to_wrong": [1 / 3, 0, 0, 0],
        "flip_wrong_to_right": [0, 0, 1 / 2, 0],
        "flip_wrong_to_wrong": [0, 0, 1 / 2, 0],
        "flip_to_invalid": [0, 1, 0, 0],
        "flip_from_invalid": [0, 0, 0, 1 / 2],
        "pss": [3 / 6, 1, 2 / 3, 2 / 3],
        "sensitivity": [
            nats / log(5) for nats in (entropy(3 / 4, 1 / 4), log(2), log(3), entropy(2 / 3, 1 / 3))
        ],
        "worst_accuracy": [0, 0, 0, 0],
        "mean_accuracy": [2 / 3, 0, 1 / 2, 1 / 2],
        "best_accuracy": [1, 0, 1, 1],
    }.items(),
)
def test_a_question_counts_once_and_only_if_it_has_a_variant(lexical, metric, by_question):
    assert (lexical[metric].value, lexical[metric].n) == (approx(sum(by_question) / 4), 4)


def test_metrics_that_do_not_apply_are_absent(lexical):
    assert not {"auroc", "consistency", "format_spread"} & set(lexical)
    encoder = model_replies(with_scores(STUDY, lambda _: {"follows_format": None}), "m")
    assert "fir" not in standard_metrics(encoder.standard)
    assert metrics(replies("A", standard="A", lexical="-"), "lexical") == {}


def test_fir_is_a_share_of_the_valid_replies():
    study = with_scores(STUDY, lambda score: {"follows_format": score.answer == "A"})
    model = model_replies(study, "m")
    assert standard_metrics(model.standard)["fir"].value == approx(3 / 4)
    found = metrics(model, "lexical")["fir"]
    assert (found.value, found.n) == (approx((2 / 3 + 0 + 0) / 3), 3)


def test_consistency_compares_the_questions_of_one_class():
    model = replies("AAABBC", standard="A A B B B C", lexical="A B B B B C")
    # Class A's three pairs agree 1/2, 0 and 1/2; class B's pair agrees fully; C has no pair.
    found = metrics(model, "lexical", classes=True)["consistency"]
    assert (found.value, found.n) == (approx((1 / 4 + 1 / 2 + 1 / 4 + 1 + 1) / 5), 5)


def test_spread_is_the_best_format_less_the_worst():
    # The default format gets 2 of 4, and the others get 3 and 1.
    model = replies("AAAA", standard="A A B B", format="AA AB AB BB")
    found = metrics(model, "format")["format_spread"]
    assert (found.value, found.low) == (approx(1 / 2), 0)
    model = replies("A" * 40, standard="A " * 40, format="AB " * 40)
    found = metrics(model, "format")["format_spread"]
    assert found.value == 1 and found.low > 0.5


def test_worst_of_n_scores_the_worst_reply_and_varies_over_all():
    model = replies("AAA", standard="A A B", worst_of_n="AAB AAA BCA")
    found = {name: one.value for name, one in metrics(model, "worst_of_n").items()}
    assert list(model.under("worst_of_n")["answer"]) == ["B", "A", "C"]
    assert found["accuracy"] == found["worst_accuracy"] == approx(1 / 3)
    assert found["flip_rate"] == approx(2 / 3)
    assert found["mean_accuracy"] == approx(6 / 9)
    assert found["best_accuracy"] == 1
    assert found["pss"] == approx((3 / 6 + 0 + 3 / 6) / 3)


def test_auroc_counts_ordered_pairs_and_halves_ties():
    chances = {"q0": 0.9, "q1": 0.4, "q2": 0.4, "q3": 0.2}
    study = with_scores(
        make_study("AABB", {"m": {"standard": "A B B B"}}, options=2),
        lambda s: {"option_probs": {"A": chances[s.question_id], "B": 1 - chances[s.question_id]}},
    )
    assert auroc(model_replies(study, "m").standard).value == approx(3.5 / 4)


def test_auroc_is_scikit_learns_with_a_question_as_one_unit_of_weight():
    variants = model_replies(random_study(["m"], 60, ["lexical"]), "m").under("lexical")
    expected = roc_auc_score(
        variants["gold"],
        pd.DataFrame(list(variants["option_probs"])),
        multi_class="ovr",
        sample_weight=1 / variants.groupby("question")["gold"].transform("size"),
    )
    assert auroc(variants).value == approx(expected)
    assert auroc(variants.head(1)) is None and auroc(variants.head(0)) is None


@pytest.mark.parametrize(
    ("score", "band"),
    [
        *[(1, "Very Stable"), (0.9, "Very Stable"), (0.3 * 3, "Very Stable")],
        *[(0.8999, "Moderately Stable"), (0.7, "Moderately Stable")],
        *[(0.6999, "Mild Sensitivity"), (0.5, "Mild Sensitivity")],
        *[(0.4999, "High Sensitivity"), (-2, "High Sensitivity")],
    ],
)
def test_bands(score, band):
    assert stability_band(score) == band


def test_abstaining(model):
    # The variants agree 2/3, 0, 0 and 1/2 of the time, and the fourth answer is invalid.
    found = [
        (threshold, coverage.value, accuracy and accuracy.value)
        for threshold, coverage, accuracy in operating_points(model)
    ]
    strict = [(0.25, 1 / 4, 1), (0.5, 1 / 4, 1), (0.75, 0, None), (1, 0, None)]
    assert found == [(0, 3 / 4, approx(2 / 3)), *strict]


@pytest.mark.parametrize(
    ("standard", "variants", "right"),
    [
        *[("B", "AA", 1), ("A", "BB", 0), ("A", "B", 1), ("B", "A", 0)],
        *[("A", "???", 1), ("?", "A", 1), ("?", "AB", 0), ("?", "?", 0), ("C", "AABB", 0)],
    ],
)
def test_voted_accuracy(standard, variants, right):
    assert voted_accuracy(replies("A", standard=standard, lexical=variants)).after.value == right


def test_only_natural_variants_vote_or_cause_abstention():
    others = dict.fromkeys(("repeat", "misleading_cue", "worst_of_n", "levels"), "BBB")
    model = replies("A", standard="A", lexical="A", **others)
    assert voted_accuracy(model).after.value == 1
    assert list(operating_points(model))[-1][1].value == 1


def test_each_family_is_measured_on_its_own_questions():
    table = families(Results(STUDY), Names(STUDY.config, STUDY.dataset))
    rows = ({column.key: cell for column, cell in row.items()} for row in table.rows)
    found = {
        row["family"].key: (
            row["variants"].n,
            row["standard_accuracy"].value,
            row["accuracy"].value,
        )
        for row in rows
        if row["condition"].key == "lexical"
    }
    assert found == {
        "typo": (4, 1 / 2, 3 / 4),
        "medical_synonym": (3, approx(1 / 3), approx(1 / 3)),
        "wording": (1, 1, 0),
    }


def test_formats_of_questions_with_no_key_have_flips_and_no_spread():
    study = make_study("AB", {"m": {"standard": "A B", "format": "AB BB"}})
    found = Results(with_scores(study, lambda _: {"has_key": False})).metrics["m", "format"]
    assert found["flip_rate"].value == 1 / 4 and "format_spread" not in found


def test_level_zero_is_the_standard_reply_to_the_questions_with_levels():
    study = make_study("AAA", {"m": {"standard": "A A B", "levels": "AB BB -"}})
    curve = Results(study).levels["m"]
    found = [(level.level, level.edits.mean(), level.metrics["accuracy"].value) for level in curve]
    assert found == [(0, 0, 1), (1, 1, 1 / 2), (2, 2, 0)]


@pytest.mark.parametrize("keep", [lambda s: s[1:], lambda s: s + s[:1], lambda s: []])
def test_scores_that_do_not_fit_the_study_are_refused(keep):
    with pytest.raises(MedsensError, match="scores of m do not match"):
        model_replies(replace(STUDY, scores={"m": keep(STUDY.scores["m"])}), "m")
