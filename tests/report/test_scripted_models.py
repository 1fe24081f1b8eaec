"""Scripted models with one weakness each, on real variants, through to `medsens verdict`."""

import csv

import pytest
from synthetic_study import make_config, make_score

from medsens.analysis.study import Study
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.config.questions import ReadSettings
from medsens.lexicon import load_lexicon
from medsens.questions import load_dataset
from medsens.report.build import write_report
from medsens.report.summary import read_summary, terminal_verdict
from medsens.report.verdict_files import write_verdict

WEAKNESSES = {
    "sound": lambda question, variant: False,
    "typos": lambda question, variant: "typo" in variant.families,
    "synonyms": lambda question, variant: "medical_synonym" in variant.families,
    "order": lambda question, variant: variant.letters.get("D") == question.answer != "D",
    "instruction": lambda question, variant: any(e.field == "instruction" for e in variant.edits),
}
CONDITIONS = ("lexical", "syntactic", "option_order", "whitespace", "instruction")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    questions, dataset = load_dataset("bundled", ReadSettings(), False)
    perturb = {"conditions": CONDITIONS, "scope": ["question", "instruction"]}
    config = make_config(WEAKNESSES, ["repeat"], perturb=perturb)
    tools = Tools(config, lambda: load_lexicon(config.lexicon), questions)
    variants = make_variants(tools)
    known = {question.id: question for question in questions}

    def score(model, variant):
        question = known[variant.question_id]
        knows = questions.index(question) % 6 and not WEAKNESSES[model](question, variant)
        # The wrong option is the question's own, so that errors do not pile on one letter.
        others = [letter for letter in question.options if letter != question.answer]
        wrong = others[len(question.question) % len(others)]
        return make_score(model, question, variant, question.answer if knows else wrong)

    scores = {
        m: [score(m, variant) for variant in variants if variant.selected] for m in WEAKNESSES
    }
    folder = tmp_path_factory.mktemp("scripted")
    write_report(Study(config, dataset, questions, variants, scores), folder)
    write_verdict(config, dataset, folder)
    return folder


def rows(folder, table, **wanted):
    with open(folder / "tables" / f"{table}.csv", encoding="utf-8") as lines:
        return [row for row in csv.DictReader(lines) if wanted.items() <= row.items()]


def fragile(folder, model):
    found = rows(folder, "verdict", model=model, verdict="fragile")
    return {(row["condition"], row["family"]) for row in found}


def test_each_weakness_is_named_and_no_other(folder):
    assert fragile(folder, "typos") == {
        (condition, family)
        for condition in ("lexical", "lexical_instruction")
        for family in ("", "typo")
    }
    assert fragile(folder, "order") == {("option_order", "")}
    assert fragile(folder, "synonyms") == {
        *(("lexical", ""), ("lexical", "medical_synonym")),
        *(("syntactic", ""), ("syntactic", "structure_and_terms")),
    }
    reworded = {"instruction", "lexical_instruction", "syntactic_instruction"}
    assert {condition for condition, _ in fragile(folder, "instruction")} == reworded


def test_the_sound_model_is_robust(folder):
    own = rows(folder, "verdict", model="sound", family="", group="")
    assert [row["verdict"] for row in own] == ["robust"] * 8 and not fragile(folder, "sound")


def test_a_model_that_reacts_to_the_instruction_shows_no_effect_of_the_stem(folder):
    for condition in ("lexical", "syntactic"):
        (row,) = rows(
            folder, "verdict", model="instruction", condition=condition, family="", group=""
        )
        assert (row["verdict"], row["drop"], row["excess_flips"]) == ("robust", "0.00", "0.00")


def test_the_sentences_and_the_attribution_name_the_cause(folder):
    sentences = {m["name"]: m["sentence"] for m in read_summary(folder, "verdict.json")["models"]}
    assert sentences["sound"] == "is robust under 8 conditions."
    assert sentences["typos"].startswith("is fragile under “Other words")
    assert "“Other words (typo)” (8" in sentences["typos"]
    assert rows(folder, "attribution", model="order")[0]["edit"] == "the right option moved to D"
    assert not rows(folder, "attribution", model="sound")


def test_the_terminal_gives_each_condition_and_each_fragile_family(folder):
    assert "FRAGILE: Other words (typo)." in terminal_verdict(folder, rows=True)
