"""Which questions are attacked, and how many calls that can cost. Importing this is instant."""

from collections.abc import Sequence

from medsens.attack.bank import load_bank
from medsens.config import Config
from medsens.perturb.patients.vignette import read_patient
from medsens.records import Question

CALLS_PER_TURN = 3  # reasoning, confidences, answer
ARMS = 2  # the attack and its placebo


def attackable(config: Config, questions: Sequence[Question]) -> list[Question]:
    any_stem = config.medfuzz.without_patient == "attack"
    return [one for one in _with_options(questions) if any_stem or read_patient(one.question)]


def attack_plan(config: Config, questions: Sequence[Question]) -> str:
    """How many questions are attacked, and why the others are not."""
    attacked, choices = len(attackable(config, questions)), len(_with_options(questions))
    text = f"MedFuzz attacks {attacked} of {len(questions)} sampled questions."
    if choices < len(questions):
        text += f" It attacks single multiple-choice questions with a key: {choices} of them."
    if attacked < choices:
        text += (
            f" No patient was found in {choices - attacked}; set medfuzz.without_patient to "
            "attack to include them."
        )
    return text


def _with_options(questions: Sequence[Question]) -> list[Question]:
    return [one for one in questions if one.type == "choice" and one.has_key and not one.history]


def most_calls(config: Config, questions: int) -> dict[str, int]:
    """An upper bound by model name, for targets that give option probabilities and an answer.

    It takes every question to be answered correctly at first, and every attack to succeed in the
    last round and earn all its controls. A target without probabilities costs `samples` more
    calls for each probe, control and surveyed text.
    """
    settings = config.medfuzz
    bank = load_bank(settings.bank)
    turns = CALLS_PER_TURN * (1 + ARMS * settings.rounds)
    tests = settings.orders * (2 + settings.most_controls)
    if settings.model_names():
        probes = min(questions, settings.confirm_questions) * (1 + settings.survey_controls)
    else:
        probes = 1 + ARMS * settings.rounds * settings.probes
    details = sum(len(category.details) for category in bank.categories.values())
    surveyed = details + len(bank.frames) * settings.survey_controls
    attempts = questions * settings.replicates
    total = attempts * (turns + probes + tests)
    total += min(questions, settings.survey_questions) * surveyed
    total += questions * (1 + len(bank.descriptors)) if settings.baseline else 0
    calls = dict.fromkeys(config.models, total)
    for name in settings.model_names():
        each = settings.rounds * (2 + settings.retries) + settings.control_requests
        calls[name] = calls.get(name, 0) + len(config.models) * attempts * each
    return calls
