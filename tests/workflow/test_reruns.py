"""The exact jobs and model calls that follow each kind of change.

The tests share one finished study, run from a copy of the checkout whose code they can edit.
"""

import copy
import os
import shutil
from contextlib import contextmanager

import pytest
from mock_openai import MockOpenAI
from tiny_models import save_bert
from workflow_helpers import ROOT, SMALL_SCORING, jobs_in, read_jsonl, run_snakemake

FINAL = {"analyse", "write_verdict", "write_manifest", "write_report"}
REPLIES = [f"results/smoke/models/{model}/replies.jsonl" for model in ("one", "two")]


def own_jobs(model):
    return {f"{rule}:{model}" for rule in ("build_prompts", "infer_served", "score")}


class Project:
    def __init__(self, folder, server):
        self.folder, self.root, self.server = folder, folder / "checkout", server
        for name in ("src", "rules", "scripts", "config", "envs", "profiles"):
            shutil.copytree(ROOT / name, self.root / name)
        shutil.copy(ROOT / "Snakefile", self.root)
        entry = {"backend": "openai", "base_url": server.url}
        self.config = {
            "questions": 6,
            "models": ["one", "two"],
            "catalogue": {name: entry | {"id": name} for name in ("one", "two", "three")},
            "scoring": SMALL_SCORING,
        }

    def run(self, *args, models=None, one=None, **changes):
        config = copy.deepcopy(self.config) | changes
        config["models"] = models or config["models"]
        config["catalogue"]["one"] |= one or {}
        env = {"PYTHONPATH": str(self.root / "src")}
        return jobs_in(
            run_snakemake(self.folder, *args, config=config, root=self.root, env=env).stdout
        )

    def plan(self, *args, **changes):
        return self.run("--dry-run", *args, **changes)

    @contextmanager
    def edited(self, name, addition="# edited\n"):
        path = self.root / "src" / "medsens" / name
        before = path.read_text()
        path.write_text(before + addition)
        try:
            yield
        finally:
            path.write_text(before)

    def forked(self, folder):
        """The same study elsewhere, for a test that really runs a change."""
        fork = copy.copy(self)
        fork.folder = folder
        for name in ("results", "cache", ".snakemake"):
            shutil.copytree(self.folder / name, folder / name)
        return fork


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with MockOpenAI() as server:
        project = Project(tmp_path_factory.mktemp("reruns"), server)
        assert project.run() >= FINAL | own_jobs("one") | own_jobs("two")
        yield project


def test_adding_a_model_touches_only_that_model(project):
    assert project.plan(models=["three", "one", "two"]) == own_jobs("three") | FINAL


def test_editing_a_model_touches_only_that_model(project):
    assert project.plan(one={"examples": 1}) == own_jobs("one") | FINAL
    assert project.plan(one={"max_new_tokens": 9}) == {"infer_served:one", "score:one"} | FINAL
    assert project.plan(one={"label": "First"}) == FINAL


def test_removing_a_model_touches_only_the_final_outputs(project):
    assert project.plan(models=["two"]) == FINAL


def test_editing_a_metric_or_the_reader_runs_no_inference(project):
    with project.edited("analysis/intervals.py"):
        assert project.plan() == FINAL
    with project.edited("answers/reader/__init__.py"):
        assert project.plan() == {"score:one", "score:two"} | FINAL


def test_operational_settings_and_a_reinstall_run_nothing(project):
    for path in project.root.rglob("*"):
        os.utime(path)
    operational = {"concurrency": 1, "resources": {"slurm_partition": "other"}}
    assert project.plan("--default-resources", "slurm_partition=long", one=operational) == set()


def test_a_local_models_batch_size_runs_nothing(project, tmp_path):
    fork = project.forked(tmp_path)
    target = "results/smoke/models/local/replies.jsonl"
    weights = str(save_bert(tmp_path / "weights", max_position_embeddings=2048))

    def settings(**entry):
        catalogue = project.config["catalogue"] | {"local": {"id": weights, **entry}}
        return {"models": ["local"], "catalogue": catalogue}

    assert fork.run(target, **settings()) == {"build_prompts:local", "infer:local"}
    operational = settings(batch_size=3, resources={"slurm_partition": "other"})
    assert fork.plan(target, **operational) == set()
    assert fork.plan(target, **settings(dtype="float32")) == {"infer:local"}


def test_twenty_more_questions_cost_only_their_own_calls(project, tmp_path):
    fork = project.forked(tmp_path)
    before = len(project.server.requests)
    fork.run(*REPLIES, questions=26)
    study = tmp_path / "results" / "smoke"
    new = {question["id"] for question in read_jsonl(study / "questions" / "sample.jsonl")[6:]}
    prompts = read_jsonl(study / "models" / "one" / "prompts.jsonl")
    wanted = {
        (p["messages"][-1]["content"], p["repeat"]) for p in prompts if p["question_id"] in new
    }
    asked = [request["messages"][-1]["content"] for request in project.server.requests[before:]]
    assert len(new) == 20
    assert sorted(asked) == sorted(2 * [text for text, _ in wanted])


def test_an_edit_to_perturbation_code_takes_effect(project, tmp_path):
    fork = project.forked(tmp_path)
    variants = "results/smoke/variants/variants.jsonl"

    def conditions():
        return {variant["condition"] for variant in read_jsonl(tmp_path / variants)}

    assert "lexical" in conditions()
    with project.edited("perturb/draws.py", "\nlexical_rewrites = lambda *args: []\n"):
        assert fork.run(variants) == {"perturb", "gather"}
    assert "lexical" not in conditions()


def test_an_error_message_or_a_table_reruns_no_earlier_stage(project):
    with project.edited("errors.py"), project.edited("runtime/hub.py"):
        assert project.plan() == set()
    with project.edited("report/table_files.py"):
        assert project.plan() == FINAL
