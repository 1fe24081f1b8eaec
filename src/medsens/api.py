"""The functions behind `medsens questions`, `perturb`, `validate`, `extract` and `grade`.

They take and return the plain dicts that those commands read and print. Each imports what it
needs when called, so that `import medsens` is instant.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from medsens.errors import MedsensError, suggest

if TYPE_CHECKING:
    from medsens.config.lexicon import LexiconSettings
    from medsens.lexicon import Lexicon
    from medsens.validate import Validator

Row = dict[str, Any]
_GRADE_DETAILS = ("danger", "claims_made", "claims_contradicted")
# The conditions that reword a stem without calling a model.
STEM_KINDS = (
    "lexical",
    "syntactic",
    "drug_name",
    "combined",
    "shorthand",
    "longhand",
    "finding_order",
)


def read_questions(
    path: str | Path,
    *,
    answer_base: int | None = None,
    columns: Mapping[str, str | list[str]] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    configfile: str | Path | None = None,
) -> list[Row]:
    """Each question as `id`, `question`, `options`, `answer`, and the row's other fields."""
    from medsens import questions
    from medsens.config.load import load_config

    given = {"answer_base": answer_base, "columns": columns, "sheet": sheet, "encoding": encoding}
    overrides = {"read": {key: value for key, value in given.items() if value is not None}}
    settings = load_config([configfile] if configfile else [], overrides).read
    rows = []
    for question in questions.read_questions(Path(path), settings):
        unused = [name for name in ("alternatives", "claims") if not getattr(question, name)]
        row = question.model_dump(mode="json", exclude={"extra", *unused})
        rows.append(row | {key: value for key, value in question.extra.items() if key not in row})
    return rows


def perturb_questions(
    questions: Iterable[Mapping[str, Any]],
    kind: str,
    *,
    seed: int | None = None,
    configfile: str | Path | None = None,
) -> Iterator[Row]:
    """Each stem's accepted variants, before top-K. A row needs only `question`."""
    from medsens.conditions import CONDITIONS, conditions_of
    from medsens.conditions.select import candidates, judge
    from medsens.conditions.tools import Tools
    from medsens.config.load import load_config
    from medsens.perturb.base import standard_variant
    from medsens.records import Question

    config = load_config([configfile] if configfile else [])
    kinds = (*STEM_KINDS, *config.perturb.custom)
    if kind not in kinds:
        raise MedsensError(f"There is no kind '{kind}'. {suggest(kind, kinds)}")
    settings = config.perturb.model_copy(update={"scope": ("question",)})
    seed = config.seed if seed is None else seed
    config = config.model_copy(update={"perturb": settings, "seed": seed})
    tools = Tools(config, lambda: _lexicon(config.lexicon))
    condition = (CONDITIONS | conditions_of(config))[kind]
    for row in questions:
        stem = _text(row.get("question"), "question")
        question = Question(
            id=str(row.get("id", "")) or hashlib.sha256(stem.encode()).hexdigest()[:12],
            question=stem,
            options=_options(row["options"]) if row.get("options") else {},
            answer="",
        )
        standard = standard_variant(question, config.instruction)
        others = {key: value for key, value in row.items() if key not in ("id", "question")}
        for candidate in candidates(question, condition, tools):
            if judge(candidate, standard, tools).accepted:
                edits = [edit.model_dump(exclude={"field"}) for edit in candidate.edits]
                variant = {
                    "question_id": question.id,
                    "original": stem,
                    "text": candidate.text,
                    "edits": edits,
                }
                yield variant | {key: value for key, value in others.items() if key not in variant}


def validate_rewrite(original: str, text: str, *, configfile: str | Path | None = None) -> Row:
    """Whether `text` keeps the meaning of `original`: `accepted`, `reason` and `detail`."""
    validator = _validator(*_validator_settings(configfile))
    verdict = validator.judge(_text(original, "original"), _text(text, "text"))
    return {"accepted": verdict.accepted, "reason": verdict.reason, "detail": verdict.detail}


def extract_answer(
    response: str | None,
    options: Mapping[str, str] | list[str] | None = None,
    *,
    type: str = "choice",
    question: str = "",
) -> Row:
    """The answer that a reply gives: `answer` (or None), `follows_format`, `invalid_reason`."""
    from medsens.answers.table import answer_type
    from medsens.records import Question

    kind = answer_type(_text(type, "type"))
    shown = _options(options) if kind.has_options else {}
    asked = Question(id="", question=_text(question, "question"), options=shown, answer="")
    reading = kind.read("" if response is None else _text(response, "response"), asked)
    return {
        "answer": reading.answer,
        "follows_format": reading.follows_format,
        "invalid_reason": reading.reason if reading.answer is None else None,
    }


def grade_answers(
    rows: Iterable[Mapping[str, Any]],
    *,
    grader: str | None = None,
    configfile: str | Path | None = None,
) -> list[Row]:
    """Each row of `answer` and `response`, with `correct` and `reason` added."""
    from medsens.config.load import load_config
    from medsens.scoring.grading import grade_rows, open_grader

    given = [dict(row) for row in rows]
    config = load_config([configfile] if configfile else [], {"grader": grader} if grader else {})
    with open_grader(config) as judge:
        grades = grade_rows(given, judge)
    graded = []
    for row, grade in zip(given, grades, strict=True):
        plain_reason = "the accepted answer" if grade.correct else f"answers {grade.answer}"
        reason = grade.grade_reason or grade.invalid_reason or plain_reason
        more = {name: getattr(grade, name) for name in _GRADE_DETAILS}
        more = {name: value for name, value in more.items() if value not in (None, "")}
        if "correct" in row:  # a person's label is kept
            row.setdefault("given_correct", row["correct"])
        graded.append(row | {"correct": grade.correct, "reason": reason} | more)
    return graded


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise MedsensError(f"`{name}` must be text, not {value!r:.60}.")
    return value


def _options(options: Any) -> dict[str, str]:
    if isinstance(options, list | tuple):
        options = dict(zip(ascii_uppercase, options, strict=False))
    if not isinstance(options, Mapping) or not options:
        raise MedsensError(
            f"`options` must map letters to texts, or list the texts; got {options!r:.60}."
        )
    return {str(label): str(text) for label, text in options.items() if text is not None}


def _validator_settings(configfile: str | Path | None) -> tuple["LexiconSettings", str]:
    from medsens.files.text import read_text

    # Keyed on the file's text, so that an edit between two calls takes effect.
    return _settings_in(configfile, read_text(Path(configfile)) if configfile else "")


@cache
def _settings_in(configfile: str | Path | None, _content: str) -> tuple["LexiconSettings", str]:
    from medsens.config.load import load_config

    config = load_config([configfile] if configfile else [])
    return config.lexicon, config.perturb.parser


@cache
def _lexicon(settings: "LexiconSettings") -> "Lexicon":
    from medsens.lexicon import load_lexicon

    return load_lexicon(settings)


@cache
def _validator(settings: "LexiconSettings", parser: str) -> "Validator":
    from medsens.validate import Validator

    return Validator(_lexicon(settings), parser)
