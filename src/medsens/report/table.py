"""A table, and its CSV form. Cells hold fractions, and files show percent."""

import csv
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

from medsens.analysis.intervals import Estimate
from medsens.files.tables import spreadsheet_safe
from medsens.report import escape

NOT_APPLICABLE = "N"
Filters = Mapping[str, str | list[str]]  # of the explorer; a list means any of its values


class Name(NamedTuple):
    """A cell that programs read by its key, in CSV, and people by its label."""

    key: str
    label: str


class Count(NamedTuple):
    """A number of cases, which the page links to those cases."""

    n: int
    unit: Literal["questions", "variants", "replies"]
    filters: Filters = {}  # beyond those that its row implies
    questions: str = ""  # as ranges of places in the sample, where filters cannot pick them


class Column(NamedTuple):
    key: str  # the CSV heading; an "estimate" adds KEY_ci_low and KEY_ci_high
    label: str = ""  # a column with none is in the CSV alone
    kind: Literal["text", "count", "number", "percent", "estimate", "p"] = "text"
    unit: str = ""


count = partial(Column, kind="count")
share = partial(Column, kind="percent", unit="%")
rate = partial(Column, kind="estimate", unit="%")
difference = partial(Column, kind="estimate", unit=" pts")

# In a "count" column, an Estimate stands for the questions behind it.
Cell = str | int | float | Name | Count | Estimate | None
Row = dict[Column, Cell]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    links: Sequence[Mapping[Column, str]] = ()  # addresses, for each row

    @cached_property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @cached_property
    def shown_columns(self) -> list[Column]:
        """People are spared a column that applies to no row. Programs still find it in the CSV."""
        filled = {column for row in self.rows for column, cell in row.items() if _is_filled(cell)}
        return [column for column in self.columns if column.label and column in filled]

    @cached_property
    def _kept(self) -> list[bool]:
        """Likewise a row with no figure."""
        figures = [one for one in self.shown_columns if one.kind != "text"] or self.shown_columns
        return [any(_is_filled(row.get(one)) for one in figures) for row in self.rows]

    @cached_property
    def shown_rows(self) -> list[list[str]]:
        rows = compress(self.rows, self._kept)
        return [[shown(row.get(one), one) for one in self.shown_columns] for row in rows]

    def as_json(self) -> dict[str, object]:
        """Plain text, ready to show once it is escaped."""
        places = {column: at for at, column in enumerate(self.shown_columns)}
        links = enumerate(compress(self.links, self._kept))
        return {
            "title": self.title,
            "columns": [column._asdict() for column in places],
            "rows": self.shown_rows,
            "notes": list(self.notes),
            "links": {f"{at},{places[c]}": own[c] for at, own in links for c in own if c.label},
        }


def percent(fraction: float, digits: int = 1) -> str:
    return f"{100 * fraction:z.{digits}f}"


def with_interval(estimate: Estimate, unit: str = "%") -> str:
    ends = {"at least": estimate.low, "at most": estimate.high}
    known = {word: percent(end) for word, end in ends.items() if not math.isnan(end)}
    bounds = " to ".join(known.values() if len(known) == 2 else map(" ".join, known.items()))
    return percent(estimate.value) + unit + (bounds and f" ({bounds})")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def shown(cell: Cell, column: Column) -> str:
    if cell is None:
        return "" if column.kind == "text" else NOT_APPLICABLE
    if isinstance(cell, Name | str):
        return cell.label if isinstance(cell, Name) else cell
    if isinstance(cell, Count) or column.kind == "count":
        return str(getattr(cell, "n", cell))
    if isinstance(cell, Estimate) and column.kind == "estimate":
        return with_interval(cell, column.unit)
    number = cell.value if isinstance(cell, Estimate) else cell
    if column.kind == "p":
        return p_value(number)
    return f"{number:z.2f}" if column.kind == "number" else percent(number, 2) + column.unit


def _is_filled(cell: Cell) -> bool:
    return (cell.label if isinstance(cell, Name) else cell) not in (None, "")


def write_csv(table: Table, path: str | Path) -> None:
    headings = [
        column.key + suffix
        for column in table.columns
        for suffix in (("", "_ci_low", "_ci_high") if column.kind == "estimate" else ("",))
    ]
    bare = {column: column._replace(unit="") for column in table.columns}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(map(_csv_text, headings))
        for row in table.rows:
            writer.writerow(text for one in bare for text in _csv_cells(row.get(one), bare[one]))


def _csv_cells(cell: Cell, column: Column) -> list[str]:
    if column.kind == "estimate":
        if isinstance(cell, Estimate):
            numbers = (cell.value, cell.low, cell.high)
            return ["" if math.isnan(number) else percent(number, 2) for number in numbers]
        return [shown(cell, column), "", ""]
    if isinstance(cell, Name | str):
        return [_csv_text(cell.key if isinstance(cell, Name) else cell)]
    if column.kind == "p" and isinstance(cell, float):
        return [f"{cell:.4g}"]
    return [shown(cell, column)]


def _csv_text(text: str) -> str:
    return spreadsheet_safe(escape.one_line(text))
