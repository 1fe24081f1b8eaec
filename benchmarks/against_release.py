"""medsens against its own earlier release, which git exports beside the benchmark's studies."""

import sys
from argparse import Namespace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from figures import Figures, Run, in_turns, logged, summarise
from worker import Worker
from workload import ROOT, WORK, Workload, anchored, exported, job_figures, run_study

from medsens.questions import load_dataset
from medsens.runtime import hardware, hub

RELEASE = "f36ee96"
ENCODER = "google-bert/bert-base-uncased"
_LONGER = 10


def engine(workload: Workload, arguments: Namespace) -> Figures:
    return _answers(workload.generator()["id"], workload, arguments)


def encoder(workload: Workload, arguments: Namespace) -> Figures:
    return _answers(ENCODER, workload, arguments)


def variants(workload: Workload, arguments: Namespace) -> Figures:
    """The perturb and validate jobs as the workflow runs them, start-up included."""
    settings = {"dataset": anchored(arguments.vignettes), "questions": arguments.vignette_count}
    conditions = ["lexical", "syntactic", "worst_of_n"]
    settings["perturb"] = {"conditions": conditions, "scope": ["question"]}
    settings["curves"] = {"models": [], "questions": 1}

    def run(root: Path) -> Run:
        target, flags = "variants/variants.jsonl", ["--forcerun", "perturb"]
        study = run_study(root, "variants", settings, target, arguments.threads, flags)
        jobs = [
            job_figures(study / "benchmarks" / f"{rule}.tsv") for rule in ("perturb", "validate")
        ]
        figures = {
            "seconds": sum(job["s"] for job in jobs),
            "cpu_seconds": sum(job["cpu_time"] for job in jobs),
            "peak_gb": max(job["max_pss"] for job in jobs) / 1e3,
            "result": len((study / target).read_bytes().splitlines()),
        }
        return logged(f"variants, {root.name}", figures)

    own, other = in_turns(lambda: run(ROOT), lambda: run(exported(RELEASE)), arguments.repeats)
    return _counted(arguments.vignette_count, own, other)


def levels(workload: Workload, arguments: Namespace) -> Figures:
    """At ten times a vignette's length. `growth` is the time there over that for one vignette."""
    count = arguments.long_stems
    questions, _ = load_dataset(anchored(arguments.vignettes))
    stems = [question.question for question in islice(cycle(questions), (count + 1) * _LONGER)]
    stems, others = stems[:-_LONGER], stems[-_LONGER:]
    long = [" ".join(stems[at::count]) for at in range(count)]
    target = "variants/lexicon.jsonl"

    def run(root: Path) -> Run:
        lexicon = str(run_study(root, "variants", {}, target, arguments.threads) / target)
        usual = _ask(root, "levels", arguments, lexicon=lexicon, stems=stems, others=others)
        longer = _ask(root, "levels", arguments, lexicon=lexicon, stems=long, others=others)
        return longer | {"growth": round(_LONGER * longer["seconds"] / usual["seconds"], 1)}

    own, other = in_turns(lambda: run(ROOT), lambda: run(exported(RELEASE)), arguments.repeats)
    growth = {"medsens": own[0]["growth"], "baseline": other[0]["growth"], "linear": _LONGER}
    return _counted(count, own, other) | {"growth": growth}


def xlsx(workload: Workload, arguments: Namespace) -> Figures:
    from openpyxl import Workbook

    path = WORK / f"{arguments.rows}.xlsx"
    if not path.exists():
        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(["id", "question", *"ABCD", "answer", "explanation"])
        questions, _ = load_dataset(workload.config.dataset, allow_fallback=True)
        plain = (q for q in questions if len(q.options) == 4)
        rows = ([q.question, *q.options.values(), q.answer, q.explanation] for q in plain)
        for number, row in enumerate(islice(cycle(filter(_fits_a_sheet, rows)), arguments.rows)):
            sheet.append([f"q{number}", f"Case {number}. {row[0]}", *row[1:]])
        WORK.mkdir(parents=True, exist_ok=True)
        book.save(path.with_suffix(".partial"))
        path.with_suffix(".partial").rename(path)
    return _counted(arguments.rows, *_both("read", arguments, path=str(path)))


def _fits_a_sheet(row: list[str]) -> bool:
    return all(cell.isprintable() and not cell.startswith(("=", "#")) for cell in row)


def _answers(name: str, workload: Workload, arguments: Namespace) -> Figures:
    prompts = [prompt.model_dump(exclude_defaults=True) for prompt in workload.distinct_prompts]
    work = {"folder": str(hub.locate(name)), "prompts": prompts}
    own, other = _both("answers", arguments, **work)
    device = hardware.choose_device()
    dtype = hardware.choose_dtype("auto", device)
    with Worker(sys.executable, "medsens_side.py", arguments.threads) as medsens:
        flops = medsens.ask("flops", **work, replies=own[0]["result"])
        peak = medsens.ask("peak", dtype=dtype, device=device)
    pairs = list(zip(own[0]["result"], other[0]["result"], strict=True))
    gaps = (abs(p - b["option_probs"][k]) for a, b in pairs for k, p in a["option_probs"].items())
    return {
        **{
            "items": len(prompts),
            "model": name,
            "dtype": dtype,
            "matrix_gflops": round(peak / 1e9),
        },
        **summarise(own, other, flops / peak, name=RELEASE),
        "outputs": {
            "equal": sum(a["text"] == b["text"] for a, b in pairs),
            "largest_difference": max(gaps),
        },
    }


def _counted(items: int, own: list[Run], other: list[Run]) -> Figures:
    made = {"medsens": own[0]["result"], "baseline": other[0]["result"]}
    return {"items": items, **summarise(own, other, name=RELEASE), "outputs": {"made": made}}


def _both(function: str, arguments: Namespace, **work: Any) -> tuple[list[Run], list[Run]]:
    return in_turns(
        lambda: _ask(ROOT, function, arguments, **work),
        lambda: _ask(exported(RELEASE), function, arguments, **work),
        arguments.repeats,
    )


def _ask(root: Path, function: str, arguments: Namespace, **work: Any) -> Run:
    with Worker(sys.executable, "release_side.py", arguments.threads, root / "src") as side:
        return logged(f"{function}, {root.name}", side.ask(function, **work))
