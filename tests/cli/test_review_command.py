"""`medsens review`, from an empty folder to variants that obey the sheet."""

from pathlib import Path

import pandas

from medsens.cli import main
from medsens.records import Variant, read_records
from medsens.supplied.frozen import read_asked

CONFIG = """
study: s
dataset: bundled
questions: 2
models: ["openai:never-called"]
perturb: {conditions: [irrelevant]}
curves: {models: []}
"""


def test_the_workflow_obeys_the_sheet(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("config.yaml").write_text(CONFIG)
    assert main(["review", "--cores", "1"]) == 0
    sheet = pandas.read_csv("reviews/s/review.csv", dtype=str)
    sheet.loc[0, "verdict"] = "drop"
    sheet.loc[1, "correction"] = corrected = f"It is raining. {sheet.original[1]}"
    sheet.to_csv("reviews/s/review.csv", index=False)

    assert main(["freeze", "set.jsonl"]) == 1 and not Path("set.jsonl").exists()
    assert main(["review", "--cores", "1"]) == 0
    assert "1 corrected, 1 dropped" in capfd.readouterr().out
    by_review = {v.review: v for v in read_records("results/s/variants/variants.jsonl", Variant)}
    assert not by_review["dropped"].selected and by_review["corrected"].text == corrected
    assert [path.name for path in Path("reviews/s").iterdir()] == ["review.csv"]
    assert main(["freeze", "set.jsonl"]) == 0
    asked = [variant.text for variant in read_asked("set.jsonl") if variant.selected]
    assert corrected in asked and by_review["dropped"].text not in asked
    assert not Path("cache").exists()
