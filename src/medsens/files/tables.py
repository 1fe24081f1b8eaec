"""Reads the tables that people type or save, whatever saved them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from medsens.errors import MedsensError
from medsens.files.text import read_start, read_text
from medsens.files.workbook import read_sheets

Row = tuple[int, list[str]]  # the row's number as a spreadsheet shows it, and its cells

MAX_TITLE_ROWS = 30

_DELIMITERS = "\t,;|"
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def is_workbook(path: str | Path) -> bool:
    return read_start(path).startswith(b"PK\x03\x04")


def parse_table(text: str, path: str | Path, delimiter: str = "") -> list[Row]:
    """The non-empty rows of text delimited by commas, semicolons, tabs or bars.

    Cells are text as typed, less the spaces around them. Rows may differ in length.
    """
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):  # Excel does not show it
        delimiter, text = hint[1], text[hint.end() :]
    elif not delimiter:
        delimiter = max(
            _DELIMITERS, key=lambda candidate: _fit(text[: csv.field_size_limit()], candidate)
        )
    stripped = ([cell.strip() for cell in record] for record in _records(text, delimiter, path))
    return [(number, cells) for number, cells in enumerate(stripped, 1) if any(cells)]


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows the delimiter splits, and splits alike; then into how many cells."""
    records = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(record) for record in islice(records, 200) if len(record) > 1)
    width, alike = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    # A sample ends after 200 rows, so a delimiter that breaks quoted cells apart gains none.
    stray_quotes = len(re.findall(rf'(?m)^"[^"\n]*"[^"\n {re.escape(delimiter)}]', sample))
    return 2 * widths.total() + alike - 3 * stray_quotes, width


def _records(text: str, delimiter: str, path: str | Path) -> Iterator[list[str]]:
    """The csv module drops the quotes of a typed cell such as `"Bamboo spine" is seen in`."""
    stop = re.escape(delimiter)
    cell = re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|([^{stop}\n]*+))({stop}|\n|\Z)')
    number, record = 1, []
    for match in cell.finditer(text):
        quoted, plain, end = match.groups()
        if plain and plain.lstrip().startswith('"') and plain.count('"') % 2:
            raise MedsensError(
                f"{path}, row {number}: the cell that starts {plain[:40]!r} has a quotation mark "
                'that is not closed. Close it, and write a quotation mark inside a cell as "".'
            )
        record.append(plain if quoted is None else quoted.replace('""', '"'))
        if end != delimiter:
            yield record
            number, record = number + 1, []


def column_key(name: str) -> str:
    """A column name without its case, padding or punctuation: " Option-A " is "option_a"."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def first_row(rows: Sequence[Row], fits: Callable[[list[str]], object]) -> int | None:
    """The index in `rows` of the first one that fits, under any titles."""
    top = enumerate(rows[: MAX_TITLE_ROWS + 1])
    return next((at for at, (_, cells) in top if fits(cells)), None)


def find_header(rows: Sequence[Row], required: Collection[str]) -> int | None:
    return first_row(rows, lambda cells: {*map(column_key, required)} <= {*map(column_key, cells)})


def read_columns(
    path: str | Path, required: Collection[str], encoding: str | None = None
) -> list[tuple[int, dict[str, str]]]:
    """The rows under a table's header, as (row number, {column_key: cell}); "" for a blank."""
    if is_workbook(path):
        tables = list(read_sheets(path).values())
    else:
        tables = [parse_table(read_text(path, encoding=encoding), path)]
    if not any(tables):
        raise MedsensError(f"{path} is empty. It needs the columns {', '.join(required)}.")
    headed = (rows[at:] for rows in tables if (at := find_header(rows, required)) is not None)
    if not (rows := next(headed, None)):
        raise MedsensError(
            f"{path} has no header row with the columns {', '.join(required)}. "
            f"Its first row is: {', '.join(tables[0][0][1])[:200]}"
        )
    keys = [column_key(cell) for cell in rows[0][1]]
    if twice := [name for name in required if keys.count(column_key(name)) > 1]:
        raise MedsensError(f"{path}, row {rows[0][0]}: two columns are '{twice[0]}'. Keep one.")
    records = []
    for number, cells in rows[1:]:
        if [column_key(cell) for cell in cells] != keys:  # joined tables repeat their header
            check_width(cells, len(keys), f"{path}, row {number}")
            padded = cells + [""] * len(keys)
            records.append((number, {key: padded[at] for at, key in enumerate(keys) if key}))
    return records


def check_width(cells: Sequence[str], width: int, where: str) -> None:
    """Refuses cells beyond the header's, which mean that an unquoted delimiter shifted the row."""
    if any(cells[width:]):
        raise MedsensError(
            f"{where}: it has {len(cells)} cells, and the header has {width}. Put quotation marks "
            "around any cell that holds the delimiter, or give the extra column a name."
        )


def spreadsheet_safe(text: str) -> str:
    """Text for a CSV cell, with an apostrophe before anything that could run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def undo_spreadsheet_safe(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
