"""The inference rules alone, run by Snakemake on prompts that the test supplies."""

import json
import os
import re
import signal
import subprocess
import threading
from contextlib import chdir, contextmanager

import pytest
from backend_helpers import KEY, prompts
from services import wait_until
from workflow_helpers import (
    SMALL_SCORING,
    environment,
    jobs_in,
    read_jsonl,
    run_snakemake,
    snakemake_command,
)

from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.budget import spending
from medsens.models.runs import RunRecord, merge_runs, shard_of
from medsens.records import write_records

MODELS = "results/smoke/models"


def inference(folder, count, **catalogue):
    """The arguments and the config of a run that starts from these models' prompts."""
    for name in catalogue:
        write_records(folder / MODELS / name / "prompts.jsonl", prompts(count))
    targets = [f"{MODELS}/{name}/replies.jsonl" for name in catalogue]
    args = (*targets, "--allowed-rules", "infer_served", "export_requests", "export_prompts")
    return args, {"models": list(catalogue), "catalogue": catalogue}


@contextmanager
def started(folder, *args, config):
    """A run in a process group of its own, which is killed if it outlasts the block."""
    with open(folder / "started.log", "w") as log:
        run = subprocess.Popen(
            snakemake_command(folder, *args, config=config),
            **{"cwd": folder, "env": environment(), "stdout": log, "stderr": log},
            start_new_session=True,
            # A shell that starts the tests in the background has them ignore SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield run
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
            run.wait()


@contextmanager
def killed_after(folder, *args, config):
    with started(folder, *args, config=config) as run:
        yield run
        assert run.poll() is None, (folder / "started.log").read_text()[-3000:]


def stored_replies(folder):
    return sum(f.read_bytes().count(b'{"key"') for f in folder.glob("cache/replies/*/*/*.jsonl"))


def test_after_sigkill_only_the_calls_in_flight_are_repeated(tmp_path, server):
    spec = {"backend": "openai", "id": "mock", "base_url": server.url, "concurrency": 3}
    args, config = inference(tmp_path, 20, mock=spec)
    server.script = lambda number, body: number > 8 and server.closing.wait() and None
    with killed_after(tmp_path, *args, config=config) as run:
        wait_until(lambda: server.calls == 8 + 3 or run.poll(), "three calls to hang")
    server.script = None
    run_snakemake(tmp_path, *args, "--nolock", config=config)
    assert server.calls == 20 + 3
    assert len(read_jsonl(tmp_path / MODELS / "mock" / "replies.jsonl")) == 20
    record = json.loads((tmp_path / MODELS / "mock" / "run.json").read_text())
    assert (record["calls"], record["cache_hits"]) == (12, 8)
    ledger = Config(study="smoke", **config)
    with chdir(tmp_path):
        assert spending(ledger)["mock"].calls == server.calls


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["Ctrl-C", "SIGTERM to Snakemake alone"],
)
def test_on_a_signal_no_call_starts_and_those_in_flight_are_stored(tmp_path, server, send, number):
    spec = {"backend": "openai", "id": "mock", "base_url": server.url, "concurrency": 3}
    args, config = inference(tmp_path, 40, mock=spec)
    answer = threading.Event()
    server.script = lambda number, body: number > 8 and answer.wait(120) and None
    log = tmp_path / "results/smoke/logs/infer/mock.log"
    with started(tmp_path, *args, config=config) as run:
        wait_until(lambda: server.calls == 8 + 3 or run.poll(), "three calls to hang")
        send(run.pid, number)
        wait_until(lambda: "stopping after 3 calls" in log.read_text(), "the job to notice")
        answer.set()
        assert run.wait(120) != 0
    assert server.calls == stored_replies(tmp_path) == 11
    assert not list(tmp_path.glob(".snakemake/locks/*"))


@pytest.mark.slow
def test_a_killed_float32_study_ends_with_the_tables_of_an_unbroken_one(tmp_path):
    model = {"dtype": "float32", "max_new_tokens": 16, "batch_size": 2}
    config = {
        "questions": 4,
        "models": ["smollm2-135m"],
        "perturb": {"conditions": ["option_order", "whitespace", "irrelevant"]},
        "curves": {"models": []},
        "scoring": SMALL_SCORING,
        "catalogue": {"smollm2-135m": model},
    }
    study = tmp_path / "results" / "smoke"
    record = study / "models" / "smollm2-135m" / "run.json"

    def tables():
        return {path.name: path.read_text() for path in (study / "tables").iterdir()}

    with killed_after(tmp_path, config=config) as run:
        wait_until(lambda: stored_replies(tmp_path) >= 3 or run.poll(), "some replies", 900)
    kept = stored_replies(tmp_path)
    run_snakemake(tmp_path, "--nolock", config=config)
    resumed, calls = tables(), json.loads(record.read_text())["calls"]

    run_snakemake(tmp_path, "--unlock", config=config)
    run_snakemake(tmp_path, "--forcerun", "infer", config=config | {"cache_dir": "empty"})
    assert 0 < calls == json.loads(record.read_text())["calls"] - kept
    assert "table4.csv" in resumed and resumed == tables()


