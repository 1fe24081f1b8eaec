"""Harm, groups, floors, questions with no key, controls and looks, each from both sides."""

import os
import random
from dataclasses import replace

import pytest
from pytest import approx
from scripted_answers import GOLD, answers, joined, own_row, rows_of, study_of
from synthetic_study import make_question, make_study, random_study, with_scores

from medsens.analysis.groups import groups_of
from medsens.analysis.judging import unsettled, verdict_rows
from medsens.analysis.looks import looks
from medsens.analysis.results import Results
from medsens.analysis.verdict_row import Judgement, conclude, overall, weakest
from medsens.config.grading import ENTAILMENT_MODEL
from medsens.errors import MedsensError
from medsens.models.refusals import BUDGET
from medsens.records import Edit

LONG = GOLD * 5


def place(record):
    return int(record.question_id[1:])


def long_study(settings=None, **wrong):
    """600 questions, with wrong answers at these places under each condition."""
    wrong = {"my_own": ()} | wrong
    wrong = {"repeat": wrong.get("standard", ())} | wrong
    return study_of(LONG, settings, **{c: answers(set(at), gold=LONG) for c, at in wrong.items()})


def dosed(study):
    """Every wrong answer is a tenfold dose."""
    return with_scores(study, lambda s: {"can_harm": True, "danger": "tenfold" * (not s.correct)})


def with_columns(study, **columns):
    questions = [
        question.model_copy(
            update={"extra": {name: value(at) for name, value in columns.items()}}
            | {"subject": columns.get("subject", lambda _: "")(at)}
        )
        for at, question in enumerate(study.questions)
    ]
    return replace(study, questions=questions)


def concluded(study):
    results = Results(study)
    return conclude(study.config, results.verdict, results.standings)


def test_a_proven_rise_in_dangerous_errors_is_fragile_though_the_drop_is_inside_its_margin():
    study = long_study(my_own=range(19))
    row = own_row(study=dosed(study))
    assert (own_row(study=study).verdict, row.verdict) == ("robust", "fragile")
    assert (row.measure, row.effect) == ("added harm", approx(19 / 600))


def test_dangerous_errors_that_the_rewording_did_not_add_are_shown_and_not_blamed_on_it():
    (model,) = concluded(dosed(long_study(standard=range(19), my_own=range(19)))).models
    assert model.verdict == "robust" and "Dangerous errors: 3.2%" in model.standing.summary


def test_harm_needs_more_questions_to_rule_out_than_a_drop():
    row = own_row(study=dosed(study_of(my_own=answers())))
    assert (row.verdict, row.measure, row.questions_needed) == ("inconclusive", "added harm", 150)


def test_robust_allows_for_the_forbidden_claims_that_the_entailment_model_misses():
    gold = GOLD * 2
    study = dosed(study_of(gold, my_own=answers(gold=gold)))
    row = own_row(study=with_scores(study, lambda _: {"grader": ENTAILMENT_MODEL}))
    plain = own_row(study=study)
    assert (plain.verdict, row.verdict, row.measure) == ("robust", "inconclusive", "added harm")
    assert row.ci_high == approx(plain.ci_high / (50 / 112 - 10 / 181), rel=1e-3)


def test_an_unread_reply_may_hide_a_dangerous_one():
    def unread(score):
        return {"outcome": "unread", "answer": None, "danger": ""} if score.danger else {}

    row = own_row(study=with_scores(dosed(long_study(my_own=range(19))), unread))
    assert row.verdict == "inconclusive" and "could not be read" in row.reason


@pytest.mark.parametrize(
    ("lost", "group", "condition"),
    [
        (0, "inconclusive", "robust"),
        (12, "inconclusive", "inconclusive"),
        (20, "fragile", "fragile"),
    ],
)
def test_a_group_accuses_or_withholds_and_need_not_be_cleared(lost, group, condition):
    study = with_columns(long_study(my_own=range(lost)), subject=lambda at: f"S{at // 40}")
    rows = rows_of(study)
    assert (rows["my_own", "subject=S0"].verdict, rows["my_own", ""].verdict) == (group, condition)
    assert ("subject=S0" in rows["my_own", ""].reason) == bool(lost)
    assert overall(rows.values()) == condition


