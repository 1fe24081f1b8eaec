"""The benchmark's own arithmetic. `make bench` runs the rest."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("figures")


@pytest.mark.parametrize(
    "fastest, tried", [(16, [8, 16, 32]), (1, [1, 2, 4, 8, 16, 32]), (512, [16, 32, 64, 128])]
)
def test_the_baseline_gets_its_best_batch_size(bench, fastest, tried):
    runs = bench.search_batch_size(lambda size: {"seconds": abs(size - fastest)}, 16, 70)
    assert sorted(runs) == tried


def test_the_speed_up_is_the_median_of_paired_ratios(bench):
    def runs(*seconds):
        return [{"seconds": s, "cpu_seconds": 2 * s, "peak_gb": s / 10} for s in seconds]

    figures = bench.summarise(runs(10, 20, 12), runs(30, 40, 48), floor=4)
    assert (figures["speedup"], figures["speedup_range"]) == (3, [2, 4])
    assert (figures["medsens"]["times_floor"], figures["baseline"]["times_floor"]) == (3, 10)
    assert (figures["medsens"]["peak_gb"], figures["baseline"]["peak_gb"]) == (2, 4.8)


@pytest.mark.slow
def test_the_mode_without_downloads_runs(tmp_path):
    output = tmp_path / "bench.json"
    flags = "--parts shape --shape tiny --shape-questions 1 --repeats 1 --batch-size 3 --threads 1"
    command = [sys.executable, ROOT / "benchmarks" / "run.py", *flags.split(), "--output", output]
    printed = subprocess.check_output(command, text=True)
    report = json.loads(output.read_text())
    figures = report["tasks"]["shape"]
    assert "Generation, random weights, 6 prompts | generate (3)" in printed
    assert report["shape_speedup"] == figures["speedup"] > 0
    assert figures["outputs"]["equal"] == 6 or figures["dtype"] != "float32"


def test_both_sides_run_the_same_torch_and_transformers():
    def pins(folder):
        text = (ROOT / folder / "requirements.txt").read_text()
        return re.findall(r"(?m)^(?:torch|transformers|tokenizers)==.*", text)

    assert pins("benchmarks") == pins("envs") and len(pins("envs")) == 3
