"""Tells a question file's format from its content, and reads its rows."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.files.tables import column_key, first_row, is_workbook, parse_table
from medsens.files.text import read_start, read_text
from medsens.files.workbook import MAX_UNPACKED_BYTES, read_sheets
from medsens.questions.json_rows import json_rows
from medsens.questions.rows import MAX_ROWS, Row, as_json, numbered_rows
from medsens.questions.table_rows import Sheets, is_one_column, sheet_rows, under_header

IsHeader = Callable[[Sequence[str]], bool]

_JSON_START = re.compile(r"""(?:\s|(?://|#).*)*+(?:\{\s*+(?:["'}/]|\w+\s*:)|\[\s*+[\[{\]"/])""")


def read_rows(path: str | Path) -> list[dict[str, Any]]:
    """The rows of any supported file, by its own column names, with their values untouched."""

    def is_header(cells: Sequence[str]) -> bool:
        return not {"question", "original", "response"}.isdisjoint(map(column_key, cells))

    return [as_json(row.fields) for row in file_rows(path, ReadSettings(), is_header, sheets=1)]


def file_rows(
    path: str | Path,
    settings: ReadSettings,
    is_header: IsHeader | None = None,
    sheets: int | None = None,
) -> list[Row]:
    """The rows of questions; or given `is_header`, those under it in the first few `sheets`."""
    if read_start(path).startswith(b"PAR1"):
        return _parquet_rows(path)
    if is_workbook(path):
        tables = dict(list(read_sheets(path).items())[:sheets])
    elif _JSON_START.match(text := _text(path, settings.encoding)):
        _check_count(len(rows := json_rows(text, str(path))), path)
        return rows
    else:
        if (lines := text.count("\n")) > 5 * MAX_ROWS:  # refused before the slow part
            _check_count(lines, path)
        table = parse_table(text, path)
        _check_count(len(table) - 1, path)
        if table and not is_header and is_one_column(table, settings):  # whose commas are text
            table = parse_table(text, path, delimiter="\x1f")
        tables = {"": table} if table else {}
    rows = _under(tables, is_header, path) if is_header else sheet_rows(tables, settings, path)
    _check_count(len(rows), path)
    return rows


def _under(sheets: Sheets, is_header: IsHeader, path: str | Path) -> list[Row]:
    """A table that stands alone, and has no such header, is read under its first row."""
    rows = []
    for name, table in sheets.items():
        header = first_row(table, is_header)
        if len(sheets) == 1:
            return under_header(table[header:], str(path))
        if header is not None:
            found = under_header(table[header:], f"{path}, sheet '{name}'")
            rows += [Row(f"sheet '{name}', {row.where}", row.fields) for row in found]
    return rows


def _text(path: str | Path, encoding: str | None) -> str:
    text = read_text(path, encoding=encoding)
    if text.startswith("version https://git-lfs"):
        raise MedsensError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    if re.match(r"\s*+<(?:!doctype|html|\?xml)", text, re.IGNORECASE):
        raise MedsensError(
            f"{path} is a web page or XML. Download the raw file, or save the table as CSV."
        )
    # Questions copied from a chat come in a Markdown code fence; its lines become blank.
    opening = re.match(r"(\s*+)```\w*(?=\n)", text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _check_count(count: int, path: str | Path) -> None:
    if count > MAX_ROWS:
        raise MedsensError(f"{path} has {count:,} rows, over the limit of {MAX_ROWS:,}. Split it.")


def _parquet_rows(path: str | Path) -> list[Row]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            metadata = file.metadata
            _check_count(metadata.num_rows, path)
            groups = (metadata.row_group(at) for at in range(metadata.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB")
            return numbered_rows(file.read().to_pylist(maps_as_pydicts="strict"))
    except (pyarrow.ArrowException, OSError, KeyError, ValueError) as error:
        raise MedsensError(
            f"{path} is not a readable Parquet file ({error}). Save it again, or split it."
        ) from None
