"""Puts both pages together from what the earlier steps stored. It computes no statistic."""

import base64
import hashlib
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from medsens.analysis.study import Study
from medsens.analysis.verdict_row import DROP, HARM, KEPT, Judgement, ModelVerdict, VerdictRow
from medsens.config import Config
from medsens.records import DatasetInfo, Question
from medsens.report import outputs
from medsens.report.figures.effects import axis_end
from medsens.report.headline import Line, row_label, size
from medsens.report.html.attacks import add_attacks
from medsens.report.html.brief import brief
from medsens.report.html.explorer import Explorer
from medsens.report.html.methods import checklist, methods, provenance
from medsens.report.html.rewordings import add_rewordings
from medsens.report.links import cases_of
from medsens.report.names import MEDFUZZ, Names
from medsens.report.summary import is_telling, read_summary
from medsens.report.table import Count
from medsens.report.tables.effects import verdict_table
from medsens.report.words import explained

TEMPLATES = Path(__file__).parent / "templates"
# The change that makes up each effect. Harm needs no filter, since those cases come first.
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
    summary = read_summary(folder) if study else {}
    medfuzz = read_summary(folder, outputs.MEDFUZZ_SUMMARY) if config.medfuzz.enabled else {}
    names = Names(config, DatasetInfo(**manifest["dataset"]), medfuzz.get("categories"))
    judgement, explorer = Judgement.model_validate(stored), Explorer(questions, names)
    if study:
        add_rewordings(explorer, study, names)
    if medfuzz:
        add_attacks(explorer, folder, medfuzz)
    telling = [row for model in judgement.models for row in model.rows if is_telling(row)]
    table, parts = verdict_table(telling, names), methods(names, study, manifest, summary, medfuzz)
    script = "".join((TEMPLATES / name).read_text("utf-8") for name in ("explorer.js", "page.js"))
    shared = {"brief": brief(judgement, names, questions, manifest), "summary": summary}
    environment = _environment(folder)
    sheet = environment.get_template("sheet.html").render(shared, link=None)
    page = environment.get_template("page.html").render(
        shared,
        link=partial(_link, names),
        every=[_every_line(model, names) for model in judgement.models],
        verdict=table.as_json(),
        medfuzz=medfuzz,
        methods=" ".join(filter(None, parts.values())),
        checklist=checklist(parts).as_json(),
        provenance=list(provenance(manifest)),
        config=json.dumps(manifest["config"], indent=2, ensure_ascii=False),
        cases=explorer.packed(summary.get("question_sets", {}) | names.links.question_sets),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    (folder / "summary.html").write_text(sheet, encoding="utf-8")
    (folder / "report.html").write_text(page, encoding="utf-8")


def _environment(folder: Path) -> Environment:
    loader = FileSystemLoader(TEMPLATES)
    made = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    made.filters["embedded"] = lambda name: base64.b64encode((folder / name).read_bytes()).decode()
    made.globals |= {"axis_end": axis_end, "explained": explained, "HARM": HARM}
    return made


def _every_line(model: ModelVerdict, names: Names) -> dict[str, Any]:
    rows = filter(is_telling, model.rows)
    found = [Line(row, row_label(row, names), size(row, model, names)) for row in rows]
    return {"label": names.model(model.name).label, "lines": found, "rest": ""}


def _link(names: Names, row: VerdictRow) -> str:
    change = "stands" if row.condition == MEDFUZZ.key else _BEHIND.get(row.measure, "valid_flip")
    return names.links.address(Count(0, "replies", {"change": change}), cases_of(row))
