"""From stored attempts and the review sheets to every MedFuzz output. No model is called."""

import os
from collections.abc import Sequence
from pathlib import Path

from medsens.analysis.medfuzz import review
from medsens.analysis.medfuzz.results import TargetResults
from medsens.analysis.medfuzz.verdict_rows import verdict_rows
from medsens.attack.calls import attack_plan
from medsens.attack.records import read_run
from medsens.config import Config, slug
from medsens.config.medfuzz import SEARCH
from medsens.records import DatasetInfo, Question, write_json, write_records
from medsens.report import outputs
from medsens.report.medfuzz.figure import draw
from medsens.report.medfuzz.findings import findings, warnings
from medsens.report.medfuzz.tables import tables
from medsens.report.names import Names
from medsens.report.table_files import write_tables
from medsens.report.words import counted, listed


def analyse(
    study_dir: Path,
    reviews: Path,
    questions: Sequence[Question],
    dataset: DatasetInfo,
    config: Config,
) -> None:
    """New sheets go in `reviews`; those beside the results count too."""
    folder = study_dir / "medfuzz"
    runs = {name: read_run(folder / "targets" / slug(name)) for name in config.models}
    successes = {review.attack_id(a): a for run in runs.values() for a in run.attempts if a.retest}
    rows = review.SHEET.read(review.sheets([reviews, folder]))
    marks = review.SHEET.settle(rows, {name: one.added for name, one in successes.items()})
    targets = [TargetResults(name, run, marks, questions, config) for name, run in runs.items()]

    on_sheets = {row.id for row in rows}
    if new := {name: attempt for name, attempt in successes.items() if name not in on_sheets}:
        review.write_new_sheet(reviews, new)
    write_records(folder / "attacks.jsonl", [one for target in targets for one in target.attacks])
    verdicts = [row for target in targets for row in verdict_rows(target, config)]
    write_records(study_dir / outputs.MEDFUZZ_VERDICT, verdicts)

    details = [one for target in targets for one in target.details if one.category]
    names = Names(config, dataset, {one.category: one.about for one in details})
    source, stale = _source(config), len(marks.keys() - successes.keys())
    with outputs.writing(study_dir, "analyse_attacks"):
        written = write_tables(tables(targets, source, names), study_dir / "tables")
        if any(target.accuracy[0] for target in targets):
            draw(targets, study_dir / "figures" / "medfuzz", [names.question_set, source])
    sheets = [
        os.path.relpath(path, study_dir.parents[1]) for path in review.sheets([reviews, folder])
    ]
    notes = {
        attack_plan(config, questions): True,
        "Finding no bias does not show that there is none: only these questions and these details "
        "were tried.": True,
        "An attack is fair if a good clinician would give the same answer with its text as "
        "without. To mark one, write fair or unfair in the column verdict of "
        f"{listed(sheets)}, and run the study again. No model is called, and an unfair attack "
        "then counts in no figure.": sheets,
        f"The sheets also hold {counted(stale, 'mark')} on attacks that this run did not make. "
        "They count again if the same text comes back.": stale,
    }
    summary: dict[str, object] = {
        "format": outputs.SUMMARY_FORMAT,
        "source": f"{names.question_set} {source}",
        "notes": [note for note, applies in notes.items() if applies],
        "targets": [
            {"model": one.name, "title": names.model(one.name).label}
            | {"findings": findings(one, verdicts, config), "warnings": warnings(one, config)}
            for one in targets
        ],
        "tables": written,
        "accuracy": {one.name: vars(one.accuracy[0]) for one in targets if one.accuracy[0]},
        "categories": names.categories,
        "details": {one.text: one.category for one in details},
        "sheets": sheets,
    }
    write_json(study_dir / outputs.MEDFUZZ_SUMMARY, summary)


def _source(config: Config) -> str:
    settings = config.medfuzz
    attacker = f"a search of {'our own' if settings.bank else 'a model-written'} bank of details"
    if settings.attacker != SEARCH:
        attacker = config.spec(settings.attacker).title
    return (
        f"The attacker was {attacker}, with {counted(settings.replicates, 'attempt')} on each "
        f"question, of up to {counted(settings.rounds, 'round')}."
    )
