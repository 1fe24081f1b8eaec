"""What a run checks and says before its first job."""

import sys
from collections.abc import Collection
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from medsens.check.checks import check_jobs, loads_weights
from medsens.config import Config


def start_run(
    config: Config, models: Collection[str], rules: Collection[str], on_cluster: bool
) -> None:
    """Exits if anything is lacking."""
    rules = {*rules, *(("perturb", "score") if "settle" in rules else ())}  # it does their work
    arguments = (config, models, rules, on_cluster)
    if on_cluster or not loads_weights(config, models):
        report = check_jobs(*arguments)
    else:
        # These checks load torch, which would hold memory and a GPU for the whole run.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            report = apart.submit(check_jobs, *arguments).result()
    if report.findings or report.notes:
        print(report.render(), file=sys.stderr)
    if not report.ok:
        sys.exit(2)
