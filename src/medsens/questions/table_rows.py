"""The rows of a delimited file or a workbook, with or without a header."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError, suggest
from medsens.files.tables import MAX_TITLE_ROWS, check_width, find_header, first_row
from medsens.questions.columns import header_score, how_to_map
from medsens.questions.rows import Row, name_key, quoted

Table = Sequence[tuple[int, list[str]]]
Sheets = Mapping[str, Table]  # a delimited file is one, with no name

_SUPPLIED = ("question_id", "condition")
_SHORT_ANSWER = re.compile(r"\(?[A-Ja-j][.)]?|-?\d\d?(?:\.0)?")
_RULE = re.compile(r":?-{3,}:?|")  # under a Markdown table's header
_ROW_END = re.compile(r"([,;\t])(?:[^,;\t\n]*+\1){3}[A-J0-9]\n")


def sheet_rows(sheets: Sheets, settings: ReadSettings, path: str | Path) -> list[Row]:
    chosen = None if "" in sheets else settings.sheet
    if chosen is not None and chosen not in sheets:
        raise MedsensError(
            f"{path} has no visible, filled sheet '{chosen}' (read.sheet)."
            f" {suggest(chosen, sheets)}"
        )
    names = [chosen] if chosen else _likely_sheets(sheets, settings)
    if len(names) > 1:
        raise MedsensError(
            f"{path} has questions on several sheets: {', '.join(names)}. Choose one with "
            "read.sheet in the config, or put them all on one sheet."
        )
    if not names:
        return []
    source = f"{path}, sheet '{names[0]}'" if len(sheets) > 1 else str(path)
    return _table_rows(sheets[names[0]], settings, source)


def _likely_sheets(sheets: Sheets, settings: ReadSettings) -> list[str]:
    """A workbook may also hold notes, replies and wordings."""
    for least in (3, 2, 1):
        headed = {n for n in sheets if _header_index(sheets[n], settings, least) is not None}
        if names := [
            n for n in sheets if n in headed or first_row(sheets[n], _is_bare) is not None
        ]:
            own = [n for n in names if find_header(sheets[n], _SUPPLIED) is None]
            return own or names
    return list(sheets)[:1]


def is_one_column(table: Table, settings: ReadSettings) -> bool:
    """Whether it is a list of messages under a heading, some of which a delimiter has cut."""
    header, bare = _header(table, settings)
    widths = [len(cells) for _, cells in table[header:]]
    return header is not None and bare is None and widths[0] == 1 < max(widths)


def _header(table: Table, settings: ReadSettings) -> tuple[int | None, int | None]:
    """The index of the header, and that of the first row which would need none."""
    bare = first_row(table, _is_bare)
    # One known name will do, unless the rows need no header and what is above them is a title.
    if bare is not None and all(_filled(cells) < 3 for _, cells in table[:bare]):
        return _header_index(table, settings, least=2), bare
    return _header_index(table, settings, least=1), None


def _table_rows(table: Table, settings: ReadSettings, source: str) -> list[Row]:
    _check_no_swallowed_rows(table, source)
    header, bare = _header(table, settings)
    if header is not None:
        if bare is not None and bare < header:
            raise MedsensError(
                f"{source}, row {table[bare][0]}: this looks like a question, but the header is "
                f"below it, in row {table[header][0]}. Move the header above all the questions."
            )
        return under_header(table[header:], source)
    if bare is not None:
        return _without_header(table[bare:], source)
    number, cells = max(table[:MAX_TITLE_ROWS], key=lambda row: _filled(row[1]))
    raise MedsensError(
        f"{source} has no header that names the question, options and answer. Row {number} is: "
        f"{', '.join(cells)[:200]}. Add a header such as question,A,B,C,D,answer, or name your "
        f"columns with {how_to_map('question')}, and likewise options and answer."
    )


def _check_no_swallowed_rows(table: Table, source: str) -> None:
    """A quotation mark left open runs to the next one, and the rows between become one cell."""
    for number, cells in table:
        for cell in cells:
            if "\n" in cell and _ROW_END.search(cell):
                raise MedsensError(
                    f"{source}, row {number}: the cell {quoted(cell)} holds whole rows, so a "
                    "quotation mark is probably not closed. Close it."
                )


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _header_index(table: Table, settings: ReadSettings, least: int) -> int | None:
    scores = [header_score(cells, settings) for _, cells in table[: MAX_TITLE_ROWS + 1]]
    best = [at for at, score in enumerate(scores) if score == max(scores) >= least]
    # A title such as "Messages" is narrower than the header below it.
    return max(best, key=lambda at: _filled(table[at][1]) > 1, default=None)


def _is_bare(cells: Sequence[str]) -> bool:
    """Whether a row reads as a question, its options and an answer, as MMLU's rows do."""
    filled = [cell for cell in cells if cell]
    asks = len(filled) >= 4 and (" " in filled[0] or filled[0].endswith(("?", ":")))
    is_header = [cell.upper() for cell in filled[-3:]] in (["B", "C", "D"], ["C", "D", "E"])
    return asks and not is_header and _SHORT_ANSWER.fullmatch(filled[-1]) is not None


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and _filled(cells) == 1


