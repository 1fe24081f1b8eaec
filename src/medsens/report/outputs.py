"""What the report stage writes under results/<study>/. Light, since the workflow imports it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SUMMARY = "summary.json"
VERDICT = "verdict.json"
REPLIES = "tables/replies.csv"
MEDFUZZ_SUMMARY = "medfuzz/summary.json"
MEDFUZZ_VERDICT = "medfuzz/verdict.jsonl"
SUMMARY_FORMAT = 2

# In reading order. Those of the second list are the paper's, or made for exams, so a study of doses
# or urgency has them as files alone, as it has the figures.
TABLES = ["outcomes", "groups", "two_sides", "attribution", "refusals", "answer_types", "flags"]
TABLES += ["flips", "changes", "families", "subjects", "formats", "model_pairs", "coverage"]
TABLES += ["checks", "domains", "against_paper", "claims"]
FOR_EXAMS = ["table4", "table4_intervals", "sensitivity", "accuracy_range", "stability", "levels"]
FOR_EXAMS += ["thresholding", "majority_vote"]
TABLES += FOR_EXAMS
FIGURES = {
    "heatmap": "A row for each model and a column for each metric. Each cell is that metric in "
    "percent, and a lighter cell is higher.",
    "levels": "Similarity to the key, and accuracy, as more of a question's words are changed.",
}
_MEDFUZZ_TABLES = ("", "_categories", "_rounds", "_breakdown", "_baseline")
# By rule: the tables and the figures that it writes only where they have something to show.
_OPTIONAL = {
    "analyse": (TABLES, [*FIGURES, "changes", "thresholding"]),  # stored studies have the last two
    "analyse_attacks": ([f"medfuzz{name}" for name in _MEDFUZZ_TABLES], ["medfuzz"]),
    "write_verdict": (["verdict"], ["verdict"]),
}


def optional_files(rule: str) -> list[str]:
    tables, figures = _OPTIONAL[rule]
    return [
        *(f"tables/{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")),
        *(f"figures/{name}.{suffix}" for name in figures for suffix in ("png", "pdf")),
    ]


def losses(study_dir: str | Path, rule: str) -> int:
    """How often a file that this rule wrote has gone missing.

    Snakemake cannot be promised these files, so the rule takes this as a param: it rises when one
    is deleted, and then stays put.
    """
    try:
        stored = json.loads(_listing(study_dir, rule).read_bytes())
        return stored["losses"] + any(not Path(study_dir, n).exists() for n in stored["files"])
    except (OSError, ValueError):
        return 0


def clear(study_dir: Path, rule: str) -> None:
    for name in optional_files(rule):
        (study_dir / name).unlink(missing_ok=True)


@contextmanager
def writing(study_dir: Path, rule: str) -> Iterator[None]:
    """Clears what an earlier run of the rule left, and then lists what this one wrote."""
    lost = losses(study_dir, rule)
    clear(study_dir, rule)
    yield
    listing = _listing(study_dir, rule)
    listing.parent.mkdir(exist_ok=True)
    files = [name for name in optional_files(rule) if (study_dir / name).exists()]
    listing.write_text(json.dumps({"losses": lost, "files": files}), encoding="utf-8")


def _listing(study_dir: str | Path, rule: str) -> Path:
    return Path(study_dir, ".written", f"{rule}.json")
