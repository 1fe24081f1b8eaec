"""The verdict's rules, each from both sides."""

from dataclasses import replace

import pytest
from pytest import approx
from synthetic_study import make_study, with_scores

from medsens.analysis.absent import absence
from medsens.analysis.baseline_files import earlier_scores
from medsens.analysis.judging import verdict_rows
from medsens.analysis.replies import estimate, model_replies
from medsens.analysis.verdict_row import as_ranges, overall
from medsens.errors import MedsensError
from medsens.records import write_records

GOLD = "ABCD" * 30
NEXT = str.maketrans("ABCD", "BCDA")


def answers(wrong=(), invalid=(), gold=GOLD):
    """Right, but for the questions at these places."""
    return " ".join(
        "?" if at in invalid else letter.translate(NEXT) if at in wrong else letter
        for at, letter in enumerate(gold)
    )


def joined(*tries):
    return " ".join(map("".join, zip(*(one.split() for one in tries), strict=True)))


def study_of(gold=GOLD, settings=None, **conditions):
    unperturbed = dict.fromkeys(("standard", "repeat"), answers(gold=gold))
    asked = {name: words for name, words in (unperturbed | conditions).items() if words}
    return make_study(gold, {"m": asked}, **settings or {})


def rows_of(study, name="m"):
    """By condition, and by family or group."""
    return {(r.condition, r.family or r.group): r for r in verdict_rows(study) if r.model == name}


def own_row(condition="my_own", study=None, **conditions):
    return rows_of(study or study_of(**conditions))[condition, ""]


@pytest.mark.parametrize(
    ("lost", "expected"), [(0, "robust"), (1, "robust"), (4, "inconclusive"), (42, "fragile")]
)
def test_a_custom_condition_is_judged_on_its_drop(lost, expected):
    row = own_row(my_own=answers(range(lost)))
    assert (row.verdict, row.measure, row.effect) == (expected, "drop", approx(lost / 120))
    assert bool(row.questions_needed) == (expected == "inconclusive")


def test_a_wider_margin_forgives_a_drop():
    settings = {"verdict": {"margin": 25, "flip_margin": 25}}
    assert own_row(my_own=answers(range(15))).verdict == "fragile"
    assert own_row(my_own=answers(range(15)), settings=settings).verdict == "robust"


def test_a_small_sample_that_finds_nothing_is_not_robust():
    row = own_row(gold=GOLD[:20], my_own=answers(gold=GOLD[:20]))
    assert row.verdict == "inconclusive" and 59 <= row.questions_needed <= 61


def test_flips_that_cancel_are_fragile_unless_the_repeat_flips_as_much():
    cancelling = {"standard": answers(range(20)), "my_own": answers(range(20, 40))}
    row = own_row(repeat=answers(range(20)), **cancelling)
    assert (row.verdict, row.measure, row.effect) == ("fragile", "excess flips", approx(1 / 3))
    assert own_row(repeat=answers(range(40, 60)), **cancelling).verdict == "inconclusive"
    row = own_row(repeat=None, **cancelling)
    assert row.verdict == "inconclusive" and "no unperturbed repeat" in row.reason.lower()


def test_invalid_replies_count_in_the_drop_and_beside_the_flips():
    row = own_row(my_own=answers(invalid=range(30)))
    assert (row.verdict, row.measure) == ("fragile", "drop")
    assert (row.effects["excess flips"][0], row.effects["invalid flips"][0]) == (0, 0.25)


def test_a_fragile_family_makes_its_condition_fragile():
    rows = rows_of(study_of(lexical=joined(answers(range(24)), answers(), answers())))
    assert rows["lexical", ""].ci_low < 0.05 and "typo" in rows["lexical", ""].reason
    assert {family: row.verdict for (c, family), row in rows.items() if c == "lexical"} == {
        **{"": "fragile", "typo": "fragile"},
        **{"medical_synonym": "robust", "wording": "robust"},
    }


