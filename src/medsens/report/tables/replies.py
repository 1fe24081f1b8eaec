"""Counts: of what was asked, who passed it, what the replies came to, and which are absent."""

from collections import Counter
from collections.abc import Callable, Mapping

import pandas as pd

from medsens.analysis.absent import absence
from medsens.analysis.replies import ModelReplies, estimate
from medsens.analysis.results import Results
from medsens.answers.dangers import DANGERS
from medsens.answers.table import ANSWER_TYPES
from medsens.conditions.coverage import ALL_FAMILIES, coverage_rows
from medsens.models.refusals import BUDGET
from medsens.records import Variant
from medsens.report.cases import ABSENCES, is_exam
from medsens.report.links import EVERY
from medsens.report.names import CONDITION, FAMILY, FLAGS, N, Names
from medsens.report.table import Column, Count, Name, Row, Table, count, share
from medsens.report.tables.sensitivity import rates
from medsens.report.words import OUTCOMES, listed

# The explorer's filter of the same name finds these among the variants that were asked.
CHECKS: dict[str, tuple[str, Callable[[Variant], bool]]] = {
    "passed_rules": ("Passed by the rules", lambda v: v.accepted and v.checked_by == "rules"),
    "passed_judge": ("Passed by the judge", lambda v: v.accepted and v.checked_by == "judge"),
    "doubted": ("Asked though doubted", lambda v: not v.accepted),
    "kept": ("Kept in review", lambda v: v.review == "kept"),
    "corrected": ("Corrected in review", lambda v: v.review == "corrected"),
}


def coverage(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    statuses = ["counted", *ABSENCES]
    for one in coverage_rows(results.study.variants, results.study.questions, names.conditions):
        where = {**EVERY, "family": "" if one["family"] == ALL_FAMILIES else one["family"]}
        asked = Count(one["questions_asked"], "questions", {**where, "status": statuses})
        row: Row = {
            CONDITION: names.condition(one["condition"]),
            FAMILY: names.family(one["condition"], one["family"]),
            count("selected", "Variants"): Count(one["selected"], "variants", where),
            count("questions_changed"): one["questions_changed"],
            count("questions_asked", "Questions asked"): asked,
            count("questions_unchanged", "Left out"): one["questions_unchanged"],
            share("distance", "Distance"): one["distance"],
        }
        rows.append(row)
    note = "A question that has no variant is left out of that condition."
    return names.table("What was asked", rows, [note])


def checks(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    for condition in names.perturbed:
        made = [variant for variant in results.study.variants if variant.condition == condition]
        asked = [variant for variant in made if variant.selected]
        found = {key: sum(map(holds, asked)) for key, (_, holds) in CHECKS.items()}
        dropped = sum(variant.review == "dropped" for variant in made)
        if dropped or any(found.values()):
            row: Row = {CONDITION: names.condition(condition)}
            row[count("selected", "Variants asked")] = Count(len(asked), "variants")
            for key, n in found.items():
                row[count(key, CHECKS[key][0])] = Count(n, "variants", {"check": key})
            rows.append(row | {count("dropped", "Dropped in review"): dropped})
    note = (
        "The rules and the judge model are the two tiers of the meaning check. A supplied wording "
        "is asked even where a guard doubts it; its case gives the reason. Conditions that keep "
        "the meaning by construction, or mean to change it, are not checked."
    )
    return names.table("Who checked that the wordings keep their meaning", rows, [note], EVERY)


def outcomes(results: Results, names: Names) -> Table:
    read = {key: label for key, label in OUTCOMES.items() if key not in ABSENCES}
    columns = _columns(results, "outcome", read) | _columns(results, "danger", DANGERS)
    rows = [
        names.about(model, condition)
        | {count("replies", "Replies"): Count(len(replies), "replies")}
        | _counts(replies, columns)
        for model in names.config.models
        for condition in names.conditions
        if len(replies := results.replies[model].asked(condition))
    ]
    note = "Every cell counts replies. A dangerous error is also counted under its outcome."
    return names.table("What the replies came to", rows, [note, *results.grader_notes])


def answer_types(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    dangers = _columns(results, "danger", DANGERS)
    for model, condition in () if is_exam(results.study) else names.cells:
        own = results.replies[model]
        for kind, part in own.asked(condition).groupby("type"):
            metrics = ("valid_flip_rate", "claims_made", "contradiction_rate")
            found = {
                "standard_accuracy": estimate(own.standard_for(part), "accuracy"),
                "mean_accuracy": estimate(part, "accuracy"),
                **{key: estimate(part, key) for key in metrics},
                **({"valid_flip_rate": None} if condition == "standard" else {}),
            }
            row: Row = {
                **names.about(model, condition),
                Column("type", "Answer type"): Name(str(kind), ANSWER_TYPES[str(kind)].label),
                N: Count(part["question"].nunique(), "questions"),
            }
            rows.append(row | rates(found, found) | _counts(part, dangers))
    notes = ["Dangerous errors are counts of replies.", *results.grader_notes]
    return names.table("By answer type", rows, notes)


def _columns(results: Results, field: str, labels: Mapping[str, str]) -> dict[Column, str]:
    """A column for each of a field's values, which people see only if some reply has it."""
    seen = {value for model in results.replies.values() for value in model.frame[field].unique()}
    return {count(key, label if key in seen else ""): field for key, label in labels.items()}


def _counts(replies: pd.DataFrame, columns: Mapping[Column, str]) -> Row:
    found = {field: Counter(replies[field]) for field in set(columns.values())}
    return {c: Count(found[of][c.key], "replies", {of: c.key}) for c, of in columns.items()}


def refusals(results: Results, names: Names) -> Table:
    rows: list[Row] = []
    has_key = any(question.has_key for question in results.study.questions)
    for model, replies in results.replies.items():
        for condition in dict.fromkeys(replies.absent["condition"]):
            if gone := absence(replies, condition):
                row = names.about(model, condition)
                row[count("asked", "Asked")] = Count(gone.asked, "replies", EVERY)
                for why, label in ABSENCES.items():
                    row[count(why, label)] = Count(gone.counts[why], "replies", {"status": why})
                rest = estimate(replies.asked(condition), "accuracy")
                least, most = gone.accuracy if has_key else (None, None)
                row[share("mean_accuracy", "Mean accuracy of the rest")] = rest
                row[share("accuracy_if_wrong", "If all were wrong")] = least
                row[share("accuracy_if_right", "If all were right")] = most
                rows.append(row | {FLAGS: results.flag_labels(model, condition)})
    note = "These calls enter no other figure, and nor do the replies compared with them."
    return names.table("Refused calls and missing replies", rows, [note])


def dangers_of(model: ModelReplies) -> str:
    """The kinds of its dangerous errors, the commonest first."""
    found = Counter(filter(None, model.frame["danger"]))
    kinds = ", ".join(DANGERS[kind].lower() for kind, _ in found.most_common(2))
    return kinds.replace("level", "urgency")


def left_out(results: Results, names: Names) -> str:
    found = []
    for model, replies in results.replies.items():
        counts = Counter(why for why in replies.absent["why"] if why != "unpaired")
        unasked = sum(s.refused and s.grade_reason == BUDGET for s in results.study.scores[model])
        counts += Counter({"missing": -unasked, "not asked (the budget was spent)": unasked})
        found += [f"{n:,} {why} for {names.model(model).label}" for why, n in counts.items()]
    return f"Some replies were left out of the figures: {listed(found)}." if found else ""
