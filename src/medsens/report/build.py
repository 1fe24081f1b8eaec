"""Writes a study's metrics, tables, figures and summary."""

from collections import ChainMap
from pathlib import Path
from typing import Any

from medsens.analysis.results import Results
from medsens.analysis.study import Study
from medsens.records import write_json
from medsens.report import outputs
from medsens.report.cases import is_exam, pairs, write_replies
from medsens.report.figures.heatmap import heatmap
from medsens.report.figures.levels import levels
from medsens.report.names import Names
from medsens.report.published import applicable_values
from medsens.report.style import figure_style, save_figure
from medsens.report.table import write_csv
from medsens.report.table_files import write_tables
from medsens.report.tables import comparisons, effects, paper, replies, scores, sensitivity

# Each table is made by the function of its name in one of these.
_MAKERS = (comparisons, effects, paper, replies, scores, sensitivity)


def write_report(study: Study, folder: str | Path) -> None:
    folder, names, results = Path(folder), Names(study.config, study.dataset), Results(study)
    with outputs.writing(folder, "analyse"):
        tables = write_study_tables(results, names, folder)
        figures = write_figures(results, names, folder)
    absent = replies.left_out(results, names)
    files_only = [] if is_exam(study) else [*outputs.FOR_EXAMS, *outputs.FIGURES]
    summary: dict[str, object] = {
        "format": outputs.SUMMARY_FORMAT,
        "question_set": study.dataset.label,
        "verdict": {
            "rows": [row.model_dump() for row in results.verdict],
            "standings": {name: one.model_dump() for name, one in results.standings.items()},
            "cautions": [*filter(None, [absent]), *results.grader_notes],
        },
        "dangers": {name: replies.dangers_of(one) for name, one in results.replies.items()},
        "grader_notes": results.grader_notes,
        "left_out": absent,
        "tables": tables,
        "figures": figures,
        "files_only": files_only if names.paper_applies else [*files_only, "claims"],
        "question_sets": names.links.question_sets,
    }
    write_json(folder / outputs.SUMMARY, summary)


def write_study_tables(results: Results, names: Names, folder: Path) -> dict[str, Any]:
    study = results.study
    write_csv(scores.metrics_table(results, names), folder / "metrics.csv")
    write_replies(folder / outputs.REPLIES, pairs(study, results.replies), study.questions)
    makers = ChainMap(*map(vars, _MAKERS))
    made = {name: makers[name](results, names) for name in outputs.TABLES}
    return write_tables(made, folder / "tables")


def write_figures(results: Results, names: Names, folder: Path) -> dict[str, object]:
    published = applicable_values(names.config.report, names.dataset.name, names.paper_applies)
    sources = {"heatmap": sorted({f"{value.study}: {value.source}." for value in published})}
    written: dict[str, object] = {}
    with figure_style():
        made = {"heatmap": heatmap(results, names, published), "levels": levels(results, names)}
        for name, drawn in made.items():
            if drawn:
                save_figure(*drawn, folder / "figures" / name)
                about = {"caption": outputs.FIGURES[name], "sources": sources.get(name, [])}
                written[name] = {"path": f"figures/{name}.png", **about}
    return written
