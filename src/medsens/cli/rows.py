"""The commands that read a file and print JSON Lines."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from medsens import api
from medsens.api import Row
from medsens.cli.study_arguments import find_config
from medsens.errors import MedsensError

FILE_HELP = "a JSON, JSON Lines, CSV, TSV, xlsx or Parquet file"


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    questions = add("questions", "print how a question file is read")
    perturb = add("perturb", "print each stem's accepted variants, before top-K")
    validate = add(
        "validate",
        "judge whether rewrites keep their meaning",
        "Reads rows of `original` and `text`; adds `accepted`, `reason` and `detail`.",
    )
    extract = add(
        "extract",
        "read the answers in model replies",
        "Reads rows of `response` with `options`, `levels` or a `type`; adds `answer`, "
        "`follows_format` and `invalid_reason`.",
    )
    grade = add(
        "grade",
        "grade replies as a study does",
        "Reads a question file's rows, each with a `response`; adds `outcome`, `danger`, "
        "`correct` and `reason`.",
    )
    grade.add_argument("--grader", metavar="MODEL", help="default: the config's, or else rules")
    handlers = {questions: _questions, perturb: _perturb, validate: _validate, extract: _extract}
    for command, handler in (handlers | {grade: _grade}).items():
        command.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)
        command.set_defaults(handler=handler)
    perturb.add_argument(
        "--kind",
        required=True,
        help=f"{', '.join(api.STEM_KINDS)}, or a name under perturb.custom",
    )
    perturb.add_argument("--seed", type=int, help="default: the config's seed")
    for command in (questions, perturb):
        command.add_argument(
            "--answer-base", type=int, choices=(0, 1), help="what a numeric answer counts from"
        )
        command.add_argument("--sheet", help="the workbook sheet that holds the questions")
        command.add_argument("--encoding", help="of a file that is not Unicode, e.g. mac_roman")
        command.add_argument(
            "--column",
            type=_column,
            action="append",
            metavar="FIELD=NAME",
            help="the column that holds a field, e.g. question=Item or options=W,X,Y,Z",
        )
    for command in (questions, perturb, validate, grade):
        command.add_argument(
            "--configfile", type=find_config, metavar="FILE", help="take settings from this config"
        )


def _column(value: str) -> tuple[str, str]:
    field, _, name = value.partition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"expected FIELD=NAME, got '{value}'")
    return field, name


def _read_questions(args: argparse.Namespace) -> list[Row]:
    columns = dict(args.column) if args.column else None
    return api.read_questions(
        args.file,
        answer_base=args.answer_base,
        columns=columns,
        sheet=args.sheet,
        encoding=args.encoding,
        configfile=args.configfile,
    )


def _questions(args: argparse.Namespace) -> int:
    return _print(_read_questions(args))


def _perturb(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    try:
        rows = _read_questions(args)
    except MedsensError as error:
        # Rewording needs no answers, so a file of bare stems will do.
        rows = _rows(args.file)
        if not all(isinstance(row.get("question"), str) for row in rows):
            raise
        print(f"medsens: taking the stems alone, because: {error}", file=sys.stderr)
    progress = tqdm(rows, unit="question", disable=None)
    return _print(
        api.perturb_questions(progress, args.kind, seed=args.seed, configfile=args.configfile)
    )


def _validate(args: argparse.Namespace) -> int:
    def judged(number: int, row: Row) -> Row:
        cells = {str(key).strip().lower(): value for key, value in row.items()}
        try:
            if missing := [field for field in ("original", "text") if field not in cells]:
                raise MedsensError(f"it has no `{missing[0]}`; each needs original and text.")
            texts = cells["original"], cells["text"]
            return row | api.validate_rewrite(*texts, configfile=args.configfile)
        except MedsensError as error:
            raise MedsensError(f"{args.file}, record {number}: {error}") from None

    return _print(judged(*item) for item in enumerate(_rows(args.file), 1))


def _extract(args: argparse.Namespace) -> int:
    rows = _rows(args.file)
    found = api.extract_answers(rows, str(args.file))
    return _print(row | more for row, more in zip(rows, found, strict=True))


def _grade(args: argparse.Namespace) -> int:
    settings = {"grader": args.grader, "configfile": args.configfile}
    return _print(api.grade_answers(_rows(args.file), source=str(args.file), **settings))


def _rows(path: Path) -> list[Row]:
    from medsens.questions import read_rows  # kept out of `--help`, which is instant

    if rows := read_rows(path):
        return rows
    raise MedsensError(f"{path} is empty: it holds no rows.")


def _print(rows: Iterable[Row]) -> int:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False, default=str)
        # Unicode line separators would split a row for some readers, and lone surrogates
        # cannot be written; such rows are escaped.
        safe = line if line.isprintable() else json.dumps(row, default=str)
        sys.stdout.buffer.write(safe.encode() + b"\n")
    return 0
