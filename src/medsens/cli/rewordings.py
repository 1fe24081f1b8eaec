"""The commands that work on a study's rewordings: freeze, review and repair."""

import argparse
import subprocess
import sys
from collections import Counter
from pathlib import Path

from medsens.cli.study_arguments import study_config
from medsens.conditions.review import review_folder, write_sheet
from medsens.conditions.tools import Tools
from medsens.config import Config, slug
from medsens.errors import MedsensError
from medsens.jobs.freeze import VARIANTS, check_reviewed, copy_frozen, stored_variants
from medsens.lexicon import load_lexicon
from medsens.models import is_live, open_in_study
from medsens.records import Question, Variant, write_json
from medsens.repair.search import repair, split
from medsens.repair.substitutes import editable_words, lexicon_sites
from medsens.report.repair import describe


def freeze_study(args: argparse.Namespace) -> int:
    config = study_config(args, plans=False)
    if args.file.exists():
        raise MedsensError(f"{args.file} exists already. Choose another name.")
    folder = Path("results", config.study)
    check_reviewed(folder, config)
    copy_frozen(folder, config, args.file)
    print(f"Wrote {args.file}. To ask exactly these, set `wordings: {args.file}`.")
    return 0


def review_study(args: argparse.Namespace) -> int:
    config = study_config(args)
    variants, questions = _current_variants(args, config, args.cores)
    folder = review_folder(config.study)
    progress = write_sheet(variants, folder, questions, config.read.encoding)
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


def repair_study(args: argparse.Namespace) -> int:
    config = study_config(args)
    names = [name for name in config.models if is_live(config.spec(name))]
    if not names:
        raise MedsensError("Repair asks new prompts, so it needs a model that is not recorded.")
    if config.questions == "auto":
        raise MedsensError("Repair needs a fixed sample. Add --config questions=200, or the like.")
    tools = Tools(config, lambda: load_lexicon(config.lexicon))
    more = lexicon_sites(config.instruction, tools)
    words = editable_words(config.instruction, config.repair.substitutes, more)
    if not any(word.substitutes for word in words):
        raise MedsensError(
            "No substitute is known for any word of the instruction. Give some under "
            "repair.substitutes, such as {choose: [select, pick]}."
        )

    variants, questions = _current_variants(args, config, "all")
    parts = split(questions, variants, config)
    for name in names:
        with open_in_study(config, name) as model:
            result = repair(name, model, questions, parts, words, config)
        write_json(Path("results", config.study, "repair", f"{slug(name)}.json"), result)
        print(f"---\n{describe(result, model.spec.title, config.report.alpha)}", flush=True)
    return 0


def _current_variants(
    args: argparse.Namespace, config: Config, cores: str
) -> tuple[list[Variant], list[Question]]:
    """The workflow makes the rewordings, so that they are the study's own, reviews and all."""
    folder = Path("results", config.study)
    command = [sys.executable, "-m", "medsens", "run", str(folder / VARIANTS), "--cores", cores]
    # Under `auto` any question may come to be asked, and making its wordings would ask models.
    settings = args.config + ["questions=all"] * (config.questions == "auto")
    for flag, values in (("--configfile", args.configfile), ("--config", settings)):
        command += [flag, *values] if values else []
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise MedsensError("The study's rewordings could not be made; the cause is above.")
    return stored_variants(folder)
