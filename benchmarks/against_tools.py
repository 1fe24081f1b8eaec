"""medsens against the usual tools: lm-evaluation-harness, transformers, bert-score and Ollama."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from figures import Figures, Run, at_best_batch, logged, summarise
from ollama_side import Ollama
from worker import Worker
from workload import Workload, harness_python

from medsens.answers.reader import read_answer
from medsens.errors import MedsensError
from medsens.records import Reply
from medsens.runtime import hardware

HARNESS = "lm-evaluation-harness"


def generation(workload: Workload, arguments: Namespace) -> Figures:
    return _against_harness("generation", 16, workload, arguments)


def float32(workload: Workload, arguments: Namespace) -> Figures:
    return _against_harness("generation", 16, workload, arguments, "float32")


def choice(workload: Workload, arguments: Namespace) -> Figures:
    return _against_harness("choice", 4, workload, arguments)


def batching(workload: Workload, arguments: Namespace) -> Figures:
    """Its batch size is the most requests in one step."""
    work = workload.generation()
    with Worker(sys.executable, "batching_side.py", arguments.threads) as side:
        theirs, sizes = _asking(side, "generation", work), (16, len(work["prompts"]))
        name = "transformers' continuous batching"
        figures, own, other = _compare("generation", name, theirs, sizes, work, arguments)
    return figures | {"outputs": _equal_texts(own, other)}


def bertscore(workload: Workload, arguments: Namespace) -> Figures:
    if not workload.replies:
        with Worker(sys.executable, "medsens_side.py", arguments.threads) as medsens:
            _keep_replies(workload, medsens.ask("generation", **workload.generation()))
    work = {"model": workload.scorer(), "conditions": workload.pairs_by_condition()}
    with Worker(sys.executable, "bertscore_side.py", arguments.threads) as package:
        theirs = _asking(package, "bertscore", work)
        sizes = (4, sum(map(len, work["conditions"])))
        figures, own, other = _compare("bertscore", "bert-score", theirs, sizes, work, arguments)
    differences = (abs(a - b) for a, b in zip(own["result"], other["result"], strict=True))
    return figures | {"outputs": {"largest_difference": max(differences)}}


def ollama(workload: Workload, arguments: Namespace) -> Figures:
    """Its batch size is OLLAMA_NUM_PARALLEL."""
    if not (binary := shutil.which(arguments.ollama)):
        raise MedsensError("This part needs Ollama. Install it, or give its path with --ollama.")
    work, prompts = workload.generation(), workload.distinct_prompts
    with TemporaryDirectory() as home:
        server = Ollama(binary, Path(home), Path(work["model"]["folder"]), arguments.threads)
        figures, own, other = _compare(
            "generation",
            f"Ollama {server.version}",
            lambda parallel: server.generation("full", prompts, parallel),
            (4, len(prompts)),
            work,
            arguments,
        )
        best = figures["baseline"]["batch_size"]
        small = logged("Ollama in 4 bits", server.generation("4-bit", prompts, best))

    def answers(run: Run) -> list[str | None]:
        texts = zip(run["result"], prompts, strict=True)
        return [read_answer(text, prompt.options).answer for text, prompt in texts]

    changed = sum(a != b for a, b in zip(answers(other), answers(small), strict=True))
    figures["baseline"]["precision"] = server.precision["full"]
    figures["4_bit"] = {
        "precision": server.precision["4-bit"],
        "seconds": round(small["seconds"], 2),
        "speedup": round(small["seconds"] / own["seconds"], 2),
        "answers_changed": round(changed / len(prompts), 3),
    }
    return figures | {"outputs": _equal_texts(own, other)}


def _against_harness(
    task: str, start: int, workload: Workload, arguments: Namespace, dtype: str = "auto"
) -> Figures:
    work = workload.generation(dtype)
    with Worker(harness_python(), "harness_side.py", arguments.threads) as harness:
        theirs, sizes = _asking(harness, task, work), (start, len(work["prompts"]))
        figures, own, other = _compare(task, HARNESS, theirs, sizes, work, arguments)
    if task == "generation":
        _keep_replies(workload, own)
    return figures | {"outputs": _equal_texts(own, other)}


def _asking(side: Worker, task: str, work: dict[str, Any]) -> Callable[[int], Run]:
    return lambda size: side.ask(task, **work, batch_size=size)


def _compare(
    task: str,
    name: str,
    theirs: Callable[[int], Run],
    sizes: tuple[int, int],
    work: dict[str, Any],
    arguments: Namespace,
) -> tuple[Figures, Run, Run]:
    """The task's figures, and each side's first run."""
    dtype = work["model"].get("dtype", "float32")
    with Worker(sys.executable, "medsens_side.py", arguments.threads) as medsens:
        own, other, search = at_best_batch(
            lambda: logged(f"{task}, medsens", medsens.ask(task, **work)),
            lambda size: logged(f"{task}, {name} at batch {size}", theirs(size)),
            sizes,
            arguments,
        )
        peak = medsens.ask("peak", dtype=dtype, device=hardware.choose_device())
    model = {"model": work["model"]["id"], "dtype": dtype, "matrix_gflops": round(peak / 1e9)}
    figures = summarise(own, other, own[0]["flops"] / peak, name=name, **search)
    return {"items": sizes[1], **model, **figures}, own[0], other[0]


def _keep_replies(workload: Workload, run: Run) -> None:
    workload.replies = [Reply(**reply) for reply in run["result"]]


def _equal_texts(ours: Run, theirs: Run) -> Figures:
    """Shows that both sides did the same work. In 16 bits, rounding parts some replies."""
    own = [reply["text"] for reply in ours["result"]]
    other = [text.strip() for text in theirs["result"]]
    return {
        "equal": sum(a == b for a, b in zip(own, other, strict=True)),
        "characters": {"medsens": sum(map(len, own)), "baseline": sum(map(len, other))},
    }
