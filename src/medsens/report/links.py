"""Where a count leads in the case explorer."""

import hashlib
from collections.abc import Iterator
from urllib.parse import urlencode

from medsens.analysis.intervals import Estimate
from medsens.analysis.verdict_row import AGAINST_BASELINE, CONTROL, VerdictRow, as_ranges
from medsens.report.table import Column, Count, Filters, Name, Row

# Columns that name a row's cases. Each is also a filter of the explorer.
NAMING = ("model", "condition", "family", "subject", "level", "type", "edit", "format", "group")
EVERY: Filters = {"status": ""}  # also the calls that enter no figure


class Links:
    def __init__(self) -> None:
        self.question_sets: dict[str, str] = {}  # by a short name, for the address

    def of(self, row: Row, where: Filters) -> Iterator[tuple[Column, str]]:
        """`where` holds the filters that no column shows."""
        filters = dict(where) | {
            column.key: cell.key if isinstance(cell, Name) else str(cell)
            for column, cell in row.items()
            if column.key in NAMING and isinstance(cell, Name | str | int)
        }
        for column, cell in row.items():
            if column.kind == "count" and isinstance(cell, Estimate) and cell.questions:
                cell = questions_behind(cell)
            if isinstance(cell, Count) and cell.n:
                yield column, self.address(cell, filters)

    def address(self, count: Count, filters: Filters) -> str:
        query = {"status": "counted", **filters, **count.filters, "count": count.unit}
        if count.questions:
            query["set"] = name = hashlib.sha256(count.questions.encode()).hexdigest()[:8]
            self.question_sets[name] = count.questions
        return "#cases?" + urlencode({key: one for key, one in query.items() if one}, doseq=True)


def questions_behind(found: Estimate, **filters: str | list[str]) -> Count:
    return Count(found.n, "questions", filters, as_ranges(found.questions))


def cases_of(row: VerdictRow) -> Filters:
    where = {key: getattr(row, key) for key in ("model", "condition", "family", "group")}
    where |= {"status": CONTROL} if row.family == CONTROL else {}
    against = {"condition": row.family, "family": ""}
    return where | against if row.condition == AGAINST_BASELINE else where
