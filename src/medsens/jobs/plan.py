"""Completes a config from the user's files, and checks its names against the layers' tables."""

from collections.abc import Collection, Sequence
from typing import Any

from medsens.conditions import CONDITIONS, check_conditions
from medsens.conditions.baseline import BASELINES
from medsens.config import Config
from medsens.config.load import NO_DATASET, parse_config
from medsens.errors import MedsensError, suggest
from medsens.models.backends import check_settings
from medsens.questions import load_dataset
from medsens.questions.named import check_dataset
from medsens.questions.rows import each
from medsens.records import Question, Variant
from medsens.supplied.frozen import Wording
from medsens.supplied.replies import read_replies, standard_log
from medsens.supplied.wordings import (
    as_variants,
    instruction_of,
    is_among,
    read_wordings,
    shipped_wordings,
)


def planned(config: Config) -> Config:
    if config.replayed:
        return config
    if config.replies or config.wordings:
        config = _with_supplied(config)
    check_dataset(config.dataset)
    check_conditions(config)
    check_settings(config)
    return config


def _with_supplied(config: Config) -> Config:
    settings = config.model_dump(exclude_unset=True)
    replies = read_replies(config.replies, config.read)
    in_file = list(dict.fromkeys(reply.model for reply in replies))
    names = dict.fromkeys(reply.condition for reply in replies)
    if replies:
        _check_replies_fit(config, in_file, names)
        settings["models"] = config.models or in_file
        if config.dataset == NO_DATASET:
            if not (log := standard_log(config.replies)):
                raise MedsensError("Set `dataset` to the questions that `replies` answers.")
            settings["dataset"] = log
    asks = not set(settings["models"]) <= set(in_file)
    if not asks:
        settings["perturb"] = settings.get("perturb", {}) | {"conditions": [], "custom": {}}
        settings["curves"] = {"models": []}
        unperturbed = [r[:2] for r in replies if r.condition in BASELINES]
        settings["repeat"] = len(set(unperturbed)) < len(unperturbed)
        names = dict.fromkeys(r.condition for r in replies if r.model in settings["models"])
    rows = read_wordings(config.wordings, config.read) if config.wordings else []
    frozen = [row for row in rows if row.frozen]
    tried = dict.fromkeys(name for row in frozen for name in row.conditions)
    own = {name for row in frozen for name in row.own_conditions}
    worded = dict.fromkeys(tried, "") | _kinds(rows, settings["dataset"], config)
    kinds = dict.fromkeys(names, "") | {k: v for k, v in worded.items() if asks or k in names}
    settings["supplied"] = {
        "models": [name for name in in_file if name in settings["models"]],
        "conditions": {k: v for k, v in kinds.items() if k not in (*BASELINES, "levels")},
        "frozen": bool(frozen),
        "built_in": [name for name in tried if name in kinds and name not in own],
    }
    if frozen:
        settings.setdefault("instruction", instruction_of(frozen[0]))
    if frozen or shipped_wordings(config.wordings):
        _leave_to_the_set(settings, tried or worded)
    return parse_config(settings)


def _leave_to_the_set(settings: dict[str, Any], tried: Collection[str]) -> None:
    """No condition that a complete set tried is made again, even where it reached no question."""
    perturb, curves = settings["perturb"], settings["curves"]
    perturb["conditions"] = [name for name in perturb["conditions"] if name not in tried]
    perturb["custom"] = {k: v for k, v in perturb.get("custom", {}).items() if k not in tried}
    if "levels" not in tried:
        curves["models"] = curves.get("models") or []


def _check_replies_fit(config: Config, in_file: list[str], conditions: dict[str, None]) -> None:
    if config.models and not set(config.models) & set(in_file):
        raise MedsensError(
            f"`models` names none of the models in `replies`. {suggest(config.models[0], in_file)} "
            "Remove `models` to take them all."
        )
    if config.medfuzz.enabled:
        raise MedsensError("MedFuzz must ask a model itself. Run it in a study without `replies`.")
    if "levels" in conditions:
        raise MedsensError("replies: the name 'levels' is built in. Give the condition another.")


def _kinds(wordings: Sequence[Wording], dataset: str, config: Config) -> dict[str, str]:
    """Each condition's kind, where the rows decide it. All must change the answer, or none."""
    rows = [row for row in wordings if row.condition not in BASELINES]
    changed = {}
    if keyed := [row for row in rows if row.answer and not row.wording_id]:
        check_dataset(dataset)
        questions, _ = load_dataset(dataset, config.read, config.allow_fallback)
        by_id = {question.id: question for question in questions}
        for row, v in zip(keyed, as_variants(keyed, questions, config.instruction), strict=True):
            changed[row.where] = _changes_answer(row, v, by_id[v.question_id])
    declared = {row.condition: row.kind for row in reversed(rows) if row.kind}
    found: dict[str, str] = {}

    def add(row: Wording) -> None:
        kind = _kind(row, declared.get(row.condition, ""), changed.get(row.where, False))
        if found.setdefault(row.condition, kind) != kind:
            raise MedsensError(
                f"under '{row.condition}' some wordings change the right answer and some keep it. "
                "Give those that change it a condition of their own."
            )

    each(rows, add)
    return found


def _kind(row: Wording, declared: str, is_changed: bool) -> str:
    if row.kind not in ("", declared):
        raise MedsensError(f"'{row.condition}' has two kinds. Keep one.")
    if row.wording_id or not (is_changed or _usual_kind(row, declared) == "responsive"):
        return declared
    if declared not in ("", "responsive"):
        raise MedsensError("it changes the right answer, so it is responsive.")
    if not (is_changed or row.options):
        raise MedsensError(
            f"under '{row.condition}' the right answer must change. Give the new one in an "
            "`answer` column."
        )
    return "responsive"


def _usual_kind(row: Wording, declared: str) -> str:
    return declared or getattr(CONDITIONS.get(row.condition), "kind", "")


def _changes_answer(row: Wording, variant: Variant, question: Question) -> bool:
    if variant.answer is None:
        return False
    if row.options and not row.letters and _usual_kind(row, row.kind) != "responsive":
        old = [question.options[letter] for letter in question.answer.split(",") if letter]
        new = [text for label, text in row.options.items() if label in str(row.answer).split(",")]
        is_gone = not all(is_among(text, row.options) for text in old)
        if is_gone and not any(is_among(text, question.options) for text in new):
            raise MedsensError(
                f"{row.where}: its right option is new text in another place. If that is the old "
                "one reworded, give each option's old letter under `letters`, such as B, A, C. If "
                "the right answer changes, write responsive under `kind`."
            )
    return True