@pytest.mark.parametrize(("own", "spins"), [({}, "3000"), ({"OMP_WAIT_POLICY": "PASSIVE"}, "None")])
def test_a_jobs_threads_spin_briefly_unless_the_user_chose(tmp_path, monkeypatch, own, spins):
    for name in ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "spy.py").write_text("import os\nask = lambda _: str(os.getenv('GOMP_SPINCOUNT'))")
    args, config = inference(tmp_path, 1, spy={"backend": "python", "id": "spy.py:ask"})
    run_snakemake(tmp_path, *args, config=config, env=own)
    assert read_jsonl(tmp_path / MODELS / "spy" / "replies.jsonl")[0]["text"] == spins


def test_models_that_share_this_machines_gpu_take_turns(tmp_path, server):
    spec = {"backend": "ollama", "id": "mock", "base_url": server.root}
    args, config = inference(tmp_path, 1, first=spec, second=spec | {"max_new_tokens": 9})
    output = run_snakemake(tmp_path, *args, "--verbose", config=config).stdout
    events = re.findall(r"^(localrule|Finished)\b.*infer_served", output, re.MULTILINE)
    assert events == ["localrule", "Finished"] * 2


def test_a_bad_key_stops_the_run_before_any_call_and_is_written_nowhere(tmp_path, server):
    server.key = KEY
    spec = {"backend": "openai", "id": "mock", "base_url": server.url}
    args, config = inference(tmp_path, 2, fine=spec, other=spec | {"api_key_env": "OTHER_KEY"})
    keys = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.url, "OTHER_KEY": KEY[:-1]}

    checked = run_snakemake(tmp_path, *args, config=config, env=keys, check=False)
    assert checked.returncode and "other: The server refused the key" in checked.stdout
    assert server.calls == 0

    flags = ("--no-hooks", "--keep-going")
    unchecked = run_snakemake(tmp_path, *args, *flags, config=config, env=keys, check=False)
    assert "refused the key" in (tmp_path / "results/smoke/logs/infer/other.log").read_text()
    assert server.calls == 2
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    shown = (checked.stdout + unchecked.stdout).encode()
    assert not any(KEY[8:-1].encode() in data for data in [shown, *written])


def test_prompts_are_exported_and_replies_from_elsewhere_are_read(tmp_path):
    args, config = inference(tmp_path, 3, taped={"backend": "recorded", "id": "answers.jsonl"})
    run_snakemake(tmp_path, "export_prompts", *args[1:], config=config)
    rows = [
        json.dumps({"id": request["id"], "response": request["messages"][-1]["content"]})
        for request in read_jsonl(tmp_path / MODELS / "taped" / "requests.jsonl")
    ]
    (tmp_path / "answers.jsonl").write_text("\n".join(reversed(rows)))
    run_snakemake(tmp_path, *args, config=config)
    replies = read_jsonl(tmp_path / MODELS / "taped" / "replies.jsonl")
    assert [reply["text"] for reply in replies] == ["Question 0", "Question 1", "Question 2"]

    (tmp_path / "answers.jsonl").write_text("\n".join(rows).replace("Question", "Answer"))
    planned = run_snakemake(tmp_path, *args, "--dry-run", config=config)
    assert jobs_in(planned.stdout) == {"infer_served:taped"}


def test_shards_share_out_every_prompt_and_keep_equal_ones_together():
    batch = prompts(60) * 2
    shards = [[prompt.id for prompt in shard_of(batch, number, 3)] for number in range(3)]
    assert sorted(sum(shards, [])) == sorted(prompt.id for prompt in batch)
    assert all(len(shard) == 2 * len(set(shard)) > 20 for shard in shards)


def test_shards_that_ran_in_different_dtypes_are_not_merged():
    def run(dtype, gpu):
        names = {"id": "m", "backend": "transformers", "revision": "1", "dtype": dtype}
        counts = {"calls": 2, "cache_hits": 1, "seconds": 3}
        return RunRecord(**names, **counts, identity={"dtype": dtype}, hardware=[{"gpus": [gpu]}])

    merged = merge_runs([run("bfloat16", "A100"), run("bfloat16", "H100")])
    assert (merged.calls, merged.seconds, len(merged.hardware)) == (4, 6, 2)
    with pytest.raises(MedsensError, match="different settings: dtype"):
        merge_runs([run("bfloat16", "A100"), run("float16", "V100")])


def test_several_cards_are_on_one_node_and_their_name_may_have_a_hyphen(tmp_path):
    served = {"backend": "openai", "id": "m", "serve": "true"}
    asked = {
        "plain": {"gpu": 2, "gpu_model": "a100"},
        "named": {"gpu": 2, "gpu_model": "a100-80gb", "slurm_extra": "--exclusive"},
        "gres": {"gres": "gpu:h100-sxm:4"},
    }
    catalogue = {name: served | {"resources": own} for name, own in asked.items()}
    args, config = inference(tmp_path, 1, **catalogue)
    output = run_snakemake(tmp_path, *args, "infer", "--dry-run", config=config).stdout
    lines = dict(re.findall(r"wildcards: model=(\w+)\n(?:.*\n)?    resources: (.*)", output))
    kept = re.compile("(gpu|gpu_model|gres|nodes|slurm_extra)=")
    assert {name: set(filter(kept.match, line.split(", "))) for name, line in lines.items()} == {
        "plain": {"nodes=1", "gpu=2", "gpu_model=a100"},
        "named": {"nodes=1", "slurm_extra=--exclusive -G a100-80gb:2"},
        "gres": {"nodes=1", "slurm_extra=-G h100-sxm:4"},
    }
