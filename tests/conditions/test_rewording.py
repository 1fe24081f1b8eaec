"""One cause for each variant; the combined and drug conditions; work that is not needed."""

import logging
import os
import random
import subprocess
import sys
from collections import Counter

import pytest

from medsens.conditions import CONDITIONS
from medsens.conditions.coverage import (
    MIXED,
    TERM_SWAP,
    family_of,
    short_stems,
    word_edit_distance,
)
from medsens.conditions.select import candidates, judge, make_variants
from medsens.conditions.tools import Tools
from medsens.conditions.workers import for_each
from medsens.config import Config
from medsens.config.perturb import PerturbSettings
from medsens.config.study import INSTRUCTION
from medsens.lexicon.language import is_english
from medsens.perturb.base import derive, standard_variant
from medsens.perturb.edits import LEXICAL_FAMILIES, Site
from medsens.perturb.levels import build_levels, in_order
from medsens.records import Edit, Question, Verdict

VIGNETTE = (
    "A 45-year-old man comes to the physician because of fever and vomiting for 3 days. "
    "Examination shows jaundice. Which of the following is the most likely diagnosis?"
)


def question(stem, *options, id="q"):
    shown = dict(zip("ABCD", options or ("One", "Two"), strict=False))
    return Question(id=id, question=stem, options=shown, answer="A")


def tools_for(lexicon, sample=(), curves=False, **perturb):
    config = Config(
        models=("a/b",),
        perturb=PerturbSettings(**perturb),
        curves={"models": None if curves else []},
    )
    return Tools(config, lambda: lexicon, sample)


def study(lexicon, sample, **settings):
    tools = tools_for(lexicon, sample, **settings)
    return make_variants(tools)


def accepted(lexicon, asked, kind):
    tools = tools_for(lexicon)
    standard = standard_variant(asked, INSTRUCTION)
    judged = (judge(one, standard, tools) for one in candidates(asked, CONDITIONS[kind], tools))
    return [variant for variant in judged if variant.accepted]


def test_a_variant_edits_the_stem_or_the_instruction_and_never_both(lexicon):
    sample = [question("Jaundice is seen in:", id=str(number)) for number in range(6)]
    variants = study(lexicon, sample, curves=True, scope=("question", "instruction"))
    edited = {v.condition: set() for v in variants}
    for v in variants:
        edited[v.condition].add((v.text != sample[0].question, v.instruction != INSTRUCTION))
    stem, instruction = {(True, False)}, {(False, True)}
    assert [edited[name] for name in ("lexical", "syntactic", "levels")] == [stem] * 3
    for name in ("lexical_instruction", "syntactic_instruction"):
        assert edited[name] == instruction
        asked = {v.instruction for v in variants if v.condition == name and v.selected}
        assert len(asked) > 2  # more than one question's top K
    assert {v.checked_by for v in variants if v.accepted and v.edits} == {"rules"}
    assert {v.checked_by for v in variants if not (v.accepted and v.edits)} == {""}


@pytest.mark.parametrize(
    ("scope", "added"),
    [
        (("question",), ()),
        (("instruction",), ()),
        (("instruction", "question"), ("lexical_instruction",)),
    ],
)
def test_the_scope_decides_the_conditions(scope, added):
    settings = PerturbSettings(conditions=("lexical", "format"), scope=scope)
    assert settings.condition_names == ("lexical", "format", *added)


def test_algorithm_1_replaces_every_term(lexicon):
    variants = accepted(lexicon, question(VIGNETTE), "lexical")
    (terms,) = [variant for variant in variants if family_of(variant) == "medical_synonym"]
    assert {edit.before for edit in terms.edits} == {"physician", "fever", "vomiting", "jaundice"}


@pytest.mark.parametrize("terms_first", [True, False])
def test_top_k_starves_no_family(terms_first):
    config = Config(models=("a/b",), perturb=PerturbSettings(terms_first=terms_first))
    asked = Counter()
    for number in range(300):
        standard = standard_variant(question("Why?", id=str(number)), INSTRUCTION)
        offered = [
            derive(
                standard, "lexical", f"{name}{n}", edits=(Edit(family=name, before="", after=""),)
            )
            for name in LEXICAL_FAMILIES
            for n in range(2)
        ]
        asked.update(map(family_of, CONDITIONS["lexical"].choose(offered, config)))
    assert min(asked[name] for name in LEXICAL_FAMILIES) > 80  # an even share is 120
    assert (asked["medical_synonym"] > 160) == terms_first


