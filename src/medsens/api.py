"""The functions behind `medsens questions`, `perturb`, `validate`, `extract` and `grade`.

They take and return the plain dicts that those commands read and print. Each imports what it
needs when called, so that `import medsens` is instant.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
_CLAIM_COUNTS = ("claims_made", "claims_contradicted")
_OPTIONAL = ("alternatives", "claims", "forbidden", "history", "order")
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
    for question in questions.read_questions(Path(path), settings, every_column=False):
        unused = [name for name in _OPTIONAL if not getattr(question, name)]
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
    validator = _validator(_lexicon_settings(configfile))
    verdict = validator.judge(_text(original, "original"), _text(text, "text"))
    return {"accepted": verdict.accepted, "reason": verdict.reason, "detail": verdict.detail}


def extract_answer(
    response: str | None,
    options: Mapping[str, str] | list[str] | None = None,
    **cells: Any,
) -> Row:
    """The answer that a reply gives: `answer` (or None), `follows_format`, `invalid_reason`."""
    row = {"response": response, "options": options}
    return extract_answers([row | cells])[0]


def extract_answers(rows: Sequence[Mapping[str, Any]], source: str = "The input") -> list[Row]:
    from medsens.scoring.rows import read_cases

    readings = (case.reading for case in read_cases(rows, source, None, keyed=False))
    return [
        {"answer": r.answer, "follows_format": r.follows_format, "invalid_reason": r.reason or None}
        for r in readings
    ]


def grade_answers(
    rows: Iterable[Mapping[str, Any]],
    *,
    grader: str | None = None,
    configfile: str | Path | None = None,
    source: str = "The input",
) -> list[Row]:
    """Each row of `answer` and `response`, with `correct`, `outcome`, `danger` and `reason`."""
    from medsens.config.load import load_config
    from medsens.scoring.grading import graded, open_grader, outcome_of
    from medsens.scoring.rows import read_cases

    given = [dict(row) for row in rows]
    config = load_config([configfile] if configfile else [], {"grader": grader} if grader else {})
    cases = read_cases(given, source, config.read, keyed=True) if given else []
    with open_grader(config) as judge:
        grades = graded(cases, judge)
    for row, case, grade in zip(given, cases, grades, strict=True):
        plain_reason = "the accepted answer" if grade.correct else f"answers {grade.answer}"
        if "correct" in row:  # a person's label is kept
            row.setdefault("given_correct", row["correct"])
        reason = grade.grade_reason or grade.invalid_reason or plain_reason
        row |= {"correct": grade.correct, "outcome": outcome_of(case.question, grade)}
        row |= {"danger": grade.danger, "reason": reason}
        row |= {name: x for name in _CLAIM_COUNTS if (x := getattr(grade, name)) is not None}
    return given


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


def _lexicon_settings(configfile: str | Path | None) -> "LexiconSettings":
    from medsens.files.text import read_text

    # Keyed on the file's text, so that an edit between two calls takes effect.
    return _settings_in(configfile, read_text(Path(configfile)) if configfile else "")


@cache
def _settings_in(configfile: str | Path | None, _content: str) -> "LexiconSettings":
    from medsens.config.load import load_config

    return load_config([configfile] if configfile else []).lexicon


@cache
def _lexicon(settings: "LexiconSettings") -> "Lexicon":
    from medsens.lexicon import load_lexicon

    return load_lexicon(settings)


@cache
def _validator(settings: "LexiconSettings") -> "Validator":
    from medsens.validate import Validator

    return Validator(_lexicon(settings))
