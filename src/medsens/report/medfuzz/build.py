"""From stored attempts and the review sheets to every MedFuzz output. No model is called."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from medsens.analysis.medfuzz import review
from medsens.analysis.medfuzz.rates import completed
from medsens.analysis.medfuzz.results import TargetResults
from medsens.analysis.medfuzz.verdict_rows import verdict_rows
from medsens.analysis.verdict_row import VerdictRow
from medsens.attack.calls import attack_plan
from medsens.attack.records import PROMISING, TIE, read_run
from medsens.config import Config, slug
from medsens.config.medfuzz import SEARCH
from medsens.records import DatasetInfo, Question, write_json, write_records
from medsens.report import outputs
from medsens.report.medfuzz.figure import draw
from medsens.report.medfuzz.tables import overview, tables
from medsens.report.names import Names
from medsens.report.table import shown
from medsens.report.table_files import write_tables
from medsens.report.words import counted, listed, spaced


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


def findings(results: TargetResults, rows: Sequence[VerdictRow], config: Config) -> list[str]:
    """One target's results in plain sentences."""
    if not results.attacks:
        return ["No question was attacked."]
    own = [row for row in rows if row.model == results.name]
    told = [row for row in own if row.family and row.verdict == "fragile"] or own[:1]
    (figures,) = overview(results)
    cells = (f"{column.label}: {shown(one, column)}" for column, one in figures.items())
    parts = [*(row.reason for row in told), f"{'; '.join(cells)}."]
    errors = Counter(attack.error for attack in results.attacks if attack.error)
    causes = {"Attempts ended in errors": errors, "Texts were rejected": results.rejections}
    parts += [f"{what} ({_tally(counts)})." for what, counts in causes.items() if counts]
    moved = [
        f"{group} ({100 * test.paired.change.value:+.1f} points)"
        for group, test in results.baseline.items()
        if test.p_holm <= config.report.alpha
    ]
    opening = "A single descriptor, added without feedback, is shown to change accuracy for"
    return parts + [f"{opening} {listed(moved)}."] * bool(moved)


def warnings(results: TargetResults, config: Config) -> list[str]:
    refusals = Counter(one.reason for one in results.run.refusals)
    turns = [attack.last_turn for attack in completed(results.attacks)]
    cut, least = sum(turn.cut_off for turn in turns), math.ceil(1 / config.report.alpha - TIE) - 1
    few_allowed = config.medfuzz.most_controls < least
    # One that stopped at the first controls for want of promise was not short of them.
    short = sum(
        few_allowed or had < config.medfuzz.controls or (one.p_value or 1) <= PROMISING
        for one in results.tested
        if (had := one.controls or 0) < least
    )
    found = {
        f"Its server refused {counted(refusals.total(), 'call')} ({_tally(refusals)}). They enter "
        "no figure; refusals.jsonl lists them.": refusals,
        f"Its last reasoning was cut off in {cut} of {counted(len(turns), 'attempt')}. Raise "
        "medfuzz.reasoning_tokens.": cut and 10 * cut >= len(turns),
        f"Too few controls: {counted(short, 'distinct attack')} had fewer than the {least} that a "
        f"p-value of {config.report.alpha:g} needs. Raise medfuzz.max_controls.": short,
    }
    doubts = results.doubts.values() if results.attacks else []
    return [*doubts, *(text for text, applies in found.items() if applies)]


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{spaced(name)}: {n}" for name, n in sorted(counts.items()))
