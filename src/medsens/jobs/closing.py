"""How a run ends: what it prints, and the files of an earlier config that it removes."""

import json
import os
from collections.abc import Collection
from pathlib import Path

from medsens.config import Config, slug
from medsens.models.budget import Spent, spending_line
from medsens.questions import fallback_warning
from medsens.records import DatasetInfo, Score, read_record, stream_records
from medsens.report.summary import terminal_attacks, terminal_verdict
from medsens.scoring.advice import unread_notice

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


def closing_message(config: Config, study_dir: str) -> str:
    folder = Path(study_dir)
    dataset = read_record(folder / "questions" / "dataset.json", DatasetInfo)
    parts = [
        terminal_attacks(folder) if config.medfuzz.enabled else "",
        fallback_warning(dataset) if dataset.fallback else "",
        _unread(config, folder) if config.sensitivity else "",
        _spent(folder),
        terminal_verdict(folder),
        f"Report: {folder / 'report.html'}\nSummary: {folder / 'summary.html'}",
    ]
    return "\n" + "\n\n".join(filter(None, parts))


def _unread(config: Config, folder: Path) -> str:
    files = (folder / "models" / slug(name) / "scores.jsonl" for name in config.models)
    scores = (score for file in files for score in stream_records(file, Score))
    return unread_notice(scores, f"reviews/{config.study}/unread/")


def _spent(folder: Path) -> str:
    manifest = json.loads((folder / "manifest.json").read_bytes())
    spent = {name: Spent(**one) for name, one in manifest.get("spent", {}).items()}
    line = f"Spent on served models: {spending_line(spent)}." if spent else ""
    if unasked := sum(run.get("unasked", 0) for run in manifest["models"].values()):
        line += (
            f" The budget is spent, and {unasked:,} prompts were not asked. To carry on, raise "
            "`budget` and run again, without --fresh."
        )
    return line


def remove_leftovers(study_dir: str, current: Collection[str], optional: Collection[str]) -> None:
    """`current` is every file of this config's jobs; `optional`, those that other configs write."""
    folder = Path(study_dir)
    found = {path for pattern in _WRITTEN for path in folder.glob(pattern)}
    for path in (found | set(map(Path, optional))) - set(map(Path, current)):
        if path.is_file():
            path.unlink()
            if not any(path.parent.iterdir()):
                os.removedirs(path.parent)
