"""Whether this machine's GPU and memory can run a checkpoint."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from medsens.errors import MedsensError
from medsens.models.failures import Doubt
from medsens.models.local.spec import LocalSpec
from medsens.runtime import hardware, hub

_BYTES_PER_WEIGHT = {"float32": 4, "bfloat16": 2, "float16": 2, "8bit": 1, "4bit": 0.5}
_WORKING_ROOM = 1.2  # activations and the key-value cache, on top of the weights
_SLOW_ON_CPU_MB = 5000


def gpu_faults(spec: LocalSpec) -> Iterator[MedsensError]:
    """The driver may list a card that the installed PyTorch cannot use."""
    needs_one = spec.device.startswith("cuda")
    if (
        spec.device != "cpu"
        and (needs_one or gpu_megabytes())
        and (cause := hardware.gpu_problem())
    ):
        if needs_one:
            yield MedsensError(f"Its device is {spec.device}, which cannot be used. {cause}")
        else:
            yield Doubt(f"It will not run on this machine's GPU. {cause}")


def memory_faults(spec: LocalSpec, megabytes: int) -> Iterator[MedsensError]:
    needed = megabytes * _WORKING_ROOM
    stored = _BYTES_PER_WEIGHT.get(_stored_dtype(spec), 2)
    # "auto" is a 16-bit type on the machines where size matters.
    needed *= _BYTES_PER_WEIGHT.get(spec.quantisation or spec.dtype, 2) / stored
    gpu = 0 if spec.device == "cpu" else gpu_megabytes()
    gpu = 0 if gpu and hardware.gpu_problem() else gpu
    has = f"has {gpu / 1000:.0f} GB of GPU memory" if gpu else "has no NVIDIA GPU for it"
    message = (
        f"It needs about {needed / 1000:.0f} GB, and this machine {has}. Set its quantisation to "
        "8bit or 4bit, serve it through Ollama, or run on a cluster with --profile profiles/slurm."
    )
    # The size is an estimate, so only weights that clearly fit nowhere stop a run.
    if needed / _WORKING_ROOM > gpu + memory_megabytes():
        yield MedsensError(f"It does not fit in this machine's memory. {message}")
    elif needed > (gpu or _SLOW_ON_CPU_MB):
        yield Doubt(f"It will run slowly, if at all. {message}")


def _stored_dtype(spec: LocalSpec) -> str:
    folder = hub.find(spec.id, spec.revision)
    if folder is None:
        return "unknown"
    try:
        config = json.loads(Path(folder, "config.json").read_bytes())
        return str(config.get("dtype") or config.get("torch_dtype") or "float32")
    except (OSError, ValueError, AttributeError):
        raise MedsensError(
            f"{folder} has no readable config.json. Give the folder that save_pretrained wrote."
        ) from None


@cache
def gpu_megabytes() -> int:
    """The memory of the NVIDIA GPUs that a job may see, whether or not PyTorch can use them."""
    if not shutil.which("nvidia-smi"):
        return 0
    query = ["nvidia-smi", "--query-gpu=index,uuid,memory.total", "--format=csv,noheader,nounits"]
    try:
        listing = subprocess.run(query, capture_output=True, text=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        return 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    rows = (line.split(", ") for line in listing.splitlines())
    return sum(
        int(row[2]) * 2**20 // 10**6
        for row in rows
        if len(row) == 3
        and row[2].isdigit()
        and (visible is None or {*row[:2]} & {*visible.split(",")})
    )


def memory_megabytes() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 10**6
