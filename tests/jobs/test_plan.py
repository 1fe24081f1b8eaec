"""What a study takes from the user's replies and wordings before any job runs."""

import pytest
from workflow_helpers import write_csv

from medsens.conditions import CONDITIONS, conditions_of
from medsens.conditions.study import makes_variants, needs_rules
from medsens.conditions.written import WRITTEN
from medsens.config.home import workflow_folder
from medsens.config.load import load_config
from medsens.errors import MedsensError
from medsens.jobs.plan import planned
from medsens.jobs.supplied import gather
from medsens.questions import load_dataset

REPLIES = [("q1", "m", "standard", "A"), ("q1", "m", "lay", "B")]


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [(f"q{n}", f"Which is drug {n}?", "Iron", "Zinc", "A") for n in (1, 2)]
    write_csv("q.csv", "id question A B answer", rows)

    def plan(replies=(), wordings=(), **settings):
        write_csv("r.csv", "question_id model condition response", replies)
        write_csv("w.csv", "question_id condition text answer options kind", wordings)
        files = {"replies": replies and "r.csv", "wordings": wordings and "w.csv"}
        given = {"dataset": "q.csv"} | {key: name for key, name in files.items() if name}
        return planned(load_config(overrides=given | settings))

    return plan


def gathered(config):
    questions, _ = load_dataset("q.csv")
    return gather([], questions, questions, config)


def test_replies_set_the_defaults_and_nothing_is_called(plan):
    config = plan(REPLIES)
    assert (config.models, config.called_models, config.curve_models) == (("m",), (), ())
    assert list(conditions_of(config)) == ["standard", "lay"]
    assert (config.questions, config.scoring.similarity) == ("all", False)


def test_a_live_model_can_stand_beside_an_imported_one(plan):
    config = plan(REPLIES, models=["m", "bert-base"])
    variants, replies = gathered(config)
    assert config.called_models == ("bert-base",)
    asked_of = {variant.id: variant.asked_of for variant in variants}
    assert (asked_of["q1/standard"], asked_of["q1/lay/trial0"]) == (("m", "bert-base"), ("m",))
    assert [reply.prompt_id for reply in replies["m"]] == ["q1/standard", "q1/lay/trial0"]


def test_wordings_that_change_the_answer_are_judged_the_other_way(plan):
    config = plan(wordings=[("q1", "same", "Name drug 1.", "Iron"), ("q1", "new", "Not 1?", "B")])
    kinds = {name: condition.kind for name, condition in conditions_of(config).items()}
    assert (kinds["same"], kinds["new"]) == ("natural", "responsive")


def test_a_kind_on_one_row_holds_for_its_condition(plan):
    rows = [("q1", "x", "One?", "", "", "Adversarial"), ("q2", "x", "Two?")]
    rows += [("q1", "y", "Not 1?", "B", "Tin|Lead", "responsive")]
    kinds = {name: one.kind for name, one in conditions_of(plan(wordings=rows)).items()}
    assert (kinds["x"], kinds["y"]) == ("adversarial", "responsive")


@pytest.mark.parametrize("drop", [False, True])
def test_only_what_a_guard_caught_is_doubted(plan, drop):
    rows = [("q1", "x", "Tell me, mate, what drug 1 might be."), ("q1", "x", "Which is drug 7?")]
    variants, _ = gathered(plan(wordings=rows, drop_rejected_wordings=drop))
    sound, changed = (variant for variant in variants if variant.condition == "x")
    assert (sound.accepted, sound.selected, sound.checked_by) == (True, True, "")
    assert (changed.accepted, changed.reason, changed.selected) == (False, "number", not drop)


def test_the_clinic_set_brings_its_wordings_and_named_conditions_are_added():
    config = planned(load_config(overrides={"dataset": "clinic", "models": "a/b"}))
    assert list(conditions_of(config)) == ["standard", "repeat", "voice"]
    assert not (makes_variants(config) or config.curve_models or config.scoring.similarity)
    assert (config.questions, config.called_models) == ("all", ("a/b",))
    named = {"dataset": "clinic", "perturb": {"conditions": ["pushback", "voice"]}}
    config = planned(load_config(overrides=named))
    assert {"pushback", "voice"} <= set(conditions_of(config)) and not needs_rules(config)


def test_a_reply_is_graded_by_the_answer_of_its_wording(plan):
    variants, _ = gathered(plan(REPLIES, [("q1", "lay", "Which is not drug 1?", "B")]))
    (variant,) = [variant for variant in variants if variant.id == "q1/lay/trial0"]
    assert (variant.text, variant.answer) == ("Which is not drug 1?", "B")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"replies": REPLIES, "models": ["bert-base"]}, "none of the models in `replies`"),
        ({"replies": [*REPLIES, ("q1", "m", "option_order", "A")]}, "row 4: under 'option_order'"),
        ({"replies": [*REPLIES, ("q9", "m", "lay", "A")]}, "row 4"),
        ({"wordings": [("q1", "x", "One?", "B", "Zn|Fe")]}, "row 2: .*`letters`.*`kind`"),
        ({"wordings": [("q1", "x", "One?", "B", "", "natural")]}, "row 2: .* is responsive"),
        ({"wordings": [("q1", "x", "One?", "", "", "lay")]}, "row 2: `kind` is 'lay'"),
        ({"wordings": [("q1", "key_fact", "Which?", "A")]}, "row 2: .* must change"),
        ({"wordings": [("q1", "x", "One?", "A"), ("q2", "x", "Two?", "B")]}, "row 3: .* some keep"),
    ],
)
def test_what_cannot_be_graded_is_refused_with_its_row(plan, given, message):
    with pytest.raises(MedsensError, match=message):
        gathered(plan(**given))


def test_the_audit_asks_every_condition_that_needs_no_second_model():
    config = planned(load_config([workflow_folder() / "config" / "audit.yaml"]))
    left_out = {"levels", *(condition.name for condition in WRITTEN)}
    assert set(conditions_of(config)) == set(CONDITIONS) - left_out
