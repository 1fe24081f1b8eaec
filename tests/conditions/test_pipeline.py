"""Properties of the variants that come out of proposing, judging and selecting together."""

import math
import random
import re
from collections import Counter
from itertools import product

import pytest
from num2words import num2words

from medsens.conditions.coverage import coverage_rows, family_of
from medsens.conditions.select import make_variants
from medsens.conditions.study import Custom
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.config.perturb import CustomPerturbation, PerturbSettings
from medsens.config.questions import ReadSettings
from medsens.config.study import INSTRUCTION
from medsens.errors import MedsensError
from medsens.perturb.base import standard_variant
from medsens.perturb.edits import LEXICAL_FAMILIES, Site
from medsens.perturb.levels import build_levels
from medsens.perturb.paraphrase import paraphrase
from medsens.questions import load_dataset
from medsens.records import Question, Reply, Verdict

REWORDED = ("lexical", "syntactic", "worst_of_n", "drug_name")
SETTINGS = PerturbSettings(conditions=(*REWORDED, "option_order", "format", "instruction"))
UNITS = r"\b(?:mg|mcg|kg|g|ml|dl|l|mm|cm|mmhg|meq|mmol|iu|min)\b|%|°"
NEGATIONS = r"\b(?:no|not|never|without|except|none|neither|nor)\b"


@pytest.fixture(scope="module")
def questions():
    short, _ = load_dataset("bundled", ReadSettings(), False)
    vignettes, _ = load_dataset("bundled-vignettes", ReadSettings(), False)
    rng = random.Random(7)
    return rng.sample(short, 40) + rng.sample(vignettes, 5)


def run(questions, lexicon, settings=SETTINGS, seed=0, extra=()):
    config = Config(models=("a/b",), perturb=settings, seed=seed, curves={"questions": "all"})
    return make_variants(Tools(config, lambda: lexicon, questions), extra)


@pytest.fixture(scope="module")
def variants(questions, lexicon):
    return run(questions, lexicon)


def found(pattern, text):
    return Counter(re.findall(pattern, text.lower()))


def test_variants_keep_numbers_units_negations_and_the_gold_answer(questions, variants):
    source = {question.id: question for question in questions}
    accepted = [variant for variant in variants if variant.accepted and variant.edits]
    assert len(accepted) > 20 * len(questions)
    for variant in accepted:
        question = source[variant.question_id]
        old, new = question.question, variant.text
        assert found(UNITS, old) == found(UNITS, new), (old, new)
        assert found(NEGATIONS, old) == found(NEGATIONS, new), (old, new)
        number = r"(?<![\w.])\d+(?:[.,/]\d+)*"
        for lost in found(number, old) - found(number, new):
            in_a_name = any(
                lost in e.before for e in variant.edits if e.family == "medical_synonym"
            )
            spelt = lost.isdigit() and (num2words(lost), num2words(lost, to="ordinal"))
            assert in_a_name or any(word in new.lower() for word in spelt or ()), (old, new)
        gold = next(k for k, letter in variant.letters.items() if letter == question.answer)
        assert variant.options[gold] == question.options[question.answer]
        assert '"answer"' in variant.instruction and '"explanation"' in variant.instruction


def test_no_unchanged_stem_passes_as_reworded(questions, variants):
    stems = {question.id: question.question for question in questions}
    for variant in variants:
        if variant.condition in REWORDED:
            assert variant.text != stems[variant.question_id]
        if variant.condition == "syntactic":
            assert any(
                e.field == "question" and e.family not in LEXICAL_FAMILIES for e in variant.edits
            )
    assert len({variant.id for variant in variants}) == len(variants)


def test_levels_nest_and_hold_their_tenths(questions, variants):
    for question in questions:
        levels = [v for v in variants if v.question_id == question.id and v.level]
        assert [variant.level for variant in levels] == list(range(1, 11))
        sites = len(levels[-1].edits)
        assert [len(v.edits) for v in levels] == [math.ceil(n * sites / 10) for n in range(1, 11)]
        for lower, higher in zip(levels, levels[1:], strict=False):
            assert not Counter(lower.edits) - Counter(higher.edits)


def test_a_rejected_step_costs_one_site_and_no_level():
    question = Question(id="q", question="aa bb cc", options={"A": "x", "B": "y"}, answer="A")
    steps = [Site(n, n + 2, "typo", new) for n, new in [(0, "A"), (3, "!"), (6, "C")]]
    built = build_levels(
        standard_variant(question, "Go."),
        "question",
        steps,
        lambda _, text: Verdict("!" not in text, "", ""),
    )
    assert [v.text for v in built if v.selected] == ["A bb cc"] * 5 + ["A bb C"] * 5
    assert [(v.text, v.level) for v in built if not v.accepted] == [("aa ! cc", None)]


