"""Replies and wordings made elsewhere, and a study's archive, through the command line."""

import zipfile

import pytest
import yaml
from mock_openai import MockOpenAI
from workflow_helpers import LIGHT, medsens, read_csv, read_jsonl, tables_of, write_csv

from medsens.errors import MedsensError
from medsens.jobs.archive import unpack, write_archive

COUNT = 120
KEY = "sk-not-for-the-archive-0123456789"


def gold(number):
    return "ABCD"[number % 4]


def write_questions(folder, count):
    rows = [
        (
            f"q{n}",
            f"Which drug is given on day {n}?",
            "Aspirin",
            "Heparin",
            "Insulin",
            "Iron",
            gold(n),
        )
        for n in range(count)
    ]
    write_csv(folder / "questions.csv", "id question A B C D answer", rows)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    write_questions(folder, COUNT + 2)
    rows = []
    for n in range(COUNT):
        rows += [(f"q{n}", "steady", "standard", trial, gold(n)) for trial in (1, 2)]
        rows += [(f"q{n}", "steady", "by nurse", 1, gold(n))] * (n > 0)
        rows += [(f"q{n}", "shaky", "standard", 1, gold(n))]
        rows += [(f"q{n}", "shaky", "by nurse", 1, gold(n + (n % 3 == 0)))]
    write_csv(folder / "replies.csv", "question_id model condition trial response", rows)
    medsens(folder, "run", "--cores", 2, "--config", "dataset=questions.csv", "replies=replies.csv")
    return folder


def test_two_spreadsheets_become_a_verdict_in_two_commands(imported):
    assert "fragile" in medsens(imported, "verdict", status=3)
    study = imported / "results" / "default"
    rows = [row for row in read_csv(study / "tables" / "verdict.csv") if not row["family"]]
    assert {(row["model"], row["condition"], row["verdict"]) for row in rows} == {
        ("steady", "by nurse", "robust"),
        ("steady", "repeat", "robust"),
        ("shaky", "by nurse", "fragile"),
    }
    assert not (study / "downloads").exists()


def test_a_missing_row_is_not_wrong_and_further_trials_are_repeats(imported):
    metrics = {
        (row["model"], row["condition"]): (float(row["value"]), int(row["n"]))
        for row in read_csv(imported / "results" / "default" / "metrics.csv")
        if row["metric"] == "accuracy" and row["value"]
    }
    assert metrics["steady", "by nurse"] == (100, COUNT - 1)
    assert metrics["steady", "repeat"] == (100, COUNT)
    assert metrics["shaky", "by nurse"] == (pytest.approx(66.67, abs=0.01), COUNT)
    assert ("shaky", "repeat") not in metrics


@pytest.fixture(scope="module")
def worded(tmp_path_factory):
    """A served model's study with wordings, archived; then its server stops."""
    folder = tmp_path_factory.mktemp("worded")
    write_questions(folder, 4)
    rows = [("q0", "plain", f"Which drug is given on day {day}?", "") for day in (5, 6, 7)]
    rows += [("q1", "plain", "On day 1, which drug is given?", "")]
    rows += [("q1", "key_fact", "Which drug is withheld on day 1?", "Insulin")]
    write_csv(folder / "wordings.csv", "question_id condition text answer", rows)
    with MockOpenAI(key=KEY) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("WARD_KEY", KEY)
        entry = {"backend": "openai", "id": "m", "base_url": server.url, "api_key_env": "WARD_KEY"}
        config = LIGHT | {"study": "ward", "dataset": "questions.csv", "questions": "all"}
        config |= {"wordings": "wordings.csv", "models": ["m"], "catalogue": {"m": entry}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        medsens(folder, "run", "--cores", 2)
    medsens(folder, "archive")
    return folder


def test_every_wording_is_asked_whatever_a_guard_caught(worded):
    study = worded / "results" / "ward"
    variants = {v["id"]: v for v in read_jsonl(study / "variants" / "variants.jsonl")}
    scored = {score["variant_id"] for score in read_jsonl(study / "models" / "m" / "scores.jsonl")}
    assert scored >= {"q0/plain/0", "q0/plain/1", "q0/plain/2", "q1/plain/0", "q1/key_fact/0"}
    assert (variants["q0/plain/2"]["accepted"], variants["q0/plain/2"]["reason"]) == (
        False,
        "number",
    )
    assert variants["q1/plain/0"]["accepted"] and variants["q1/key_fact/0"]["answer"] == "C"


def test_an_archive_replays_elsewhere_with_no_server_cache_or_key(worded, tmp_path):
    with zipfile.ZipFile(worded / "ward.zip") as archive:
        assert not any(KEY.encode() in archive.read(name) for name in archive.namelist())
    assert "are the same as the archived" in medsens(tmp_path, "replay", worded / "ward.zip")
    assert tables_of(tmp_path / "results" / "ward") == tables_of(worded / "results" / "ward")
    assert (tmp_path / "results" / "ward" / "report.html").is_file()
    assert "exists already" in medsens(tmp_path, "replay", worded / "ward.zip", status=1)


def test_a_damaged_or_foreign_archive_writes_nothing(worded, tmp_path):
    whole = (worded / "ward.zip").read_bytes()
    path = tmp_path / "archive.zip"
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(MedsensError, match="damaged"):
        unpack(path, tmp_path)
    path.write_bytes(whole)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("config.yaml", "seed: 1")
    with pytest.raises(MedsensError, match="no part of its study"):
        unpack(path, tmp_path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_study_that_changed_after_its_report_is_not_archived(worded, tmp_path, monkeypatch):
    unpack(worded / "ward.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results/ward/models/m/replies.jsonl").write_text("")
    with pytest.raises(MedsensError, match="replies.jsonl has changed"):
        write_archive("ward", tmp_path / "again.zip")
