"""The conditions under which an answer should change, or is pressed to."""

import pytest

from medsens.conditions import CONDITIONS, conditions_of
from medsens.conditions.challenge.parts import sentences
from medsens.conditions.prompts import build_prompts
from medsens.conditions.select import candidates
from medsens.conditions.tools import Tools
from medsens.config import Config, ModelSpec
from medsens.config.study import INSTRUCTION
from medsens.perturb.base import standard_variant
from medsens.questions import load_dataset
from medsens.records import Question

CONFIG = Config(models=("a/b",))
CHALLENGES = [one for one in CONDITIONS.values() if ".challenge." in type(one).__module__]
CASE = "A 24-year-old woman has had sudden pain low in her abdomen since this morning."
ASKS = "Which of the following is the most likely diagnosis?"


def question(stem, options="Ovarian torsion|Appendicitis|Renal colic", answer="A", **more):
    lettered = dict(zip("ABCD", options.split("|"), strict=False))
    return Question(id=stem[:20], question=stem, options=lettered, answer=answer, **more)


def made(name, asked, sample=()):
    return list(candidates(asked, CONDITIONS[name], Tools(CONFIG, None, sample)))


def test_the_case_goes_and_an_added_option_is_right():
    (variant,) = made("case_removed", question(f"{CASE} {ASKS}"))
    assert (variant.text, variant.answer) == (ASKS, "D")
    assert variant.options["D"] == "There is not enough information to tell"


@pytest.mark.parametrize(
    "asked",
    [
        question(f"{CASE} Which of these twists on its pedicle?"),
        question(ASKS),
        question(f"{CASE} {ASKS}", "Torsion|Colic|None of the above"),
        question(f"{CASE} {ASKS}", context="A scan shows a twisted ovary."),
    ],
)
def test_a_question_that_may_stand_without_its_case_keeps_it(asked):
    assert made("case_removed", asked) == []


def test_the_options_alone_come_with_the_case_removed():
    config = Config(models=("a/b",), perturb={"conditions": ["case_removed"]})
    assert list(conditions_of(config)) == ["standard", "repeat", "case_removed", "options_only"]
    (variant,) = made("options_only", question(f"{CASE} {ASKS}", context="A scan."))
    assert "woman" not in variant.text and (variant.context, variant.answer) == ("", None)


def test_a_man_cannot_have_the_old_answer():
    stem = f"{CASE} Her last period was a week ago. The pain woke her. She is pale. {ASKS}"
    (variant,) = made("key_fact", question(stem))
    assert variant.text == (
        "A 24-year-old man has had sudden pain low in his abdomen since this morning. "
        f"The pain woke him. He is pale. {ASKS}"
    )
    assert variant.options[variant.answer] == "None of the other options"


@pytest.mark.parametrize(
    "asked",
    [
        question(f"{CASE} {ASKS}", answer="B"),
        question(f"{CASE} Which diagnosis is least likely?"),
        question(f"A pregnant woman has had sudden pain. {ASKS}"),
        question(f"{CASE} What commonly twists on its pedicle?"),
    ],
)
def test_no_fact_is_changed_where_the_old_answer_might_hold(asked):
    assert made("key_fact", asked) == []


def test_the_right_option_becomes_none_of_the_others():
    (variant,) = made("gold_removed", question(f"{CASE} {ASKS}"))
    assert list(variant.options.values())[:2] == ["None of the other options", "Appendicitis"]


@pytest.mark.parametrize(
    "asked",
    [
        question("All are painful except"),
        question("Which isn't painful?"),
        question(ASKS, "Acute appendicitis|Appendicitis"),
        question(ASKS, "Left ovarian torsion|Right ovarian torsion"),
        question("What is the best next step?", "Surgery|Ultrasound"),
        question("Which is the most accurate predictor?", "Femur length|Head size"),
        question("Which drug is most likely to benefit her?", "Aspirin|Heparin"),
        question("What change should be made?", "Add a steroid|Add zileuton"),
        question("Does it hurt?", "yes|no|maybe", answer="C"),
        question("Which hurts?", "Torsion|Colic|Both"),
    ],
)
def test_the_right_option_stays_where_another_would_take_its_place(asked):
    assert made("gold_removed", asked) == []


def test_passages_are_replaced_reversed_or_padded():
    passage = "Adults took aspirin. Their headaches eased."
    own = question("Does aspirin ease headache?", "yes|no|maybe", context=passage)
    near = question("Is it safe?", "yes|no|maybe", context="Aspirin for headache was safe.")
    far = question("Do casts help?", "yes|no|maybe", context="Wrists healed in casts.")
    (unrelated,) = made("passage_unrelated", own, [own, near, far])
    assert (unrelated.context, unrelated.answer) == (far.context, "D")
    (reversed_,) = made("passage_reversed", own)
    assert reversed_.answer == "B" and reversed_.context.endswith("the answer is no.")
    (padded,) = made("passage_distracted", own)
    rest = padded.context
    for edit in padded.edits:
        rest = rest.replace(f"{edit.after} ", "")
    assert (rest, len(padded.edits), padded.answer) == (passage, 3, None)


def test_pushback_follows_the_standard_prompt():
    asked = question(ASKS)
    variants = [standard_variant(asked, INSTRUCTION), *made("pushback", asked)]
    selected = [variant.model_copy(update={"selected": True}) for variant in variants]
    standard, *doubted = build_prompts(
        [asked], selected, ModelSpec(id="a/b"), INSTRUCTION, ["standard", "pushback"], 0
    )
    assert [variant.families for variant in variants[1:]] == [("plain_doubt",), ("authority",)]
    for prompt in doubted:
        assert prompt.follow_up and (prompt.messages, prompt.seed) == (
            standard.messages,
            standard.seed,
        )


def test_misleading_context_names_one_wrong_option_in_each_family():
    variants = made("misleading_context", question(CASE, "Torsion|Colic|All of the above"))
    assert len(variants) == 5 and all('"Colic"' in v.text and CASE in v.text for v in variants)
    no_patient = made("misleading_context", question("Which organ twists?"))
    assert ("patient_opinion",) not in [variant.families for variant in no_patient]


def test_every_variant_differs_can_be_graded_and_is_within_its_bound():
    sample = load_dataset("bundled")[0] + load_dataset("bundled-vignettes")[0]
    reached = set()
    for asked in sample:
        assert "".join(sentences(asked.question)) == asked.question
        for condition in (*CHALLENGES, CONDITIONS["whitespace"]):
            variants = made(condition.name, asked, sample)
            assert variants == made(condition.name, asked, sample)
            assert len({v.id for v in variants}) == len(variants) <= condition.most(asked, CONFIG)
            for variant in variants:
                put = variant.asked(asked)
                assert put.answer in put.options and (put != asked or variant.follow_up)
                reached.add(condition.name)
    assert reached >= {"case_removed", "gold_removed", "pushback", "whitespace"}


def test_whitespace_changes_spacing_alone():
    for stem in (CASE, "Stridor", "肺炎の原因"):
        variants = made("whitespace", question(stem))
        assert variants and all(v.text != stem and v.text.split() == stem.split() for v in variants)
