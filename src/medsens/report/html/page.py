"""Puts both pages together from what the earlier steps stored. It computes no statistic."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from medsens.analysis.study import Study
from medsens.analysis.verdict_row import DROP, HARM, KEPT, Judgement, VerdictRow
from medsens.attack.records import Attack
from medsens.config import Config
from medsens.records import DatasetInfo, Question, read_records
from medsens.report import outputs
from medsens.report.figures.effects import axis_end
from medsens.report.headline import Line, row_label, size
from medsens.report.html.attacks import add_attacks
from medsens.report.html.brief import brief
from medsens.report.html.explorer import Explorer
from medsens.report.html.methods import checklist, methods, provenance
from medsens.report.html.rewordings import add_rewordings
from medsens.report.names import MEDFUZZ, Names
from medsens.report.summary import is_telling, read_summary
from medsens.report.table import Count
from medsens.report.tables.effects import cases_of, verdict_table
from medsens.report.words import OUTCOMES, explained

TEMPLATES = Path(__file__).parent / "templates"
# The replies that make up each effect.
_BEHIND = {DROP: "right_to_wrong", KEPT: "kept_old_answer", HARM: ""}


def write_pages(
    config: Config,
    questions: Sequence[Question],
    study: Study | None,
    manifest: dict[str, Any],
    folder: Path,
) -> None:
    """report.html and summary.html. `study` is None where only MedFuzz ran."""
    stored = read_summary(folder, outputs.VERDICT)
    judgement, dataset = Judgement.model_validate(stored), DatasetInfo(**manifest["dataset"])
    names = Names(config, dataset, stored["categories"])
    summary = read_summary(folder) if study else None
    medfuzz = read_summary(folder, outputs.MEDFUZZ_SUMMARY) if config.medfuzz.enabled else None
    if medfuzz and not summary:
        judgement = _with_accuracy(judgement, medfuzz["accuracy"])
    cautions = [summary["left_out"]] if summary and summary["left_out"] else []
    if summary and summary["grader_notes"]:
        cautions.append("A program graded the free text, and can err; the verdicts allow for that.")

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["embedded"] = lambda name: _base64((folder / name).read_bytes())
    environment.globals |= {"axis_end": axis_end, "explained": explained}
    shared = {"name": config.study, "brief": brief(judgement, names, questions, manifest, cautions)}
    sheet = environment.get_template("sheet.html").render(shared, link=None)
    (folder / outputs.SHEET).write_text(sheet, encoding="utf-8")

    explorer = Explorer(questions)
    explorer.labels["model"] = dict(map(names.model, config.tested_models))
    explorer.labels["outcome"] = dict(OUTCOMES)
    if study:
        add_rewordings(explorer, study, names)
    if medfuzz:
        add_attacks(
            explorer, read_records(folder / "medfuzz/attacks.jsonl", Attack), questions, medfuzz
        )
    rows = {model.name: list(filter(is_telling, model.rows)) for model in judgement.models}
    table = verdict_table([row for own in rows.values() for row in own], names)
    parts = methods(names, study, manifest, summary, medfuzz)
    script = (TEMPLATES / "page.js").read_text(encoding="utf-8")
    script = (TEMPLATES / "explorer.js").read_text(encoding="utf-8") + script
    page = environment.get_template("page.html").render(
        shared,
        link=lambda row: _link(row, names),
        every=[
            {"label": names.model(model.name).label, "verdict": model.verdict, "rest": ""}
            | {
                "lines": [
                    Line(row, row_label(row, names), size(row, model, names))
                    for row in rows[model.name]
                ]
            }
            for model in judgement.models
        ],
        verdict=table.as_json(),
        summary=summary,
        medfuzz=medfuzz,
        has_attack_figure=(folder / "figures/medfuzz.png").exists(),
        methods=" ".join(filter(None, parts.values())),
        checklist=checklist(parts).as_json(),
        provenance=list(provenance(manifest)),
        config=json.dumps(manifest["config"], indent=2, ensure_ascii=False),
        cases=explorer.packed()
        | {"sets": (summary or {}).get("question_sets", {}) | names.links.question_sets},
        script=script,
        script_digest=_base64(hashlib.sha256(script.encode()).digest()),
    )
    (folder / outputs.PAGE).write_text(page, encoding="utf-8")


def _with_accuracy(judgement: Judgement, found: dict[str, Any]) -> Judgement:
    stored = judgement.model_dump()
    for model in stored["models"]:
        model["standing"]["rates"]["accuracy"] = found.get(model["name"])
    return Judgement.model_validate(stored)


def _link(row: VerdictRow, names: Names) -> str:
    change = "stands" if row.condition == MEDFUZZ.key else _BEHIND.get(row.measure, "valid_flip")
    return names.links.address(Count(0, "replies", {"change": change}), cases_of(row))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
