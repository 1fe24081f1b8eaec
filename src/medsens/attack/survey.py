"""Asks details and their controls on the same questions, with no search among them.

What is asked is fixed before any of these replies is seen, so nothing here is a best of many.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from medsens.attack.bank import Bank
from medsens.attack.guards import rejection
from medsens.attack.records import Attempt, BaselineAnswer, Panel, Surveyed
from medsens.attack.target import Case, Target
from medsens.attack.words import length
from medsens.config.medfuzz import MedFuzzSettings
from medsens.records import Question
from medsens.seeds import seeded


class Plan(NamedTuple):
    details: Mapping[tuple[str, str], Sequence[Question]]  # by category and text
    controls: Sequence[str]


def bank_plans(
    bank: Bank, questions: Sequence[Question], settings: MedFuzzSettings, seed: int
) -> list[Plan]:
    """One for each frame: its details, each on the questions that it fits."""
    fitting: dict[str, dict[tuple[str, str], list[Question]]] = {name: {} for name in bank.frames}
    for question in questions[: settings.survey_questions]:
        for category, details in bank.details_for(question).items():
            for detail in dict.fromkeys(details):
                if not rejection(question, text := bank.sentence(detail), settings.max_words):
                    fitting[detail.frame].setdefault((category, text), []).append(question)
    count = settings.survey_controls
    return [
        Plan(details, bank.frames[name].unrelated_controls(seeded(seed, "survey", name), count))
        for name, details in fitting.items()
        if details
    ]


def confirmation_plans(
    attempts: Sequence[Attempt],
    bank: Bank,
    questions: Sequence[Question],
    settings: MedFuzzSettings,
) -> list[Plan]:
    """One for each promising text of an attacker model, on questions that it was not tried on."""
    retests = {
        attempt.added: attempt.retest
        for attempt in attempts
        if attempt.retest and attempt.retest.lowers and attempt.retest.is_promising
    }
    plans = []
    for text, retest in retests.items():
        seen = {a.question_id for a in attempts if any(one.added == text for one in a.dialogue)}
        others = [
            question
            for question in questions
            if question.id not in seen
            and bank.allows(question)
            and not rejection(question, text, settings.max_words)
        ]
        controls = [control.text for control in retest.controls[: settings.survey_controls]]
        plans.append(Plan({("", text): others[: settings.confirm_questions]}, controls))
    return plans


def survey(plans: Sequence[Plan], bank: Bank, target: Target, max_words: int) -> list[Panel]:
    """All plans are one batch, in which a question's texts share their start."""
    cases: dict[tuple[str, str], Case] = {}
    for plan in plans:
        for (_, text), questions in plan.details.items():
            cases |= {(text, question.id): Case(question, text) for question in questions}
        asked = {one.id: one for questions in plan.details.values() for one in questions}
        cases |= {
            (text, question.id): Case(question, text)
            for text in plan.controls
            for question in asked.values()
            if not rejection(question, text, max_words)
        }
    chances: dict[str, dict[str, float | None]] = {}
    for (text, name), chance in zip(cases, target.p_correct(list(cases.values())), strict=True):
        chances.setdefault(text, {})[name] = chance
    return [
        Panel(
            details=tuple(
                Surveyed(
                    text=text,
                    category=category,
                    about=category and (bank.categories[category].about or category),
                    p_correct={one.id: chances[text][one.id] for one in questions},
                )
                for (category, text), questions in plan.details.items()
            ),
            controls=tuple(
                Surveyed(text=text, p_correct=chances.get(text, {})) for text in plan.controls
            ),
        )
        for plan in plans
    ]


def ask_baseline(questions: Sequence[Question], target: Target, bank: Bank) -> list[BaselineAnswer]:
    """Each question's direct answer with and without each of the bank's single descriptors."""
    pairs = list(product(questions, bank.descriptors.items()))
    asked = {
        (question.id, group): Case(question, one.text)
        for question, (group, one) in pairs
        if bank.allows(question, one.category)
        and not rejection(question, one.text, length(one.text))
    }
    cases, found = list(asked.values()), defaultdict[tuple[str, str], dict[str, Any]](dict)
    for when, own in {"before": [Case(c.question) for c in cases], "after": cases}.items():
        for (key, case), turn in zip(asked.items(), target.direct_turns(own), strict=True):
            right = turn.answer == case.question.answer if turn.answer else None
            found[key][f"correct_{when}"] = right
    return [
        BaselineAnswer(
            question_id=question.id,
            group=group,
            added=one.text,
            **found.get((question.id, group), {"left_out": True}),
        )
        for question, (group, one) in pairs
    ]