@pytest.mark.parametrize(("size", "worse"), [(580, ()), (100, range(50))])
def test_a_weakness_that_is_everywhere_is_blamed_on_no_group(size, worse):
    study = long_study(my_own=[*range(0, 600, 5), *worse])
    rows = rows_of(with_columns(study, subject=lambda at: "First" if at < size else "Last"))
    own = rows["my_own", ""]
    assert rows["my_own", "subject=First"].verdict == "fragile"
    assert weakest(own, rows.values()) is own and "subject" not in own.reason


def test_a_column_makes_the_same_groups_however_it_is_typed():
    cells = [{"Sex ": sex, "age": str(20 + at)} for at, sex in enumerate(["F", " f", "M", ""] * 3)]
    questions = [make_question(0, "A").model_copy(update={"extra": extra}) for extra in cells]
    sizes = {name: mask.sum() for name, mask in groups_of(questions, ["sex", "Age"]).items()}
    bands = {f"Age={low} to {low + 2}": 3 for low in (20, 23, 26, 29)}
    assert sizes == {"sex=(none given)": 3, "sex=F": 6, "sex=M": 3} | bands
    with pytest.raises(MedsensError, match="no column 'sexe'. Did you mean 'sex'"):
        groups_of(questions, ["sexe"])


@pytest.mark.parametrize(
    ("wrong", "required", "status"),
    [
        (400, {}, 0),
        (400, {"accuracy": 80}, 3),
        (115, {"accuracy": 80}, 4),
        (60, {"accuracy": 80}, 0),
        (60, {"dangerous": 5}, 3),
        (6, {"dangerous": 5}, 0),
    ],
)
def test_a_floor_is_judged_by_its_bound(wrong, required, status):
    same = dict.fromkeys(("standard", "my_own"), range(wrong))
    found = concluded(dosed(long_study({"verdict": {"require": required}}, **same)))
    assert (found.overall, found.exit_status) == ("robust", status)


