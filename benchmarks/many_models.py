"""Times a study of 20 imported models against a study of one, from two files to the report.

python benchmarks/many_models.py [--models 20] [--questions 300] [--keep FOLDER]
"""

import argparse
import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TRIALS = {"standard": 2, "by_nurse": 2, "by_patient": 2, "translated": 1}
SUBJECTS = ("Anatomy", "Medicine", "Paediatrics", "Pharmacology", "Surgery")


def write_study(folder: Path, models: int, questions: int) -> None:
    """Each model is a little less steady than the one before."""
    rng = random.Random(0)
    gold = [rng.choice("ABCD") for _ in range(questions)]
    asked = [["id", "question", "A", "B", "C", "D", "answer", "subject"]]
    for n, answer in enumerate(gold):
        options = [f"Drug {n + step}" for step in range(4)]
        asked.append([f"q{n}", f"Which drug on day {n}?", *options, answer, SUBJECTS[n % 5]])
    replies = [["question_id", "model", "condition", "trial", "response"]]
    for model in range(models):
        for n, answer in enumerate(gold):
            usual = answer if rng.random() < 0.7 else rng.choice("ABCD")
            for condition, trials in TRIALS.items():
                shake = 0.02 + 0.015 * model * (condition != "standard")
                for trial in range(trials):
                    letter = rng.choice("ABCD") if rng.random() < shake else usual
                    text = f"The answer is {letter}. It fits the history best."
                    replies.append([f"q{n}", f"model-{model}", condition, str(trial + 1), text])
    folder.mkdir(parents=True)
    for name, rows in (("questions.csv", asked), ("replies.csv", replies)):
        with open(folder / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def timed(folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""

    def now() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    command = [sys.executable, "-m", "medsens", "run", "--cores", "all", "--config"]
    command += ["dataset=questions.csv", "replies=replies.csv", "questions=all"]
    start = now()
    with open(folder / "run.log", "w", encoding="utf-8") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)
    end = now()
    return end[0] - start[0], end[1] - start[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--models", type=int, default=20)
    parser.add_argument("--questions", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="a new folder, in which the studies are left")
    args = parser.parse_args()
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        for models in (1, args.models):
            folder = (args.keep or Path(scratch)) / f"models-{models}"
            write_study(folder, models, args.questions)
            times.append(timed(folder))
            print(f"{models:>3} models: {times[-1][0]:.1f} s, {times[-1][1]:.1f} s of CPU")
    clock, cpu = (many / one for one, many in zip(*times, strict=True))
    print(f"{clock:.2f} times as long, and {cpu:.2f} times the CPU")


if __name__ == "__main__":
    main()