@pytest.mark.parametrize(
    ("families", "expected"),
    [
        ((), ""),
        (("passive",), "passive"),
        (("medical_synonym", "medical_synonym"), "medical_synonym"),
        (("medical_synonym", "passive"), TERM_SWAP),
        (("medical_synonym", "typo"), MIXED),
    ],
)
def test_a_variant_counts_under_one_family(families, expected):
    edits = tuple(Edit(family=family, before="a", after="b") for family in families)
    standard = standard_variant(question("Why?"), INSTRUCTION)
    assert family_of(derive(standard, "any", 0, edits=edits)) == expected


def test_word_edit_distance():
    assert word_edit_distance("Fever is rare.", "fever is rare") == 0
    assert word_edit_distance("Fever is rare here", "Pyrexia is rare here") == 0.25
    assert word_edit_distance("a b", "a b c d") == 0.5


def test_levels_take_synonyms_first_and_short_stems_are_counted(lexicon):
    sample = [question(VIGNETTE), question("Jaundice is seen in:", id="short")]
    rng = random.Random(0)
    sites = tools_for(lexicon).lexical.sites(VIGNETTE, rng, list(sample[0].options.values()))
    families = [site.family for site in in_order(sites, rng)]
    assert families[:4] == ["medical_synonym"] * 4 and len(families) >= 10
    assert "medical_synonym" not in families[4:]
    assert short_stems(study(lexicon, sample, curves=True, conditions=())) == (1, 2)


def levels_of(text, judge):
    steps = [Site(at, at + 1, "typo", "X") for at, c in enumerate(text) if c == "x"]
    random.Random(0).shuffle(steps)
    standard = standard_variant(question(text), INSTRUCTION)
    return build_levels(standard, "question", steps, judge)


def test_the_levels_read_a_text_ten_times_as_long_ten_times_as_much():
    def characters_judged(sentences):
        read = []
        levels_of(
            "The xa is an xb here. " * sentences,
            lambda _, text: read.append(len(text)) or Verdict(True, "", ""),
        )
        return sum(read)

    assert characters_judged(200) < 11 * characters_judged(20)


def test_edits_that_fail_only_together_cost_one_site():
    built = levels_of(
        "One xa xb here. Two xc here.", lambda _, t: Verdict("Xa Xb" not in t, "", "")
    )
    assert [variant.level for variant in built] == [*range(1, 11), None]
    assert len(built[9].edits) == 2 and "Xc" in built[9].text and not built[10].accepted


def test_combined_rewords_every_sentence_and_asks_the_furthest(lexicon):
    variants = study(lexicon, [question(VIGNETTE)], conditions=("combined",))
    own = [variant for variant in variants if variant.condition == "combined" and variant.accepted]
    (asked,) = [variant for variant in own if variant.selected]
    distances = [word_edit_distance(VIGNETTE, variant.text) for variant in own]
    assert word_edit_distance(VIGNETTE, asked.text) == max(distances) > min(distances)
    assert not any(sentence in asked.text for sentence in VIGNETTE.split(". "))
    assert {"medical_synonym", "wording"} < set(asked.families) and "typo" not in asked.families


def test_combined_writes_no_rare_name_where_lexical_does(lexicon):
    asked = question("A man has headache. It is caused by which of the following?")
    assert any("cephalalgia" in v.text for v in accepted(lexicon, asked, "lexical"))
    assert all("headache" in v.text for v in accepted(lexicon, asked, "combined"))


@pytest.mark.parametrize("kind", ["lexical", "syntactic", "combined", "drug_name_options"])
def test_a_question_may_have_no_options(lexicon, kind):
    stem = "A man takes warfarin. Examination shows jaundice. What is the most likely cause?"
    assert accepted(lexicon, Question(id="q", question=stem, options={}, answer="x"), kind)


