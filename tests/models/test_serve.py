"""`serve`, with the mock as the server. test_ollama.py has a real one, and SLURM."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from backend_helpers import prompts
from services import wait_until

from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models import open_model, serve

SERVER = """
import os, signal, subprocess, sys, time
sys.path.insert(0, {tests!r})
from mock_openai import MockOpenAI
signal.signal(signal.SIGTERM, signal.SIG_IGN)
worker = subprocess.Popen(["sleep", "600"])
print(os.getpid(), worker.pid, file=open({pids!r}, "a"), flush=True)
def reply(text):
    if text == "Question 3":
        print("CUDA out of memory", flush=True)
        os._exit(7)
with MockOpenAI(port=int(sys.argv[1])) as server:
    server.reply = reply
    time.sleep(600)
"""


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setattr(serve, "_GRACE", 0.2)
    (tmp_path / "pids").touch()
    code = SERVER.format(tests=str(Path(__file__).parents[1]), pids=str(tmp_path / "pids"))
    (tmp_path / "server.py").write_text(code)
    command = f"{sys.executable} {tmp_path}/server.py {{{{port}}}}"
    return ModelSpec(backend="openai", id="mock", serve=command, concurrency=1)


def started(folder):
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def assert_all_end(pids):
    def running():
        return [p for p in psutil.process_iter(["status"]) if p.pid in pids]

    wait_until(
        lambda: all(p.info["status"] == "zombie" for p in running()), "the server to end", 30
    )


@pytest.mark.parametrize("backend", ["openai", "ollama"])
def test_only_a_job_with_prompts_to_ask_starts_a_server(spec, tmp_path, monkeypatch, backend):
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    spec = spec.model_copy(update={"backend": backend})
    for count, starts, calls in [(2, 1, 2), (2, 1, 0), (3, 2, 1)]:
        with open_model(spec, tmp_path) as model:
            model.backend.probe()
            assert all(reply.text for reply in model.ask(prompts(count)))
        assert (len(started(tmp_path)), model.calls) == (2 * starts, calls)
    assert_all_end(started(tmp_path))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "ended with status 7.*\nCUDA out of memory"),
        ({"serve": "echo No such weights; exit 3"}, "ended with status 3.*\nNo such weights"),
        ({"serve": "echo Loading; sleep 600", "serve_timeout": 1}, "within 1 s.*\nLoading"),
    ],
)
def test_a_server_that_fails_gives_its_last_lines(spec, tmp_path, settings, message):
    with (
        pytest.raises(MedsensError, match=message),
        open_model(spec.model_copy(update=settings), tmp_path) as model,
    ):
        model.ask(prompts(5))
    assert model.calls == (0 if settings else 3)
    assert_all_end(started(tmp_path))


def test_a_job_that_is_killed_leaves_no_server(spec, tmp_path):
    job = (
        "import sys, time; from medsens.config import ModelSpec\n"
        "from medsens.models import open_backend\n"
        "backend = open_backend(ModelSpec(backend='openai', id='mock', serve=sys.argv[1]))\n"
        "backend.start(); print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", job, spec.serve], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.kill()
    assert len(started(tmp_path)) == 2
    assert_all_end(started(tmp_path))
