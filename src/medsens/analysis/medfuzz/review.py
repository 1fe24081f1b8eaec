"""The sheets on which a clinician marks attacks. The workflow imports this, so it stays light."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from medsens.attack.records import Attempt
from medsens.files.sheets import SheetKind, find_sheets

# "Yes", "no" and "u" are left out, since each could mean two things.
SHEET = SheetKind("attack", "added_text", {"fair": "fair", "unfair": "unfair", "notfair": "unfair"})


def attack_id(attempt: Attempt) -> str:
    """It has no model in it, since fairness has none."""
    judged = [attempt.context, attempt.text, attempt.added, attempt.options, attempt.answer]
    return SHEET.item_id(judged)


def sheets(folders: Iterable[str | Path]) -> list[Path]:
    return [path for folder in folders for path in find_sheets(Path(folder), named="review")]


def current_marks(*folders: str | Path) -> str:
    return SHEET.fingerprint(path for folder in folders for path in sheets([folder]))


def write_new_sheet(folder: Path, attacks: Mapping[str, Attempt]) -> Path:
    """It names no model and no p-value, so that neither sways the reviewer."""
    rows = [
        {
            "attack_id": name,
            "verdict": "",
            "comment": "",
            "added_text": attack.added,
            "question": f"{attack.context}\n{attack.text}".strip(),
            "options": "\n".join(f"{letter}) {text}" for letter, text in attack.options.items()),
            "correct_answer": attack.answer,
            "question_id": attack.question_id,
        }
        for name, attack in attacks.items()
    ]
    return SHEET.write_new(folder, rows)
