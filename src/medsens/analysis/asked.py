"""What a study asked: a row for each selected variant, whatever any model replied."""

from typing import Any

import pandas as pd

from medsens.analysis.groups import NOT_GIVEN
from medsens.analysis.study import Study
from medsens.analysis.verdict_row import CONTROL
from medsens.conditions.coverage import TERM_SWAP, family_of, word_edit_distance
from medsens.conditions.turns import joined
from medsens.perturb.edits import LEXICAL_FAMILIES
from medsens.records import Question, Variant
from medsens.supplied.frozen import TEXT_UNKNOWN

STRUCTURE_ONLY = "structure_only"  # pools the restructured variants that swap no term
LONGEST_NAMED_EDIT = 60  # characters; a longer edit is a whole sentence, and goes by its family


def asked_variants(study: Study) -> pd.DataFrame:
    """`question` is a place in the sample. Rows are in the sample's order."""
    places = {question.id: place for place, question in enumerate(study.questions)}
    selected = [v for v in study.variants if v.selected and v.question_id in places]
    swapping = {variant.condition for variant in selected if family_of(variant) == TERM_SWAP}
    standards = {v.question_id: v.id for v in selected if v.condition == "standard"}
    judged = {variant.id for variant in selected if not variant.is_control}
    rows = []
    for variant in selected:
        place = places[variant.question_id]
        row: dict[str, Any] = _row(variant, study.questions[place]) | {"question": place}
        row["standard"] = standards.get(variant.question_id)
        row["before"] = variant.against or row["standard"]  # what its reply is compared with
        # Two variants may each be the other's control; they are then told apart by what they state.
        row["side"] = " ".join(e.after for e in variant.edits) if variant.against in judged else ""
        if variant.condition in swapping and not set(variant.families) & set(LEXICAL_FAMILIES):
            row["families"] += (STRUCTURE_ONLY,)
        rows.append(row | {"families": (CONTROL,)} if variant.is_control else row)
    frame = pd.DataFrame(rows).astype({"gold_position": float, "distance": float})
    return frame.sort_values(["question", "variant"], ignore_index=True)


def _row(variant: Variant, question: Question) -> dict[str, Any]:
    gold = question.answer if variant.answer is None else variant.answer
    shown = [variant.letters[label] for label in variant.options]
    position = shown.index(gold) if gold in shown else None
    family = family_of(variant)
    old, new = (joined(one).question for one in (question, variant.asked(question)))
    return {
        "variant": variant.id,
        "condition": variant.condition,
        "is_control": variant.is_control,
        "level": variant.level,
        "families": (family,) if family not in ("", variant.condition) else (),
        "causes": _causes(variant, question, position),
        "edits": len(variant.edits),
        "distance": word_edit_distance(old, new) if new != old else None,
        "keeps_text": old.strip() in new,
        "text_known": variant.reason != TEXT_UNKNOWN,
        "asked_of": variant.asked_of,
        "layout": variant.layout.name,
        "subject": question.subject or NOT_GIVEN,
        "type": variant.type or question.type,
        "options": len(variant.options),
        "gold": gold,
        "gold_position": position,
        # Else its answers are not on the scale of the standard one, as when the options are gone.
        "comparable": variant.type in (None, question.type) and gold == question.answer,
    }


def _causes(variant: Variant, question: Question, position: int | None) -> tuple[str, ...]:
    """What changed, in words that name the same change in another question too."""
    causes = []
    letters = list(question.options)
    if position is not None and position < len(letters):
        moved = variant.answer is None and letters[position] != question.answer
        causes += [f"the right option moved to {letters[position]}"] if moved else []
    for edit in variant.edits:
        short = max(len(edit.before), len(edit.after)) <= LONGEST_NAMED_EDIT
        if edit.field == "options" and causes:
            continue
        if edit.field == "format":
            causes.append(f"the format “{edit.after.replace('_', ' ')}”")
        elif short and edit.before.strip() and edit.after.strip():
            causes.append(f"“{edit.after.lower()}” for “{edit.before.lower()}”")
        elif short and edit.after.strip():
            causes.append(f"“{edit.after}” added")
        else:
            causes.append(f"any edit of the kind “{edit.family.replace('_', ' ')}”")
    return tuple(dict.fromkeys(causes))