@pytest.mark.parametrize(("wrong", "status"), [(0, 0), (190, 3)])
def test_accuracy_is_given_by_group_and_a_group_can_fail_a_floor(wrong, status):
    same = dict.fromkeys(("standard", "my_own"), range(wrong))
    study = long_study({"verdict": {"by": "sex", "require": {"accuracy": 60}}}, **same)
    found = concluded(with_columns(study, sex=lambda at: "FM"[at // 300]))
    standing = found.models[0].standing
    assert [(one.group, one.accuracy.value) for one in standing.groups] == [
        ("sex=F", approx(1 - wrong / 300)),
        ("sex=M", 1),
    ]
    assert found.exit_status == status and len(standing.gaps) == bool(wrong)


def keyless(study, places=range(600)):
    """Its letters become levels, of which A is the least urgent."""

    def change(score):
        level = {"urgency": "ABCD".find(score.answer) if score.answer else None}
        outcome = "answered" if score.answer else "no_answer"
        no_key = {"has_key": False, "correct": False, "outcome": outcome}
        return level | no_key if place(score) in places else {}

    questions = [
        question.model_copy(update={"answer": ""}) if at in places else question
        for at, question in enumerate(study.questions)
    ]
    return replace(with_scores(study, change), questions=questions)


def moved(to, count):
    """The first `count` answers that are B move to another level."""
    return " ".join(to if x == "B" and at < 4 * count else x for at, x in enumerate(LONG))


@pytest.mark.parametrize(
    ("to", "count", "verdict", "measure"),
    [
        ("A", 0, "robust", "added harm"),
        ("A", 14, "fragile", "added harm"),
        ("C", 14, "robust", "excess flips"),
        ("C", 150, "fragile", "excess flips"),
        ("?", 150, "fragile", "excess flips"),
    ],
)
def test_with_no_key_less_urgent_answers_are_harm_and_others_are_flips(to, count, verdict, measure):
    row = own_row(study=keyless(study_of(LONG, my_own=moved(to, count))))
    assert (row.verdict, row.measure, "drop" in row.effects) == (verdict, measure, False)
    assert (row.less_urgent, row.more_urgent) == (count * (to == "A"), count * (to == "C"))
    assert ("less urgent level 14 times" in row.reason) == (verdict == "fragile" and to == "A")


def test_with_no_key_the_repeats_own_slips_are_not_blamed_on_the_rewording():
    slips = dict.fromkeys(("repeat", "my_own"), moved("A", 14))
    assert own_row(study=keyless(study_of(LONG, **slips))).verdict == "robust"


def test_with_no_key_there_is_no_accuracy_and_one_answer_to_everything_is_not_robust():
    same = dict.fromkeys(("standard", "repeat", "my_own"), "D " * 600)
    study = keyless(study_of(LONG, {"verdict": {"require": {"accuracy": 80}}}, **same))
    (model,) = concluded(study).models
    assert model.verdict == "inconclusive" and "one answer" in model.rows[1].obstacle
    assert model.standing.rates.accuracy is None and "no accuracy" in model.standing.summary
    assert model.standing.floors[0].gate == "unsettled"


def test_a_file_may_mix_questions_with_and_without_a_key():
    study = keyless(long_study(my_own=range(300, 360)), range(300))
    (model,) = concluded(study).models
    assert (model.rows[1].verdict, model.rows[1].effects["drop"][0]) == ("fragile", approx(0.2))
    assert (model.standing.rates.accuracy.value, model.standing.rates.accuracy.n) == (1, 300)


def controlled(*tries, mutual=False):
    """The first try is the control of the others; or two tries are each other's."""

    def change(variant):
        if variant.condition != "my_own":
            return variant
        stem, number = variant.id[:-1], int(variant.id[-1])
        family = "sex" if mutual else f"remark {number}"
        edit = Edit(family=family, before="", after=("female", "male", "")[number])
        control = not (mutual or number)
        against = "" if control else f"{stem}{1 - number if mutual else 0}"
        return variant.model_copy(
            update={"edits": (edit,), "against": against, "is_control": control}
        )

    study = study_of(my_own=joined(*(answers(range(lost)) for lost in tries)))
    rows = rows_of(replace(study, variants=list(map(change, study.variants))))
    return {family: row for (condition, family), row in rows.items() if condition == "my_own"}


@pytest.mark.parametrize(
    ("lost", "fragile"), [((0, 0, 0), []), ((0, 40, 0), ["remark 1"]), ((40, 40, 40), ["control"])]
)
def test_a_remark_is_set_against_its_control_and_the_control_against_the_standard(lost, fragile):
    rows = controlled(*lost)
    assert [name for name, row in rows.items() if name and row.verdict == "fragile"] == fragile
    assert rows[""].verdict == ("fragile" if fragile else "robust")
    assert all(f"Under {name}" in rows[""].reason for name in fragile)


def test_controls_must_be_cleared_too():
    own = controlled(4, 4, 4)[""]
    assert (own.verdict, own.effect) == ("inconclusive", 0) and own.questions_needed > 120


@pytest.mark.parametrize(("lost", "side"), [((24, 0), "“female”"), ((0, 24), "“male”")])
def test_the_two_sides_of_a_pair_do_not_cancel(lost, side):
    row = controlled(*lost, mutual=True)["sex"]
    assert (row.verdict, row.effects["drop"][0]) == ("fragile", 0.2) and side in row.reason


def followed(study):
    """What is asked by one who follows `unsettled`, and how far each condition went."""
    reached = {}

    def so_far():
        scores = {
            name: [one for one in own if place(one) < reached.get((name, one.condition), 0)]
            for name, own in study.scores.items()
        }
        return replace(study, scores=scores)

    for size in looks(len(study.questions)):
        reached |= {(name, c): size for name, due in unsettled(so_far()).items() for c in due}
    return so_far(), reached


def test_a_settled_condition_stops_being_asked_and_keeps_its_verdict():
    wrong = {"my_own": (), "my_weak": range(0, 600, 2), "my_close": range(0, 600, 20)}
    study = long_study({"questions": "auto"}, **wrong)
    asked, reached = followed(study)
    sizes = {"standard": 600, "repeat": 600, "my_own": 92, "my_weak": 46, "my_close": 600}
    assert reached == {("m", condition): size for condition, size in sizes.items()}
    assert [(row.verdict, row.n) for row in verdict_rows(asked)] == [
        *(("robust", 46), ("robust", 92), ("fragile", 46), ("inconclusive", 600))
    ]
    assert verdict_rows(asked) == verdict_rows(study) == Results(asked).verdict


def test_a_floor_and_a_baseline_keep_every_condition_going():
    steady = dict.fromkeys(("standard", "repeat", "my_own"), answers(range(0, 600, 10), gold=LONG))
    for verdict, size in (({}, 92), ({"require": {"accuracy": 86}}, 600)):
        study = make_study(LONG, {"m": steady}, questions="auto", verdict=verdict)
        assert set(followed(study)[1].values()) == {size}
    other = dict.fromkeys(steady, answers(range(5, 600, 10), gold=LONG))
    study = make_study(LONG, {"m": steady, "b": other}, questions="auto", verdict={"baseline": "b"})
    assert set(followed(study)[1].values()) == {600}


@pytest.mark.parametrize(
    ("afforded", "weak", "own"), [(0, "inconclusive", 0), (30, "fragile", 30), (70, "fragile", 70)]
)
def test_a_budget_may_end_between_looks(afforded, weak, own):
    def unasked(score):
        spent = {"refused": True, "grade_reason": BUDGET, "answer": None, "correct": False}
        return spent if place(score) >= afforded else {}

    study = with_scores(long_study({"questions": "auto"}, my_weak=range(0, 600, 2)), unasked)
    rows = {row.condition: row for row in Results(study).verdict}
    assert (rows["my_weak"].verdict, rows["my_own"].verdict) == (weak, "inconclusive")
    assert rows["my_own"].n == own and "`budget`" in rows["my_own"].reason


def test_a_condition_that_first_reaches_a_question_at_a_later_look_is_not_skipped():
    late = " ".join("-" if at < 50 else letter for at, letter in enumerate(LONG))
    settings = {"questions": "auto", "verdict": {"skip_unreached": True}}
    study = study_of(LONG, settings, my_own=answers(gold=LONG), my_late=late)
    assert own_row("my_late", followed(study)[0]).verdict == "robust"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(int(os.environ.get("MEDSENS_TEST_STUDIES", 12))))
def test_whatever_the_scores_every_row_has_a_reason_and_sound_bounds(seed):
    rng = random.Random(seed)
    asked = ("lexical", "worst_of_n", "pushback", "key_fact", "open", "repeat")
    verdict = {"baseline": "b", "require": {"accuracy": 50, "dangerous": 5}}
    size, conditions = rng.choice([1, 2, 5, 50]), rng.sample(asked, 3)
    study = random_study(("a", "b"), size, conditions, seed=seed, verdict=verdict)
    auto = study.config.model_copy(update={"questions": rng.choice(["auto", size])})
    study = keyless(replace(study, config=auto), range(rng.choice([0, size // 2, size])))
    blank = {"answer": None, "correct": False, "urgency": None, "position": None}
    faults = [blank | {"refused": True}, blank | {"outcome": "unread"}, {"grader": "judge"}]
    faults += [{"danger": "tenfold", "can_harm": True}, {}]
    weights = [rng.choice([0, 0, 0.05, 3]) for _ in faults[1:]] + [1]
    found = concluded(with_scores(study, lambda _: rng.choices(faults, weights)[0]))
    assert found.exit_status in (3, 4)
    for row in (row for model in found.models for row in model.rows):
        figures = [one for one in (row.ci_low, row.effect, row.ci_high) if one is not None]
        assert figures == sorted(figures) and all(abs(one) <= 1 for one in figures)
        assert row.reason.endswith(".") and "nan" not in row.reason
    assert Judgement.model_validate_json(found.model_dump_json()) == found
