"""Tables of what was asked: how far the perturbations reached, and who passed them."""

from collections import defaultdict
from collections.abc import Callable

from medsens.analysis.results import Results
from medsens.conditions.coverage import ALL_FAMILIES, coverage_rows
from medsens.records import Variant
from medsens.report.cases import ABSENCES
from medsens.report.links import EVERY
from medsens.report.names import CONDITION, FAMILY, Names
from medsens.report.table import Count, Row, Table, count, share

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
    for row in coverage_rows(results.study.variants, results.study.questions, names.conditions):
        where = {**EVERY, "family": "" if row["family"] == ALL_FAMILIES else row["family"]}
        asked = {**where, "status": ["counted", *ABSENCES]}
        rows.append(
            {
                CONDITION: names.condition(row["condition"]),
                FAMILY: names.family(row["condition"], row["family"]),
                count("selected", "Variants"): Count(row["selected"], "variants", where),
                count("questions_changed"): row["questions_changed"],
                count("questions_asked", "Questions asked"): Count(
                    row["questions_asked"], "questions", asked
                ),
                count("questions_unchanged", "Left out"): row["questions_unchanged"],
                share("distance", "Distance"): row["distance"],
            }
        )
    note = "A question that has no variant is left out of that condition."
    return names.table("What was asked", rows, [note])


def checks(results: Results, names: Names) -> Table:
    made = defaultdict(list)
    for variant in results.study.variants:
        made[variant.condition].append(variant)
    rows: list[Row] = []
    for condition in names.perturbed:
        asked = [variant for variant in made[condition] if variant.selected]
        found = {key: sum(map(holds, asked)) for key, (_, holds) in CHECKS.items()}
        dropped = sum(variant.review == "dropped" for variant in made[condition])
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
