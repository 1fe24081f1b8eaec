"""Each imported reply meets the wording that it answered, and a review can drop it."""

import csv
from pathlib import Path

import pytest
from workflow_helpers import write_csv

from medsens.conditions.review import review_folder, write_sheet
from medsens.config.load import load_config
from medsens.jobs.plan import planned
from medsens.jobs.supplied import gather
from medsens.questions import load_dataset

LOGS = Path(__file__).parent / "logs" / "harness"
TEXTS = ["What mends anaemia?", "Which metal helps anaemia?", "Anaemia needs which metal?"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gathered(**settings):
    config = planned(load_config(overrides=settings))
    questions, _ = load_dataset(config.dataset)
    return *gather([], questions, questions, config), questions, config


def drop(text, variants, questions, config):
    sheet = write_sheet(variants, review_folder(config.study), questions).sheet
    with open(sheet, encoding="utf-8-sig", newline="") as file:
        row = next(row for row in csv.DictReader(file) if row["text"] == text)
    write_csv(sheet, "variant_id verdict text", [(row["variant_id"], "drop", text)])


def pairs(variants, replies):
    texts = {v.id: v.text for v in variants if v.selected and v.condition != "standard"}
    return {texts[r.prompt_id]: r.text for r in replies if r.prompt_id in texts}


@pytest.mark.parametrize("first", [[], [("q", "m", "lay", 1, "")]], ids=["missing", "failed"])
def test_a_trial_without_a_reply_and_a_dropped_wording_move_no_other(first):
    write_csv("q.csv", "id question A B answer", [("q", "What treats it?", "Iron", "Zinc", "A")])
    write_csv("w.csv", "question_id condition text", [("q", "lay", text) for text in TEXTS])
    rows = [("q", "m", "standard", 1, "A"), ("q", "m", "lay", 2, "two"), ("q", "m", "lay", 3, "3")]
    write_csv("r.csv", "question_id model condition trial response", rows + first)
    settings = {"dataset": "q.csv", "wordings": "w.csv", "replies": "r.csv"}
    variants, replies, *study = gathered(**settings)
    assert pairs(variants, replies["m"]) == {TEXTS[1]: "two", TEXTS[2]: "3"}
    drop(TEXTS[1], variants, *study)
    variants, replies, *_ = gathered(**settings)
    assert pairs(variants, replies["m"]) == {TEXTS[2]: "3"}


def test_a_review_drops_a_harness_logs_wording():
    sources = [
        {"file": str(next(LOGS.glob(f"*letters_{name}*"))), "condition": name}
        for name in ("standard", "reversed")
    ]
    variants, replies, *study = gathered(replies=sources)
    dropped, *kept = pairs(variants, replies["org/scripted"])
    drop(dropped, variants, *study)
    variants, replies, *_ = gathered(replies=sources)
    assert len(kept) == 5 and list(pairs(variants, replies["org/scripted"])) == kept
