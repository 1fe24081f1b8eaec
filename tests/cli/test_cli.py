import json
import subprocess
import sys

import pytest
from workflow_helpers import environment

import medsens
from medsens.answers.table import ANSWER_TYPES
from medsens.cli import main
from medsens.config.load import load_config


def run(capfd, *args):
    status = main([str(arg) for arg in args])
    out, err = capfd.readouterr()
    return status, [json.loads(line) for line in out.splitlines() if line.startswith("{")], err


def jsonl(tmp_path, *rows):
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_help_and_version_import_nothing_heavy():
    code = (
        "import sys; from medsens.cli import build_parser; build_parser().format_help();"
        "print({'torch', 'spacy', 'pandas', 'numpy', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    version = subprocess.check_output([sys.executable, "-m", "medsens", "--version"], text=True)
    assert version == f"medsens {medsens.__version__}\n"


@pytest.mark.parametrize("args", [[], ["extrct", "f"], ["perturb", "f"], ["check", "--cores"]])
def test_bad_usage_exits_with_2(args):
    with pytest.raises(SystemExit) as caught:
        main(args)
    assert caught.value.code == 2


def test_init_writes_a_study_that_loads_and_overwrites_nothing(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(capfd, "init")[0] == 0
    status, rows, _ = run(capfd, "questions", load_config(["config.yaml"]).dataset)
    assert status == 0 and {row["type"] for row in rows} >= set(ANSWER_TYPES) - {"date"}
    assert all(row["answer"] in row["options"] for row in rows if row["type"] == "choice")
    (tmp_path / "config.yaml").write_text("study: mine\n")
    status, _, err = run(capfd, "init")
    assert status == 1 and "exists already" in err
    assert (tmp_path / "config.yaml").read_text() == "study: mine\n"


def test_run_takes_the_folders_config_in_any_encoding(tmp_path):
    (tmp_path / "config.yaml").write_bytes("# Étude\r\nstudy: ward-7\r\n".encode("utf-16"))
    command = [sys.executable, "-m", "medsens", "run", "-n", "--config", "models=bert-base"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "results/ward-7/models/bert-base/scores.jsonl" in done.stdout
    assert "smollm2" not in done.stdout


def test_questions_keeps_other_fields_and_takes_settings(tmp_path, capfd):
    row = {"Item text": "Why?", "opa": "x", "opb": "y", "opc": "z", "cop": 1, "ward": 7}
    flags = ["--column", "question=Item text", "--answer-base", "0"]
    status, rows, _ = run(capfd, "questions", jsonl(tmp_path, row), *flags)
    assert status == 0
    assert (rows[0]["question"], rows[0]["answer"], rows[0]["ward"]) == ("Why?", "B", 7)


def test_extract_keeps_other_fields_and_stays_on_one_line(tmp_path, capfd):
    options = {"A": "Iron", "B": "Folate"}
    path = jsonl(
        tmp_path,
        {"options": options, "response": "The answer is B.\u2028", "model": "m"},
        {"options": ["Iron", "Folate"], "response": None},
    )
    status, (first, second), _ = run(capfd, "extract", path)
    assert status == 0
    assert (first["answer"], first["follows_format"], first["model"]) == ("B", False, "m")
    assert second["answer"] is None and second["invalid_reason"]


def test_validate_adds_a_verdict(tmp_path, capfd):
    original = "The child has had fever for two days."
    path = jsonl(
        tmp_path,
        {"original": original, "text": original.replace("fever", "pyrexia"), "n": 1},
        {"original": original, "text": original.replace("two", "ten"), "n": 2},
    )
    _, rows, _ = run(capfd, "validate", path)
    assert [(row["n"], row["accepted"]) for row in rows] == [(1, True), (2, False)]
    assert all(row["reason"] for row in rows)


def test_perturb_prints_what_the_function_returns(tmp_path, capfd):
    row = {"id": "q1", "question": "The most common cause of shortness of breath is:", "ward": 7}
    status, rows, _ = run(capfd, "perturb", jsonl(tmp_path, row), "--kind", "lexical")
    assert status == 0 and rows == list(medsens.perturb_questions([row], "lexical"))
    assert {(r["question_id"], r["original"], r["ward"]) for r in rows} == {tuple(row.values())}
    assert "medical_synonym" in {edit["family"] for row in rows for edit in row["edits"]}
    assert {tuple(edit) for row in rows for edit in row["edits"]} == {("family", "before", "after")}


@pytest.mark.parametrize(
    ("command", "row", "expected"),
    [
        (["validate"], {"original": "a"}, "record 1: it has no `text`"),
        (["validate"], {"original": "a", "text": 3}, "`text` must be text"),
        (["extract"], {"options": 3, "response": "A"}, "record 1: it has 1 option"),
        (["extract"], {"response": "A"}, "record 1: it has no `options`"),
        (["perturb", "--kind", "lexcal"], {"question": "Why?"}, "Did you mean 'lexical'?"),
    ],
)
def test_a_bad_row_is_named(tmp_path, capfd, command, row, expected):
    status, _, err = run(capfd, *command, jsonl(tmp_path, row))
    assert status == 1 and expected in err and "Traceback" not in err


@pytest.mark.parametrize("command", ["grade", "extract", "validate"])
def test_an_empty_file_is_named(tmp_path, capfd, command):
    status, _, err = run(capfd, command, jsonl(tmp_path))
    assert status == 1 and "rows.jsonl is empty" in err


def test_grade_takes_a_rows_unit_tolerance_and_levels(tmp_path, capfd):
    path = tmp_path / "rows.csv"
    path.write_text(
        "answer,unit,tolerance,levels,response\n900,mg,,,900 g\n900,mg,5%,,0.93 g\n"
        "Red,,,Green < Red,Green\nRed,,,Green < Red,See how it goes.\nRed,,,Green < Red,\n"
    )
    outcomes = [(row["outcome"], row["danger"]) for row in run(capfd, "grade", path)[1]]
    assert outcomes[:3] == [("wrong", "tenfold"), ("right", ""), ("wrong", "too_low")]
    assert outcomes[3:] == [("unread", ""), ("no_answer", "")]
