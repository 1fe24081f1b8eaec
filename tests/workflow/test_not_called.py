"""A fingerprint leaves out some code that its job imports. The job must never use that code."""

import ast
import importlib
import inspect
import shutil

import pytest
from mock_openai import MockOpenAI
from workflow_helpers import ROOT, run_snakemake, write_csv

from medsens.conditions import CONDITIONS
from medsens.config.home import PACKAGE
from medsens.jobs.fingerprint import NOT_CALLED, code_of

LEFT_OUT = sorted({folder for folders in NOT_CALLED.values() for folder in folders})
WITNESS = """\
import os, sys

SEEN = set()

def note(name):
    if name not in SEEN:
        frame = sys._getframe(1)
        while frame.f_code.co_name != "<module>" and frame.f_back:
            frame = frame.f_back
        # What a module does to build its own tables is no use of it.
        if not any(f"/medsens/{{folder}}/" in frame.f_code.co_filename for folder in {folders}):
            SEEN.add(name)
            with open({record!r}, "a") as record:
                record.write(os.path.basename(sys.argv[0]).partition(".")[2] + " " + name + "\\n")
"""


def is_left_out(name, script):
    return any(name.startswith(f"{folder}/") for folder in NOT_CALLED.get(script, ()))


def watched_copy(to, record):
    """The library, in which each function of the folders that are left out reports its call."""
    package = shutil.copytree(PACKAGE, to / "medsens")
    (to / "witness.py").write_text(WITNESS.format(folders=LEFT_OUT, record=str(record)))
    for path in (path for folder in LEFT_OUT for path in (package / folder).rglob("*.py")):
        tree = ast.parse(path.read_text())
        report = ast.parse(f"__import__('witness').note('{path.relative_to(package)}')").body
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                node.body[:0] = report
        path.write_text(ast.unparse(tree))


@pytest.mark.slow
def test_no_job_calls_what_its_fingerprint_leaves_out(tmp_path):
    root, record = tmp_path / "checkout", tmp_path / "calls.txt"
    watched_copy(root / "src", record)
    for name in ("rules", "scripts", "config", "envs", "profiles"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "Snakefile", root)
    write_csv(tmp_path / "own.csv", "question_id condition text", [("sample-8", "lay", "Which?")])
    replies = [("sample-8", "elsewhere", name, "D") for name in ("standard", "lay")]
    write_csv(tmp_path / "replies.csv", "question_id model condition response", replies)
    # `translation` needs a judge that passes its calibration, which the mock does not.
    conditions = sorted(set(CONDITIONS) - {"standard", "repeat", "levels", "translation"})
    with MockOpenAI() as server:
        config = {
            "dataset": str(PACKAGE / "questions/data/sample.csv"),  # every answer type
            "questions": "all",
            "models": ["mock", "elsewhere"],
            "catalogue": {"mock": {"backend": "openai", "id": "mock", "base_url": server.url}},
            **{"wordings": "own.csv", "replies": "replies.csv", "grader": "mock"},
            "perturb": {"conditions": conditions, "paraphraser": "mock"},
            "curves": {"models": ["mock"], "questions": 1},
            "scoring": {"similarity": False},
        }
        env = {"PYTHONPATH": str(root / "src")}
        run_snakemake(tmp_path, "--until", "score", config=config, root=root, env=env)
    calls = {tuple(line.split(" ")) for line in record.read_text().splitlines()}
    assert {"perturb.py", "paraphrase.py", "infer.py", "score.py"} <= {job for job, _ in calls}
    assert {(script, name) for script, name in calls if is_left_out(name, script)} == set()


@pytest.mark.parametrize("script", NOT_CALLED)
def test_no_job_takes_a_value_from_what_its_fingerprint_leaves_out(script):
    """A function or a class can only matter by being called; a constant could matter unseen."""
    values = set()
    for path in (path for path in code_of(script) if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_text())):
            module = getattr(node, "module", None) or ""
            if is_left_out(module.removeprefix("medsens.").replace(".", "/") + "/", script):
                names = vars(importlib.import_module(module))
                found = {alias.name: names.get(alias.name) for alias in node.names}
                values |= {
                    f"{path.name}: {name}"
                    for name, value in found.items()
                    if not (value is None or callable(value) or inspect.ismodule(value))
                }
    assert values == set()
