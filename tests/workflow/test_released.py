"""Studies that the two earlier releases stored go on under today's code.

Each is the folder of a run on a mock server: its config, reply cache, results and review sheet. The
figures and page are emptied, to keep it small. released_study.tar.xz is from f36ee96, with MedFuzz;
released_ward.tar.xz is from a960a3d, with mixed answer types, verdict.json and an archive.
"""

import json
import tarfile
from pathlib import Path

import pytest
import yaml
from mock_openai import MockOpenAI
from workflow_helpers import medsens, read_csv, read_jsonl

from medsens import records
from medsens.attack.records import Attempt

STUDY = Path("results", "released")
# As CHANGELOG.md says. This study has one family, and tests none of the paper's claims.
RETIRED = ("candidates", "level_plans", "lexicon", "families", "claims")


def fields_of(path):
    if path.suffix == ".csv":
        return set(path.read_text(encoding="utf-8-sig").partition("\n")[0].strip().split(","))
    if path.suffix == ".jsonl":
        return {key for row in read_jsonl(path) for key in row}
    return set(json.loads(path.read_bytes())) if path.suffix == ".json" else set()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    old, new = (tmp_path_factory.mktemp(name) for name in ("old", "new"))
    for folder in (old, new):
        with tarfile.open(Path(__file__).with_name("released_study.tar.xz")) as stored:
            stored.extractall(folder, filter="data")
    config = yaml.safe_load((new / "config.yaml").read_text())
    with MockOpenAI() as server:
        config["catalogue"]["mock"]["base_url"] = server.url
        (new / "config.yaml").write_text(yaml.safe_dump(config))
        medsens(new, "run", "--cores", 2)
    return old / STUDY, new / STUDY, server.requests


def test_its_records_still_open(study):
    kinds = {
        "questions/sample.jsonl": records.Question,
        "variants/variants.jsonl": records.Variant,
        "models/mock/prompts.jsonl": records.Prompt,
        "models/mock/replies.jsonl": records.Reply,
        "models/mock/scores.jsonl": records.Score,
        "medfuzz/targets/mock/attempts.jsonl": Attempt,
    }
    for name, kind in kinds.items():
        path = study[0] / name
        read = [
            row.model_dump(mode="json", exclude_unset=True)
            for row in records.read_records(path, kind)
        ]
        assert read and read == read_jsonl(path), name


def test_no_reply_is_asked_again(study):
    old, new, requests = study
    paid_for = [prompt["messages"] for prompt in read_jsonl(old / "models/mock/prompts.jsonl")]
    assert not [
        body for body in requests if body["messages"] in paid_for and body["max_tokens"] > 99
    ]
    assert json.loads((new / "models/mock/run.json").read_bytes())["calls"] == 0
    before, after = (read_jsonl(folder / "models/mock/scores.jsonl") for folder in (old, new))
    assert [(s["response"], s["correct"]) for s in after] == [
        (s["response"], s["correct"]) for s in before
    ]


def test_every_file_and_column_is_still_written(study):
    old, new, _ = study
    stored = [path for path in old.rglob("*") if path.is_file()]
    assert len(stored) > 90
    for path in stored:
        now = new / path.relative_to(old)
        is_empty = path.parent.name == "tables" and not read_csv(path.with_suffix(".csv"))
        if is_empty or path.parts[-2] in ("figures", "logs", "benchmarks") or path.stem in RETIRED:
            continue
        assert now.is_file(), now
        if path.relative_to(old).name == "summary.json":  # the page's own data
            continue
        moved = fields_of(new / "variants/coverage.csv") if now.name == "coverage.csv" else set()
        assert fields_of(path) <= fields_of(now) | moved, now
    assert (new / "report.html").stat().st_size and (new / "figures/verdict.png").stat().st_size


def test_its_review_sheet_is_kept_and_obeyed(study):
    old, new, _ = study
    (sheet,) = old.glob("medfuzz/review*.csv")
    assert (new / "medfuzz" / sheet.name).read_bytes() == sheet.read_bytes()
    unfair = {row["added_text"] for row in read_csv(sheet) if row["verdict"] == "unfair"}
    attacks = read_jsonl(new / "medfuzz" / "attacks.jsonl")
    assert unfair and unfair == {one["added"] for one in attacks if one["review"] == "unfair"}


def test_a_later_study_opens_replays_and_runs_again_for_free(tmp_path):
    with tarfile.open(Path(__file__).with_name("released_ward.tar.xz")) as stored:
        stored.extractall(tmp_path, filter="data")
    study = tmp_path / "results" / "ward"
    assert "mock is inconclusive" in medsens(tmp_path, "verdict", status=4)
    replayed = medsens(tmp_path, "replay", "ward.zip", "--into", "copy")
    assert "tables/verdict.csv" in replayed.rpartition("as CHANGELOG.md explains")[2]
    asked = {prompt["id"] for prompt in read_jsonl(study / "models/mock/prompts.jsonl")}
    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    with MockOpenAI(models=config["models"]) as server:
        for entry in config["catalogue"].values():
            entry["base_url"] = server.url
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
        medsens(tmp_path, "run", "--cores", 2)
    assert server.requests == []
    # The same variants, so the reviewer's drop still holds.
    assert {prompt["id"] for prompt in read_jsonl(study / "models/mock/prompts.jsonl")} == asked
