"""How far each perturbation reached, and why candidates were turned down."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from rapidfuzz.distance import Levenshtein

from medsens.conditions.baseline import BASELINES
from medsens.conditions.turns import joined
from medsens.files.tables import spreadsheet_safe
from medsens.perturb.edits import LEXICAL_FAMILIES
from medsens.perturb.levels import LEVELS
from medsens.records import Question, Variant

ALL_FAMILIES = "all"
TERM_SWAP = "structure_and_terms"
MIXED = "mixed"


def family_of(variant: Variant) -> str:
    """The one family that a variant counts under, so that a flip is never blamed on a bystander."""
    families = variant.families
    if len(families) < 2:
        return "".join(families)
    is_restructured = not set(families) <= set(LEXICAL_FAMILIES)
    return TERM_SWAP if is_restructured and "medical_synonym" in families else MIXED


def word_edit_distance(original: str, text: str) -> float:
    """The words to add, drop or replace, as a share of the longer text; case and marks aside."""
    return Levenshtein.normalized_distance(
        *(re.findall(r"\w+", each.lower()) for each in (original, text))
    )


def distance(variant: Variant, question: Question) -> float:
    """How far a variant moved the stem, or all the patient's turns of a conversation."""
    return word_edit_distance(joined(question).question, joined(variant.asked(question)).question)


def short_stems(variants: Iterable[Variant]) -> tuple[int, int]:
    """How many stems have fewer sites than there are levels, and how many have levels at all."""
    sites = [len(variant.edits) for variant in variants if variant.level == LEVELS]
    return sum(count < LEVELS for count in sites), len(sites)


def coverage_rows(
    variants: Iterable[Variant], questions: Sequence[Question], conditions: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """A row for each condition as a whole, then one for each of its families.

    `conditions` names those that need a row even without a candidate. The levels are left out:
    the curves report their edits.
    """
    groups: dict[str, dict[str, list[Variant]]] = defaultdict(lambda: {ALL_FAMILIES: []})
    for condition in conditions:
        groups[condition] = {ALL_FAMILIES: []}
    for variant in variants:
        for family in {ALL_FAMILIES, family_of(variant)} - {variant.condition, ""}:
            groups[variant.condition].setdefault(family, []).append(variant)
    by_id = {question.id: question for question in questions}
    return [
        _row(condition, family, families[family], by_id)
        for condition, families in groups.items()
        if condition not in (*BASELINES, "levels")
        for family in sorted(families, key=lambda name: (name != ALL_FAMILIES, name))
    ]


def write_coverage(path: str, variants: Iterable[Variant], questions: Sequence[Question]) -> None:
    rows = coverage_rows(variants, questions)
    with open(path, "w", encoding="utf-8", newline="") as out:
        cells = (["" if v is None else spreadsheet_safe(str(v)) for v in r.values()] for r in rows)
        csv.writer(out).writerows([_row("", "", [], {}), *cells])


def _row(
    condition: str, family: str, variants: list[Variant], questions: dict[str, Question]
) -> dict[str, Any]:
    accepted = [variant for variant in variants if variant.accepted]
    reasons = Counter(variant.reason for variant in variants if not variant.accepted)
    asked = [variant for variant in variants if variant.selected and not variant.is_control]
    reached = len({variant.question_id for variant in asked})
    moved = [distance(variant, questions[variant.question_id]) for variant in asked]
    return {
        "condition": condition,
        "family": family,
        "candidates": len(variants),
        "accepted": len(accepted),
        "rejected": len(variants) - len(accepted),
        "selected": sum(variant.selected for variant in variants),
        "questions_changed": reached,
        "questions_unchanged": len(questions) - reached,
        "rejected_by_reason": "; ".join(f"{reason} {n}" for reason, n in reasons.most_common()),
        "questions_asked": reached,
        "distance": median(moved) if any(moved) else None,  # of the stem
    }
