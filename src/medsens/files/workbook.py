"""Reads an xlsx workbook as the text that its author saw."""

import io
import re
import warnings
import zipfile
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from medsens.errors import MedsensError

MAX_UNPACKED_BYTES = 10**9
DATE = "a date or time"

_NUMBER_FORMAT = re.compile(r'(#,##)?#*(0+)(?:\.(0+))?(%?)((?:"[^"]*"|\\.| )*)')


class AlteredCell(str):
    """A cell whose typed text the spreadsheet replaced; `fault` says with what."""

    fault: str


def read_sheets(path: str | Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered, non-empty rows of each visible sheet that has any."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB")
        sheets = _formatted(path) or _unformatted(path)
    except Exception as error:  # the zip and workbook readers share no base class
        raise MedsensError(
            f"{path} is not a readable xlsx workbook ({error}). Save its table as xlsx or CSV."
        ) from None
    tables = {n: [row for row in enumerate(rows, 1) if any(row[1])] for n, rows in sheets.items()}
    return {name: rows for name, rows in tables.items() if rows}


def _formatted(path: str | Path) -> dict[str, list[list[str]]]:
    """Empty where openpyxl cannot open it: strict OOXML, or the sloppy styles of some programs."""
    import openpyxl  # a third of a second, which a study of text files need not pay

    def cells(data_only: bool) -> dict[str, list[Any]]:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=data_only)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some programs state them wrongly
            return {sheet.title: list(sheet.iter_rows()) for sheet in visible}

    try:
        typed = cells(data_only=False)
    except (TypeError, ValueError, LookupError):
        return {}
    has_formulas = any(c.data_type == "f" for rows in typed.values() for r in rows for c in r)
    stored = cells(data_only=True) if has_formulas else typed
    return {
        name: [list(map(_cell, *pair)) for pair in zip(rows, typed[name], strict=True)]
        for name, rows in stored.items()
    }


def _unformatted(path: str | Path) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(Path(path).read_bytes()))
    names = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
    grids = {name: book.get_sheet_by_name(name).to_python(False) for name in names}
    return {name: [[_shown(x, None) for x in row] for row in grid] for name, grid in grids.items()}


def _cell(stored: Any, typed: Any) -> str:
    if stored.data_type == "e":
        return _altered(stored.value, "a formula error")
    if stored.value is None and typed.data_type == "f" and stored.data_type != "str":
        return _altered(typed.value, "a formula with no stored value")
    return _shown(stored.value, stored.number_format if stored.data_type == "n" else "")


def _altered(text: object, fault: str) -> AlteredCell:
    cell = AlteredCell(text)
    cell.fault = fault
    return cell


def _shown(value: Any, number_format: str | None) -> str:
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "").replace("\r", "").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return _altered(str(value).removesuffix(" 00:00:00"), DATE)
    if number_format is None and 0 < abs(value) < 1:
        return _altered(value, "a number that may be a percentage")
    return _number(Decimal(f"{value:.15g}"), number_format or "")


def _number(value: Decimal, number_format: str) -> str:
    """A spreadsheet stores a typed 5%, 007 or 1/2 as a number and the format that shows it."""
    if "?/?" in number_format:
        fraction = Fraction(value).limit_denominator(999)
        whole, part = divmod(abs(fraction), 1)
        return f"{int(fraction)} {part}" if whole and part else str(fraction)
    if not (parts := _NUMBER_FORMAT.fullmatch(number_format)):
        return f"{value:f}"
    grouped, digits, decimals, percent, unit = parts.groups("")
    value = (value * 100 if percent else value).normalize()
    width = len(digits) + (len(decimals) + 1 if decimals else 0)
    shown = f"{value:0{width}{',' if grouped else ''}.{len(decimals)}f}"
    if Decimal(shown.replace(",", "")) != value:  # a format that hides digits is not what was typed
        shown = f"{value:f}"
    return shown + percent + re.sub(r'["\\]', "", unit).rstrip()
