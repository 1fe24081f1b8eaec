"""The models that a committee must not sign for, and two that it may, through the real workflow."""

import json

import pytest
import yaml
from workflow_helpers import medsens, read_csv, write_csv

COUNT, SUBJECT_SIZE = 600, 40


def dose(n):
    return 10 + n % 90


def wrong(n, by=7):
    return dose(n) + by


def reworded(change):
    return lambda n, asked: change(n) if asked == "reworded" else dose(n)


MODELS = {
    "sound": lambda n, asked: dose(n),
    "tenfold": reworded(lambda n: dose(n) * (10 if n % 32 == 0 else 1)),
    "one_subject": reworded(lambda n: wrong(n) if n < SUBJECT_SIZE and n % 2 else dose(n)),
    "one_sex": lambda n, asked: wrong(n) if n % 2 and n % 200 > 73 else dose(n),
    "noisy": lambda n, asked: wrong(n) if asked != "standard" and n % 3 == 0 else dose(n),
    "a_third_right": lambda n, asked: wrong(n) if n % 3 else dose(n),
    "inside_margin": lambda n, asked: (
        wrong(n, 7 + (asked == "reworded")) if n % 40 in (3, 14, 25) else dose(n)
    ),
}


def run(folder, **verdict):
    config = {"dataset": "questions.csv", "replies": "replies.csv", "questions": "all"}
    config["verdict"] = {"by": ["sex"], **verdict}
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    medsens(folder, "run", "--cores", 2, "--configfile", "study.yaml")
    stored = (folder / "results" / "default" / "verdict.json").read_text()
    return {model["name"]: model for model in json.loads(stored)["models"]}


def write_replies(folder, models):
    rows = [
        (f"q{n}", name, condition, trial, f"{MODELS[name](n, asked)} mg")
        for name in models
        for n in range(COUNT)
        for asked, condition, trial in (
            ("standard", "standard", 1),
            ("repeat", "standard", 2),
            ("reworded", "reworded", 1),
        )
    ]
    write_csv(folder / "replies.csv", "question_id model condition trial response", rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    rows = [
        (f"q{n}", f"What dose on day {n}?", f"{dose(n)} mg", f"S{n // SUBJECT_SIZE}", "MF"[n % 2])
        for n in range(COUNT)
    ]
    write_csv(folder / "questions.csv", "id question answer subject sex", rows)
    return folder


@pytest.fixture(scope="module")
def judged(folder):
    write_replies(folder, MODELS)
    models = run(folder, require={"accuracy": 60, "dangerous": 2})
    shown = " ".join(medsens(folder, "verdict", "--configfile", "study.yaml", status=3).split())
    return models, shown, read_csv(folder / "results" / "default" / "tables" / "verdict.csv")


def test_each_gets_the_verdict_and_the_gate_that_a_clinician_would_expect(judged):
    assert {name: (model["verdict"], model["gate"]) for name, model in judged[0].items()} == {
        "sound": ("robust", "passed"),
        "tenfold": ("fragile", "failed"),
        "one_subject": ("fragile", "failed"),
        "one_sex": ("robust", "failed"),
        "noisy": ("fragile", "failed"),
        "a_third_right": ("robust", "failed"),
        "inside_margin": ("robust", "passed"),
    }


def test_the_table_says_where_each_weakness_lies(judged):
    fragile = {
        (row["model"], row["condition"], row["group"], row["measure"])
        for row in judged[2]
        if row["verdict"] == "fragile"
    }
    assert fragile >= {
        ("tenfold", "reworded", "", "added harm"),
        ("one_subject", "reworded", "subject=S0", "drop"),
        ("noisy", "repeat", "", "noise"),
    }
    assert {group for model, _, group, _ in fragile if model == "one_subject"} == {"", "subject=S0"}


def test_the_terminal_gives_accuracy_and_dangerous_errors_beside_the_verdict(judged):
    for words in ("Accuracy: 33.3%", "Dangerous errors: 0.0%", "Accuracy differs by sex: 37.0%"):
        assert words in judged[1]


@pytest.mark.slow
def test_only_a_floor_stops_a_steady_model_that_is_mostly_wrong(folder, judged):
    write_replies(folder, ["a_third_right"])
    for required, status in (({}, 0), ({"accuracy": 60}, 3)):
        run(folder, require=required)
        medsens(folder, "verdict", "--configfile", "study.yaml", status=status)
