"""`medsens verdict`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from medsens.cli.study_arguments import add_study_arguments, config_files


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    verdict = add(
        "verdict",
        "print a finished study's verdict",
        "It exits with 0 if every model is robust and meets `verdict.require`, 3 if any is fragile "
        "or fails a floor, 4 if that is not settled, and 1 if the results are not this config's.",
    )
    verdict.add_argument("folder", nargs="?", help="default: results/STUDY, from the config")
    add_study_arguments(verdict)
    verdict.set_defaults(handler=print_verdict)


def print_verdict(args: argparse.Namespace) -> int:
    from medsens.analysis.verdict_row import Judgement
    from medsens.report.outputs import VERDICT
    from medsens.report.summary import read_summary, terminal_verdict

    folder = _current_folder(args)
    print(terminal_verdict(folder, rows=True))
    print(f"\nEvery row: {folder / 'tables' / 'verdict.csv'}")
    return Judgement.model_validate(read_summary(folder, VERDICT)).exit_status


def _current_folder(args: argparse.Namespace) -> Path:
    """A gate must not pass on the results of another config, or of an earlier run."""
    from medsens.config.load import load_config, read_overrides
    from medsens.jobs.evidence import check_inputs, check_settings, read_manifest
    from medsens.jobs.plan import planned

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
