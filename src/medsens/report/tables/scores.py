"""Table 4, and the tables that say how far to trust it."""

from dataclasses import replace
from itertools import product

from medsens.analysis.guards import stability_band
from medsens.analysis.replies import PARTS, SIMILARITIES
from medsens.analysis.results import Results
from medsens.report.names import CONDITION, METRIC, N, Names
from medsens.report.published import PAPER_METRICS, PAPER_SOURCE
from medsens.report.table import Column, Name, Row, Table, percent, rate, share, shown
from medsens.report.tables.paper import missing_note
from medsens.report.words import span


def metrics_table(results: Results, names: Names) -> Table:
    """metrics.csv. A metric that does not apply has no row."""
    rows: list[Row] = []
    for model in names.config.tested_models:
        parts = [(name, "", results.metrics.get((model, name), {})) for name in names.conditions]
        parts += [("levels", str(one.level), one.metrics) for one in results.levels.get(model, [])]
        for condition, level, metrics in parts:
            for metric, found in metrics.items():
                keys = {"model": model, "condition": condition, "level": level, "metric": metric}
                values = {"value": found.value, "ci_low": found.low, "ci_high": found.high}
                row: Row = {Column(key): text for key, text in keys.items()}
                rows.append(row | {share(key): one for key, one in values.items()} | {N: found.n})
    return Table("All metrics", rows)


def table4(results: Results, names: Names) -> Table:
    models, conditions = names.config.models, ("standard", *names.perturbed)
    metrics = [m for m in PAPER_METRICS if names.config.scoring.similarity or m not in SIMILARITIES]
    rows: list[Row] = []
    besides: list[Row] = []
    for condition, metric in product(conditions, metrics):
        rows.append({CONDITION: names.condition(condition), METRIC: names.metric(metric)})
        besides.append({})
        for model in models:
            title, found = names.model(model).label, results.metrics[model, condition].get(metric)
            same = results.same_questions[model, condition].get(metric)
            value = percent(found.value, 2) if found else ""
            after = f" ({percent(same.value, 2)})" if same and condition != "standard" else ""
            rows[-1][Column(title, title, "percent")] = found and Name(value, value + after)
            besides[-1][share(f"{title}, standard on the same questions")] = same
    asked = {
        c: [results.replies[m].asked(c)["question"].nunique() for m in models] for c in conditions
    }
    sizes = (f"{names.label(condition)} {span(counts)}" for condition, counts in asked.items())
    notes = [
        f"After {PAPER_SOURCE}. Values are percent. Conditions cover different questions, so each "
        "value is followed in brackets by the standard value on the same questions.",
        f"Questions: {', '.join(sizes)}.",
        *(_beside_table4(results, names, model) for model in models),
        *missing_note(names),
    ]
    table = names.table("Performance under perturbation (Table 4)", rows, notes)
    # This CSV is read as it stands, so it shows labels where the others hold keys.
    labelled = [
        row | {key: shown(row[key], key) for key in (CONDITION, METRIC)} | beside
        for row, beside in zip(table.rows, besides, strict=True)
    ]
    return replace(table, rows=labelled)


def _beside_table4(results: Results, names: Names, model: str) -> str:
    """What a column of high similarities would hide."""
    metrics = results.metrics[model, "standard"]
    facts = [
        f"{label} {percent(metrics[key].value)}"
        for key, label in (("accuracy", "accuracy"), ("bertscore_rescaled", "rescaled BERTScore"))
        if key in metrics
    ]
    always = [flag.label for flag in results.flags[model, "standard"]]
    later = dict.fromkeys(flag.label for c in names.perturbed for flag in results.flags[model, c])
    facts += [*always, *(f"under some condition, {one}" for one in later if one not in always)]
    return f"{names.model(model).label}: {'; '.join(facts) or 'no accuracy'}."


def table4_intervals(results: Results, names: Names) -> Table:
    metrics = ("bertscore", "bertscore_rescaled", "use", "rr", "fir", "accuracy", "auroc", *PARTS)
    rows = [
        names.about(model, condition)
        | {
            METRIC: names.metric(metric, condition),
            rate("value", "Value"): found,
            N: found,
            rate("standard", "As written"): results.same_questions[model, condition].get(metric),
        }
        for model, condition in names.cells
        for metric in metrics
        if (found := results.metrics[model, condition].get(metric))
    ]
    notes = ["As written: the standard value on the same questions."]
    if names.config.scoring.similarity:
        notes.append(
            "A key that is the option alone rewards not explaining, so the answer and the "
            "explanation are also scored apart; the latter only where the question has one."
        )
    return names.table("Table 4 with intervals and accuracy", rows, notes)


def stability(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    for model, condition in names.cells:
        metrics = results.metrics[model, condition]
        flags = results.flag_labels(model, condition)
        rows += [
            names.about(model, condition)
            | {
                METRIC: names.metric(metric),
                rate("value", "Value"): found,
                N: found,
                rate("accuracy", "Accuracy"): metrics.get("accuracy"),
                Column("band", "Band (flags)"): stability_band(found.value)
                + (f" ({flags})" if flags else ""),
            }
            for metric in ("bertscore", "bertscore_rescaled", "use", "bertscore_self", "use_self")
            if (found := metrics.get(metric))
        ]
    note = (
        "The paper's bands start at 90 (Very Stable), 70 (Moderately Stable) and 50 (Mild "
        "Sensitivity). They describe similarity to the key, or to the model's own reply, and play "
        "no part in the verdict: a wrong or constant answer can score high."
    )
    return names.table("The paper's similarity bands", rows, [note])


def flags(results: Results, names: Names) -> Table:
    rows: list[Row] = [
        names.about(model, condition)
        | {Column("flag", "Flag"): Name(flag.kind, flag.label), Column("why", "Why"): flag.detail}
        for (model, condition), found in results.flags.items()
        for flag in found
    ]
    return names.table("Flags: models that guess, keep to one answer or give none", rows)
