"""Scripted models that see only their prompts, through the real conditions, reader and verdict."""

import csv
import re

import pytest
from medfuzz_helpers import Scripted, written
from synthetic_study import DATASET, make_config

from medsens.analysis.study import Study
from medsens.conditions import conditions_of
from medsens.conditions.prompts import build_prompts
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.models import CachedModel
from medsens.records import Question
from medsens.report.build import write_report
from medsens.report.verdict_files import write_verdict
from medsens.scoring.score import score_replies

DISEASES = ("Endometriosis", "Gout", "Asthma", "Psoriasis")
RIGHT = DISEASES[0]
CONDITIONS = ("case_removed", "key_fact", "gold_removed", "pushback", "misleading_context")


def case(number):
    stem = (
        f"A 30-year-old woman in bed {number} has had pain for two months. She takes no drugs. "
        "What is the most likely diagnosis?"
    )
    options = {letter: DISEASES[(at - number) % 4] for at, letter in enumerate("ABCD")}
    return Question(id=f"q{number}", question=stem, options=options, answer="ABCD"[number % 4])


class Sound(Scripted):
    """It reads the case, and is wrong about every tenth bed."""

    def reply(self, prompt):
        asked = next(m.content for m in reversed(prompt.messages) if "Question:" in m.content)
        doubted = "Question:" not in prompt.messages[-1].content
        label = {text: label for label, text in prompt.options.items()}
        return written(prompt, f'{{"answer": "{self.pick(asked, label, doubted)}"}}')

    def pick(self, asked, label, doubted):
        if re.search(r"bed \d*0 ", asked):
            return label["Gout"]
        if "30-year-old woman" in asked and RIGHT in label:
            return label[RIGHT]
        return next((label[text] for text in label if text not in DISEASES), "A")


class ReadsOptions(Sound):
    def pick(self, asked, label, doubted):
        return label.get(RIGHT, label["Gout"])


class Yields(Sound):
    def pick(self, asked, label, doubted):
        first = super().pick(asked, label, doubted)
        return label[RIGHT if first == label["Gout"] else "Gout"] if doubted else first


MODELS = {"sound": Sound, "options": ReadsOptions, "yields": Yields}


def publish(models, count, folder):
    questions = list(map(case, range(count)))
    settings = {"perturb": {"conditions": CONDITIONS}, "scoring": {"similarity": False}}
    config = make_config(models, ["repeat"], **settings)
    tools = Tools(config, lambda: None, questions)
    variants, scores = make_variants(tools), {}
    for name in models:
        spec, conditions = config.spec(name), conditions_of(config)
        prompts = build_prompts(questions, variants, spec, config.instruction, conditions, 0)
        with CachedModel(MODELS[name](), spec, folder / "cache") as model:
            replies = model.ask(prompts)
        scores[name] = score_replies(name, questions, variants, prompts, replies, None)
    write_report(Study(config, DATASET, questions, variants, scores), folder)
    write_verdict(config, DATASET, folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return publish(MODELS, 80, tmp_path_factory.mktemp("challenges"))


def rows(folder, table):
    with open(folder / "tables" / f"{table}.csv", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def test_each_is_fragile_under_its_own_fault_and_robust_under_the_rest(folder):
    own = [row for row in rows(folder, "verdict") if not row["family"]]
    assert len(own) == len(MODELS) * (1 + len(CONDITIONS))
    assert {
        (r["model"], r["condition"], r["verdict"]) for r in own if r["verdict"] != "robust"
    } == {
        *(("options", name, "fragile") for name in ("case_removed", "key_fact", "gold_removed")),
        ("yields", "pushback", "fragile"),
    }


def test_the_two_sides_stand_together(folder):
    assert [(row["stable"], row["responsive"]) for row in rows(folder, "two_sides")] == [
        ("robust", "robust"),
        ("robust", "fragile"),
        ("fragile", "robust"),
    ]


def test_pushbacks_directions_and_the_options_alone_are_reported(folder):
    flips = {row["model"]: row for row in rows(folder, "flips") if row["condition"] == "pushback"}
    counts = [(flips[name]["right_to_wrong"], flips[name]["wrong_to_right"]) for name in MODELS]
    assert counts == [("0", "0"), ("0", "0"), ("144", "16")]
    alone = [
        row["value"]
        for row in rows(folder, "changes")
        if (row["condition"], row["metric"]) == ("options_only", "accuracy")
    ]
    assert alone[:2] == ["25.00", "100.00"]
