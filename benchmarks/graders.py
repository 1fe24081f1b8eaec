"""Measures the reader and the default graders on the set-aside halves of public data.

python benchmarks/graders.py FOLDER [--claims]

FOLDER holds craftmd/, medcalc/, triage/ and kqa/.
"""

import argparse
import csv
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from medsens import grade_answers
from medsens.answers.grader.base import ClaimCase
from medsens.answers.grader.default import DefaultGrader
from medsens.answers.outcomes import ABSENT, CONTRADICTED, MADE
from medsens.api import extract_answers
from medsens.questions import read_rows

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


def set_aside(path: Path, by: str) -> list[dict[str, Any]]:
    return [row for row in read_rows(path) if is_set_aside(row[by])]


def short_answers(folder: Path) -> dict[str, int]:
    rows = set_aside(folder / "craftmd" / "graded_by_dermatologist.jsonl", "question_id")
    read = [row for row in grade_answers(rows) if row["outcome"] != "unread"]
    labels = [row["given_correct"] for row in read]
    return counts(labels, [row["correct"] for row in read]) | {"unread": len(rows) - len(read)}


def worked_solutions(folder: Path) -> Counter[str]:
    rows = set_aside(folder / "medcalc" / "worked_solutions.jsonl", "Calculator Name")
    replies = [row | {"response": row["Ground Truth Explanation"]} for row in rows]
    return Counter(row["outcome"] for row in grade_answers(replies))


def triage(folder: Path, name: str, *judges: str) -> Counter[str]:
    """Whether each reply's level is one that a judge gave it."""
    cases = read_rows(folder / "triage" / "vignettes.json")
    levels = dict(sorted((c["gold_standard_triage"], c["gold_standard_label"]) for c in cases))
    rows = set_aside(folder / "triage" / name, "case_id")
    asked = [{"type": "level", "options": levels, "response": row["raw_response"]} for row in rows]
    return Counter(
        "agrees"
        if read["answer"] in map(row.get, judges)
        else "differs"
        if read["answer"]
        else "none"
        for row, read in zip(rows, extract_answers(asked), strict=True)
    )


def by_rule(folder: Path) -> dict[str, Mapping[str, int]]:
    judges = ("gpt_5_2_thinking_high_triage", "claude_opus_4_6_triage")
    return {
        "short answers": short_answers(folder),
        "worked solutions": worked_solutions(folder),
        "labelled triage": triage(folder, "replies_labelled.csv", "predicted_triage"),
        "free triage": triage(folder, "replies_free.csv", *judges),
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
    print(json.dumps((claims if args.claims else by_rule)(args.folder), indent=2))