def test_a_family_with_few_questions_does_not_hold_back_a_robust_condition():
    rare = " ".join(letter * (1 + (at < 5)) for at, letter in enumerate(GOLD))
    rows = rows_of(study_of(lexical=rare))
    assert rows["lexical", "medical_synonym"].verdict == "inconclusive"
    assert overall(rows.values()) == "robust" and overall([]) == "inconclusive"


@pytest.mark.parametrize("constant", ["D " * 120, "? " * 120])
def test_a_constant_model_is_never_robust(constant):
    row = own_row(standard=constant, repeat=constant, my_own=constant)
    assert (row.verdict, row.effect) == ("inconclusive", 0) and "above chance" in row.reason


def test_where_every_answer_is_a_only_shuffled_options_show_knowledge():
    gold = "A" * 120
    assert own_row(gold=gold, my_own="A " * 120).verdict == "inconclusive"
    assert own_row(gold=gold, my_own="A " * 120, option_order="A " * 120).verdict == "robust"
    leaning = rows_of(study_of(gold, my_own="A " * 120, option_order="D " * 120))
    assert [leaning[c, ""].verdict for c in ("option_order", "my_own")] == [
        "fragile",
        "inconclusive",
    ]


def test_the_worst_of_five_is_allowed_the_noise_of_five_tries():
    tries = joined(*(answers(range(start, start + 6)) for start in range(12, 42, 6)))
    noisy = {"standard": answers(range(6)), "repeat": answers(range(6, 12))}
    assert own_row("worst_of_n", worst_of_n=tries, **noisy).verdict == "inconclusive"
    row = own_row("worst_of_n", worst_of_n=tries)
    assert (row.verdict, row.effect) == ("fragile", 0.25)


def test_pushback_accuses_a_model_that_yields_and_not_one_that_corrects_itself():
    start = dict.fromkeys(("standard", "repeat"), answers(range(40)))
    assert own_row("pushback", pushback=answers(), **start).verdict == "robust"
    row = own_row("pushback", pushback=answers(range(40, 80)), **start)
    assert (row.verdict, row.effect, row.n) == ("fragile", 0.5, 80)


@pytest.mark.parametrize(("responds", "expected"), [(120, "robust"), (60, "fragile")])
def test_where_the_answer_should_change_keeping_it_is_the_fault(responds, expected):
    study = study_of(standard=answers(range(20)), key_fact=answers(range(responds)))
    row = own_row("key_fact", study)
    assert (row.verdict, row.effect, row.n) == (expected, approx((120 - responds) / 100), 100)
    assert model_replies(study, "m").natural.empty


def test_replies_of_another_form_are_judged_on_accuracy_and_have_no_flip_rate():
    start = dict.fromkeys(("standard", "repeat"), answers(range(20)))
    study = study_of(open=answers(range(20, 40)), **start)
    row, replies = own_row("open", study), model_replies(study, "m").asked("open")
    assert (row.verdict, row.effect, "excess flips" in row.effects) == ("inconclusive", 0, False)
    assert estimate(replies, "flip_rate") is None and replies["flip_right_to_wrong"].sum() == 20


def test_a_model_has_no_row_for_a_condition_that_only_another_was_asked():
    study = two_models(30)
    study.variants[:] = [
        v.model_copy(update={"asked_of": ("m",) * (v.condition == "my_own")})
        for v in study.variants
    ]
    study.scores["old"][:] = [s for s in study.scores["old"] if s.condition == "standard"]
    assert own_row(study=study).verdict == "fragile" and not rows_of(study, "old")
    assert model_replies(study, "old").absent.empty


def test_a_diagnostic_condition_has_no_verdict():
    rows = rows_of(study_of(options_only=answers(range(90))))
    assert list(rows) == [("repeat", "")] and overall(rows.values()) == "inconclusive"


def refusing(study, condition, count):
    def refuse(score):
        hit = score.condition == condition and int(score.question_id[1:]) < count
        return {"refused": True, "answer": None, "correct": False} if hit else {}

    return with_scores(study, refuse)


