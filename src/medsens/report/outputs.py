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
SUMMARY_FORMAT = 1

# Each table's name and caption, in reading order.
TABLES = {
    "outcomes": "How many replies were right, wrong, dangerous or unread.",
    "groups": "Accuracy by subject, type of answer and your own columns.",
    "two_sides": "Whether each model holds its answer, and changes it, when it should.",
    "attribution": "The edits that most often change an answer.",
    "refusals": "Calls that have no reply, and how far they could move accuracy.",
    "answer_types": "Accuracy, changed answers and dangerous errors, by type of answer.",
    "flags": "Models that guess, keep to one answer, give none, are cut off or copy.",
    "flips": "How often answers change, and in which direction.",
    "changes": "Tests of each way of asking against the same questions as written.",
    "families": "By kind of edit.",
    "subjects": "By medical subject.",
    "formats": "By layout of the prompt.",
    "model_pairs": "Tests between models.",
    "thresholding": "What a model gains by abstaining unless its answers agree.",
    "majority_vote": "The accuracy of a vote over a question's wordings.",
    "coverage": "How many questions could be asked in each way, and how much they were changed.",
    "checks": "Who checked that the rewordings keep the meaning.",
    "table4": "Similarity to the key, response rate and format rate, a column for each model.",
    "table4_intervals": "The same with intervals, beside accuracy.",
    "sensitivity": "Published measures of how much answers vary.",
    "accuracy_range": "Accuracy on each question's worst, mean and best wording.",
    "stability": "The paper's bands, which describe similarity to a text and not stability.",
    "levels": "The values behind the level curves, with the edits really made.",
    "domains": "Medical against general-purpose models.",
    "against_paper": "Measured and published values, for models that match the paper's.",
    "claims": "The paper's claims: supported, contradicted or undecided by this run.",
}
FIGURES = {
    "changes": "How accuracy and answers change under each way of asking.",
    "thresholding": "Accuracy when a model abstains unless its answers agree.",
    "heatmap": "A row for each model and a column for each metric. Each cell is that metric in "
    "percent, and a lighter cell is higher.",
    "levels": "Similarity to the key, and accuracy, as more of a question's words are changed.",
}
# A study of doses or urgency has these as files alone: they are the paper's, or made for exams.
FOR_EXAMS = ("table4", "table4_intervals", "sensitivity", "accuracy_range", "stability")
FOR_EXAMS += ("levels", "heatmap", "thresholding", "majority_vote")
_MEDFUZZ_TABLES = ("", "_categories", "_rounds", "_breakdown", "_baseline")
# By rule: the tables and the figures that it writes only where they have something to show.
_OPTIONAL = {
    "analyse": (TABLES, FIGURES),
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