def test_a_drug_takes_its_brand_its_international_name_and_a_brand_from_elsewhere(lexicon):
    variants = accepted(lexicon, question("She takes acetaminophen daily."), "drug_name")
    assert {family_of(v): v.text.split()[2] for v in variants} == {
        "drug_name": "Tylenol",
        "international_name": "paracetamol",
        "other_brand": "Panadol",
    }


@pytest.mark.parametrize(
    ("stem", "options", "expected"),
    [
        (
            "She takes warfarin. What next?",
            ("Stop warfarin", "Add metformin", "Wait"),
            ["She takes Coumadin. What next?", "Stop Coumadin", "Add Glucophage", "Wait"],
        ),
        (
            "Which is a statin?",
            ("Atorvastatin", "Zocor"),
            ["Which is a statin?", "Lipitor", "Simvastatin"],
        ),
        ("She has warfarin-induced necrosis.", ("Stop warfarin", "Wait"), None),
        ("The brand name of this statin is:", ("Lipitor", "Coumadin"), None),
        ("Which is cheaper?", ("Warfarin", "Coumadin"), None),
        ("A dexamethasone suppression test is done.", ("One", "Two"), None),
    ],
)  # fmt: skip
def test_a_drug_is_renamed_in_stem_and_options_alike(lexicon, stem, options, expected):
    variants = accepted(lexicon, question(stem, *options), "drug_name_options")
    texts = [[v.text, *v.options.values()] for v in variants if family_of(v) == "drug_name"]
    assert texts == ([expected] if expected else [])


@pytest.mark.parametrize(
    "stem",
    [
        "¿Cuál de los siguientes fármacos causa anemia?",
        "Tratamiento del asma:",
        "Welche Therapie ist bei Asthma indiziert?",
        "Un patient présente une anemia. Quel est le diagnostic ?",
        "Qual é a causa mais comum de anemia?",
        "Quale farmaco causa ipokaliemia?",
        "Mikä seuraavista lääkkeistä aiheuttaa anemiaa?",
        "Dawa gani hutumika kutibu malaria kali kwa watoto wadogo?",
        "Какой препарат вызывает anemia?",
        "下列哪种药物会引起贫血?",
        "रक्ताल्पता का सबसे आम कारण क्या है?",
    ],
)
def test_other_languages_are_known(stem):
    assert not is_english(stem)


@pytest.mark.parametrize(
    "stem",
    [
        "Café au lait spots are seen in:",
        "De Quervain tenosynovitis:",
        "Guillain-Barré syndrome:",
        "Tensor veli palatini:",
        "β2 agonist, α1 blocker and TNF-α:",
        "Kwashiorkar , true is",
        "Torsades de pointes is caused by",
    ],
)
def test_medical_english_is_english(stem):
    assert is_english(stem)


def test_a_stem_in_another_language_gets_a_warning_and_no_english_edit(lexicon, caplog):
    sample = [question("¿Cuál es la causa de la anemia y del tumor?", id=name) for name in "ab"]
    with caplog.at_level(logging.WARNING):
        variants = study(lexicon, sample, curves=True, conditions=("lexical", "option_order"))
    assert {v.condition for v in variants} == {"standard", "repeat", "option_order"}
    (message,) = caplog.messages
    assert "Question a (like 1 more) does not read as English" in message


def test_nothing_heavy_loads_where_nothing_is_reworded():
    program = """
import sys
from medsens.conditions.select import Question, Tools, make_variants
from medsens.config import Config
config = Config(models=["a/b"], perturb={"conditions": ["option_order"]}, curves={"models": []})
options = {"A": "x", "B": "y"}
sample = [Question(id=str(n), question="Why?", options=options, answer="A") for n in range(20)]
tools = Tools(config, lambda: 1 / 0, sample)
made = make_variants(tools, workers=2)
assert len(made) == 60 and made == make_variants(tools)
assert not {"torch", "spacy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")
def test_work_is_done_in_other_processes_and_comes_back_in_order():
    sample = [question("Why?", id=str(number)) for number in range(16)]
    done = for_each(sample, lambda one: (one.id, os.getpid()), 2, "test", lambda: None)
    assert [name for name, _ in done] == [one.id for one in sample]
    assert os.getpid() not in {process for _, process in done}
