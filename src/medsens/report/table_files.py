"""Writes tables in each of their formats."""

from collections.abc import Mapping
from pathlib import Path

from medsens.report.latex import latex_table
from medsens.report.table import Table, markdown, write_csv


def write_tables(tables: Mapping[str, Table], folder: Path) -> dict[str, dict[str, object]]:
    """Write FOLDER/NAME.csv, .md and .tex for each that has rows, and give those as JSON."""
    filled = {name: table for name, table in tables.items() if table.shown_rows}
    for name, table in filled.items():
        write_csv(table, folder / f"{name}.csv")
        (folder / f"{name}.md").write_text(markdown(table), encoding="utf-8", newline="\n")
        (folder / f"{name}.tex").write_text(latex_table(table), encoding="ascii", newline="\n")
    return {name: table.as_json() for name, table in filled.items()}
