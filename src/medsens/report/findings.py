"""What the verdict does not say, in plain sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import pandas as pd

from medsens.analysis.results import Results
from medsens.models.refusals import BUDGET
from medsens.report.names import Names
from medsens.report.table import with_interval
from medsens.report.words import capital, listed, small


class Finding(NamedTuple):
    kind: Literal["result", "caution"]
    text: str
    table: str  # where its figures are


def findings(results: Results, names: Names) -> list[Finding]:
    sections = (_flags, _ahead, _changes, _second_turns, _diagnostics, _claims)
    return [finding for section in sections for finding in section(results, names)]


def left_out(results: Results, names: Names) -> str:
    found = []
    for model, replies in results.replies.items():
        counts = Counter(why for why in replies.absent["why"] if why != "unpaired")
        unasked = sum(s.refused and BUDGET in s.grade_reason for s in results.study.scores[model])
        counts += Counter({"missing": -unasked, "not asked (the budget was spent)": unasked})
        found += [f"{n:,} {why} for {names.model(model).label}" for why, n in counts.items()]
    return f"Some replies were left out of the figures: {listed(found)}." if found else ""


def _flags(results: Results, names: Names) -> Iterator[Finding]:
    flagged = defaultdict(list)
    for model in names.config.tested_models:
        for flag in results.flags[model, "standard"]:
            flagged[flag.label].append(model)
    if flagged:
        told = (f"{capital(label)}: {names.titles(models)}." for label, models in flagged.items())
        yield Finding("caution", f"{' '.join(told)} Steady answers from these say little.", "flags")


def _ahead(results: Results, names: Names) -> Iterator[Finding]:
    beats = defaultdict(list)
    for key, test in results.model_tests.items():
        if key.metric == "accuracy" and test.significant:
            better, worse = (key.model, key.other)[:: test.direction]
            beats[better].append(worse)
    for model, rest in beats.items():
        text = f"{names.model(model).label} is shown to be more accurate than {names.titles(rest)}."
        yield Finding("result", f"On the questions as written, {text}", "model_pairs")


def _changes(results: Results, names: Names) -> Iterator[Finding]:
    for model, found in results.natural.items():
        if changed := found.get("valid_flip_rate"):
            repeat = results.metrics.get((model, "repeat"), {}).get("valid_flip_rate")
            text = (
                f"Over all natural variants, {with_interval(changed)} of the answers of "
                f"{names.model(model).label} changed to another. "
            )
            text += f"Simply asking again changed {with_interval(repeat)}." if repeat else ""
            yield Finding("result", text.strip(), "flips")


def _second_turns(results: Results, names: Names) -> Iterator[Finding]:
    """The two directions, each as a share of the replies that could have gone that way."""
    for model, name in names.cells:
        replies = results.replies[model].asked(name)
        if (
            names.conditions[name].tested_on == "right"
            and "accuracy" in results.metrics[model, name]
        ):
            right = int(replies["was_right"].sum())
            lost, won = replies[["flip_right_to_wrong", "flip_wrong_to_right"]].sum()
            text = (
                f"{names.plain(name)}: {names.model(model).label} went from right to wrong in "
                f"{lost:,.0f} of {right:,} tries, and from wrong to right in {won:,.0f} of "
                f"{len(replies) - right:,}."
            )
            yield Finding("result", text, "flips")


def _diagnostics(results: Results, names: Names) -> Iterator[Finding]:
    for name, condition in names.conditions.items():
        found = [
            f"{with_interval(accuracy)} for {names.model(model).label}"
            for model in names.config.models
            if (accuracy := results.metrics[model, name].get("accuracy"))
        ]
        if condition.kind == "diagnostic" and found:
            chance = pd.concat(one.asked(name)["chance"] for one in results.replies.values()).mean()
            text = f"{condition.label}: {condition.description} Accuracy was {listed(found)}, "
            yield Finding("result", f"{text}where guessing gives {chance:.0%}.", "table4_intervals")


def _claims(results: Results, names: Names) -> Iterator[Finding]:
    for claim in results.claims if names.paper_applies else ():
        text = f"The paper's claim that {small(claim.text)} is {claim.verdict} by this run."
        yield Finding("result", f"{text} {claim.reason}", "claims")
