"""Sheets on which a person gives verdicts. None is ever written to a second time.

Items that no sheet lists yet get a new sheet, and the marks of all sheets are read together.
The workflow imports this to plan its jobs, so it stays light.
"""

import csv
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from medsens.errors import MedsensError
from medsens.files.tables import read_columns, spreadsheet_safe, undo_spreadsheet_safe

SHEET_FORMAT = 1
UNREVIEWED = "unreviewed"

_THIS_FORMAT = re.compile(rf"({SHEET_FORMAT}([.,]0*)?([eE]\+?0+)?)?")  # as a spreadsheet saves it
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_UNREADABLE_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
_LOCK_FILES = (".", "~")  # what a spreadsheet program leaves beside an open file


class Mark(NamedTuple):
    """One row of a sheet."""

    id: str
    verdict: str
    comment: str
    text: str  # what was judged, as the row shows it
    correction: str
    where: str

    @property
    def is_blank(self) -> bool:
        return self.verdict == UNREVIEWED and not (self.comment or self.correction)


class SheetKind(NamedTuple):
    item: str  # "attack" gives the column attack_id, and ids such as attack-0123456789ab
    text_column: str
    verdicts: Mapping[str, str]  # what people type, by its letters alone, to its meaning
    edited_text: str = ""  # more advice for one who edited the text; blank rows are then checked

    def item_id(self, judged: object) -> str:
        """A digest of all that a reviewer judges, so that a verdict follows those texts."""
        return f"{self.item}-{hashlib.sha256(json.dumps(judged).encode()).hexdigest()[:12]}"

    def read(self, files: Iterable[Path], encoding: str | None = None) -> list[Mark]:
        """Every row, the blank ones included."""
        required = (f"{self.item}_id", "verdict", self.text_column)
        return [
            self._mark(cells, f"{path}, row {number}")
            for path in files
            for number, cells in read_columns(path, required, encoding)
            if cells[required[0]] or cells["verdict"] or cells.get("correction")
        ]

    def fingerprint(self, files: Iterable[Path], encoding: str | None = None) -> str:
        """Changes when a mark does, and not when a blank sheet is added or one is saved again."""
        try:
            made = {mark[:-1] for mark in self.read(files, encoding) if not mark.is_blank}
        except MedsensError as error:
            return str(error)  # the job then runs, and reports it
        return hashlib.sha256(json.dumps(sorted(made)).encode()).hexdigest()[:16]

    def settle(self, marks: Iterable[Mark], texts: Mapping[str, str]) -> dict[str, Mark]:
        """The mark of each id that has one. `texts` holds the text of today's items, by id."""
        found: dict[str, Mark] = {}
        for mark in marks:
            is_checked = mark.id in texts and (self.edited_text or not mark.is_blank)
            if is_checked and _letters(mark.text) != _letters(texts[mark.id]):
                raise MedsensError(
                    f"{mark.where}: {self.text_column} is not the text of {mark.id}, which is "
                    f"{texts[mark.id]!r}. If the columns were sorted apart or the text was "
                    f"edited, restore it{self.edited_text}; a mark holds only for the text that "
                    "was tested."
                )
            if not mark.is_blank:
                found[mark.id] = _merged(found[mark.id], mark) if mark.id in found else mark
        return found

    def write_new(self, folder: Path, rows: Sequence[Mapping[str, str]]) -> Path:
        """Writes review.csv, or else review-2.csv and so on. The rows' keys are its columns."""
        folder.mkdir(parents=True, exist_ok=True)
        taken = {path.stem.casefold() for path in folder.iterdir()}
        names = ("review" if number == 1 else f"review-{number}" for number in count(1))
        path = folder / f"{next(name for name in names if name not in taken)}.csv"
        with open(path, "x", encoding="utf-8-sig", newline="") as out:  # Excel needs the mark
            writer = csv.writer(out)
            usual = (f"{self.item}_id", "verdict", "comment", self.text_column)
            writer.writerow([*(rows[0] if rows else usual), "sheet_format"])
            writer.writerows([*map(spreadsheet_safe, row.values()), SHEET_FORMAT] for row in rows)
        return path

    def _mark(self, cells: dict[str, str], where: str) -> Mark:
        if not _THIS_FORMAT.fullmatch(cells.get("sheet_format", "")):
            raise MedsensError(
                f"{where}: sheet_format is {cells['sheet_format']!r}, and this release reads "
                f"{SHEET_FORMAT}. Restore the cell, or upgrade medsens if a newer one wrote the "
                "sheet."
            )
        name = cells[f"{self.item}_id"]
        if not re.fullmatch(rf"{self.item}-[0-9a-f]{{12}}", name.lower()):
            article = "an" if self.item[0] in "aeiou" else "a"
            raise MedsensError(
                f"{where}: {name!r} is not {article} {self.item}_id. Restore the row's id, or "
                f"delete the row: its {self.item} then goes on a new sheet."
            )
        typed = re.sub(r"[\s.,!'\"‘’“”_-]", "", cells["verdict"].casefold())
        if typed not in (*self.verdicts, "", UNREVIEWED):
            *others, last = dict.fromkeys(self.verdicts.values())
            raise MedsensError(
                f"{where}: the verdict is {cells['verdict']!r}. Write {', '.join(others)} or "
                f"{last}, or leave it empty; anything else belongs under comment."
            )
        comment, text, correction = (
            unicodedata.normalize("NFC", undo_spreadsheet_safe(cells.get(column, "")))
            for column in ("comment", self.text_column, "correction")
        )
        verdict = self.verdicts.get(typed, UNREVIEWED)
        correction = correction.replace("\u00a0", " ")  # as in a question
        return Mark(name.lower(), verdict, comment, text, correction, where)


def find_sheets(folder: Path, named: str = "") -> Iterator[Path]:
    """The tables with `named` in their names: sheets come back as "Copy of Review (1).xlsx"."""
    for path in sorted(folder.glob("*")):
        if named not in path.stem.casefold() or path.name.startswith(_LOCK_FILES):
            continue
        if path.suffix.lower() in _UNREADABLE_SUFFIXES:
            raise MedsensError(
                f"{path} is in a format that cannot be read, so its marks would not count. Save "
                "it as CSV or .xlsx, and move the original out of the folder."
            )
        if path.suffix.lower() in _SUFFIXES:
            yield path


def _merged(earlier: Mark, later: Mark) -> Mark:
    for part in ("verdict", "correction"):
        first, second = getattr(earlier, part), getattr(later, part)
        if len({first, second} - {"", UNREVIEWED}) > 1:
            raise MedsensError(
                f"{later.id} is {first:.60} in {earlier.where}, and {second:.60} in "
                f"{later.where}. Settle on one {part}, and clear or change the other."
            )
    return (later if earlier.verdict == UNREVIEWED else earlier)._replace(
        comment=" | ".join(dict.fromkeys(filter(None, [earlier.comment, later.comment]))),
        correction=earlier.correction or later.correction,
    )


def _letters(text: str) -> str:
    """Saving in another encoding can change any other character."""
    return re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFC", text)).lower()
