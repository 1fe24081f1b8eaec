"""`medsens archive` and `medsens replay`."""

import argparse
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from medsens.cli.project import snakemake_command
from medsens.cli.study_arguments import add_study_arguments, config_files
from medsens.errors import MedsensError

# The rules that read only what an archive holds.
REPLAYED = ("analyse", "analyse_attacks", "write_verdict", "write_report")


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    archive = add(
        "archive",
        "write a finished study as one file",
        "It holds the config, questions, variants, replies, reviews and versions, and no key.",
    )
    archive.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: STUDY.zip")
    add_study_arguments(archive)
    archive.set_defaults(handler=archive_study)
    replay = add("replay", "rebuild a study's tables and report from its archive, with no model")
    replay.add_argument("file", type=Path, metavar="FILE")
    replay.add_argument(
        "--into", type=Path, default=".", metavar="DIR", help="default: this folder"
    )
    replay.set_defaults(handler=replay_study)


def archive_study(args: argparse.Namespace) -> int:
    from medsens.config.load import load_config, read_overrides
    from medsens.jobs.archive import write_archive
    from medsens.jobs.privacy import protect

    config = load_config(config_files(args), read_overrides(args.config))
    protect(config)
    study = config.study
    path = args.file or Path(f"{study}.zip")
    if args.file and path.suffix != ".zip" and path.exists():
        raise MedsensError(f"{path} exists, and is not an archive's name. Choose another.")
    write_archive(study, path)
    if config.share_with:
        shutil.chown(path, group=config.share_with)
    print(f"Wrote {path}")
    return 0


def replay_study(args: argparse.Namespace) -> int:
    from medsens.jobs.archive import compare_tables, unpack

    unpacked = unpack(args.file, args.into)
    report = f"results/{unpacked.study_dir.name}/report.html"
    command = snakemake_command(report, "--cores", "1", "--allowed-rules", *REPLAYED)
    command += ["--configfile", str(unpacked.configfile.absolute())]
    if subprocess.run(command, cwd=args.into).returncode:
        return 1
    print(compare_tables(unpacked))
    return 0
