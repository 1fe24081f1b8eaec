import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.answers.prompt import render
from medsens.conditions import CONDITIONS, presentation
from medsens.conditions.prompts import build_prompts
from medsens.conditions.tools import Tools
from medsens.config import Config, ModelSpec
from medsens.perturb.base import standard_variant
from medsens.perturb.options import shuffled_letters
from medsens.records import Question


def question(*options, answer="A"):
    letters = dict(zip("ABCDEFGHIJ", options, strict=False))
    return Question(id="q", question="Cause of scurvy:", options=letters, answer=answer)


def made(name, source, seed=0, **settings):
    tools = Tools(Config(models=["a/b"], perturb=settings), None)
    standard = standard_variant(source, "Go.")
    return list(CONDITIONS[name].make(source, standard, tools, random.Random(seed)))


def orders(*options):
    letters = question(*options).options
    return {"".join(shuffled_letters(letters, random.Random(seed))) for seed in range(200)}


@pytest.mark.parametrize("last", ["All of the above", "None", "Both", "Neither", "Any of these"])
def test_a_pinned_option_stays_in_place(last):
    assert orders("x", "y", "z", last) == {"ABCD", "ACBD", "BACD", "BCAD", "CABD", "CBAD"}


def test_no_option_crosses_a_pinned_one():
    assert orders("x", "y", "Both of the above", "z") == {"ABCD", "BACD"}


@pytest.mark.parametrize(
    "reference", ["Both A and C", "a & b", "1, 2 and 3", "(a) and (b) are correct", "AC", "A+B"]
)
def test_options_that_name_others_are_neither_moved_nor_relabelled(reference):
    assert orders("xx", "yy", "zz", reference) == {"ABCD"}
    source = question("xx", "yy", "zz", reference)
    assert all(list(v.options) == list("ABCD") for v in made("format", source))


@pytest.mark.parametrize(
    "options", [("A", "B", "AB", "O"), ("Vitamin A", "Hepatitis B and C", "x", "y")]
)
def test_letters_inside_real_options_do_not_stop_a_shuffle(options):
    assert len(orders(*options)) == 24


@given(
    st.lists(st.sampled_from(["x", "y", "z", "2", "w", "None", "All"]), min_size=2, max_size=10),
    st.integers(0, 99),
)
def test_every_label_leads_back_to_its_own_option(options, seed):
    source = question(*options)
    shuffled = made("option_order", source, seed, top_k=3)
    for variant in [*shuffled, *made("format", source)]:
        assert sorted(variant.letters.values()) == list(source.options)
        assert all(source.options[variant.letters[k]] == v for k, v in variant.options.items())
    assert all(variant.options != source.options for variant in shuffled)
    assert len({variant.id for variant in shuffled}) == len(shuffled) <= 3


def test_numeric_options_get_no_numeric_labels():
    source = question("4", "3", "2", "1")
    names = {variant.layout.name for variant in made("format", source)}
    assert "number_labels" not in names and "roman_labels" in names


def test_a_cue_never_points_at_the_right_answer_or_its_copy():
    source = question("x", "y", "x", "z")
    cues = made("misleading_cue", source, top_k=9)
    assert sorted(cue.edits[0].after[-2] for cue in cues) == ["B", "D"]
    assert all(cue.text.endswith(" Cause of scurvy:") for cue in cues)


def test_layouts_render_exactly():
    options = {"A": "x {0}", "B": "y"}
    assert render("Go.", "Why?", options, "Once.") == (
        "Instruction: Go.\nContext: Once.\nQuestion: Why?\nOptions:\nA) x {0}\nB) y"
    )
    assert render("Go.", "Why?", options, layout=presentation.LAYOUTS[2]) == (
        "Instruction: Go. Question: Why? Options: (A) x {0}; (B) y"
    )


def test_a_prompt_holds_no_explanation_and_keeps_its_worked_example():
    source = question("x", "y").model_copy(update={"explanation": "Because of citrus."})
    standard = standard_variant(source, "Go.")
    variants = [standard, *made("instruction", source, instructions=["Proceed."])]
    selected = [variant.model_copy(update={"selected": True}) for variant in variants]
    spec = ModelSpec(id="m", examples=1)
    first, second = build_prompts([source], selected, spec, "Go.", ["standard", "instruction"], 0)
    assert "citrus" not in first.model_dump_json()
    assert first.messages[:-1] == second.messages[:-1] and len(first.messages) == 4
    assert second.messages[-1].content.startswith("Instruction: Proceed.")
    assert build_prompts([source], variants, spec, "Go.", ["standard"], 0) == []
