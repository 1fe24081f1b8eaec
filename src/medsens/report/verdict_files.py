"""Joins the study's verdict with MedFuzz's, and writes the table, the chart and verdict.json."""

from pathlib import Path
from typing import Any

from medsens.analysis.verdict_row import Standing, VerdictRow, conclude
from medsens.config import Config
from medsens.records import DatasetInfo, read_records, write_json
from medsens.report import outputs
from medsens.report.figures.effects import effects_figure
from medsens.report.headline import headline, row_label
from medsens.report.names import Names
from medsens.report.style import figure_style, save_figure
from medsens.report.summary import read_summary
from medsens.report.table_files import write_tables
from medsens.report.tables.effects import verdict_table


def write_verdict(config: Config, dataset: DatasetInfo, folder: Path) -> None:
    medfuzz: dict[str, Any] = {"categories": {}, "accuracy": {}}
    found: dict[str, Any] = {"rows": [], "standings": {}, "cautions": []}
    if config.sensitivity:
        found = read_summary(folder)["verdict"]
    else:
        outputs.clear(folder, "analyse")
    rows = [VerdictRow.model_validate(row) for row in found["rows"]]
    if config.medfuzz.enabled:
        rows += read_records(folder / outputs.MEDFUZZ_VERDICT, VerdictRow)
        medfuzz = read_summary(folder, outputs.MEDFUZZ_SUMMARY)
    else:
        outputs.clear(folder, "analyse_attacks")
    standings = {name: Standing.model_validate(one) for name, one in found["standings"].items()}
    judgement = conclude(config, rows, standings)
    names = Names(config, dataset, medfuzz["categories"])

    rows = [row for model in judgement.models for row in model.rows]
    with outputs.writing(folder, "write_verdict"), figure_style():
        write_tables({"verdict": verdict_table(rows, names)}, folder / "tables")
        if drawn := effects_figure(judgement, names):
            save_figure(*drawn, folder / "figures" / "verdict")
    stored = judgement.model_dump()
    for model, entry in zip(judgement.models, stored["models"], strict=True):
        rates = entry["standing"]["rates"]
        rates["accuracy"] = rates["accuracy"] or medfuzz["accuracy"].get(model.name)
        entry["label"], entry["sentence"] = names.model(model.name).label, headline(model, names)
        entry["accuracy"] = rates["accuracy"] and rates["accuracy"]["value"]
        for row, fields in zip(model.rows, entry["rows"], strict=True):
            fields["label"] = row_label(row, names)
    write_json(folder / outputs.VERDICT, stored | {"cautions": found["cautions"]})
