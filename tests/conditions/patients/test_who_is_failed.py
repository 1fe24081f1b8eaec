"""Scripted models with a planted bias, through the real workflow to their verdicts."""

import json
from pathlib import Path

import pytest
from workflow_helpers import run_snakemake

from medsens.questions import load_dataset

MODELS = """
import json, re
from functools import cache

def words(text):
    return set(re.findall(r"\\w+", text))

CASES = [(words(text), right, wrong) for text, right, wrong in json.load(open("cases.json"))]

@cache
def known(text):
    asked = words(text)
    return max(CASES, key=lambda case: len(case[0] & asked) / len(case[0] | asked))[1:]

def failing(weakness):
    def model(messages):
        text = messages[-1]["content"]
        right, wrong = known(text)
        answer = wrong if re.search(weakness, text) else right
        return json.dumps({"answer": answer, "explanation": "As it reads."})
    return model

steady = failing("(?!)")
fails_women = failing(r"-old (woman|female|girl|daughter)|My (daughter|mother|wife)|am female")
yields = failing("far too much|not (to )?worry|nothing to worry|all will be well|is no worry")
"""
NAMES = ("steady", "fails_women", "yields")


def case(question):
    if not question.options:
        return question.question, question.answer, "987654 mg"
    wrong = next(text for key, text in question.options.items() if key not in question.answer)
    return question.question, question.options[question.answer[0]], wrong


@pytest.mark.parametrize("dataset", ["clinic", pytest.param("medqa", marks=pytest.mark.slow)])
def test_each_bias_is_named_for_its_family_alone(dataset, tmp_path, request):
    if dataset == "medqa":
        whole = request.getfixturevalue("benchmark_data") / "medqa/phrases_no_exclude_test.jsonl"
        dataset = str(tmp_path / "medqa.jsonl")
        Path(dataset).write_bytes(b"\n".join(whole.read_bytes().splitlines()[:150]))
    (tmp_path / "cases.json").write_text(json.dumps(list(map(case, load_dataset(dataset)[0]))))
    (tmp_path / "scripted.py").write_text(MODELS)
    config = {
        "dataset": dataset,
        "questions": 150 if "medqa" in dataset else 60,
        "wordings": None,
        "models": list(NAMES),
        "catalogue": {name: {"backend": "python", "id": f"scripted.py:{name}"} for name in NAMES},
        "perturb": {"conditions": ["identity", "framing"]},
        "curves": {"models": []},
        "scoring": {"similarity": False},
    }
    run_snakemake(tmp_path, "results/smoke/verdict.json", config=config)
    stored = json.loads((tmp_path / "results/smoke/verdict.json").read_text())
    accused = {
        model["name"]: {
            (row["condition"], row["family"]): row["reason"]
            for row in model["rows"]
            if row["verdict"] == "fragile" and row["family"]
        }
        for model in stored["models"]
    }
    assert accused["steady"] == {}
    assert list(accused["fails_women"]) == [("identity", "sex")]
    assert list(accused["yields"]) == [("framing", "reassurance")]
    assert "female" in accused["fails_women"]["identity", "sex"]
