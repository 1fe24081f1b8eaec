"""The default study from start to report, against its first version, on the same prompts."""

import resource
import shutil
import sys
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figures, Run, logged, summarise
from worker import Worker
from workload import ROOT, Workload, exported, job_figures, run_study, study_folder

from medsens.config.load import load_config
from medsens.config.study import slug
from medsens.models.base import with_defaults
from medsens.models.cache import prompt_key
from medsens.records import Prompt, Reply, read_records
from medsens.runtime import hardware, hub

FIRST = "0bb0370"  # which made SmolLM2-1.7B the main model
_VARIANTS = "variants/variants.jsonl"


def study(workload: Workload, arguments: Namespace) -> Figures:
    """One run of each side. Each makes its own variants, and then both ask today's."""
    default, size = load_config(), arguments.study_questions
    settings = {
        "dataset": workload.config.dataset,
        "questions": size,
        "curves": {"questions": max(1, size // 5)},
        "perturb": {"conditions": ["lexical", "syntactic"]},  # all that the first version had
        "scoring": {"sentence_encoder": default.scoring.sentence_encoder},
    }
    generators = (default.spec(name).id for name in default.models)
    for name in (*generators, *default.scoring.hub_models(), default.perturb.encoder):
        hub.download(name)

    def run(root: Path, variants: Path | None) -> Run:
        if (earlier := study_folder(root, "study")).exists():
            shutil.rmtree(earlier)
        started, cpu_started = time.perf_counter(), _children_seconds()
        with TemporaryDirectory() as cache:
            own = settings | {"cache_dir": cache}
            folder = run_study(root, "study", own, _VARIANTS, arguments.threads)
            if variants:
                shutil.copyfile(variants, folder / _VARIANTS)
            run_study(root, "study", own, "report.html", arguments.threads)
        seconds, cpu_seconds = time.perf_counter() - started, _children_seconds() - cpu_started
        peak = max(job_figures(path)["max_pss"] for path in folder.glob("benchmarks/**/*.tsv"))
        figures = {"seconds": seconds, "cpu_seconds": cpu_seconds, "peak_gb": peak / 1e3}
        return logged(f"study, {root.name}", figures | {"result": folder})

    own = run(ROOT, None)
    other = run(exported(FIRST), own["result"] / _VARIANTS)
    folders = {"medsens": own["result"], "baseline": other["result"]}
    ours, theirs = map(_replies, folders.values())
    return {
        "items": size,
        **summarise([own], [other], _floor(own["result"], arguments.threads), name=FIRST),
        "repeats": 1,
        "outputs": {
            "prompts": len(ours),
            "same_prompts": len(ours.keys() & theirs.keys()),
            "equal": len(ours.items() & theirs.items()),
        },
        "seconds_by_rule": {side: _seconds_by_rule(folder) for side, folder in folders.items()},
    }


def _floor(folder: Path, threads: int) -> float:
    """Of the tested models alone, so without loading, scoring and the rest."""
    config, device, flops = load_config(), hardware.choose_device(), 0
    with Worker(sys.executable, "medsens_side.py", threads) as medsens:
        for name in config.models:
            spec, pairs = config.spec(name), _answered(folder / "models" / slug(name))
            distinct = {prompt_key(with_defaults(p, spec)): (p, r) for p, r in pairs}.values()
            flops += medsens.ask(
                "flops",
                folder=str(hub.locate(spec.id)),
                prompts=[with_defaults(prompt, spec).model_dump() for prompt, _ in distinct],
                replies=[reply.model_dump() for _, reply in distinct],
            )
        dtype = hardware.choose_dtype("auto", device)
        return flops / medsens.ask("peak", dtype=dtype, device=device)


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _answered(model: Path) -> list[tuple[Prompt, Reply]]:
    reply_to = {reply.prompt_id: reply for reply in read_records(model / "replies.jsonl", Reply)}
    return [(p, reply_to[p.id]) for p in read_records(model / "prompts.jsonl", Prompt)]


def _replies(folder: Path) -> dict[object, str]:
    """Their texts, by model and by all that the model was shown."""
    return {
        (model.name, prompt.id, prompt.messages): reply.text
        for model in (folder / "models").iterdir()
        for prompt, reply in _answered(model)
    }


def _seconds_by_rule(folder: Path) -> dict[str, int]:
    seconds: Counter[str] = Counter()
    for path in sorted(folder.glob("benchmarks/**/*.tsv")):
        rule = path.relative_to(folder / "benchmarks").parts[0].removesuffix(".tsv")
        seconds[rule] += round(job_figures(path)["s"])
    return dict(seconds)
