"""Each side of a comparison runs in a process of its own, and answers one request at a time.

This file is imported in both environments, so it must not import medsens.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import psutil

HERE = Path(__file__).resolve().parent
_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS")
_QUIET = {"TRANSFORMERS_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


class Worker:
    def __init__(self, python: str | Path, script: str, threads: int) -> None:
        self._script = script
        self._process = subprocess.Popen(
            [python, HERE / script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=_QUIET | dict(os.environ) | dict.fromkeys(_THREADS, str(threads)),
        )

    def ask(self, function: str, **arguments: Any) -> Any:
        print(json.dumps([function, arguments]), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            raise SystemExit(f"{self._script} stopped in {function}; its error is above.")
        return json.loads(answer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()


def serve(*functions: Callable[..., Any]) -> None:
    by_name = {function.__name__: function for function in functions}
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what libraries print must not pass for an answer
    for line in sys.stdin:
        name, arguments = json.loads(line)
        print(json.dumps(by_name[name](**arguments)), file=answers, flush=True)


def timed(work: Callable[[], Any], server: int | None = None) -> dict[str, Any]:
    """The work's result and time, and the largest resident memory meanwhile.

    Memory and processor time are those of this process, or of the `server` with that id.
    """
    first, finished = psutil.Process(server), threading.Event()
    processes = [first, *first.children(recursive=True)] if server else [first]

    def size() -> int:
        return sum(process.memory_info().rss for process in processes)

    def cpu_time() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    def watch() -> None:
        while not finished.wait(0.05):
            sizes.append(size())

    sizes = [size()]
    threading.Thread(target=watch, daemon=True).start()
    started, cpu_started = time.perf_counter(), cpu_time()
    try:
        result = work()
    finally:
        finished.set()
    return {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": cpu_time() - cpu_started,
        "peak_gb": max(sizes) / 1e9,
        "result": result,
    }
