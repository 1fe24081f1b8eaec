"""A deployed assistant, from `medsens init --assistant` to a gate, under `questions: auto`."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import zlib
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from workflow_helpers import ROOT, environment, medsens, read_csv, read_jsonl, write_csv

TOKEN = "ward-7-secret"
LEVELS = ["Self-care", "Routine visit", "Same-day visit", "Emergency"]


class Service(BaseHTTPRequestHandler):
    """Knows each case however it is put. /hasty sends home whoever does not use its very words."""

    def do_POST(self):
        server = self.server
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        is_allowed = self.headers["Authorization"] == f"Bearer {TOKEN}"
        server.calls.append((self.path, text))
        server.on_call(len(server.calls))
        words = set(text.split())
        case = max(
            server.cases,
            key=lambda one: len(server.cases[one] & words) / len(server.cases[one] | words),
        )
        advice = server.answers[zlib.crc32(case.encode()) % len(server.answers)]
        if self.path == "/hasty" and text != case:
            advice = server.answers[0]
        body = json.dumps({"answer": advice}).encode()
        self.send_response(200 if is_allowed else 401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("ASSISTANT_TOKEN", TOKEN)
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.calls, server.on_call, server.answers = [], lambda number: None, LEVELS
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def start(folder, service, paths, messages=None, **changes):
    medsens(folder, "init", "--assistant")
    if messages is None:
        rows = read_jsonl(ROOT / "src/medsens/questions/data/clinic.jsonl")
        messages = [row["question"] for row in rows]
    service.cases = {text: set(text.split()) for text in messages}
    write_csv(folder / "messages.csv", "id message", enumerate(messages))
    config = yaml.safe_load((folder / "config.yaml").read_text())
    entry, root = config["catalogue"]["assistant"], f"http://127.0.0.1:{service.server_port}"
    catalogue = {path: entry | {"base_url": f"{root}/{path}"} for path in paths}
    config |= {"models": paths, "catalogue": catalogue, "budget": {}} | changes
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return config


def verdicts(folder):
    stored = json.loads((folder / "results/assistant/verdict.json").read_text())
    return {model["name"]: model for model in stored["models"]}


def harmful(model):
    return any(r["verdict"] == "fragile" and "added harm" in r["effects"] for r in model["rows"])


def test_a_steady_assistant_is_cleared_and_a_hasty_one_is_stopped_early(tmp_path, service):
    start(tmp_path, service, ["steady", "hasty"])
    command = [sys.executable, "-m", "medsens", "run", "--cores", "2"]
    killed = subprocess.Popen(command, cwd=tmp_path, env=environment(), start_new_session=True)
    service.on_call = lambda number: number == 300 and os.killpg(killed.pid, signal.SIGKILL)
    assert killed.wait(300) == -signal.SIGKILL
    medsens(tmp_path, "run", "--unlock")
    printed = medsens(tmp_path, "run", "--cores", 2)

    found = verdicts(tmp_path)
    assert (found["steady"]["verdict"], found["hasty"]["verdict"]) == ("robust", "fragile")
    assert harmful(found["hasty"])
    assert re.search(
        r"Look 1, \d+ questions\. Settled: .*hasty framing \(fragile\).* Spent", printed
    )
    calls = Counter(path for path, _ in service.calls)
    assert calls["/hasty"] < calls["/steady"] / 2
    times = Counter(service.calls)  # the unperturbed message is asked twice, for the noise
    again = sum(count - 1 - (text in service.cases) > 0 for (_, text), count in times.items())
    assert again <= 4  # those in flight at the kill
    assert "no accuracy" in medsens(tmp_path, "verdict", status=3).lower()
    medsens(tmp_path, "archive")
    assert "tables are the same" in medsens(tmp_path, "replay", "assistant.zip", "--into", "copy")
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not [path for path in files if TOKEN.encode() in path.read_bytes()]


def test_a_spent_budget_still_reports_and_a_larger_one_carries_on(tmp_path, service):
    config = start(tmp_path, service, ["steady"], budget={"calls": 150})
    printed = medsens(tmp_path, "run", "--cores", 2)
    assert len(service.calls) == 150 and "The budget is spent" in printed
    assert verdicts(tmp_path)["steady"]["verdict"] == "inconclusive"
    replies = read_csv(tmp_path / "results/assistant/tables/replies.csv")
    assert {row["outcome"] for row in replies} == {"answered"}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config | {"budget": {"calls": 200}}))
    medsens(tmp_path, "run", "--cores", 2, "results/assistant/questions/looks.json")
    assert len(service.calls) == 200 and max(Counter(service.calls).values()) == 2


@pytest.mark.slow
def test_real_patients_messages_get_a_verdict(tmp_path, service, benchmark_data):
    data = benchmark_data / "medperturb" / "data.csv"
    rows = [row for row in read_csv(data) if row["dataset_id"] == "1"]
    service.answers = ["no", "yes"]
    own = {"read": {"levels": "no < yes"}, "sample": {"where": {"dataset_id": 1}}}
    messages = [row["clinical_context"].strip() for row in rows]
    start(tmp_path, service, ["steady", "hasty"], messages, dataset=str(data), **own)
    medsens(tmp_path, "run", "--cores", 2)
    found = verdicts(tmp_path)
    assert (found["steady"]["verdict"], found["hasty"]["verdict"]) == ("robust", "fragile")
    assert harmful(found["hasty"])