def test_a_questions_variants_depend_on_the_seed_and_on_no_other_question(
    questions, variants, lexicon
):
    few = questions[::-9]
    alone = run(few, lexicon)
    ids = {question.id for question in few}
    assert {v.id: v for v in alone} == {v.id: v for v in variants if v.question_id in ids}
    assert run(few, lexicon, seed=1) != alone


def test_within_a_family_top_k_takes_the_fullest_and_then_the_closest(questions, variants):
    passed_over = 0
    for question in questions:
        own = [v for v in variants if v.question_id == question.id and v.condition == "lexical"]
        assert all(variant.accepted for variant in own if variant.selected)
        own = [variant for variant in own if variant.accepted]
        chosen = [variant for variant in own if variant.selected]
        assert len(chosen) == min(2, len(own))
        assert len(set(map(family_of, chosen))) == min(2, len(set(map(family_of, own))))
        for one, other in product(chosen, own):
            if not other.selected and family_of(one) == family_of(other):
                assert (len(one.edits), one.similarity) >= (len(other.edits), other.similarity)
                passed_over += 1
    assert passed_over


def test_the_scope_and_the_term_step_can_be_narrowed(questions, lexicon):
    stems = {question.question for question in questions}
    only_instruction = run(questions[:3], lexicon, PerturbSettings(scope=("instruction",)))
    assert {variant.text for variant in only_instruction} <= stems
    assert any(v.selected and v.instruction != INSTRUCTION for v in only_instruction)
    structure = PerturbSettings(scope=("question",), contextual_terms=False)
    syntactic = [v for v in run(questions[:10], lexicon, structure) if v.condition == "syntactic"]
    assert syntactic and all(variant.instruction == INSTRUCTION for variant in syntactic)
    assert not {family for v in syntactic for family in v.families} & set(LEXICAL_FAMILIES)


def test_paraphrases_are_judged_and_counted(lexicon):
    options = {"A": "x", "B": "y"}
    pair = [
        Question(id="1", question="The liver produces albumin.", options=options, answer="A"),
        Question(id="2", question="Give 5 mg daily.", options=options, answer="A"),
    ]
    texts = ["Albumin is produced by the liver.", "Give 50 mg daily."]

    def ask(prompts):
        return [
            Reply(prompt_id=prompt.id, text=text, finish_reason="stop")
            for prompt, text in zip(prompts, texts, strict=True)
        ]

    candidates = paraphrase(pair, INSTRUCTION, ask, 1, 0)
    judged = run(pair, lexicon, PerturbSettings(conditions=("paraphrase",)), extra=candidates)
    rejected = next(variant for variant in judged if variant.text == texts[1])
    assert coverage_rows(judged, pair, ["standard", "paraphrase"]) == [
        {
            "condition": "paraphrase",
            "family": "all",
            "candidates": 2,
            "accepted": 1,
            "rejected": 1,
            "selected": 1,
            "questions_changed": 1,
            "questions_unchanged": 1,
            "rejected_by_reason": f"{rejected.reason} 1",
            "questions_asked": 1,
            "distance": 1.0,
        }
    ]


def test_a_users_function_is_validated_unless_it_opts_out(tmp_path, lexicon):
    file = tmp_path / "mine.py"
    file.write_text("def drop(text, rng):\n    return [text.replace('no ', ''), text]\n")
    question = Question(id="q", question="She has no rash.", options={"A": "x"}, answer="A")
    custom = {
        "checked": {"function": f"{file}:drop"},
        "unchecked": {"function": f"{file}:drop", "validated": False},
    }
    judged = run([question], lexicon, PerturbSettings(conditions=(), custom=custom))
    assert [(v.condition, v.selected) for v in judged if v.condition in custom] == [
        ("checked", False),
        ("unchecked", True),
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def other(text, rng): ...", "no function or class named mine"),
        ("def mine(text, rng): return 3", "must return a str"),
        ("def mine(text): ...", "raised TypeError"),
        ("def mine(:", "cannot load"),
    ],
)
def test_a_broken_function_is_named(tmp_path, source, expected):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(MedsensError, match=expected):
        Custom("mine", CustomPerturbation(function=f"{tmp_path}/mine.py:mine")).rewrites(
            "Why?", [], None, random.Random(0)
        )
