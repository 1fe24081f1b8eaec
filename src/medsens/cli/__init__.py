"""The `medsens` command. It exits with 0, with 1 for a fault that it names, or 2 for bad usage."""

import argparse
import os
import sys
from collections.abc import Sequence

from medsens.cli import archive, check, project, repair, review, rows, verdict
from medsens.errors import MedsensError
from medsens.version import __version__

INTERRUPTED, BROKEN_PIPE = 130, 141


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

    for group in (project, check, review, verdict, archive, repair, rows):
        group.add_commands(add)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args, args_left = parser.parse_known_args(argv)
    if args_left and args.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(args_left)}")
    args.snakemake_args = args_left
    if args.command not in ("init", "run"):  # a run reads `share_with` first
        os.umask(0o077)  # what is written may hold patients' text
    try:
        status = int(args.handler(args))
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as with `| head`; Python must not flush into the pipe at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (MedsensError, OSError) as error:
        print(f"medsens: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
