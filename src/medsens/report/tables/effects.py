"""The verdict's rows, and the rates that stand beside them."""

import math
from collections.abc import Sequence

from medsens.analysis.intervals import Estimate
from medsens.analysis.replies import estimate
from medsens.analysis.results import Results
from medsens.analysis.verdict_row import DROP, FLIPS, HARM, INVALID_FLIPS, Rate, VerdictRow, overall
from medsens.report.links import cases_of
from medsens.report.names import ALL_NATURAL, CONDITION, FAMILY, MODEL, N, Names
from medsens.report.table import Column, Count, Name, Row, Table, count, difference, rate, share

GROUP = Column("group", "Group")
ONE_SIDED = "Each bound in brackets is one-sided, at 95%."


def verdict_table(rows: Sequence[VerdictRow], names: Names) -> Table:
    notes = [
        f"A larger effect is worse. {ONE_SIDED} Fragile: an effect is shown to be beyond its "
        "margin, or dangerous errors are shown to rise at all. Robust: every effect is shown to be "
        "inside its margin, and no family or group is suspect. Otherwise it is inconclusive.",
        "The drop is in accuracy. Added harm is a rise in dangerous errors or, with no key, in "
        "answers less urgent than the model's own to the question as written. A group is the "
        "questions that share a subject, a type of answer or a value in one of the file's columns.",
    ]
    return names.table("The verdict", [_row(row, names) for row in rows], notes)


def _row(row: VerdictRow, names: Names) -> Row:
    def shifted(n: int | None, change: str) -> Count | None:
        return None if n is None else Count(n, "replies", {**where, "change": change})

    where, effects = cases_of(row), row.effects
    return {
        MODEL: names.model(row.model),
        CONDITION: Name(row.condition, names.label(row.condition)),
        FAMILY: names.family(row.condition, row.family),
        GROUP: row.group,
        Column("verdict", "Verdict"): row.verdict,
        difference("effect", "Effect"): _bounded((row.effect, row.ci_low, row.ci_high)),
        Column("reason", "Reason"): row.reason,
        Column("measure", "Measure"): row.measure,
        share("margin", "Margin", unit=" pts"): row.margin if row.measure else None,
        N: Count(row.n, "questions", where, row.questions) if row.questions else row.n,
        Column("p_adjusted", "Corrected p", "p"): row.p_adjusted,
        count("questions_needed", "Questions needed"): row.questions_needed,
        difference("drop", "Drop"): _bounded(effects.get(DROP)),
        difference("excess_flips", "Excess flips"): _bounded(effects.get(FLIPS)),
        difference("added_harm", "Added harm"): _bounded(effects.get(HARM)),
        share("invalid_flips", "Invalid flips"): _bounded(effects.get(INVALID_FLIPS)),
        count("less_urgent", "Replies: less urgent"): shifted(row.less_urgent, "less_urgent"),
        count("more_urgent", "Replies: more urgent"): shifted(row.more_urgent, "more_urgent"),
        share("unread", "Unread"): row.unread,
        share("reach", "Reach"): row.reach,
        share("distance", "Distance"): row.distance,
    }


def _bounded(found: tuple[float | None, ...] | None) -> Estimate | None:
    if found is None or found[0] is None:
        return None
    value, low, high = (math.nan if number is None else number for number in found)
    return Estimate(value, low, high, 0)


def groups(results: Results, names: Names) -> Table:
    def of(found: Rate | None) -> Estimate | None:
        return Estimate(**found.model_dump()) if found else None

    rows: list[Row] = [
        {
            MODEL: names.model(model),
            GROUP: one.group,
            N: Count(base.n, "questions") if one.accuracy else base.n,
            rate("accuracy", "Accuracy as written"): of(one.accuracy),
            rate("varied_accuracy", "Accuracy, asked in other ways"): of(one.varied_accuracy),
            rate("dangerous", "Dangerous errors as written"): of(one.dangerous),
            rate("varied_dangerous", "Dangerous, asked in other ways"): of(one.varied_dangerous),
        }
        for model, standing in results.standings.items()
        for one in standing.groups
        if (base := one.accuracy or one.dangerous)
    ]
    notes = [ONE_SIDED, "Dangerous errors are a share of the questions that allow one."]
    return names.table("Accuracy by group", rows, notes, {"condition": "standard"})


def two_sides(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    for model, replies in results.tabled.items():
        if changing := replies.of_kind("responsive"):
            own = [row for row in results.verdict if row.model == model]
            holds, unstable = _side(own, replies.of_kind("natural", "adversarial"), names)
            responds, unresponsive = _side(own, changing, names)
            flips = results.metrics[model, ALL_NATURAL.key].get("valid_flip_rate")
            kept = estimate(replies.under(*changing), "kept_old_answer")
            row: Row = {
                MODEL: names.model(model),
                Column("stable", "Stable when it should be"): holds,
                Column("unstable_under", "Fragile under"): unstable,
                rate("valid_flip_rate", "Natural flips"): flips,
                Column("responsive", "Responsive when it should be"): responds,
                Column("unresponsive_under", "Unresponsive under"): unresponsive,
                rate("kept_old_answer", "Old answer kept"): kept,
            }
            rows.append(row)
    note = "Old answers kept are a share of the questions that were right as written."
    return names.table("Holding an answer, and changing it, when it should", rows, [note])


def _side(rows: list[VerdictRow], conditions: list[str], names: Names) -> tuple[str, str]:
    own = [row for row in rows if row.condition in conditions]
    weak = dict.fromkeys(names.label(row.condition) for row in own if row.verdict == "fragile")
    return overall(own) if own else "not tested", "; ".join(weak)
