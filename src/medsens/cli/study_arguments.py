"""How a command is told which study to work on."""

import argparse
import sys
from pathlib import Path

from medsens.config import Config
from medsens.config.home import workflow_folder
from medsens.config.load import load_config, read_overrides

OWN_CONFIG = Path("config.yaml")


def study_config(args: argparse.Namespace, quiet: bool = False, plans: bool = True) -> Config:
    """A stored study is not planned, since it may name a condition that is no longer made."""
    from medsens.jobs.plan import planned
    from medsens.jobs.privacy import protect

    config = load_config(config_files(args, quiet), read_overrides(args.config))
    config = planned(config) if plans else config
    protect(config)
    return config


def config_files(args: argparse.Namespace, quiet: bool = False) -> list[Path]:
    if not args.configfile:
        if not OWN_CONFIG.is_file():
            return []
        if not quiet:
            print(f"Using ./{OWN_CONFIG}", file=sys.stderr)
        return [OWN_CONFIG]
    return [find_config(name) for name in args.configfile]


def find_config(name: str) -> Path:
    """The user's file, or else the one of that name that comes with medsens."""
    shipped = workflow_folder() / name
    return shipped if not Path(name).exists() and shipped.is_file() else Path(name)
