"""Each stage's time and memory as a study grows, with a mock model and a small scorer.

`python tests/scaling.py DATASET 400 4183` prints a table, and fails if a stage grows faster than
the questions. The study has every condition that needs no second model to write it.
"""

import argparse
import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mock_openai import MockOpenAI
from workflow_helpers import SMALL_SCORING, run_snakemake

from medsens.conditions.table import CONDITIONS
from medsens.conditions.written import WRITTEN

LEFT_OUT = {"standard", "repeat", "levels", *(condition.name for condition in WRITTEN)}
NOISE = 1.2  # how far above linear a stage may measure


def measure(dataset, questions, similarity, until):
    """Each stage's seconds and megabytes."""
    with MockOpenAI() as server, TemporaryDirectory() as folder:
        config = {
            "dataset": str(dataset.resolve()),
            "questions": questions,
            "curves": {"questions": max(1, questions // 5)},
            "perturb": {"top_k": 2, "conditions": [n for n in CONDITIONS if n not in LEFT_OUT]},
            "models": ["mock"],
            "catalogue": {"mock": {"backend": "openai", "id": "mock", "base_url": server.url}},
            "scoring": SMALL_SCORING | {"similarity": similarity},
        }
        run_snakemake(folder, *(["--until", until] if until else []), config=config, timeout=None)
        benchmarks = Path(folder, "results", "smoke", "benchmarks")
        stages = {}
        for path in sorted(benchmarks.rglob("*.tsv"), key=lambda path: path.stat().st_mtime):
            (row,) = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
            stage = path.relative_to(benchmarks).parts[0].removesuffix(".tsv")
            # A job that ends before it is first sampled has no memory figure.
            stages[stage] = float(row["s"]), float(row["max_pss"].replace("NA", "0"))
    return stages


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--no-similarity", action="store_true", help="skip BERTScore and USE")
    parser.add_argument("--until", metavar="RULE", help="stop after this stage")
    arguments = parser.parse_args()
    sizes = sorted(arguments.sizes)
    similarity = not arguments.no_similarity
    runs = [measure(arguments.dataset, size, similarity, arguments.until) for size in sizes]
    print("| Questions |", " | ".join(map(str, sizes)), "| Growth: time, memory |")
    print("|---|" + "--:|" * (len(sizes) + 1))
    too_fast = []
    for stage in runs[0]:
        cells = ["{:.0f} s, {:.0f} MB".format(*run[stage]) for run in runs]
        pairs = zip(runs[0][stage], runs[-1][stage], strict=True)
        growth = [last / first if first else 1 for first, last in pairs]
        print(f"| {stage} |", " | ".join(cells), "| {:.1f}, {:.1f} |".format(*growth))
        if max(growth) > NOISE * sizes[-1] / sizes[0]:
            too_fast.append(stage)
    if too_fast:
        sys.exit(f"Faster than linear: {', '.join(too_fast)}")


if __name__ == "__main__":
    main()
