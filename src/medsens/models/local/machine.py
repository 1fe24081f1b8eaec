"""Whether this machine's GPU and memory can run a checkpoint."""

import shutil
from collections.abc import Iterator

from medsens.errors import MedsensError
from medsens.models.failures import Doubt
from medsens.models.local.basics import WIDTHS, bytes_per_weight
from medsens.models.local.spec import LocalSpec
from medsens.runtime import hardware

_WORKING_ROOM = 1.2  # activations and the key-value cache, on top of the weights
_SLOW_ON_CPU_MB = 5000


def gpu_faults(spec: LocalSpec) -> Iterator[MedsensError]:
    """The driver may list a card that the installed PyTorch cannot use."""
    if spec.device.startswith("cuda") and (cause := hardware.gpu_problem()):
        yield MedsensError(f"Its device is {spec.device}, which cannot be used. {cause}")
    elif spec.device == "auto" and shutil.which("nvidia-smi") and (cause := hardware.gpu_problem()):
        yield Doubt(f"It will not run on this machine's GPU. {cause}")


def memory_faults(spec: LocalSpec, megabytes: int) -> Iterator[MedsensError]:
    # "auto" is a 16-bit type on the machines where size matters.
    width = WIDTHS.get(spec.quantisation or spec.dtype, 2)
    needed = megabytes * width / bytes_per_weight(spec) * _WORKING_ROOM
    gpu = 0 if spec.device == "cpu" else hardware.gpu_megabytes()
    has = f"has {gpu / 1000:.0f} GB of GPU memory" if gpu else "has no NVIDIA GPU for it"
    message = (
        f"It needs about {needed / 1000:.0f} GB, and this machine {has}. Set its quantisation to "
        "8bit or 4bit, serve it through Ollama, or run on a cluster with --profile profiles/slurm."
    )
    # The size is an estimate, so only weights that clearly fit nowhere stop a run.
    if needed / _WORKING_ROOM > gpu + hardware.memory_megabytes():
        yield MedsensError(f"It does not fit in this machine's memory. {message}")
    elif needed > (gpu or _SLOW_ON_CPU_MB):
        yield Doubt(f"It will run slowly, if at all. {message}")
