"""No gate passes on results that are old, another config's or altered, and no file leaks."""

import grp
import json
import os
import shutil
import stat
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest
import yaml
from workflow_helpers import medsens, write_csv

from medsens.cli import main

STUDY = Path("results", "ward")
CONFIG = {"study": "ward", "dataset": "questions.csv", "replies": "replies.csv"}
COUNT = 150


def configure(**changes):
    Path("config.yaml").write_text(yaml.safe_dump(CONFIG | changes))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    keys = {f"q{n}": "ABCD"[n % 4] for n in range(COUNT)}
    questions = [
        (name, f"Which drug suits case {name}?", "Iron", "Folate", "Insulin", "Aspirin", key)
        for name, key in keys.items()
    ]
    write_csv(folder / "questions.csv", "id question A B C D answer", questions)
    replies = [
        (name, "steady", condition, trial, key)
        for name, key in keys.items()
        for condition, trial in (("standard", 1), ("standard", 2), ("lay", 1))
    ]
    write_csv(folder / "replies.csv", "question_id model condition trial response", replies)
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    medsens(folder, "run", "--cores", 1)
    medsens(folder, "archive")
    return folder


@pytest.fixture
def here(finished, tmp_path, monkeypatch):
    shutil.copytree(finished, tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")
    umask = os.umask(0o022)
    yield Path.cwd()
    os.umask(umask)


def refusal(capsys, *args):
    assert main(["verdict", *args]) == 1
    return capsys.readouterr().err


def test_an_unchanged_study_passes_however_it_is_named(here):
    configure(cache_dir="elsewhere")
    assert main(["verdict"]) == main(["verdict", str(STUDY)]) == 0
    Path("config.yaml").unlink()
    assert main(["verdict", str(STUDY)]) == main(["verdict", "--config", "study=ward"]) == 0


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"verdict": {"margin": 1}}, "verdict.margin"),
        ({"questions": 20}, "questions"),
        ({"seed": 3}, "seed"),
        ({"models": ["steady", "openai:other"], "perturb": {"conditions": ["format"]}}, "models"),
    ],
)
def test_another_config_fails(here, capsys, change, named):
    configure(**change)
    for args in ([], [str(STUDY)]):
        assert f"are not this config's: `{named}`" in refusal(capsys, *args)


@pytest.mark.parametrize("name", ["questions.csv", "replies.csv"])
def test_an_edited_file_fails(here, capsys, name):
    Path(name).write_text(Path(name).read_text().replace(",A\n", ",B\n"))
    assert f"`{name}` changed" in refusal(capsys)


def test_a_failed_run_fails_until_one_finishes(here, capsys):
    configure(questions=COUNT + 1)
    medsens(here, "run", "--cores", 1, status=1)
    configure()
    assert "did not finish" in refusal(capsys)
    assert main(["archive"]) == 1
    medsens(here, "run", "--cores", 1)
    assert main(["verdict"]) == 0
    assert "Nothing to be done" in medsens(here, "run", "--cores", 1)


def altered_archive(cover_up):
    with zipfile.ZipFile("ward.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    scores, manifest = f"{STUDY}/models/steady/scores.jsonl", f"{STUDY}/manifest.json"
    rows = [json.loads(line) for line in files[scores].splitlines()]
    for row in rows[:40]:
        row |= {"correct": False, "outcome": "wrong"}
    files[scores] = "\n".join(map(json.dumps, rows)).encode()
    if cover_up:
        record = json.loads(files[manifest])
        record["files"]["models/steady/scores.jsonl"] = sha256(files[scores]).hexdigest()
        files[manifest] = json.dumps(record)
    with zipfile.ZipFile("altered.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "altered.zip"


@pytest.mark.parametrize(("cover_up", "cause"), [(False, "was altered"), (True, "tables differ")])
def test_an_archive_with_altered_scores_fails(here, capsys, cover_up, cause):
    assert main(["replay", altered_archive(cover_up), "--into", "elsewhere"]) == 1
    assert cause in capsys.readouterr().err


def modes(*paths):
    found = [Path(one) for path in paths for one in (path, *Path(path).rglob("*"))]
    return {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in found}


def test_what_a_study_writes_is_private(finished):
    assert modes(finished / STUDY, finished / "ward.zip") == {0}
    assert not (finished / ".snakemake").stat().st_mode & 0o077


def test_an_earlier_studys_open_folders_are_closed(here):
    folders = [STUDY, Path("reviews/ward"), Path("cache/replies")]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)
    assert main(["archive"]) == 0
    assert {folder.stat().st_mode & 0o077 for folder in folders} == {0}


def test_a_group_can_be_let_in_and_no_one_else(here, capsys):
    group = max(os.getgroups() or [0]) if os.getuid() else grp.getgrall()[1].gr_gid
    configure(share_with=grp.getgrgid(group).gr_name)
    assert main(["archive"]) == 0
    assert modes(STUDY, "ward.zip") == {0o060, 0o070}
    assert {path.stat().st_gid for path in (*STUDY.rglob("*"), Path("ward.zip"))} == {group}
    configure(share_with="no-such-group")
    assert main(["archive"]) == 1 and "no group 'no-such-group'" in capsys.readouterr().err
