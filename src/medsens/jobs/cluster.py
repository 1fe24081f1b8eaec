"""Covers the two cases in which Snakemake's SLURM plugin would wait for ever."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from snakemake_executor_plugin_slurm.accounts import test_account
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra
from snakemake_interface_common.exceptions import WorkflowError

from medsens.errors import MedsensError

WATCH_SECONDS = 20


def check_requests(jobs: Sequence[Any]) -> None:
    """The plugin makes these checks in a thread, and loses their errors."""
    named = " ".join(str(job.resources.get("slurm_account") or "") for job in jobs)
    for account in sorted(set(named.replace(",", " ").split())):
        try:
            test_account(account, logging.getLogger(__name__))
        except WorkflowError as error:
            raise MedsensError(f"slurm_account: SLURM refuses '{account}'. {error}") from None
    for job in jobs:
        try:
            set_gres_string(job)
            validate_slurm_extra(job)
        except WorkflowError as error:
            raise MedsensError(f"The resources of {job.rule.name}: {error}") from None


def requeue_preempted() -> None:
    """Where a site cancels pre-empted jobs, nothing else would submit them again."""
    earlier = _preempted_here()

    def watch() -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            for job in sorted(_preempted_here() - earlier):
                print(f"SLURM job {job} was pre-empted, and is queued again.", file=sys.stderr)
                subprocess.run(["scontrol", "requeue", job], check=False)

    threading.Thread(target=watch, daemon=True).start()


def _preempted_here() -> set[str]:
    command = ["squeue", "--me", "--noheader", "--states=PREEMPTED", "--format=%i %Z rule=%k"]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return {line.split()[0] for line in lines if f" {Path.cwd()} rule=rule_" in line}
