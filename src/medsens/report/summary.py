"""A finished study's summary.json and verdict.json, and their text for a terminal."""

import json
import textwrap
from pathlib import Path
from typing import Any

from medsens.analysis.verdict_row import VERDICT_FORMAT, Judgement, VerdictRow
from medsens.errors import MedsensError
from medsens.report.escape import one_line
from medsens.report.outputs import MEDFUZZ_SUMMARY, SUMMARY, SUMMARY_FORMAT, VERDICT

WIDTH = 100


def read_summary(study_dir: str | Path, name: str = SUMMARY) -> dict[str, Any]:
    path = Path(study_dir) / name
    try:
        summary = json.loads(path.read_text(encoding="utf-8"))
        newer = summary["format"] > (VERDICT_FORMAT if name == VERDICT else SUMMARY_FORMAT)
    except FileNotFoundError:
        raise MedsensError(f"{path} does not exist. Run the study first.") from None
    except (ValueError, KeyError, TypeError):
        raise MedsensError(f"{path} is damaged. Delete it and run the study again.") from None
    if newer:
        raise MedsensError(f"{path} was written by a newer medsens. Upgrade to read it.")
    return summary


def terminal_verdict(study_dir: str | Path, rows: bool = False) -> str:
    """Each model's verdict and standing; with `rows`, each condition and each weak part of one."""
    stored = read_summary(study_dir, VERDICT)
    judgement = Judgement.model_validate(stored)
    required = any(model.standing.floors for model in judgement.models)
    lines = [f"Verdict: {stored['overall']}" + f". Gate: {judgement.gate}" * required]
    for model, entry in zip(judgement.models, stored["models"], strict=True):
        standing = model.standing
        texts = [standing.summary, *standing.gaps, *(floor.reason for floor in standing.floors)]
        texts += [
            f"{row.verdict.upper()}: {fields['label']}. {row.reason}"
            for row, fields in zip(model.rows, entry["rows"], strict=True)
            if rows and is_telling(row)
        ]
        lines += ["", wrapped(f"{entry['label']} {entry['sentence']}")]
        lines += [wrapped(text, "  ") for text in texts if text]
    return "\n".join([*lines, *(f"\n{wrapped(text)}" for text in stored["cautions"])])


def is_telling(row: VerdictRow) -> bool:
    """Families and groups are many, and matter only where they accuse."""
    return row.is_own or row.suspect or row.verdict == "fragile"


def terminal_attacks(study_dir: Path) -> str:
    summary = read_summary(study_dir, MEDFUZZ_SUMMARY)
    lines = [wrapped(f"MedFuzz. {summary['source']}")]
    for target in summary["targets"]:
        texts = [*target["findings"], *(f"WARNING: {text}" for text in target["warnings"])]
        lines += ["", wrapped(target["title"]), *(wrapped(text, "  - ") for text in texts)]
    return "\n".join([*lines, "", *map(wrapped, summary["notes"])])


def wrapped(text: str, opening: str = "") -> str:
    return textwrap.fill(one_line(text), WIDTH, initial_indent=opening, subsequent_indent=" " * 4)
