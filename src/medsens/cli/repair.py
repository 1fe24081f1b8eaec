"""`medsens repair`."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from medsens.cli.study_arguments import add_study_arguments, study_config
from medsens.errors import MedsensError


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    command = add(
        "repair",
        "search for an instruction under which each model withstands rewording better",
        "It makes at most repair.budget calls to each model, and prints YAML for the config.",
    )
    add_study_arguments(command)
    command.set_defaults(handler=repair_study)


def repair_study(args: argparse.Namespace) -> int:
    from medsens.conditions.tools import Tools
    from medsens.config import slug
    from medsens.lexicon import load_lexicon
    from medsens.models import is_live, open_in_study
    from medsens.records import Question, Variant, read_records, write_json
    from medsens.repair.search import repair, split
    from medsens.repair.substitutes import editable_words, lexicon_sites
    from medsens.report.repair import describe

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

    folder = Path("results", config.study)
    variants = folder / "variants" / "variants.jsonl"
    _bring_up_to_date(variants, args)
    questions = read_records(folder / "questions" / "sample.jsonl", Question)
    parts = split(questions, read_records(variants, Variant), config)
    for name in names:
        with open_in_study(config, name) as model:
            result = repair(name, model, questions, parts, words, config)
        write_json(folder / "repair" / f"{slug(name)}.json", result)
        print(f"---\n{describe(result, model.spec.title, config.report.alpha)}", flush=True)
    return 0


def _bring_up_to_date(path: Path, args: argparse.Namespace) -> None:
    """The workflow makes the rewordings, so that they are the study's own, reviews and all."""
    command = [sys.executable, "-m", "medsens", "run", path.as_posix(), "--cores", "all"]
    command += ["--configfile", *args.configfile] if args.configfile else []
    command += ["--config", *args.config] if args.config else []
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise MedsensError("The study's rewordings could not be made; the cause is above.")
