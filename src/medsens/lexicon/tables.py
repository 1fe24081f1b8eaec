"""Reads a user's own table of synonyms."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from medsens.errors import MedsensError
from medsens.files.tables import (
    MAX_TITLE_ROWS,
    Row,
    check_width,
    column_key,
    is_workbook,
    parse_table,
)
from medsens.files.text import read_text
from medsens.files.workbook import read_sheets
from medsens.lexicon.concepts import Concept, Term
from medsens.lexicon.filters import is_inverted, is_offensive, safe_terms

TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".xlsx")
MAX_NAME_LENGTH = 200
_COLUMNS = {
    "id": re.compile(r"(concept_?|term_?)?(id|cui|code)"),
    "brand": re.compile(r"(brand|trade)s?(_?names?)?_?\d*"),
    "name": re.compile(
        r"((preferred|canonical|concept|generic|other)_?)?"
        r"(concept|generic|names?|terms?|label|synonyms?|alias(es)?)_?\d*"
    ),
}
_ID = re.compile(r"[A-Za-z]*\d[\d.]*|\w[\w.-]*(?:[:_][\w.-]+|-\d{3,})")
_BAR = "\ue000"  # stands for "|" while the delimiter is guessed, since bars separate names
_REMEDY = "Write one concept a row, with tabs between its cells: C1<tab>fever<tab>pyrexia."

logger = logging.getLogger(__name__)


def table_concepts(path: Path) -> Iterator[Concept]:
    """Rows with one id, or without ids one first name, are one concept."""
    rows = [row for row in _rows(path) if not row[1][0].startswith("#")]
    if not rows:
        raise MedsensError(f"{path} is empty. {_REMEDY}")
    roles, rows = _roles(rows, path)
    names: dict[str, list[str]] = defaultdict(list)
    for number, cells in rows:
        where = f"{path}, row {number}"
        check_width(cells, len(roles), where)
        found = _names(cells, roles, where)
        identifier = dict(zip(roles, cells, strict=False)).get("id", found[0].lower())
        if not identifier:
            raise MedsensError(f"{where}: '{found[0]}' has no concept id. Fill it in.")
        names[identifier] += found
    concepts = [_concept(identifier, found, path) for identifier, found in names.items()]
    if not any(len(concept.terms) > 1 for concept in concepts):
        raise MedsensError(f"{path} gives no concept two names, so it has no synonym. {_REMEDY}")
    return (concept for concept in concepts if concept.terms)


def _rows(path: Path) -> list[Row]:
    if is_workbook(path):
        return next(iter(read_sheets(path).values()), [])
    # Comments are blanked so that their commas do not count, and row numbers stay right.
    text = re.sub(r"(?m)^ *#.*", "", read_text(path)).replace("|", _BAR)
    tabbed = ["\t" in line for line in text.splitlines() if line.strip()]
    rows = parse_table("sep=\t\n" + text if 2 * sum(tabbed) >= len(tabbed) > 0 else text, path)
    return [(number, [cell.replace(_BAR, "|") for cell in cells]) for number, cells in rows]


def _roles(rows: list[Row], path: Path) -> tuple[list[str], list[Row]]:
    """What each column holds ("" if it is not read), and the rows of data."""
    for index, (_, cells) in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        roles = [_role(cell) for cell in cells]
        if "name" in roles and sum(map(bool, roles)) > 1:
            data = [row for row in rows[index + 1 :] if row[1] != cells]
            while not cells[len(roles) - 1]:
                roles.pop()
            if roles[-1] == "name":  # a list of synonyms may run on past its heading
                roles += ["name"] * max((len(row) for _, row in data), default=0)
            if roles.count("name") > 1 and "id" not in roles and _are_ids(data):
                roles[0] = "id"  # under the heading "concept"
            return roles, data
    width = max(len(cells) for _, cells in rows)
    if not _are_ids(rows):
        return ["name"] * width, rows
    for number, cells in rows:
        if not _ID.fullmatch(cells[0]):
            raise MedsensError(
                f"{path}, row {number}: the other rows start with a concept id, but this one with "
                f"'{cells[0][:40]}'. Give it an id, or name the columns in a first row: id, name, "
                "synonyms."
            )
    return ["id", *["name"] * width], rows


def _role(heading: str) -> str:
    key = column_key(heading)
    return next((role for role, pattern in _COLUMNS.items() if pattern.fullmatch(key)), "")


def _are_ids(rows: list[Row]) -> bool:
    return 2 * sum(bool(_ID.fullmatch(cells[0])) for _, cells in rows) >= max(len(rows), 1)


def _names(cells: list[str], roles: list[str], where: str) -> list[str]:
    """A row's names, with "@" before each brand."""
    names = [
        "@" + name.removeprefix("@") if role == "brand" else name
        for role, cell in zip(roles, cells, strict=False)
        if role in ("name", "brand")
        for part in re.split(r"[|;\n]", cell)
        if (name := " ".join(part.split())) and any(map(str.isalnum, name))
    ]
    if not names:
        raise MedsensError(f"{where}: it has no name. {_REMEDY}")
    for name in names:
        if len(name) > MAX_NAME_LENGTH:
            raise MedsensError(
                f"{where}: '{name[:40]}...' is over {MAX_NAME_LENGTH} characters, so it is no "
                "name. Name the columns in a first row (id, name, synonyms); others are not read."
            )
        if is_inverted(name):
            logger.warning("%s: '%s' is left out. Separate names with | instead.", where, name)
        elif is_offensive(name):
            logger.warning("%s: '%s' is left out as offensive or obsolete.", where, name)
    return names


def _concept(identifier: str, names: list[str], path: Path) -> Concept:
    label, *synonyms = [name for name in names if not name.startswith("@")] or [""]
    brands = [Term(name[1:].strip(), use="brand") for name in names if name.startswith("@")]
    terms = (*safe_terms(label, synonyms, trusted=True), *brands)
    return Concept(identifier, terms, path.name, "drug" if brands else "other")
