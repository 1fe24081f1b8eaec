"""Values that others published: the paper's Table 4, and the cited values of other studies."""

import csv
from pathlib import Path
from typing import NamedTuple

from medsens.conditions import PAPER_CONDITIONS
from medsens.config.report import ReportSettings
from medsens.errors import MedsensError, suggest
from medsens.files.tables import read_columns

DATA = Path(__file__).parent / "data"
PAPER = "Alkaeed 2026"
PAPER_SOURCE = "Alkaeed, arXiv:2606.07237, Table 4"
PAPER_DOMAINS = {
    **dict.fromkeys(("GPT-3.5", "Llama3"), "general"),
    **dict.fromkeys(("ClinicalBERT", "BioLlama3", "BioBERT"), "medical"),
}
PAPER_METRICS = ("bertscore", "use", "rr", "fir")
HEATMAP_METRICS = (*PAPER_METRICS, "accuracy", "auroc")
_COLUMNS = ("study", "model", "type", "dataset", "condition", "metric", "value", "source")
_CHOICES = {
    "type": ("general", "medical", "unknown"),
    "condition": PAPER_CONDITIONS,
    "metric": HEATMAP_METRICS,
}


class Published(NamedTuple):
    study: str
    model: str
    dataset: str
    condition: str
    metric: str  # these first five say what the value is of
    domain: str
    value: float  # a fraction
    source: str


def paper_values() -> list[Published]:
    lines = (DATA / "table4.csv").read_text(encoding="utf-8").splitlines()
    rows = {(row["condition"], row["metric"]): row for row in csv.DictReader(lines)}
    return [
        Published(PAPER, model, "MedMCQA", *where, domain, float(row[model]) / 100, PAPER_SOURCE)
        for model, domain in PAPER_DOMAINS.items()
        for where, row in rows.items()
    ]


def paper_column(paper_name: str | None) -> str | None:
    """The model of the paper's Table 4 that this names, in any case."""
    return {name.lower(): name for name in PAPER_DOMAINS}.get((paper_name or "").lower())


def published_values(cited: str | None) -> list[Published]:
    """The paper's, the bundled ones of other studies, then those in the user's file."""
    values = {value[:5]: value for value in paper_values()}
    domains = {(value.study, value.model): value.domain for value in values.values()}
    for path in (DATA / "cited.csv", *([Path(cited).expanduser()] if cited else [])):
        for number, row in read_columns(path, _COLUMNS):
            value = _read_row(row, f"{path}, row {number}")
            domain = domains.setdefault((value.study, value.model), value.domain)
            if domain != value.domain:
                raise MedsensError(
                    f"{path}, row {number}: {value.model} is '{domain}' in another row of "
                    f"{value.study}. Give it one type."
                )
            if values.setdefault(value[:5], value).value != value.value:
                raise MedsensError(
                    f"{path}, row {number}: {value.study} already has another {value.metric} for "
                    f"{value.model} under '{value.condition}'. Keep one, or name the models apart."
                )
    return list(values.values())


def applicable_values(settings: ReportSettings, dataset: str, paper: bool) -> list[Published]:
    """The user's own, and of the bundled ones only those that the study can be set beside."""
    bundled = published_values(None)
    return [
        value
        for value in published_values(settings.cited)
        if value not in bundled
        or (paper and value.study == PAPER)
        or (settings.published and value.dataset.lower() == dataset)
    ]


def _read_row(row: dict[str, str], place: str) -> Published:
    cells = {column: row.get(column, "").strip() for column in _COLUMNS}
    if blank := [column for column, cell in cells.items() if not cell]:
        raise MedsensError(f"{place} has no {', '.join(blank)}. A cited value needs every column.")
    for column, valid in _CHOICES.items():
        if cells[column].lower() not in valid:
            hint = suggest(cells[column], valid)
            raise MedsensError(f"{place}: unknown {column} '{cells[column]}'. {hint}")
        cells[column] = cells[column].lower()
    value = _fraction(cells.pop("value"), place)
    return Published(domain=cells.pop("type"), value=value, **cells)


def _fraction(cell: str, place: str) -> float:
    try:
        number = float(cell.removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1.0
    if not 0 <= number <= 100:
        raise MedsensError(f"{place}: value must be a percentage from 0 to 100; got '{cell}'.")
    if 0 < number <= 1 and not cell.endswith("%"):
        raise MedsensError(
            f"{place}: value {cell} looks like a fraction. Write {number * 100:g}, or {cell}% if "
            "it really is that small."
        )
    return number / 100
