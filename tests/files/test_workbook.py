"""A workbook reads as the text that its author saw."""

import datetime
import re
import zipfile

import openpyxl
import pytest

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.files import workbook
from medsens.questions import read_questions

HEADER = ["question", "A", "B", "answer"]


def save(folder, sheets, number_format="General", hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        if number_format != "General":
            sheet["B2"].number_format = number_format
    book.save(folder / "q.xlsx")
    return folder / "q.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, "000", "007"),
        (2.0, "General", "2"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "General", "0.0000001"),
        (0.05, "0%", "5%"),
        (0.045, "0%", "4.5%"),
        (1.5, "0.00", "1.50"),
        (0.5, "# ?/?", "1/2"),
        (1.5, "# ?/?", "1 1/2"),
        (10000, "#,##0", "10,000"),
        (5, '0" mg"', "5 mg"),
        (True, "General", "TRUE"),
    ],
)
def test_a_number_is_read_as_shown(tmp_path, value, number_format, shown):
    path = save(tmp_path, {"Quiz": [HEADER, ["How much?", value, "x", "A"]]}, number_format)
    assert read_questions(path)[0].options["A"] == shown


@pytest.mark.parametrize(
    ("value", "fault"),
    [
        (datetime.date(2024, 1, 2), "a date or time"),  # what Excel makes of a typed 1/2
        ("#NAME?", "a formula error"),
        ("=1+1", "a formula with no stored value"),
    ],
)
def test_an_altered_cell_is_refused_only_where_it_is_used(tmp_path, value, fault):
    with pytest.raises(MedsensError, match=f"row 2: .*option 1 as {fault}.*as Text"):
        read_questions(save(tmp_path, {"Quiz": [HEADER, ["How much?", value, "x", "A"]]}))
    path = save(tmp_path, {"Quiz": [[*HEADER, "checked"], ["Which?", "w", "x", "B", value]]})
    assert read_questions(path)[0].answer == "B"


def test_sheets(tmp_path):
    sheets = {
        "Read me": [["Notes on this file"]],
        "Old": [HEADER, ["Old one?", "w", "x", "A"]],
        "New": [HEADER, ["New one?", "w", "x", "B"]],
    }
    assert read_questions(save(tmp_path, sheets, hidden=["Old"]))[0].question == "New one?"
    path = save(tmp_path, sheets)
    assert read_questions(path, ReadSettings(sheet="Old"))[0].question == "Old one?"
    with pytest.raises(MedsensError, match="several sheets: Old, New.*read.sheet"):
        read_questions(path)
    with pytest.raises(MedsensError, match="no visible, filled sheet 'Nwe'"):
        read_questions(path, ReadSettings(sheet="Nwe"))


def test_empty_foreign_and_oversized_archives(tmp_path, monkeypatch):
    path = save(tmp_path, {"Quiz": []})
    with pytest.raises(MedsensError, match="is empty"):
        read_questions(path)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(MedsensError, match="unpacks to over"):
        read_questions(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("questions.csv", "question")
    with pytest.raises(MedsensError, match="not a readable xlsx workbook"):
        read_questions(path)


def rewritten(path, change, part="worksheets/"):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in members.items():
            archive.writestr(name, change(xml) if part in name else xml)
    return path


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r'( r="[A-Z]\d")( s="\d")', r"\2\1", xml),
    ],
    ids=["no cell names", "a prefix", "style first"],
)
def test_formats_and_errors_are_found_in_other_programs_xml(tmp_path, change):
    path = save(tmp_path, {"Quiz": [HEADER, ["How much?", 0.05, "#REF!", "=1+1"]]}, "0%")
    cells = workbook.read_sheets(rewritten(path, change))["Quiz"][1][1]
    assert cells == ["How much?", "5%", "#REF!", "=1+1"]
    assert [isinstance(cell, workbook.AlteredCell) for cell in cells] == [False, False, True, True]


@pytest.mark.slow
def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "q.xlsx")
    with pytest.raises(MedsensError, match="row 1048576: it has 16384 cells"):
        read_questions(tmp_path / "q.xlsx")


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace(
            "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
        ).replace(
            "schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"
        ),
        lambda xml: xml.replace('<family val="2"', '<family val="34"'),
    ],
    ids=["strict OOXML", "sloppy styles"],
)
def test_a_workbook_whose_formats_are_unreadable_opens_and_hides_no_percentage(tmp_path, change):
    def read(value, number_format):
        path = save(tmp_path, {"Quiz": [HEADER, ["How much?", value, "x", "A"]]}, number_format)
        return read_questions(rewritten(path, change, part=""))[0].options["A"]

    assert read(2.5, "General") == "2.5"
    with pytest.raises(MedsensError, match="option 1 as a number that may be a percentage"):
        read(0.05, "0%")


@pytest.mark.parametrize(
    ("stored", "shown"), [("><f>1+1</f><v>2</v>", "2"), (' t="str"><f>""</f><v></v>', "")]
)
def test_a_formula_reads_as_its_stored_value(tmp_path, stored, shown):
    path = save(tmp_path, {"Quiz": [["x", "=1+1"]]})
    rewritten(path, lambda xml: re.sub(r"><f>.*?(?=</c>)", stored, xml))
    assert workbook.read_sheets(path) == {"Quiz": [(1, ["x", shown])]}
