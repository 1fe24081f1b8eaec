"""Removes what a study wrote under an earlier config, and would not write now."""

import os
from collections.abc import Collection
from pathlib import Path

# Only names that the workflow itself writes: a person's own files and review sheets stay.
_WRITTEN = (
    *(
        f"models/*/{name}"
        for name in ("prompts.jsonl", "replies.jsonl", "scores.jsonl", "run.json")
    ),
    *(f"medfuzz/targets/*/{name}" for name in ("*.jsonl", "runs.json")),
    *(f"medfuzz/{name}" for name in ("attacks.jsonl", "verdict.jsonl", "summary.json")),
    *(f"variants/{name}.jsonl" for name in ("lexicon", "candidates", "level_plans", "variants")),
    *(f"variants/{name}.jsonl" for name in ("paraphrases", "judged")),
    *("variants/coverage.csv", "questions/looks.json"),
    *("metrics.csv", "summary.json", "benchmarks/*.tsv", "benchmarks/*/*.tsv", "logs/*/*.log"),
)


def remove_leftovers(study_dir: str, current: Collection[str], optional: Collection[str]) -> None:
    """`current` is every file of this config's jobs; `optional`, those that other configs write."""
    folder = Path(study_dir)
    found = {path for pattern in _WRITTEN for path in folder.glob(pattern)}
    for path in (found | set(map(Path, optional))) - set(map(Path, current)):
        if path.is_file():
            path.unlink()
            if not any(path.parent.iterdir()):
                os.removedirs(path.parent)
