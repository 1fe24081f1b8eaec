"""The default study from start to report, against its first version, on the same prompts."""

import resource
import shutil
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figures, Run, logged, summarise
from workload import ROOT, WORK, Workload, exported, job_figures, run_study

from medsens.config.load import load_config
from medsens.records import Prompt, Reply, read_records
from medsens.runtime import hub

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
        for earlier in WORK.glob(f"study-{'today' if root == ROOT else root.name}"):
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
        **summarise([own], [other], name=FIRST),
        "repeats": 1,
        "outputs": {
            "prompts": len(ours),
            "same_prompts": len(ours.keys() & theirs.keys()),
            "equal": len(ours.items() & theirs.items()),
        },
        "seconds_by_rule": {side: _seconds_by_rule(folder) for side, folder in folders.items()},
    }


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _replies(folder: Path) -> dict[object, str]:
    """Their texts, by model and by all that the model was shown."""
    texts = {}
    for model in (folder / "models").iterdir():
        text_of = {r.prompt_id: r.text for r in read_records(model / "replies.jsonl", Reply)}
        for prompt in read_records(model / "prompts.jsonl", Prompt):
            texts[model.name, prompt.id, prompt.messages] = text_of[prompt.id]
    return texts


def _seconds_by_rule(folder: Path) -> dict[str, int]:
    seconds: Counter[str] = Counter()
    for path in sorted(folder.glob("benchmarks/**/*.tsv")):
        rule = path.relative_to(folder / "benchmarks").parts[0].removesuffix(".tsv")
        seconds[rule] += round(job_figures(path)["s"])
    return dict(seconds)
