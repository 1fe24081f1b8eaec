"""The `medsens` command. It exits with 0, with 1 for a fault that it names, or 2 for bad usage."""

import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from medsens.cli.parser import build_parser
from medsens.errors import MedsensError
from medsens.runtime.hardware import limit_spinning

INTERRUPTED, BROKEN_PIPE = 130, 141
# Imported only when they are run, so that `--help` is instant.
_HANDLERS = {
    "init": "project:init_folder",
    "run": "project:run_study",
    "check": "project:check_study",
    "review": "rewordings:review_study",
    "freeze": "rewordings:freeze_study",
    "repair": "rewordings:repair_study",
    "verdict": "finished:print_verdict",
    "archive": "finished:archive_study",
    "replay": "finished:replay_study",
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args, args_left = parser.parse_known_args(argv)
    if args_left and args.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(args_left)}")
    args.snakemake_args = args_left
    if args.command not in ("init", "run"):  # a run reads `share_with` first
        os.umask(0o077)  # what is written may hold patients' text
    limit_spinning()
    try:
        named = _HANDLERS.get(args.command)
        handler = resolve_name(f"medsens.cli.{named}") if named else args.handler
        status = int(handler(args))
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
