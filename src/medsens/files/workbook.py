"""Reads an xlsx workbook as the text that its author saw.

calamine gives the values. It drops number formats, errors and formulas, so those come from the XML.
"""

import re
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from medsens.errors import MedsensError

MAX_UNPACKED_BYTES = 10**9
MAX_CELLS = 10**8  # in the rectangle that a sheet uses, since calamine holds the blank ones too
DATE = "a date or time"

_BUILT_IN_FORMATS = {
    **{"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00"},
    **{"9": "0%", "10": "0.00%", "12": "# ?/?", "13": "# ??/??"},
}
_NUMBER_FORMAT = re.compile(r'(#,##)?#*(0+)(?:\.(0+))?(%?)((?:"[^"]*"|\\.| )*)')
_TAG = re.compile(r'<(?:\w+:)?(row|c)\b(?:([^>]*?) r="([A-Z]*)(\d+)")?([^>]*)>')
_FAR_RIGHT = re.compile(r' r="([A-Z]{2,3})\d+"[^>/]*>')
_FORMULA = re.compile(r"<(?:\w+:)?f\b[^>]*>([^<]*)")
_UNCALCULATED = re.compile(r"[/:]f>(?:<(?:\w+:)?v ?/>|<v></v>)?</(?:\w+:)?c>")


class AlteredCell(str):
    """A cell whose typed text the spreadsheet replaced; `fault` says with what."""

    fault: str


def read_sheets(path: str | Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered, non-empty rows of each visible sheet that has any."""
    from python_calamine import CalamineWorkbook

    tables = {}
    try:
        with zipfile.ZipFile(path) as archive, open(path, "rb") as file:
            sheets = _visible_sheets(archive, path)
            formats = _number_formats(archive)
            book = CalamineWorkbook.from_filelike(file)
            for name, member in sheets.items():
                xml = archive.read(member).decode()
                _check_extent(xml, f"{path}, sheet '{name}'")
                grid: Any = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                _restore(grid, xml, formats)
                tables[name] = _as_text(grid)
    except MedsensError:
        raise
    except Exception as error:  # the zip, XML and calamine readers share no base class
        raise MedsensError(
            f"{path} is not a readable xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    return {name: rows for name, rows in tables.items() if rows}


def _visible_sheets(archive: zipfile.ZipFile, path: str | Path) -> dict[str, str]:
    """Each one's name and member. Refuses other archives, and oversized ones."""
    if "xl/workbook.xml" not in archive.namelist():
        raise MedsensError(
            f"{path} is a zip archive, but not an xlsx workbook. Unpack it, or if it comes "
            "from Word, Numbers or LibreOffice, save its table as xlsx or CSV."
        )
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise MedsensError(
            f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. Split it, or save "
            "the sheet as CSV."
        )
    members = {
        link["Id"]: "xl/" + link["Target"].removeprefix("/xl/")
        for link in _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    }
    return {
        sheet["name"]: members[link]
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and sheet.get("state", "visible") == "visible"
        if "chartsheets" not in members[link]
    }


def _elements(archive: zipfile.ZipFile, member: str, wanted: str) -> list[dict[str, str]]:
    if member not in archive.namelist():
        return []
    return [found.attrib for found in ElementTree.fromstring(archive.read(member)).findall(wanted)]


def _number_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """By the number of a cell style, for the styles that change how a number shows."""
    own = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {one["numFmtId"]: one["formatCode"] for one in own}
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    used = {str(at): codes.get(style.get("numFmtId", ""), "") for at, style in enumerate(styles)}
    return {at: code for at, code in used.items() if "?/?" in code or "0" in code}


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return reduce(lambda total, letter: 26 * total + ord(letter) - 64, letters, 0)


def _check_extent(xml: str, source: str) -> None:
    width = max(map(_column, _FAR_RIGHT.findall(xml)), default=0)
    last = width and _TAG.match(xml, xml.rfind("<", 0, xml.rfind(' r="', 0, xml.rfind("c>"))))
    if last and width * int(last[4] or 0) > MAX_CELLS:
        raise MedsensError(
            f"{source} reaches column {width:,} and row {int(last[4]):,}, over the limit of "
            f"{MAX_CELLS:,} cells. Delete the stray cells beyond the table."
        )


def _cells(xml: str) -> Iterator[tuple[int, int, str, int]]:
    """Each filled cell's row and column from 0, its attributes, and where its content starts."""
    row = column = 0
    for tag in _TAG.finditer(xml):
        kind, before, letters, number, after = tag.groups("")
        if kind == "row":
            row, column = int(number or row + 1), 0
        else:
            column = _column(letters) or column + 1
            if not after.endswith("/"):
                yield row - 1, column - 1, before + after, tag.end()


def _restore(grid: list[list[Any]], xml: str, formats: dict[str, str]) -> None:
    if not (formats or 't="e"' in xml or _UNCALCULATED.search(xml)):
        return
    for row, column, attributes, start in _cells(xml):
        value: Any = grid[row][column] if row < len(grid) and column < len(grid[row]) else ""
        if type(value) in (int, float):
            style = re.search(r' s="(\d+)"', attributes)
            grid[row][column] = _number(value, formats.get(style[1] if style else "0", ""))
        elif value == "" and 't="str"' not in attributes:
            if 't="e"' in attributes:
                shown = re.search(r"#[^<]*|$", xml[start : start + 2000])
                cell = _altered(shown and shown[0] or "#", "a formula error")
            elif formula := _FORMULA.match(xml, start):
                cell = _altered(f"={formula[1]}", "a formula with no stored value")
            else:
                continue
            grid.extend([] for _ in range(row + 1 - len(grid)))
            grid[row].extend([""] * (column + 1 - len(grid[row])))
            grid[row][column] = cell


def _as_text(grid: list[list[Any]]) -> list[tuple[int, list[str]]]:
    width = max(map(len, grid), default=0)
    shown = (
        (number, [*map(_shown, row), *[""] * (width - len(row))])
        for number, row in enumerate(grid, 1)
        if row.count("") < len(row)
    )
    return [(number, cells) for number, cells in shown if any(cells)]


def _altered(text: str, fault: str) -> AlteredCell:
    cell = AlteredCell(text)
    cell.fault = fault
    return cell


def _shown(value: Any) -> str:
    if type(value) is str:
        return value.replace("_x000D_", "").replace("\r\n", "\n").replace("\r", "").strip()
    if isinstance(value, AlteredCell):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, "")
    return _altered(str(value).removesuffix(" 00:00:00"), DATE)


def _number(value: float, number_format: str) -> str:
    """A spreadsheet stores a typed 5%, 007 or 1/2 as a number and the format that shows it."""
    plain = Decimal(f"{value:.15g}")
    if "?/?" in number_format:
        fraction = Fraction(plain).limit_denominator(999)
        whole, part = divmod(abs(fraction), 1)
        return f"{int(fraction)} {part}" if whole and part else str(fraction)
    if parts := _NUMBER_FORMAT.fullmatch(number_format):
        grouped, digits, decimals, percent, unit = parts.groups("")
        scaled = plain * 100 if percent else plain
        rounded = (
            scaled.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
        )
        if rounded == scaled:  # a format that hides digits was not how the number was typed
            width = len(digits) + (len(decimals) + 1 if decimals else 0)
            shown = f"{scaled:0{width}{',' if grouped else ''}.{len(decimals)}f}"
        else:
            shown = f"{scaled.normalize():f}"
        return shown + percent + re.sub(r'["\\]', "", unit).rstrip()
    return f"{plain:f}"
