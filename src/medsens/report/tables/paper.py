"""This run beside the paper: its numbers and its claims."""

from medsens.analysis.claims import CLAIMS, MEASURES, judge_claims
from medsens.analysis.intervals import Estimate
from medsens.analysis.results import Results
from medsens.report.names import CONDITION, METRIC, MODEL, N, Names
from medsens.report.published import PAPER_DOMAINS, PAPER_SOURCE, paper_column, paper_values
from medsens.report.table import Column, Name, Row, Table, difference, rate, share
from medsens.report.tables.comparisons import tested
from medsens.report.words import listed


def against_paper(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    for model in names.config.models if names.paper_applies else ():
        column = paper_column(names.config.spec(model).paper_name)
        for published in paper_values():
            metrics = results.metrics.get((model, published.condition))
            if published.model == column and metrics is not None:
                found = metrics.get(published.metric)
                row: Row = {
                    MODEL: names.model(model),
                    Column("paper_model", "In the paper"): column,
                    CONDITION: names.condition(published.condition),
                    METRIC: names.metric(published.metric),
                    rate("measured", "Measured"): found,
                    N: found or 0,
                    share("published", "Published"): published.value,
                    difference("difference", "Difference"): found and _less(found, published.value),
                }
                rows.append(row)
    notes = [
        f"Published: {PAPER_SOURCE}, on MedMCQA, with no intervals. Its sentence score is USE. It "
        "gives no model ids, so each match is the one that the config's paper_name states.",
        *missing_note(names),
    ]
    if names.dataset.name != "medmcqa":
        notes.append("These questions are not MedMCQA, which the paper used.")
    return names.table("Measured against published values", rows, notes)


def missing_note(names: Names) -> list[str]:
    present = {paper_column(names.config.spec(model).paper_name) for model in names.config.models}
    missing = [name for name in PAPER_DOMAINS if any(present) and name not in present]
    return [f"The paper's columns that this study lacks: {listed(missing)}."] if missing else []


def claims(results: Results, names: Names) -> Table:
    found, caveats = judge_claims(results.tabled, names.config), _caveats(results, names)
    rows: list[Row] = []
    for claim in found if names.paper_applies or any(claim.test for claim in found) else ():
        judges = [f"Judged on {names.titles(claim.models)}."] if claim.models else []
        row: Row = {
            Column("claim", "Claim"): Name(claim.key, CLAIMS[claim.key]),
            Column("verdict", "Verdict"): claim.verdict,
            Column("why", "Why"): " ".join([claim.reason, *judges, *caveats]),
            Column("measure", "Measure"): MEASURES[claim.key],
        }
        rows.append(row | tested(claim.test))
    note = (
        "Claims are judged on accuracy, averaged over the models that are clearly above chance, "
        f"by paired tests with Holm's correction at alpha {names.config.report.alpha:g}."
    )
    return names.table("The paper's claims", rows, [note], {"condition": "standard"})


def _caveats(results: Results, names: Names) -> list[str]:
    models = names.config.models
    left_out = [
        f"{names.model(model).label} ({results.flag_labels(model)})"
        for model in models
        if any(flag.disqualifies for flag in results.flags[model, "standard"])
    ]
    others = [model for model in models if not paper_column(names.config.spec(model).paper_name)]
    caveats = {
        f"Left out: {', '.join(left_out)}.": left_out,
        "The models are not the paper's.": len(others) == len(models),
        f"Not among the paper's models: {names.titles(others)}.": 0 < len(others) < len(models),
        "The questions are not MedMCQA.": names.dataset.name != "medmcqa",
    }
    return [text for text, applies in caveats.items() if applies]


def _less(found: Estimate, published: float) -> Estimate:
    return Estimate(found.value - published, found.low - published, found.high - published, found.n)
