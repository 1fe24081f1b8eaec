"""Tables of how answers move: overall, and by edit, family, subject, format and level."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

import pandas as pd

from medsens.analysis.intervals import Estimate
from medsens.analysis.metrics import varies_format
from medsens.analysis.replies import FLIP_DIRECTIONS, compare_replies, estimate
from medsens.analysis.results import Results
from medsens.analysis.sensitivity import causes, pss
from medsens.analysis.thresholding import operating_points
from medsens.conditions.coverage import short_stems
from medsens.report.cases import CHANGES
from medsens.report.links import questions_behind
from medsens.report.names import ALL_NATURAL, FAMILY, FLAGS, MODEL, N, Names
from medsens.report.table import Column, Count, Row, Table, count, difference, rate, share
from medsens.report.words import METRICS

_MOVES = ("valid_flip_rate", "flip_rate", "pss", "use_self")
_DESCRIPTIVE = "These splits describe the run and are not tested; among many, some differ by luck."


def rates(found: Mapping[str, Estimate | None], metrics: Iterable[str]) -> Row:
    return {rate(metric, METRICS[metric]): found.get(metric) for metric in metrics}


def changed(replies: pd.DataFrame, change: str, **filters: str) -> Count | None:
    """The replies that the explorer finds under this change; None where it cannot occur."""
    marks = replies[CHANGES[change][0]].dropna()
    return Count(int(marks.sum()), "replies", {"change": change, **filters}) if len(marks) else None


def flips(results: Results, names: Names) -> Table:
    metrics = ("valid_flip_rate", "flip_rate", *FLIP_DIRECTIONS)
    counts = ("right_to_wrong", "wrong_to_right", "flipped", "less_urgent", "more_urgent")
    notes = [
        "Percentages weigh each question equally, and the five directions add up to all flips. The "
        "last columns count replies. Where replies take another form, only right and wrong are "
        "compared.",
        "The unperturbed repeat shows how often simply asking again changes an answer."
        if "repeat" in names.conditions
        else "No question was asked twice, so some of this may be the model's own noise.",
    ]
    return names.table("Changed answers", _by_condition(metrics, results, names, counts), notes)


def sensitivity(results: Results, names: Names) -> Table:
    metrics = ["pss", "sensitivity", "consistency", "bertscore_self", "use_self"]
    note = (
        "Sensitivity (Errica et al.) is the entropy of a question's answers. Their consistency is "
        "the likeness of answers to questions of one class, where options are classes."
    )
    return names.table("How much answers vary", _by_condition(metrics, results, names), [note])


def accuracy_range(results: Results, names: Names) -> Table:
    metrics = ["standard_accuracy", "worst_accuracy", "mean_accuracy", "best_accuracy"]
    notes = ["Worst, mean and best are taken over all of each question's variants (Cao et al.)."]
    if _format_conditions(results, names):
        metrics.append("format_spread")
        notes.append("Spread is the best less the worst prompt format (Sclar et al.).")
    rows = _by_condition(metrics, results, names)
    return names.table("Worst, mean and best accuracy", rows, notes)


def _by_condition(
    metrics: Sequence[str], results: Results, names: Names, counts: Sequence[str] = ()
) -> Iterator[Row]:
    for model, condition in product(names.config.models, [*names.conditions, ALL_NATURAL.key][1:]):
        found, replies = results.metrics[model, condition], results.replies[model].under(condition)
        if found.keys() & set(metrics):
            where = {"worst": "only"} if names.keeps_worst(condition) else {}
            row = names.about(model, condition) | {N: found["rr"]} | rates(found, metrics)
            for key in counts:
                row[count(key, f"Replies: {CHANGES[key][1]}")] = changed(replies, key, **where)
            yield row | {FLAGS: results.flag_labels(model, condition)}


def attribution(results: Results, names: Names) -> Table:
    rows = [
        {
            **names.about(model, condition),
            Column("edit", "Edit"): edit,
            N: (found := estimate(replies, "valid_flip_rate")),
            count("replies", "Replies"): Count(len(replies), "replies"),
            count("flips", "Flips"): changed(replies, "valid_flip"),
            count("right_to_wrong", "Right to wrong"): changed(replies, "right_to_wrong"),
            rate("valid_flip_rate", "Share that flip"): found,
        }
        for model in names.config.models
        for condition, edit, replies in causes(results.replies[model])
    ]
    note = (
        "Each model's ten edits with the highest lower bound on flips between valid answers. A "
        "variant counts under each edit that it holds, and these are picked from many, so they "
        "are leads to follow and not tested findings."
    )
    return names.table("The edits that change answers most", rows, [note])


def families(results: Results, names: Names) -> Table:
    note = (
        "A variant counts under one family. Restructured variants that also swap a term are shown "
        "apart from those of structure only, which pools the other restructuring families."
    )
    # The worst reply is picked for its answer, which would be blamed on its family.
    conditions = [name for name in names.perturbed if not names.keeps_worst(name)]
    rows = _split(FAMILY, "families", conditions, results, names)
    return names.table("By family of edits", rows, [note, _DESCRIPTIVE])


def subjects(results: Results, names: Names) -> Table:
    pooled = [ALL_NATURAL.key] if any(one.subject for one in results.study.questions) else []
    rows = _split(Column("subject", "Subject"), "subject", pooled, results, names)
    return names.table("By subject", rows, [_DESCRIPTIVE])


def formats(results: Results, names: Names) -> Table:
    conditions = _format_conditions(results, names)
    rows = _split(Column("format", "Format"), "layout", conditions, results, names)
    return names.table("By prompt format", rows, [_DESCRIPTIVE])


def _format_conditions(results: Results, names: Names) -> list[str]:
    models = results.replies.values()
    return [c for c in names.perturbed if any(varies_format(model.asked(c)) for model in models)]


def _split(
    column: Column, by: str, conditions: list[str], results: Results, names: Names
) -> Iterator[Row]:
    for (name, model), condition in product(results.tabled.items(), conditions):
        for value, part in model.under(condition).explode(by).groupby(by):
            paired = compare_replies(model.standard, part, "accuracy")
            found = {key: estimate(part, key) for key in _MOVES if key != "pss"}
            found["pss"] = pss(pd.concat([model.standard_for(part), part]))
            yield names.about(name, condition) | {
                column: str(value) if by == "subject" else names.family(condition, str(value)),
                N: Count(part["question"].nunique(), "questions"),
                count("variants", "Variants"): Count(len(part), "replies"),
                rate("standard_accuracy", "Accuracy as written"): paired.before if paired else None,
                rate("accuracy", "Accuracy"): paired.after if paired else None,
                difference("accuracy_change", "Change"): paired.change if paired else None,
                **rates(found, _MOVES),
                FLAGS: results.flag_labels(name, condition),
            }


def levels(results: Results, names: Names) -> Table:
    metrics = ["bertscore", "use", "standard_accuracy", "accuracy", "flip_rate"]
    as_written = {"condition": "standard", "level": ""}
    rows = [
        {
            MODEL: names.model(model),
            count("level", "Level"): level.level,
            N: questions_behind(level.metrics["rr"], **({} if level.level else as_written)),
            Column("mean_edits", "Mean edits", "number"): level.edits.mean(),
            count("fewest_edits", "Fewest"): int(level.edits.min()),
            count("most_edits", "Most"): int(level.edits.max()),
            **rates(level.metrics, metrics),
            FLAGS: results.flag_labels(model, "levels"),
        }
        for model, curve in results.levels.items()
        for level in curve
    ]
    note = (
        "Level L edits L tenths of a question's editable sites; the edits shown are those really "
        "made. Level 0 is the same questions as written."
    )
    notes = [note, *short_stems_note(results)]
    return names.table("Lexical levels", rows, notes, {"condition": "levels"})


def short_stems_note(results: Results) -> list[str]:
    short, stems = short_stems(results.study.variants)
    note = f"{short:,} of {stems:,} questions have under ten sites, so some of their levels repeat."
    return [note] if short else []


def thresholding(results: Results, names: Names) -> Table:
    rows: list[Row] = [
        {
            MODEL: names.model(model),
            share("agreement", "Agreement needed"): threshold,
            rate("coverage", "Share answered"): coverage,
            N: coverage,
            rate("accuracy", "Accuracy when answering"): accuracy,
            count("answered", "Answered"): accuracy or 0,
            FLAGS: results.flag_labels(model),
        }
        for model, replies in results.tabled.items()
        for threshold, coverage, accuracy in operating_points(replies)
    ]
    note = (
        "The model gives its standard answer if that is valid and at least this share of the "
        "question's natural variants repeat it. Questions with no variant are left out."
    )
    where = {"condition": ALL_NATURAL.key}
    return names.table("Abstaining unless answers agree", rows, [note], where)
