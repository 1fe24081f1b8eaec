"""Times medsens against the usual tools."""

import argparse
import json
import re
import shutil
from collections.abc import Callable
from importlib.metadata import version
from statistics import median
from typing import Any

import against_tools
from figures import Figures
from shape import SHAPES, shape
from worker import HERE
from workload import Workload, add_arguments, count

from medsens.errors import MedsensError
from medsens.records import write_json
from medsens.runtime import hardware

# Each part's title, what it counts, and how it is measured.
PARTS: dict[str, tuple[str, str, Callable[[Workload, argparse.Namespace], Figures]]] = {
    "generation": ("Generation", "prompts", against_tools.generation),
    "float32": ("Generation in float32", "prompts", against_tools.float32),
    "choice": ("Option scoring", "prompts", against_tools.choice),
    "bertscore": ("BERTScore", "pairs", against_tools.bertscore),
    "ollama": ("Generation", "prompts", against_tools.ollama),
    "batching": ("Generation", "prompts", against_tools.batching),
    "shape": ("Generation, random weights", "prompts", shape),
}
_DETAILS = (
    *("model", "dtype", "matrix_gflops", "repeats", "outputs"),
    *("4_bit", "vllm"),
)


def usual_parts(arguments: argparse.Namespace) -> list[str]:
    """Those that have what they need."""
    possible = {
        "float32": hardware.has_bfloat16(hardware.choose_device()),  # else `generation` is that
        "ollama": shutil.which(arguments.ollama),
        "shape": hardware.choose_device() == "cuda",
    }
    return [name for name in PARTS if possible.get(name, True)]


def start_report(arguments: argparse.Namespace) -> dict[str, Any]:
    """With the parts measured earlier, if that was on a like machine with the same packages."""
    harness = re.search(r"(?m)^lm.eval==(.*)", (HERE / "requirements.txt").read_text())[1]
    versions = {name: version(name) for name in ("medsens", "torch", "transformers", "bert-score")}
    setting = {
        "format": 1,
        "threads": arguments.threads,
        "hardware": hardware.describe(),
        "versions": versions | {"lm-eval": harness},
    }
    earlier = json.loads(arguments.output.read_text()) if arguments.output.exists() else {}
    return earlier if earlier | setting == earlier else setting | {"tasks": {}}


def markdown(report: dict[str, Any]) -> str:
    lines = [
        "| Task | Baseline (best batch) | Baseline, s | medsens, s | Speed-up (range) "
        "| Peak GB: baseline, medsens | Times the floor: baseline, medsens |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    notes = []
    for name, figures in report["tasks"].items():
        title, unit, _ = PARTS[name]
        theirs, ours = figures["baseline"], figures["medsens"]
        low, high = figures["speedup_range"]
        cells = [
            f"{title}, {figures['items']:,} {unit}",
            theirs["name"] + (f" ({theirs['batch_size']})" if "batch_size" in theirs else ""),
            *(f"{median(side['seconds']):.1f}" for side in (theirs, ours)),
            f"**{figures['speedup']:.2f}** ({low:.2f} to {high:.2f})",
            *(
                f"{theirs[key]:.1f}, {ours[key]:.1f}" if ours[key] else ""
                for key in ("peak_gb", "times_floor")
            ),
        ]
        lines.append(f"| {' | '.join(cells)} |")
        details = (f"{key} {json.dumps(figures[key])}" for key in _DETAILS if key in figures)
        notes.append(f"- {name}: {'; '.join(details)}")
    machine = report["hardware"]
    versions = ", ".join(f"{name} {number}" for name, number in report["versions"].items())
    setting = f"{', '.join([machine['cpu'], *machine['gpus']])}; {report['threads']} threads"
    return "\n".join([*lines, "", *notes, "", f"{setting}; {versions}."])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, "smollm2-360m", "bench.json")
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, help="default: each that has what it needs")
    add("--questions", type=count, default=6, help="about 9 prompts each")
    add("--repeats", type=count, default=3)
    add("--batch-size", type=count, help="the baseline's (default: its best is searched for)")
    add("--ollama", default="ollama", help="its binary")
    add("--shape", choices=SHAPES, default="8b")
    add("--shape-questions", type=count, default=100, help="6 prompts each")
    add("--vllm-python", help="an interpreter that has vLLM (default: this one, if it does)")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    report = start_report(arguments)
    try:
        workload = Workload(arguments, arguments.questions)
        for name in arguments.parts or usual_parts(arguments):
            figures = {"repeats": arguments.repeats} | PARTS[name][2](workload, arguments)
            report["tasks"][name] = figures
            report |= {f"{name}_speedup": figures["speedup"], "repeats": arguments.repeats}
            report |= workload.description()
            write_json(arguments.output, report)  # so that a stopped run keeps its finished parts
    except MedsensError as error:
        raise SystemExit(str(error)) from None
    print(markdown(report))


if __name__ == "__main__":
    main()
