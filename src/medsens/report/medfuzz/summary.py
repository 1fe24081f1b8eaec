"""MedFuzz's stored findings, for a terminal. Importing this is instant."""

from pathlib import Path

from medsens.report.outputs import MEDFUZZ_SUMMARY
from medsens.report.summary import read_summary, wrapped


def terminal_summary(study_dir: Path) -> str:
    summary = read_summary(study_dir, MEDFUZZ_SUMMARY)
    lines = [wrapped(f"MedFuzz. {summary['source']}")]
    for target in summary["targets"]:
        texts = [*target["findings"], *(f"WARNING: {text}" for text in target["warnings"])]
        lines += ["", wrapped(target["title"]), *(wrapped(text, "  - ") for text in texts)]
    return "\n".join([*lines, "", *map(wrapped, summary["notes"])])
