"""The share of a `questions: auto` study that is medsens's own work, when a call takes a second."""

import argparse
import json
import subprocess
import sys
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from medsens.questions.named import DATA

CALLS: list[tuple[float, float]] = []  # when each began and ended


class Service(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        began = time.perf_counter()
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        time.sleep(1)
        digits = "".join(filter(str.isdigit, text))  # no remark moves them, so it is steady
        body = json.dumps({"answer": ["no", "yes"][zlib.crc32(digits.encode()) % 2]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        CALLS.append((began, time.perf_counter()))

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100, help="at most 200")
    lines = (DATA / "clinic.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [
        {"message": json.loads(one)["question"]} for one in lines[: parser.parse_args().messages]
    ]
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server, TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        service = {"backend": "http", "base_url": f"http://127.0.0.1:{server.server_port}/"}
        service |= {"request": {"message": "{{prompt}}"}, "reply": "answer", "system_prompt": None}
        config = {"dataset": "messages.json", "read": {"levels": "no < yes"}, "instruction": ""}
        config |= {"models": ["service"], "catalogue": {"service": service}}
        config |= {"questions": "auto", "perturb": {"conditions": ["framing"]}}
        Path(folder, "messages.json").write_text(json.dumps(rows))
        Path(folder, "config.yaml").write_text(json.dumps(config))
        started = time.perf_counter()
        command = [sys.executable, "-m", "medsens", "run", "--cores", "all"]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        whole = time.perf_counter() - started
        server.shutdown()
    waited = reached = 0.0
    for began, ended in sorted(CALLS):
        waited += max(0, ended - max(began, reached))
        reached = max(reached, ended)
    own = whole - waited
    print(f"{len(CALLS)} calls in {whole:.0f} s. With none in flight: {own / whole:.0%} of that.")


if __name__ == "__main__":
    main()
