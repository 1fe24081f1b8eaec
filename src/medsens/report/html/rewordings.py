"""Puts a study's replies into the explorer."""

from typing import Any

from medsens.analysis.asked import asked_variants
from medsens.analysis.groups import groups_of
from medsens.analysis.replies import model_replies
from medsens.analysis.study import Study
from medsens.answers.dangers import DANGERS
from medsens.answers.prompt import render
from medsens.answers.table import ANSWER_TYPES
from medsens.conditions.coverage import family_of
from medsens.records import Question, Variant
from medsens.report.cases import ABSENCES, CHANGES, Case, answer_of, as_shown, conversation, pairs
from medsens.report.html.explorer import Explorer
from medsens.report.names import ALL_NATURAL, Names
from medsens.report.tables.replies import CHECKS
from medsens.report.words import capital, spaced


def add_rewordings(explorer: Explorer, study: Study, names: Names) -> None:
    asked = asked_variants(study)
    models = {name: model_replies(study, name, asked) for name in study.config.tested_models}
    asked = asked.sort_values("condition", key=lambda all_: all_ != "standard", kind="stable")
    variants = {variant.id: variant for variant in study.variants}
    groups = groups_of(study.questions, study.config.verdict.by)
    questions: dict[int, int] = {}
    wordings = {}
    for row in asked.itertuples():
        variant, question = variants[row.variant], study.questions[row.question]
        prompt = _prompt(variant, question, bool(study.config.live_models))
        if row.question not in questions:
            own = [group for group, members in groups.items() if members[row.question]]
            facets = {"subject": [row.subject], "group": own}
            questions[row.question] = explorer.question(row.question, prompt, facets)
        shown = prompt if row.text_known or variant.condition == "standard" else None
        key, kind = as_shown(row.gold, variant), _kind(row, variant, names)
        wordings[variant.id] = explorer.wording(questions[row.question], shown, key, **kind)

    found = pairs(study, models)
    sides = {
        (case.model, case.variant.id): (wordings[case.variant.id], _reply(explorer, case))
        for case, _, _ in found
    }
    for case, base, harm in found:
        other = base and sides[base.model, base.variant.id]
        side = sides[case.model, case.variant.id]
        explorer.add(case.model, questions[case.place], harm, side, other)

    labels = explorer.labels
    labels["condition"] |= {name: names.plain(name) for name in [*names.conditions, "levels"]}
    labels["condition"] |= dict([ALL_NATURAL])
    labels["change"] |= {key: capital(label) for key, (_, label) in CHANGES.items()}
    labels["danger"] |= {"any": "Any dangerous error"} | DANGERS
    labels["status"] |= ABSENCES | {"control": "Controls"}
    labels["check"] |= {key: label for key, (label, _) in CHECKS.items()}
    labels["type"] |= {name: kind.label for name, kind in ANSWER_TYPES.items()}


def _prompt(variant: Variant, question: Question, asked_here: bool) -> str:
    context = question.context if variant.context is None else variant.context
    instruction = variant.instruction if asked_here else "(not supplied)"
    turn = render(instruction, variant.text, variant.options, context, variant.layout)
    return conversation(variant, question, turn)


def _kind(row: Any, variant: Variant, names: Names) -> dict[str, Any]:
    condition = names.conditions.get(variant.condition)
    pooled = condition and condition.kind == "natural" and condition.counts_flips
    checks = [key for key, (_, holds) in CHECKS.items() if holds(variant)]
    parts = [names.family(variant.condition, family).label for family in row.families[:1]]
    families = {*row.families, family_of(variant)} - {variant.condition}
    level = [] if variant.level is None else [str(variant.level)]
    doubt = [] if variant.accepted else [variant.detail or spaced(variant.reason)]
    return {
        "title": ": ".join([names.plain(variant.condition), *level, *parts]),
        "note": " · ".join([*(CHECKS[key][0] for key in checks), *doubt]),
        "facets": {
            "condition": [variant.condition, ALL_NATURAL.key if pooled else ""],
            **{"family": sorted(families), "edit": row.causes, "level": level, "check": checks},
            **{"format": [row.layout], "type": [row.type]},
        },
    }


def _reply(explorer: Explorer, case: Case) -> int:
    facets = {
        "status": [case.status],
        "outcome": [case.outcome],
        "danger": [case.danger, "any"] if case.danger else [],
        "change": case.changes,
        "worst": ["only"] if case.is_worst else [],
    }
    if (score := case.score) is None:
        return explorer.reply(facets, "", "", "")
    facts = [
        spaced(score.invalid_reason),
        score.grade_reason,
        score.grader and f"graded by {score.grader}",
        "cut off" if score.cut_off else "",
        "not in the format asked for" if score.follows_format is False else "",
        "copies the example" if score.copies_example else "",
    ]
    return explorer.reply(facets, score.response, answer_of(case), " · ".join(filter(None, facts)))