def under_header(table: Table, source: str) -> list[Row]:
    header, names = table[0][1], dict[int, str]()
    for at, name in enumerate(header):
        while name in names.values():
            name += " "  # keeps both columns, which still clash if the question needs one
        if name:
            names[at] = name
    # Unnamed columns before the first named one are row numbers, as pandas and R write them.
    unnamed = [at for at in range(min(names), len(header)) if at not in names]
    rows = []
    for number, cells in table[1:]:
        cells = cells + [""] * (len(header) - len(cells))
        is_comment = _is_comment(cells) and len(header) > 1  # a message may open with a hashtag
        # Files that were joined repeat their header, as printed pages do.
        is_header = all(
            len(cells[at]) < 200 and name_key(cells[at]) == name_key(header[at]) for at in names
        )
        if is_comment or is_header or all(map(_RULE.fullmatch, cells)):
            continue
        check_width(cells, len(header), f"{source}, row {number}")
        for at in unnamed:
            if cells[at]:
                raise MedsensError(
                    f"{source}, row {number}: {quoted(cells[at])} is in column {at + 1}, which has "
                    "no name in the header. Name the column (say, notes), or clear the cell."
                )
        if any(cells[at] for at in names):
            rows.append(Row(f"row {number}", {name: cells[at] for at, name in names.items()}))
    return rows


def _without_header(table: Table, source: str) -> list[Row]:
    first = min(next(at for at, cell in enumerate(cells) if cell) for _, cells in table)
    rows = []
    for number, cells in table:
        if _is_comment(cells):
            continue
        question, *rest = cells[first:]
        while rest and not rest[-1]:
            rest.pop()
        if not rest or not _SHORT_ANSWER.fullmatch(rest[-1]):
            raise MedsensError(
                f"{source}, row {number}: the file has no header, so each row must end with its "
                "answer's letter or number, and this one does not. Correct it, or add a header "
                "such as question,A,B,C,D,answer."
            )
        values = {"question": question, "options": rest[:-1], "answer": rest[-1]}
        rows.append(Row(f"row {number}", values))
    _check_bare_layout(rows, source)
    return rows


def _check_bare_layout(rows: Sequence[Row], source: str) -> None:
    """Without a header, an extra column or an unquoted comma would pass for one more option."""
    usual = len(rows[0].fields["options"])
    remedy = "Add a header such as question,A,B,C,D,answer, so that each column is certain."
    for row in rows:
        if len(row.fields["options"]) != usual:
            raise MedsensError(
                f"{source}, {row.where}: it has {len(row.fields['options']) + 2} cells, but "
                f"{rows[0].where} has {usual + 2}, and the file has no header. {remedy}"
            )
    columns = list(zip(*([r.fields["question"], *r.fields["options"]] for r in rows), strict=True))
    asks = [sum(text.endswith(("?", ":")) for text in column) for column in columns]
    first, second, *rest = (sum(map(len, column)) for column in columns)
    stops = [sum(text.endswith(".") for text in column) / len(rows) for column in columns]
    may_explain = usual > 4 and not columns[-1][0].startswith(("None of", "All of"))
    if may_explain and (stops[-1] - stops[1] > 0.5 or rest[-1] > 4 * max(second, *rest[:2])):
        raise MedsensError(
            f"{source} has no header, and the column before the answer looks like an explanation, "
            f"not an option. {remedy}"
        )
    if max(asks) > asks[0] or (not asks[0] and second > 2 * max([first, *rest])):
        raise MedsensError(
            f"{source} has no header, and its first column seems not to be the question. {remedy}"
        )
