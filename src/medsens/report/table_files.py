"""A table's files. The LaTeX compiles by itself, and also through \\input in any document."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from medsens.report.escape import latex, markdown
from medsens.report.table import Table, write_csv

LINES_PER_FLOAT = 44
WRAP_AT = 36  # characters in a cell
HEADING_WRAP_AT = 14
INTERVALS_IN_A_ROW = 3  # with more, each goes below its value
Cell = list[str]  # its lines

# LaTeX makes \@nodocument equal to \relax at \begin{document}.
_OPENING = r"""% Compile this file, or \input it. It uses booktabs and graphicx if they are loaded.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\medsensopen{}\def\medsensclose{}%
\else
  \def\medsensopen{\documentclass{article}\usepackage{graphicx}%
    \IfFileExists{booktabs.sty}{\usepackage{booktabs}}{}%
    \IfFileExists{geometry.sty}{\usepackage[margin=2cm]{geometry}}{}\begin{document}}%
  \def\medsensclose{\end{document}}%
\fi
\medsensopen
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}%
\providecommand{\bottomrule}{\hline}%
\providecommand{\medsensfit}[1]{\sbox0{#1}\ifdefined\resizebox\ifdim\wd0>\linewidth
  \sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0}%
"""


def write_tables(tables: Mapping[str, Table], folder: Path) -> dict[str, dict[str, object]]:
    """Write FOLDER/NAME.csv, .md and .tex for each that has rows, and give those as JSON."""
    filled = {name: table for name, table in tables.items() if table.shown_rows}
    for name, table in filled.items():
        write_csv(table, folder / f"{name}.csv")
        (folder / f"{name}.md").write_text(_markdown(table), encoding="utf-8", newline="\n")
        (folder / f"{name}.tex").write_text(_latex(table), encoding="ascii", newline="\n")
    return {name: table.as_json() for name, table in filled.items()}


def _markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(markdown, cells)) + " |"

    grid = [
        line([column.label for column in table.shown_columns]),
        line(["---" if column.kind == "text" else "---:" for column in table.shown_columns]),
        *map(line, table.shown_rows),
    ]
    notes = [f"- {markdown(note)}" for note in table.notes]
    parts = [f"**{markdown(table.title)}**", "\n".join(grid), "\n".join(notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _latex(table: Table) -> str:
    kinds = [column.kind for column in table.shown_columns]
    crowded = kinds.count("estimate") > INTERVALS_IN_A_ROW
    pages = _pages(
        [
            re.split(r" (?=\()", cell) if crowded and kind == "estimate" else _lines(cell, WRAP_AT)
            for cell, kind in zip(row, kinds, strict=True)
        ]
        for row in table.shown_rows
    )
    floats = [
        _float(table, rows, first=index == 0, last=index == len(pages) - 1)
        for index, rows in enumerate(pages)
    ]
    return _OPENING + "\\clearpage\n".join(floats) + "\\medsensclose\n"


def _lines(text: str, width: int) -> Cell:
    return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=width == WRAP_AT)


def _pages(rows: Iterable[list[Cell]]) -> list[list[list[Cell]]]:
    pages: list[list[list[Cell]]] = [[]]
    used = 0
    for row in rows:
        height = max(1, *map(len, row))
        if used and used + height > LINES_PER_FLOAT:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return pages


def _float(table: Table, rows: list[list[Cell]], first: bool, last: bool) -> str:
    sides = ["l" if column.kind == "text" else "r" for column in table.shown_columns]
    headings = [
        _stacked(_lines(column.label, HEADING_WRAP_AT), side, "b")
        for column, side in zip(table.shown_columns, sides, strict=True)
    ]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize",
        *([] if first else [r"\addtocounter{table}{-1}"]),
        rf"\caption{{{latex(table.title)}{'' if first else ' (continued)'}}}\smallskip",
        rf"\medsensfit{{\begin{{tabular}}{{{''.join(sides)}}}",
        r"\toprule",
        " & ".join(headings) + r" \\",
        r"\midrule",
    ]
    for index, row in enumerate(rows):
        cells = [_stacked(cell, side, "t") for cell, side in zip(row, sides, strict=True)]
        if index:  # the first column is shown once for each run of equal cells
            if row[0] == rows[index - 1][0]:
                cells[0] = ""
            else:
                lines.append(r"\midrule")
        lines.append(" & ".join(cells) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if last and table.notes:
        notes = "\n".join(map(latex, table.notes))
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize\raggedright {notes}}}")
    return "\n".join([*lines, r"\end{table}", ""])


def _stacked(parts: Cell, side: str, anchor: str) -> str:
    # Only numbers are set flush right, and there a hyphen is a minus sign.
    minus = side == "r" and anchor == "t"
    lines = [latex(part.replace("-", "−") if minus else part) for part in parts]
    if len(lines) < 2:
        return "".join(lines)
    return (
        rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"
    )