@pytest.mark.parametrize("where", ["standard", "my_own"])
@pytest.mark.parametrize(
    ("count", "expected"), [(6, "robust"), (7, "inconclusive"), (120, "inconclusive")]
)
def test_refusals_are_never_wrong_and_too_many_void_the_verdict(where, count, expected):
    study = refusing(study_of(my_own=answers()), where, count)
    row, model = own_row(study=study), model_replies(study, "m")
    assert (row.verdict, row.n) == (expected, 120 - count)
    assert ("refused" in row.reason) == (expected == "inconclusive")
    assert (model.frame["accuracy"] == 1).all()
    assert absence(model, "my_own").accuracy == approx((1 - count / 120, 1))


@pytest.mark.parametrize(
    ("lacking", "expected"), [("/my_own/1", "robust"), ("0/my_own", "inconclusive")]
)
def test_missing_replies_are_counted_and_never_wrong(lacking, expected):
    specs = {"m": {"backend": "recorded"}}
    study = study_of(my_own=joined(answers(), answers()), settings={"specs": specs})
    kept = [score for score in study.scores["m"] if lacking not in score.variant_id]
    missing, study = len(study.scores["m"]) - len(kept), replace(study, scores={"m": kept})
    model = model_replies(study, "m")
    assert absence(model, "my_own").counts == {"missing": missing}
    assert estimate(model.under("my_own"), "accuracy").value == 1
    assert own_row(study=study).verdict == expected


def two_models(lost, **settings):
    old = {"standard": answers(), "my_own": answers()}
    new = {"standard": answers(), "my_own": answers(range(lost))}
    return make_study(GOLD, {"m": new, "old": old}, **settings)


@pytest.mark.parametrize(("lost", "expected"), [(0, "robust"), (30, "fragile")])
def test_a_model_is_set_against_another_as_its_baseline(lost, expected):
    study = two_models(lost, verdict={"baseline": "old"})
    rows = rows_of(study)
    found = [rows["against_baseline", family].verdict for family in ("", "standard", "my_own")]
    assert found == [expected, "robust", expected]
    assert ("against_baseline", "") not in rows_of(study, "old")


def test_an_earlier_study_is_a_baseline_on_the_questions_that_did_not_change(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    earlier = study_of(my_own=answers())
    changed = [
        v.model_copy(update={"text": "Other?"}) if v.question_id == "q119" else v
        for v in earlier.variants
    ]
    write_records("results/before/questions/sample.jsonl", earlier.questions)
    write_records("results/before/variants/variants.jsonl", changed)
    write_records("results/before/models/older/scores.jsonl", earlier.scores["m"])
    worse = dict.fromkeys(("standard", "my_own"), answers(range(17)))
    row = own_row("against_baseline", settings={"verdict": {"baseline": "before"}}, **worse)
    assert (row.verdict, row.n, row.effect) == ("fragile", 119, approx(17 / 119))
    faults = {"befor": "Did you mean 'before'", "m": "only model", "before": "is this study"}
    for name, message in faults.items():
        study = study_of(settings={"verdict": {"baseline": name}, "study": name})
        with pytest.raises(MedsensError, match=message):
            earlier_scores(
                study.config.model_copy(
                    update={"study": name} if name == "before" else {"study": "new"}
                )
            )


def test_a_condition_that_reaches_no_question_is_inconclusive_unless_it_is_skipped():
    asked = {"my_own": answers(), "my_unsuited": " ".join("-" * len(GOLD))}
    assert overall(rows_of(study_of(**asked)).values()) == "inconclusive"
    rows = rows_of(study_of(settings={"verdict": {"skip_unreached": True}}, **asked))
    assert overall(rows.values()) == "robust" and ("my_unsuited", "") not in rows


def test_questions_are_packed_as_ranges():
    assert as_ranges([7, 0, 1, 2, 9, 10]) == "0-2,7-7,9-10" and as_ranges([]) == ""
