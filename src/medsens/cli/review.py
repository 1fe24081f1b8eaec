"""`medsens review` and `medsens freeze`."""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from medsens.cli.study_arguments import add_study_arguments, config_files, study_config
from medsens.errors import MedsensError


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    review = add(
        "review",
        "write the variants as a sheet, for a person to keep, drop or correct",
        "It makes the variants if need be, and asks no model under test. The sheet goes into "
        "reviews/<study>/, and the next run obeys it. No sheet is ever overwritten.",
    )
    add_study_arguments(review)
    review.add_argument("--cores", "-c", default="all", metavar="N", help="default: all")
    review.set_defaults(handler=review_study)
    freeze = add("freeze", "copy the wordings that a study asked, to hold other models to them")
    freeze.add_argument("file", type=Path, metavar="FILE", help="such as wordings.jsonl")
    add_study_arguments(freeze)
    freeze.set_defaults(handler=freeze_study)


def freeze_study(args: argparse.Namespace) -> int:
    from medsens.config.load import load_config, read_overrides
    from medsens.jobs.freeze import check_reviewed, copy_frozen
    from medsens.jobs.privacy import protect

    # Not planned: a stored study may name a condition that is no longer made.
    config = load_config(config_files(args), read_overrides(args.config))
    protect(config)
    if args.file.exists():
        raise MedsensError(f"{args.file} exists already. Choose another name.")
    folder = Path("results", config.study)
    check_reviewed(folder, config)
    copy_frozen(folder, config, args.file)
    print(f"Wrote {args.file}. To ask exactly these, set `wordings: {args.file}`.")
    return 0


def review_study(args: argparse.Namespace) -> int:
    from medsens.conditions.review import review_folder, write_sheet
    from medsens.records import Question, Variant, read_records

    config = study_config(args)
    results = Path("results", config.study)
    variants = results / "variants" / "variants.jsonl"
    command = [sys.executable, "-m", "medsens", "run", str(variants), "--cores", args.cores]
    # Under `auto` any question may come to be asked, and making its wordings would ask models.
    settings = args.config + ["questions=all"] * (config.questions == "auto")
    for flag, values in (("--configfile", args.configfile), ("--config", settings)):
        command += [flag, *values] if values else []
    if subprocess.run(command, stdout=sys.stderr).returncode:
        return 1

    questions = read_records(results / "questions" / "sample.jsonl", Question)
    folder = review_folder(config.study)
    progress = write_sheet(read_records(variants, Variant), folder, questions, config.read.encoding)
    if progress.sheet:
        print(
            f"Wrote {progress.sheet}, with {progress.added:,} variants.\n"
            "Under verdict, write keep or drop; or write the whole new text under correction.\n"
            f"Save it in {folder}/ as CSV or xlsx. Then: medsens run --cores all"
        )
    elif progress.verdicts:
        print(f"Every variant is on a sheet in {folder}/ already.")
    else:
        print("This study has no reworded variants to review.")
    if counts := Counter(progress.verdicts):
        print(f"So far: {', '.join(f'{n:,} {verdict}' for verdict, n in sorted(counts.items()))}.")
    if progress.unused:
        print(
            f"Verdicts on texts that this study does not ask, and so unused: {progress.unused:,}."
        )
    return 0
