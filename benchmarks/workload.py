"""What the benchmark and the agreement checks share: a real study's prompts, and the harness."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

from worker import HERE

from medsens.config.load import load_config
from medsens.config.study import slug
from medsens.errors import MedsensError
from medsens.models.base import with_defaults
from medsens.models.cache import prompt_key
from medsens.models.local.basics import read_config
from medsens.records import DatasetInfo, Prompt, Question, Reply, Variant, read_record, read_records
from medsens.runtime import hardware, hub
from medsens.scoring.score import score_replies
from medsens.scoring.similarity import Similarities

ROOT = HERE.parent
WORK = ROOT / "results" / "bench-inputs"  # kept, so that a later run need not build them again


class Workload:
    """The default study on fewer questions. It is run, as far as one model's prompts, on demand."""

    def __init__(self, arguments: argparse.Namespace, questions: int) -> None:
        self._threads = arguments.threads
        self._settings = {"questions": questions, "models": [anchored(arguments.model)]}
        self._settings["curves"] = {"questions": max(1, questions // 5)}  # the default's share
        if arguments.dataset:
            self._settings["dataset"] = anchored(arguments.dataset)
        self.config = load_config(overrides=self._settings)
        self._spec = self.config.spec(self.config.models[0])
        self._prompts = f"models/{slug(self.config.models[0])}/prompts.jsonl"
        self.replies: list[Reply] = []  # to `distinct_prompts`, once they have been asked

    @cached_property
    def _study(self) -> Path:
        spec = self._spec
        if spec.backend != "transformers" or "num_key_value_heads" not in read_config(spec):
            raise MedsensError(f"{spec.title} is not a local Llama-style model, as SmolLM2 is.")
        name = f"prompts-{self._settings['questions']}"
        return run_study(name, self._settings, self._prompts, self._threads)

    @cached_property
    def prompts(self) -> list[Prompt]:
        """As the study asks them, duplicates included."""
        built = read_records(self._study / self._prompts, Prompt)
        return [with_defaults(prompt, self._spec) for prompt in built]

    def description(self) -> dict[str, Any]:
        """Empty if nothing has needed the prompts."""
        if "prompts" not in vars(self):
            return {}
        asked, distinct = len(self.prompts), len(self.distinct_prompts)
        return {
            "dataset": read_record(self._study / "questions/dataset.json", DatasetInfo).label,
            "questions": len({prompt.question_id for prompt in self.prompts}),
            "duplicates": {
                "prompts": asked,
                "distinct": distinct,
                "gain": round(asked / distinct, 2),
            },
        }

    def generation(self, dtype: str = "auto") -> dict[str, Any]:
        prompts = [prompt.model_dump() for prompt in self.distinct_prompts]
        return {"model": self.generator(dtype), "prompts": prompts}

    @property
    def distinct_prompts(self) -> list[Prompt]:
        return list({prompt_key(prompt): prompt for prompt in self.prompts}.values())

    def generator(self, dtype: str = "auto") -> dict[str, Any]:
        spec, device = self._spec, hardware.choose_device()
        folder, dtype = hub.locate(spec.id, spec.revision), hardware.choose_dtype(dtype, device)
        return {"id": spec.id, "folder": str(folder), "dtype": dtype, "device": device}

    def scorer(self) -> dict[str, Any]:
        from medsens.scoring.bertscore import BertScore

        name = self.config.scoring.bertscore_model
        layers = BertScore(name, self.config.scoring.bertscore_layers).layers
        return {"id": name, "folder": str(hub.locate(name)), "layers": layers}

    def pairs_by_condition(self) -> list[list[tuple[str, str]]]:
        """The texts that the score job compares."""
        questions = read_records(self._study / "questions/sample.jsonl", Question)
        variants = read_records(self._study / "variants/variants.jsonl", Variant)
        condition_of = {variant.id: variant.condition for variant in variants}
        reply_to = dict(zip(map(prompt_key, self.distinct_prompts), self.replies, strict=True))
        own = [reply_to[prompt_key(p)].model_copy(update={"prompt_id": p.id}) for p in self.prompts]

        def pairs_of(*conditions: str) -> Counter[tuple[str, str]]:
            pairs: Counter[tuple[str, str]] = Counter()

            def collect(candidates: Any, references: Any) -> list[Similarities]:
                listed = zip(candidates, references, strict=True)
                # bert-score raises on an empty text.
                pairs.update(pair for pair in listed if all(map(str.strip, pair)))
                return [Similarities(0, 0, 0)] * len(candidates)

            asked = [prompt for prompt in self.prompts if condition_of[prompt.id] in conditions]
            score_replies("", questions, variants, asked, own, collect)
            return pairs

        standard = pairs_of("standard")
        others = sorted({condition_of[prompt.id] for prompt in self.prompts} - {"standard"})
        groups = [standard, *(pairs_of("standard", name) - standard for name in others)]
        return [list(group.elements()) for group in groups if group]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser, model: str, output: str) -> None:
    parser.add_argument("--dataset", help="a named set or a file (default: the default study's)")
    parser.add_argument("--model", default=model, help=f"a Llama-style model (default: {model})")
    parser.add_argument("--threads", type=count, default=hardware.describe()["cores"])
    parser.add_argument("--output", type=Path, default=ROOT / "results" / output)


def run_study(name: str, settings: dict[str, Any], target: str, threads: int) -> Path:
    """The results folder of a study that has run as far as `target`."""
    folder = WORK / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bench.json").write_text(json.dumps(settings | {"study": "bench"}))
    print(f"Making {target} in {folder.name}", file=sys.stderr)
    command = [sys.executable, "-m", "snakemake", f"results/bench/{target}"]
    command += ["--snakefile", ROOT / "Snakefile", "--configfile", "bench.json"]
    _run([*command, "--cores", str(threads), "--show-failed-logs"], folder)
    return folder / "results" / "bench"


def harness_python() -> Path:
    """The interpreter of .venv-bench, which is made or updated here if need be."""
    folder, pins = ROOT / ".venv-bench", HERE / "requirements.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_bytes() != pins.read_bytes():
        print("Installing lm-evaluation-harness into .venv-bench", file=sys.stderr)
        _run([sys.executable, "-m", "venv", folder], ROOT)
        _run([python, "-m", "pip", "install", "--quiet", "--requirement", pins], ROOT)
        installed.write_bytes(pins.read_bytes())
    return python


def anchored(name: str) -> str:
    path = Path(name).expanduser()
    return str(path.resolve()) if path.exists() else name


def _run(command: list[Any], folder: Path) -> None:
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=folder, text=True, **output)
    if done.returncode:
        raise MedsensError(f"{command[2]} failed:\n{done.stdout[-4000:]}")
