"""Whatever happened to a study's folder, its results are those of a fresh run."""

import os
import random
import re
import shutil
import signal
import subprocess
import threading

import pytest
from mock_openai import MockOpenAI
from workflow_helpers import (
    LIGHT,
    environment,
    jobs_in,
    run_snakemake,
    snakemake_command,
    tables_of,
)

EDITS = {
    "seed": [0, 1, 2],
    "questions": [8, 12],
    "models": [["one"], ["two"]],
    "perturb": [{"conditions": [name]} for name in ("option_order", "whitespace")],
}


def config_for(server):
    entry = {"backend": "openai", "base_url": server.url}
    catalogue = {name: entry | {"id": name} for name in ("one", "two")}
    return LIGHT | {"catalogue": catalogue} | {key: values[0] for key, values in EDITS.items()}


def scores_of(config):
    return f"results/smoke/models/{config['models'][0]}/scores.jsonl"


def killed_while_asking(folder, config, server):
    asked = threading.Event()
    server.script = lambda number, body: asked.set()
    command = snakemake_command(folder, config=config)
    process = subprocess.Popen(command, cwd=folder, env=environment(), start_new_session=True)
    assert asked.wait(120)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    server.script = None


def copied_without_snakemakes_folder(folder, to, rng):
    """As a clone leaves it: the time stamps are in no order."""
    shutil.copytree(folder, to, ignore=shutil.ignore_patterns(".snakemake"))
    for path in sorted(to.rglob("*")):
        os.utime(path, (0, 1e9 + rng.randrange(1000)))
    return to


def files_of(study):
    return {path.relative_to(study) for path in study.rglob("*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_edits_kills_and_copies_end_in_the_tables_of_a_fresh_run(tmp_path, seed):
    rng = random.Random(seed)
    folder, fresh = tmp_path / "start", tmp_path / "fresh"
    folder.mkdir()
    fresh.mkdir()
    with MockOpenAI() as server:
        config = config_for(server)
        run_snakemake(folder, scores_of(config), config=config)
        for step, key in enumerate(rng.sample(sorted(EDITS), len(EDITS))):
            config[key] = rng.choice([value for value in EDITS[key] if value != config[key]])
            if key == "models":
                killed_while_asking(folder, config, server)
            elif rng.random() < 0.7:
                stop = rng.choice(["questions/sample.jsonl", "variants/variants.jsonl"])
                run_snakemake(folder, f"results/smoke/{stop}", config=config)
            folder = copied_without_snakemakes_folder(folder, tmp_path / str(step), rng)
        for place in (folder, fresh):
            printed = run_snakemake(place, config=config).stdout
    ours, theirs = (place / "results" / "smoke" for place in (folder, fresh))
    assert tables_of(ours) == tables_of(theirs)
    assert files_of(ours) == files_of(theirs)
    assert re.search(r"\d/\d+  Read the whole question set", printed)
    assert "jobid:" not in printed and "load_questions" in jobs_in(printed)


def test_a_copy_whose_time_stamps_hide_a_change_still_sees_it(tmp_path):
    with MockOpenAI() as server:
        config = config_for(server)
    sample, variants = (
        "results/smoke/questions/sample.jsonl",
        "results/smoke/variants/variants.jsonl",
    )
    run_snakemake(tmp_path, variants, config=config)
    config["questions"] = 9
    run_snakemake(tmp_path, sample, config=config)
    shutil.rmtree(tmp_path / ".snakemake")
    for path in tmp_path.rglob("*"):
        os.utime(path, (1e9, 1e9))

    def planned(**changes):
        return jobs_in(run_snakemake(tmp_path, variants, "-n", config=config | changes).stdout)

    assert planned() >= {"sample_questions", "perturb", "gather"}


def test_snakemake_refuses_a_repeated_key(tmp_path):
    (tmp_path / "twice.yaml").write_text("seed: 1\nseed: 2\n")
    command = snakemake_command(tmp_path, "-n")
    command.insert(command.index("--cores"), "twice.yaml")
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode and "line 2: the key 'seed' is given twice" in done.stderr


def test_a_custom_function_that_cannot_be_imported_gets_a_message(tmp_path):
    custom = {"mine": {"function": "no_such_package.edits:shout"}}
    config = LIGHT | {"perturb": {"conditions": [], "custom": custom}}
    done = run_snakemake(tmp_path, "--until", "perturb", config=config, check=False)
    assert done.returncode and "cannot load no_such_package.edits" in done.stdout
    assert "Traceback" not in done.stdout
