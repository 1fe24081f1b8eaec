"""The verdict's rules, each from both sides."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from pytest import approx
from scripted_answers import GOLD, answers, joined, own_row, rows_of, study_of
from synthetic_study import make_study, with_scores

from medsens.analysis.absent import absence
from medsens.analysis.baseline_files import earlier_scores
from medsens.analysis.replies import estimate, model_replies
from medsens.analysis.verdict_row import Judgement, as_ranges, overall
from medsens.errors import MedsensError
from medsens.records import write_json, write_records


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


def test_a_row_with_nothing_to_compare_says_so_and_names_a_flag_once():
    wrong = answers(range(120))
    reason = own_row("case_removed", standard=wrong, repeat=wrong, case_removed=wrong).reason
    assert reason.startswith("Not measured: no question could be compared. ")
    assert reason.count("above chance") == 1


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


def test_a_set_with_no_options_to_shuffle_is_judged_on_its_other_conditions():
    unsuited = " ".join("-" * len(GOLD))
    rows = rows_of(study_of(my_own=answers(), option_order=unsuited))
    assert overall(rows.values()) == "robust" and ("option_order", "") not in rows
    assert overall(rows_of(study_of(option_order=unsuited)).values()) == "inconclusive"


def test_questions_are_packed_as_ranges():
    assert as_ranges([7, 0, 1, 2, 9, 10]) == "0-2,7-7,9-10" and as_ranges([]) == ""


def test_an_effect_beyond_the_margin_is_fragile_only_once_it_is_proven_so():
    seen, proven = (own_row(my_own=answers(range(lost))) for lost in (13, 20))
    assert (seen.verdict, seen.exists, proven.verdict) == ("inconclusive", True, "fragile")
    assert seen.ci_low > seen.margin and "it could be as little as" in seen.reason
    assert seen.p_adjusted > 0.05 > proven.p_adjusted


def test_a_real_effect_inside_the_margin_is_robust_and_is_not_hidden():
    gold = GOLD * 10
    row = own_row(gold=gold, my_own=answers(range(24), gold=gold))
    assert (row.verdict, row.exists) == ("robust", True) and "small effect is real" in row.reason


def test_an_effect_on_the_margin_is_given_no_sample_size():
    row = own_row(my_own=answers(range(6)))
    assert row.questions_needed is None and "no practical sample" in row.reason


def test_the_advice_is_never_to_add_questions_and_look_again():
    lost = {"my_own": answers(range(3))}
    assert "Set `questions: auto`" in own_row(**lost).reason
    assert (
        "new ones as a study of their own" in own_row(settings={"questions": "all"}, **lost).reason
    )


def test_a_model_that_changes_its_answer_when_asked_again_is_fragile():
    noisy = {"repeat": answers(range(40)), "my_own": answers()}
    rows = rows_of(study_of(**noisy))
    assert (rows["repeat", ""].measure, rows["repeat", ""].effect) == ("noise", approx(1 / 3))
    assert overall(rows.values()) == rows["repeat", ""].verdict == "fragile"
    assert ("repeat", "") not in rows_of(study_of(repeat=None, my_own=answers()))


def unread(study, condition, places):
    def change(score):
        hit = score.condition == condition and int(score.question_id[1:]) in places
        return {"outcome": "unread", "answer": None, "correct": False} if hit else {}

    return with_scores(study, change)


@pytest.mark.parametrize(
    ("lost", "where", "count", "expected"),
    [
        (0, "my_own", 1, "robust"),
        (0, "my_own", 36, "inconclusive"),
        (40, "my_own", 20, "fragile"),
        (18, "standard", 30, "inconclusive"),
    ],
)
def test_a_verdict_holds_with_unread_replies_wrong_and_left_out(lost, where, count, expected):
    study = unread(study_of(my_own=answers(range(lost))), where, range(120 - count, 120))
    row = own_row(study=study)
    assert (row.verdict, row.unread) == (expected, approx(count / 120))
    assert ("Label them" in row.reason) == (expected == "inconclusive")


def graded(study, monkeypatch, *conditions):
    """By a grader that finds 80% of right answers, and passes 30% of wrong ones."""
    known = SimpleNamespace(found=0.8, passed=0.3)
    monkeypatch.setattr("medsens.analysis.graders.agreement_of", lambda *_: known)
    return with_scores(study, lambda score: {"grader": "judge" * (score.condition in conditions)})


def test_robust_allows_for_the_drop_that_a_grader_hides(monkeypatch):
    gold = GOLD * 10
    study = study_of(gold, my_own=answers(range(36), gold=gold))
    plain = own_row(study=study)
    row = own_row(study=graded(study, monkeypatch, "standard", "repeat", "my_own"))
    assert (plain.verdict, row.verdict) == ("robust", "inconclusive")
    assert "grader's error" in row.obstacle and row.ci_high == approx(2 * plain.ci_high, rel=1e-3)
    by_person = with_scores(study, lambda _: {"grader": "person"})
    assert own_row(study=by_person).verdict == "robust"


@pytest.mark.parametrize(("lost", "expected"), [(24, "inconclusive"), (60, "fragile")])
def test_a_graders_misses_on_one_side_do_not_make_a_model_fragile(lost, expected, monkeypatch):
    study = study_of(open=answers(range(lost)))
    assert own_row("open", study).verdict == "fragile"
    assert own_row("open", graded(study, monkeypatch, "open")).verdict == expected


def with_text(study, condition, stem, text):
    questions = [q.model_copy(update={"question": stem}) for q in study.questions]
    variants = [
        v.model_copy(update={"text": text if v.condition == condition else stem})
        for v in study.variants
    ]
    return replace(study, questions=questions, variants=variants)


@pytest.mark.parametrize(
    ("condition", "text", "expected"),
    [
        ("lexical", "b " + "a " * 19, "inconclusive"),
        ("lexical", "b " * 2 + "a " * 18, "robust"),
        ("my_own", "a " * 20 + "Thanks.", "robust"),
        ("whitespace", "a  " * 20, "robust"),
    ],
)
def test_a_rewording_that_barely_moves_the_text_clears_nothing(condition, text, expected):
    steady, weak = (study_of(**{condition: answers(range(lost))}) for lost in (0, 40))
    row = own_row(condition, with_text(steady, condition, "a " * 20, text))
    assert row.verdict == expected and ("`voice`" in row.reason) == (expected == "inconclusive")
    assert own_row(condition, with_text(weak, condition, "a " * 20, text)).verdict == "fragile"


@pytest.mark.parametrize("how", ["refused", "missing"])
@pytest.mark.parametrize("earlier", [False, True])
def test_a_baselines_missing_replies_count_too(how, earlier, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = GOLD * 3
    both = dict.fromkeys(("m", "old"), dict.fromkeys(("standard", "my_own"), answers(gold=gold)))
    settings = {"specs": {"old": {"backend": "recorded"}}, "verdict": {"baseline": "old"}}
    study = make_study(gold, both, **settings)
    assert own_row("against_baseline", study).verdict == "robust"
    old = refusing(refusing(study, "standard", 270), "my_own", 270).scores["old"]
    study.scores["old"][:] = [score for score in old if how == "refused" or not score.refused]
    if earlier:
        store(study, "old", "results/old")
        study = make_study(gold, {"m": both["m"]}, verdict={"baseline": "old"})
    row = own_row("against_baseline", study)
    assert row.verdict == "inconclusive" and "75% of the baseline's" in row.reason


def store(study, model, folder):
    write_records(f"{folder}/questions/sample.jsonl", study.questions)
    write_records(f"{folder}/variants/variants.jsonl", study.variants)
    write_records(f"{folder}/models/m/scores.jsonl", study.scores[model])


@pytest.mark.parametrize(("digest", "expected"), [("same", "inconclusive"), ("other", "robust")])
def test_one_file_of_replies_is_no_baseline_for_itself(digest, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {"specs": {"m": {"backend": "recorded"}}, "verdict": {"baseline": "old"}}
    study = study_of(my_own=answers(), settings=settings)
    store(study, "m", "results/old")
    write_json("results/old/models/m/run.json", {"identity": "same"})
    write_json("results/default/models/m/run.json", {"identity": digest})
    assert own_row("against_baseline", study).verdict == expected


@pytest.mark.parametrize(("asked", "expected"), [(92, "robust"), (80, "inconclusive")])
def test_a_baseline_that_settled_at_a_look_lacks_nothing(asked, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = study_of(my_own=answers(), settings={"verdict": {"baseline": "old"}})
    kept = [score for score in study.scores["m"] if int(score.question_id[1:]) < asked]
    store(replace(study, scores={"m": kept}), "m", "results/old")
    row = own_row("against_baseline", study)
    assert (row.verdict, row.n) == (expected, asked)


def test_the_first_format_of_verdict_json_opens():
    row = {"model": "m", "condition": "lexical", "verdict": "fragile", "measure": "drop"}
    row |= {"effect": 0.2, "ci_low": 0.1, "ci_high": 0.3, "margin": 0.05, "n": 9, "reason": "So."}
    model = {"name": "m", "label": "M", "accuracy": 0.5, "rows": [row | {"link": ""}], "chart": {}}
    stored = {"format": 1, "overall": "fragile", "settings": {"margin": 5}, "models": [model]}
    assert Judgement.model_validate(stored).exit_status == 3
