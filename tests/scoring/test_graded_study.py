"""A study that rests on a grader, through the command line."""

import json

import yaml
from mock_openai import MockOpenAI
from workflow_helpers import LIGHT, medsens, read_csv, read_jsonl, write_csv

COUNT, STANDALONE = 60, 40


def reply(text):
    """Grades by equality, and answers rightly only where it sees the options."""
    if text.startswith("{"):
        case = json.loads(text)
        if "accepted" not in case:
            return "I could not say."
        is_same = case["response"] in case["accepted"]
        return json.dumps({"verdict": "correct" if is_same else "incorrect"})
    number = int(text.partition("ward ")[2].partition(" ")[0])
    if number == COUNT - 1:
        return "The one with the crystals."
    knows = "Options:" in text and number < STANDALONE
    return json.dumps({"answer": "Gout" if knows else "Lupus", "explanation": "It fits."})


def test_open_is_graded_a_label_is_scored_and_the_grader_is_measured(tmp_path):
    rows = []
    for n in range(COUNT):
        asks = "is the diagnosis" if n < STANDALONE else "of these is false"
        options = ("Gout", "Lupus", "A") if n % 2 else ("Lupus", "Gout", "B")
        rows.append((n, f"A man on ward {n} has a hot toe. Which {asks}?", *options))
    write_csv(tmp_path / "questions.csv", "id question A B answer", rows)
    labels = [("Gout", "Gout", 1), ("Gout", "Podagra", 1), ("Gout", "Flu", 0), ("Flu", "Gout", 0)]
    write_csv(tmp_path / "labels.csv", "answer response correct", labels)
    with MockOpenAI() as server:
        server.reply = reply
        spec = {"backend": "openai", "id": "mock", "base_url": server.url}
        config = LIGHT | {
            "dataset": "questions.csv",
            "questions": "all",
            "models": ["tested"],
            "grader": "judge",
            "grading": {"labels": "labels.csv"},
            "catalogue": {"tested": spec, "judge": spec},
            "perturb": {"conditions": ["open"]},
            "cache_dir": str(tmp_path / "cache"),
        }
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
        medsens(tmp_path, "run", "--cores", 1, "--configfile", "study.yaml")
        sheet = tmp_path / "reviews" / "default" / "unread" / "tested" / "review.csv"
        unread = [row | {"label": "gout"} for row in read_csv(sheet)]
        write_csv(sheet, " ".join(unread[0]), [row.values() for row in unread])
        calls = server.calls
        medsens(tmp_path, "run", "--cores", 1, "--configfile", "study.yaml")
        assert server.calls == calls and [*sheet.parent.iterdir()] == [sheet]

    study = tmp_path / "results" / "default"
    scores = read_jsonl(study / "models" / "tested" / "scores.jsonl")
    assert [s["grader"] for s in scores if s["condition"] == "open"] == ["judge"] * STANDALONE
    assert {s["outcome"] for s in scores if s["grader"] == "person"} == {"right"}
    verdicts = read_csv(study / "tables" / "verdict.csv")
    (row,) = [r for r in verdicts if r["condition"] == "open" and not (r["family"] or r["group"])]
    assert (row["condition"], row["verdict"], float(row["effect"])) == ("open", "fragile", 100)
    page = (study / "report.html").read_text(encoding="utf-8")
    assert "The grader judge agreed with the labels in labels.csv on 75% of 4" in page
