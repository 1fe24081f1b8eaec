"""Tables of paired tests."""

from collections.abc import Callable, Iterator

from medsens.analysis.comparisons import (
    Sides,
    Test,
    by_domain,
    condition_tests,
    corrected_by_name,
    group_tests,
)
from medsens.analysis.results import Results
from medsens.analysis.thresholding import voted_accuracy
from medsens.report.links import questions_behind
from medsens.report.names import ALL_NATURAL, CONDITION, FLAGS, METRIC, MODEL, N, Names
from medsens.report.table import Column, Name, Row, Table, difference, rate, share

YES_NO = {True: "yes", False: "no"}
DOMAINS = {"medical": "medical", "general": "general-purpose"}


def tested(test: Test | None) -> Row:
    return {
        difference("difference", "Difference"): test.paired.change if test else None,
        N: test.paired.change if test else 0,
        Column("p", "p", "p"): test.paired.p if test else None,
        Column("p_holm", "Holm p", "p"): test.p_holm if test else None,
        Column("significant", "Significant"): YES_NO[test.significant] if test else None,
        share("detectable", "Detectable", unit=" pts"): test.detectable if test else None,
    }


def _method(names: Names) -> str:
    return (
        "Tests are paired by question, and corrected over the rows of each metric at alpha "
        f"{names.config.report.alpha:g}; the intervals are not corrected. Detectable: the least "
        "true difference that this sample finds 4 times in 5."
    )


def changes(results: Results, names: Names) -> Table:
    rows: list[Row] = [
        {
            **names.about(key.model, key.condition),
            METRIC: names.metric(key.metric, key.condition),
            rate("baseline", "Baseline"): test.paired.before,
            rate("value", "Value"): test.paired.after,
            **tested(test),
        }
        for key, test in condition_tests(results.tabled, names.config).items()
    ]
    note = (
        "The baseline is the reply to the same questions as written; for flips, it is simply "
        "asking again. The rows of the repeat, and of all natural variants, are corrected apart."
    )
    title = "Each condition against the same questions as written"
    return names.table(title, rows, [note, _method(names)])


def model_pairs(results: Results, names: Names) -> Table:
    sides = {name: [model] for name, model in results.tabled.items()}
    rows = _between(sides, MODEL, names.model, names)
    note = "A model that guesses, or keeps to one answer, loses little and may change little."
    return names.table("Models against each other", rows, [note, _method(names)])


def domains(results: Results, names: Names) -> Table:
    config = names.config
    notes = [
        f"The {label} models: "
        f"{names.titles(name for name in config.models if config.spec(name).domain == domain)}."
        for domain, label in DOMAINS.items()
    ]
    notes.append("The result holds for these models, and not for all of their type.")
    side, sides = Column("group", "Group"), by_domain(results.tabled, config)
    rows = _between(sides, side, lambda key: Name(key, DOMAINS[key]), names)
    return names.table("Medical against general-purpose models", rows, [*notes, _method(names)])


def _between(
    sides: Sides, side: Column, name_of: Callable[[str], Name], names: Names
) -> Iterator[Row]:
    for key, test in group_tests(sides, names.config).items():
        both = [key.model, key.other] if side == MODEL else []
        yield {
            CONDITION: names.condition(key.condition),
            METRIC: names.metric(key.metric),
            side: name_of(key.model),
            Column(f"other_{side.key}", f"Other {side.key}"): name_of(key.other),
            rate("value", "Value"): test.paired.after,
            rate("other_value", "Other's"): test.paired.before,
            **tested(test),
            N: questions_behind(test.paired.change, model=both, group=""),
        }


def majority_vote(results: Results, names: Names) -> Table:
    votes = {name: voted_accuracy(model) for name, model in results.tabled.items()}
    rows = [
        {
            MODEL: names.model(model),
            rate("standard_accuracy", "Accuracy as written"): test.paired.before,
            rate("vote_accuracy", "Accuracy of the vote"): test.paired.after,
            **tested(test),
            FLAGS: results.flag_labels(model),
        }
        for model, test in corrected_by_name(votes, names.config.report.alpha).items()
    ]
    note = (
        "The standard reply and the natural variants vote, on questions that have a variant. "
        "Invalid replies have no vote; a tie goes to the standard answer, or else counts as wrong."
    )
    notes, where = [note, _method(names)], {"condition": ALL_NATURAL.key}
    return names.table("Accuracy of a majority vote", rows, notes, where)
