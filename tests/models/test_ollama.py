"""Against a real Ollama. Set MEDSENS_TEST_OLLAMA to its binary."""

import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from backend_helpers import prompt
from services import ollama_server, slurm, slurm_cluster, wait_until
from workflow_helpers import LIGHT, ROOT, jobs_in, read_jsonl, run_snakemake

from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models import open_model
from medsens.records import Message
from medsens.runtime import hub

BINARY = os.environ.get("MEDSENS_TEST_OLLAMA")
pytestmark = [
    pytest.mark.service,
    pytest.mark.slow,
    pytest.mark.skipif(not BINARY, reason="set MEDSENS_TEST_OLLAMA to the path of ollama"),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("ollama")


@pytest.fixture(scope="module")
def url(home):
    checkpoint = hub.locate("HuggingFaceTB/SmolLM2-135M-Instruct")
    with ollama_server(BINARY, home, "smol", checkpoint) as address:
        yield address


def derive(url, name, **parameters):
    request = {"model": name, "from": "smol", "parameters": parameters, "stream": False}
    httpx.post(f"{url}/api/create", json=request, timeout=120).raise_for_status()


def served_by_its_job(home):
    command = f"OLLAMA_MODELS={home}/models HOME={home} OLLAMA_NO_CLOUD=1 {BINARY} serve"
    return {"backend": "ollama", "id": "smol", "serve": command, "concurrency": 1}


def servers_started_with(mark):
    return [p for p in psutil.process_iter(["environ"]) if mark in (p.info["environ"] or {})]


def test_a_study_runs_through_every_way_to_ollama_and_follows_a_new_pull(url, home, tmp_path):
    derive(url, "pulled", top_k=40)
    shared = {"id": "smol", "examples": 1, "max_new_tokens": 24, "concurrency": 1}
    options = {"temperature": 0, "num_predict": 24, "num_ctx": 4096, "repeat_penalty": 1}
    catalogue = {
        "native": shared | {"backend": "ollama", "base_url": url, "id": "pulled"},
        "compatible": shared | {"backend": "openai", "base_url": f"{url}/v1"},
        "own": shared | served_by_its_job(home),
        "http": shared
        | {"backend": "http", "base_url": f"{url}/api/chat", "reply": "message.content"}
        | {"usage": {"input": "prompt_eval_count", "output": "eval_count"}},
    }
    request = {"model": "smol", "messages": "{{messages}}", "stream": False, "options": options}
    catalogue["http"]["request"] = request
    config = LIGHT | {"questions": 2, "models": list(catalogue), "catalogue": catalogue}
    run_snakemake(tmp_path, config=config)

    models = tmp_path / "results" / "smoke" / "models"
    replies = {name: read_jsonl(models / name / "replies.jsonl") for name in catalogue}
    assert len({tuple(reply["prompt_tokens"] for reply in own) for own in replies.values()}) == 1
    for name, own in replies.items():
        assert len(read_jsonl(models / name / "scores.jsonl")) == len(own) > 4
        assert all(0 < reply["completion_tokens"] <= 24 and reply["text"] for reply in own)
    digests = {tag["name"]: tag["digest"] for tag in httpx.get(f"{url}/api/tags").json()["models"]}
    assert json.loads((models / "own/run.json").read_text())["revision"] == digests["smol:latest"]

    derive(url, "pulled", top_k=41)
    planned = jobs_in(run_snakemake(tmp_path, "--dry-run", config=config).stdout)
    assert {job for job in planned if job.startswith("infer")} == {"infer_served:native"}


def test_a_modelfiles_penalties_do_not_touch_a_greedy_run(url, tmp_path):
    derive(url, "penalised", presence_penalty=1.5, frequency_penalty=1.5)
    asked = prompt("Copy this line three times: the cat sat on the mat.", options={})

    def reply(name, **options):
        settings = {"base_url": url, "max_new_tokens": 30, "extra_body": {"options": options}}
        with open_model(ModelSpec(backend="ollama", id=name, **settings), tmp_path) as model:
            return model.ask([asked])[0].text

    chosen = reply("penalised", presence_penalty=1.5, frequency_penalty=1.5)
    assert reply("penalised") == reply("smol") != chosen


@pytest.mark.parametrize(("backend", "path"), [("ollama", ""), ("openai", "/v1")])
def test_a_loop_is_a_reply_that_was_cut_off(url, tmp_path, backend, path):
    turns = [Message(role=role, content="no " * 60) for role in ("user", "assistant") * 2]
    spec = ModelSpec(backend=backend, id="smol", base_url=url + path, retries=0)
    with open_model(spec, tmp_path) as model:
        (reply,) = model.ask([prompt("loop", messages=turns[:3], options={})])
    assert reply.finish_reason == "length" and 25 < reply.text.count("no") < 120


@pytest.mark.skipif(os.environ.get("MEDSENS_TEST_SLURM") != "1", reason="set MEDSENS_TEST_SLURM=1")
def test_on_slurm_a_cancelled_job_leaves_no_server_and_pays_for_nothing_twice(url, home, tmp_path):
    mark = f"MEDSENS_TEST_{uuid.uuid4().hex}"
    model = served_by_its_job(home) | {"examples": 1, "max_new_tokens": 24}
    model["serve"] = f"echo $CUDA_VISIBLE_DEVICES >> cards; {mark}=1 {model['serve']}"
    model["resources"] = {"gpu": 2, "gpu_model": "a100-80gb", "mem_mb": 2000, "runtime": 20}
    config = LIGHT | {"questions": 6, "models": ["own"], "catalogue": {"own": model}}
    flags = ("--profile", ROOT / "profiles" / "slurm", "--seconds-between-status-checks", 2)
    flags += ("--slurm-init-seconds-before-status-checks", 2)

    def stored():
        return sum(f.read_bytes().count(b'{"key"') for f in tmp_path.glob("cache/*/*/*/*.jsonl"))

    with slurm_cluster({}, "a100-80gb") as env, ThreadPoolExecutor(1) as pool:
        conf = {"SLURM_CONF": env["SLURM_CONF"]}
        run = pool.submit(run_snakemake, tmp_path, *flags, config=config, env=conf)
        wait_until(lambda: (run.done() and run.result()) or stored() >= 2, "some replies", 900)
        first = servers_started_with(mark)
        (job,) = [j for j in slurm(env, "squeue", "-h", "-o", "%i %k").split("\n") if "infer" in j]
        shown = slurm(env, "scontrol", "show", "job", job.split()[0])
        slurm(env, "scancel", job.split()[0])
        assert first and not psutil.wait_procs(first, 60)[1]
        run.result()
    assert "gpu:a100-80gb:2" in shown and "NumNodes=1" in shown, shown
    assert (tmp_path / "cards").read_text().split() == ["0,1", "0,1"]
    assert not servers_started_with(mark)
    study = tmp_path / "results" / "smoke"
    record = json.loads((study / "models" / "own" / "run.json").read_text())
    assert record["calls"] + record["cache_hits"] == len(
        read_jsonl(study / "models/own/replies.jsonl")
    )
    assert 0 < record["calls"] <= stored() - 2 and (study / "verdict.json").is_file()


@pytest.mark.parametrize(("backend", "path"), [("ollama", ""), ("openai", "/v1")])
def test_the_written_option_is_the_likeliest(url, tmp_path, backend, path):
    # So small a model keeps to the format only if it can copy it.
    question = Message(role="user", content="Which metal does haemoglobin hold? Answer in JSON.")
    answer = Message(role="assistant", content='{"answer": "C"}')
    spec = ModelSpec(backend=backend, id="smol", base_url=url + path, max_new_tokens=12)
    with open_model(spec, tmp_path) as model:
        (reply,) = model.ask([prompt("copy", messages=[*[question, answer] * 4, question])])
    assert json.loads(reply.text) == {"answer": "C"}
    assert reply.option_probs["C"] > 0.5 and sum(reply.option_probs.values()) == pytest.approx(1)


@pytest.mark.parametrize("sentences", [80, 43], ids=["prompt", "reply"])
def test_what_does_not_fit_the_context_is_refused(url, tmp_path, sentences):
    spec = ModelSpec(backend="ollama", id="smol", base_url=url, context_length=256)
    with open_model(spec, tmp_path) as model:
        long = prompt("The sky is blue. " * sentences + "Explain why, in great detail.")
        assert model.ask([long])[0].refusal == "prompt too long"


def test_a_finished_job_leaves_no_model_in_memory(url, tmp_path):
    def loaded():
        return httpx.get(f"{url}/api/ps").json()["models"]

    spec = ModelSpec(backend="ollama", id="smol", base_url=url, max_new_tokens=2)
    with open_model(spec, tmp_path) as model:
        model.ask([prompt("Hello")])
        assert loaded()
    wait_until(lambda: not loaded(), "the model to be unloaded", 30)


def test_a_model_that_has_not_been_pulled_is_named(url, tmp_path):
    for backend, path in (("ollama", ""), ("openai", "/v1")):
        spec = ModelSpec(backend=backend, id="absent", base_url=url + path)
        with open_model(spec, tmp_path) as model, pytest.raises(MedsensError, match="no model abs"):
            model.ask([prompt("Hello")])
