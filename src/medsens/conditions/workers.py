"""Spreads work on single questions over processes."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from tqdm import tqdm

from medsens.memory import collection_paused
from medsens.records import Question

T = TypeVar("T")
QUESTIONS_PER_WORKER = 8  # with fewer, a worker costs more to start than it saves
_work: Callable[[Question], Any]  # a closure cannot be sent to a worker, so it is inherited


def one_thread_each() -> None:
    """Call before torch loads. Sums then come out the same whatever the number of workers."""
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def for_each(
    questions: Sequence[Question],
    work: Callable[[Question], T],
    workers: int,
    label: str,
    prepare: Callable[[], object] = lambda: None,
) -> list[T]:
    """`work`'s results, in order. The workers are forks, so they share what `prepare` loads."""
    # Forking is safe only on Linux.
    workers = min(workers, len(questions) // QUESTIONS_PER_WORKER) if sys.platform == "linux" else 1

    def shown(results: Iterator[T]) -> list[T]:
        return list(tqdm(results, total=len(questions), desc=label, unit="question"))

    if workers < 2:
        return shown(map(work, questions))
    global _work
    _work = work
    with collection_paused():
        prepare()
        gc.freeze()  # else collecting would make each fork copy it
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        return shown(pool.map(_call, questions))


def _call(question: Question) -> Any:
    return _work(question)
