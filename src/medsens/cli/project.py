"""The commands that work on a study's folder: init, check and run."""

import argparse
import hashlib
import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

import yaml

from medsens.cli.study_arguments import OWN_CONFIG, config_files, study_config
from medsens.config.home import PACKAGE, workflow_folder
from medsens.config.load import read_config_file
from medsens.errors import MedsensError
from medsens.jobs.history import begin_run


def init_folder(args: argparse.Namespace) -> int:
    folder = Path(args.folder)
    profile = Path("profiles/slurm/config.yaml")
    template = PACKAGE / "cli" / "templates" / ("assistant" if args.assistant else "exam")
    sources = {folder / file.name: file for file in sorted(template.iterdir())}
    if not args.assistant:
        sources[folder / "questions.csv"] = PACKAGE / "questions" / "data" / "sample.csv"
    sources[folder / profile] = workflow_folder() / profile
    if (folder / OWN_CONFIG).exists():
        raise MedsensError(f"{folder / OWN_CONFIG} exists already; move it or name another folder.")
    for target, source in sources.items():
        if target.exists():
            print(f"Kept your {target}")
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            print(f"Wrote {target}")
    first = "fill in config.yaml, medsens check --probe" if args.assistant else "medsens check"
    print(f"Next, in that folder: {first}, then medsens run --cores all")
    return 0


def snakemake_command(*arguments: str) -> list[str]:
    # Jobs must find this environment's Python even where it was not activated.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    snakefile = str(workflow_folder() / "Snakefile")
    return [sys.executable, "-m", "snakemake", *arguments, "--snakefile", snakefile]


def run_study(args: argparse.Namespace) -> NoReturn:
    command = snakemake_command(*args.snakemake_args)
    if files := config_files(args):
        command += ["--configfile", *(str(_readable_by_snakemake(file)) for file in files)]
    if args.config:
        command += ["--config", *args.config]
    if args.fresh:
        _begin_fresh(args)
    os.execv(sys.executable, command)


def _begin_fresh(args: argparse.Namespace) -> None:
    from medsens.models.sittings import begin_fresh

    if {"-n", "--dry-run", "--dryrun"} & set(args.snakemake_args):
        raise MedsensError("--fresh has no dry run. `medsens check` counts a study's calls.")
    config = study_config(args, quiet=True)
    if not begin_fresh(config):
        print("Carrying on the --fresh run that did not finish.", file=sys.stderr)
    if (folder := Path("results", config.study)).is_dir():
        begin_run(folder)  # from here on, the earlier results pass no gate


def _readable_by_snakemake(path: Path) -> Path:
    """Snakemake reads only clean UTF-8, so any other file is handed over as a copy."""
    settings = read_config_file(path)
    if settings and path.read_bytes().isascii():
        return path
    text = yaml.safe_dump(settings)
    copy = Path(".snakemake", "medsens", f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.yaml")
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(text, encoding="utf-8")
    return copy


def check_study(args: argparse.Namespace) -> int:
    from medsens.check.checks import check_config

    report = check_config(study_config(args), args.probe)
    print(report.render())
    return 0 if report.ok else 1
