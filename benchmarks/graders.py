"""Measures the default graders on the set-aside halves of two public sets of human labels.

python benchmarks/graders.py FOLDER [--claims]

FOLDER holds craftmd/graded_by_dermatologist.jsonl and kqa/NLI_medical_annotator.csv.
"""

import argparse
import csv
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from medsens import grade_answers
from medsens.answers.grader.base import ClaimCase
from medsens.answers.grader.default import DefaultGrader
from medsens.answers.outcomes import ABSENT, CONTRADICTED, MADE

STANCES = {"Entailment": MADE, "Contradiction": CONTRADICTED, "Neutral": ABSENT}


def is_set_aside(question: str) -> bool:
    """By question, so that no question has rows on both sides."""
    return bool(hashlib.sha256(question.encode()).digest()[0] % 2)


def counts(labels: Sequence[bool], grades: Sequence[bool]) -> dict[str, int]:
    pairs = list(zip(labels, grades, strict=True))
    return {
        "right": sum(labels),
        "found": pairs.count((True, True)),
        "wrong": len(labels) - sum(labels),
        "passed": pairs.count((False, True)),
    }


def short_answers(folder: Path) -> dict[str, dict[str, int]]:
    text = (folder / "craftmd" / "graded_by_dermatologist.jsonl").read_text(encoding="utf-8")
    rows = [row for row in map(json.loads, text.splitlines()) if is_set_aside(row["question_id"])]
    labels = [row["correct"] for row in rows]
    return {
        "rules": counts(labels, [row["correct"] for row in grade_answers(rows)]),
        "substring": counts(labels, [r["answer"].lower() in r["response"].lower() for r in rows]),
    }


def agreement(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> str:
    """The share of equal labels and Cohen's kappa, each averaged over the pairs of raters."""
    shares, kappas = [], []
    for one, other in pairs:
        share = sum(a == b for a, b in zip(one, other, strict=True)) / len(one)
        chance = sum(one.count(label) * other.count(label) for label in set(one)) / len(one) ** 2
        shares.append(share)
        kappas.append((share - chance) / (1 - chance))
    return f"{sum(shares) / len(pairs):.1%}, kappa {sum(kappas) / len(pairs):.2f}"


def claims(folder: Path) -> dict[str, object]:
    with open(folder / "kqa" / "NLI_medical_annotator.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if is_set_aside(row["Question"])]
    ours = DefaultGrader().claims([ClaimCase(r["Question"], r["claim"], r["answer"]) for r in rows])
    columns = ("majority_label", "label_0", "label_1", "label_2")
    majority, *physicians = ([STANCES[row[column]] for row in rows] for column in columns)
    return {
        "physician and physician": agreement(list(combinations(physicians, 2))),
        "grader and physician": agreement([(ours, one) for one in physicians]),
        "grader and majority": agreement([(ours, majority)]),
        "made": counts([one == MADE for one in majority], [one == MADE for one in ours]),
        "majority, grader": dict(Counter(map(", ".join, zip(majority, ours, strict=True)))),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--claims", action="store_true", help="takes minutes, and 1.6 GB of model")
    args = parser.parse_args()
    print(json.dumps((claims if args.claims else short_answers)(args.folder), indent=2))
