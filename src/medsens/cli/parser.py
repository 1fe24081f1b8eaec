"""The commands and their arguments."""

import argparse
from pathlib import Path

from medsens.cli import rows
from medsens.version import __version__


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="medsens",
        description="Measure whether a language model's medical answers survive rewording.",
        epilog="To start: medsens init my-study && cd my-study && medsens run --cores all",
    )
    parser.add_argument("--version", action="version", version=f"medsens {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, details: str = "") -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}. {details}"
        return commands.add_parser(name, help=summary, description=description, allow_abbrev=False)

    init = add("init", "write a commented config and sample questions into a folder")
    init.add_argument("folder", nargs="?", default=".", metavar="DIR", help="default: this folder")
    init.add_argument(
        "--assistant",
        action="store_true",
        help="a study of a deployed web service, on patients' messages with no answer key",
    )
    run = add(
        "run",
        "run the study in this folder",
        "All other arguments go to Snakemake: --cores all, -n for a dry run, --profile "
        "profiles/slurm, --report report.zip.",
    )
    run.add_argument(
        "--fresh",
        action="store_true",
        help="ask served models again; their earlier replies are kept in the cache",
    )
    check = add(
        "check",
        "list what a config lacks, and the model calls that it will make",
        "It exits with 1 if anything is lacking.",
    )
    check.add_argument(
        "--probe",
        action="store_true",
        help="also make one real call to each model, and show the reply and how it was read",
    )
    review = add(
        "review",
        "write the variants as a sheet, for a person to keep, drop or correct",
        "It makes the variants if need be, and asks no model under test. The sheet goes into "
        "reviews/<study>/, and the next run obeys it. No sheet is ever overwritten.",
    )
    review.add_argument("--cores", "-c", default="all", metavar="N", help="default: all")
    freeze = add("freeze", "copy the wordings that a study asked, to hold other models to them")
    freeze.add_argument("file", type=Path, metavar="FILE", help="such as wordings.jsonl")
    verdict = add(
        "verdict",
        "print a finished study's verdict",
        "It exits with 0 if every model is robust and meets `verdict.require`, 3 if any is fragile "
        "or fails a floor, 4 if that is not settled, and 1 if the results are not this config's.",
    )
    verdict.add_argument("folder", nargs="?", help="default: results/STUDY, from the config")
    archive = add(
        "archive",
        "write a finished study as one file",
        "It holds the config, questions, variants, replies, reviews and versions, and no key.",
    )
    archive.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: STUDY.zip")
    replay = add("replay", "rebuild a study's tables and report from its archive, with no model")
    replay.add_argument("file", type=Path, metavar="FILE")
    replay.add_argument(
        "--into", type=Path, default=".", metavar="DIR", help="default: this folder"
    )
    repair = add(
        "repair",
        "search for an instruction under which each model withstands rewording better",
        "It makes at most repair.budget calls to each model, and prints YAML for the config.",
    )
    for command in (run, check, review, freeze, verdict, archive, repair):
        _add_study_arguments(command)
    rows.add_commands(add)
    return parser


def _add_study_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--configfile",
        "--configfiles",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="default: ./config.yaml if there is one. config/smoke.yaml, config/paper.yaml "
        "and config/medfuzz.yaml come with medsens",
    )
    command.add_argument(
        "--config",
        "-C",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="set study, seed, dataset, questions or models",
    )
