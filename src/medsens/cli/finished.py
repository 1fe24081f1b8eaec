"""The commands that read a finished study: archive, replay and verdict."""

import argparse
import shutil
import subprocess
from pathlib import Path

from medsens.analysis.verdict_row import Judgement
from medsens.cli.project import snakemake_command
from medsens.cli.study_arguments import config_files, study_config
from medsens.config.load import load_config, read_overrides
from medsens.errors import MedsensError
from medsens.jobs.archive import compare_tables, unpack, write_archive
from medsens.jobs.evidence import check_inputs, check_settings, read_manifest
from medsens.jobs.plan import planned
from medsens.report.outputs import VERDICT
from medsens.report.summary import read_summary, terminal_verdict

# The rules that read only what an archive holds.
REPLAYED = ("analyse", "analyse_attacks", "write_verdict", "write_report")


def archive_study(args: argparse.Namespace) -> int:
    config = study_config(args, plans=False)
    path = args.file or Path(f"{config.study}.zip")
    if args.file and path.suffix != ".zip" and path.exists():
        raise MedsensError(f"{path} exists, and is not an archive's name. Choose another.")
    write_archive(config.study, path)
    if config.share_with:
        shutil.chown(path, group=config.share_with)
    print(f"Wrote {path}")
    return 0


def replay_study(args: argparse.Namespace) -> int:
    unpacked = unpack(args.file, args.into)
    report = f"results/{unpacked.study_dir.name}/report.html"
    command = snakemake_command(report, "--cores", "1", "--allowed-rules", *REPLAYED)
    command += ["--configfile", str(unpacked.configfile.absolute())]
    if subprocess.run(command, cwd=args.into).returncode:
        return 1
    print(compare_tables(unpacked))
    return 0


def print_verdict(args: argparse.Namespace) -> int:
    folder = _current_folder(args)
    print(terminal_verdict(folder, rows=True))
    print(f"\nEvery row: {folder / 'tables' / 'verdict.csv'}")
    return Judgement.model_validate(read_summary(folder, VERDICT)).exit_status


def _current_folder(args: argparse.Namespace) -> Path:
    """A gate must not pass on the results of another config, or of an earlier run."""
    files, overrides = config_files(args), read_overrides(args.config)
    config = load_config(files, overrides)
    own = Path("results", config.study)
    folder = Path(args.folder or own)
    manifest = read_manifest(folder)
    is_own = folder.resolve() == own.resolve()
    # `study` alone only says where to look.
    named = args.configfile or set(overrides) - {"study"}
    if named or (is_own and (files or manifest.get("default_config"))):
        check_settings(folder, manifest, planned(config))
    if folder.resolve().parents[1:2] == (Path.cwd(),):
        check_inputs(folder, manifest)
    return folder
