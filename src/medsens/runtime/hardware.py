"""Chooses the device and the dtype. torch is imported only where there may be a GPU."""

import os
import platform
import re
import sys
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from medsens.errors import MedsensError

_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and Windows's WSL
_SLURM_GPUS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS")


def limit_spinning() -> None:
    """Call it before torch is imported, here or in a child process.

    An idle OpenMP thread spins for milliseconds. Where another program has one of the cores, that
    starves the thread that it waits for, at every operation.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def choose_device(requested: str = "auto", wants_gpu: bool = False) -> str:
    """CUDA, else MPS, else the CPU; or the requested device, if this machine has it.

    A job that was given a GPU never falls back to the CPU: SLURM gave it one, or it `wants_gpu`
    on a machine that has one.
    """
    if requested == "cpu":
        return requested
    gpus = _gpus()
    if not gpus and (any(map(os.environ.get, _SLURM_GPUS)) or (wants_gpu and _has_driver())):
        raise MedsensError(
            f"This job was given a GPU and cannot use it. {gpu_problem()} To run a model on the "
            "CPU instead, set its device to cpu; for scoring, pass --set-resources score:gpu=0."
        )
    if requested == "auto":
        return gpus[0].partition(":")[0] if gpus else "cpu"
    if requested in gpus or f"{requested}:0" in gpus:
        return requested
    raise MedsensError(
        f"The device '{requested}' is not available to PyTorch here. Set the model's device to "
        f"one of: {', '.join(['auto', 'cpu', *gpus])}. {gpu_problem() or ''}".rstrip()
    )


def gpu_problem() -> str | None:
    """Why PyTorch computes on no GPU here, with the remedy; None if it does."""
    if _gpus():
        return None
    if version("torch").endswith("+cpu"):
        return "This PyTorch is built for CPUs alone; install a CUDA build from pytorch.org."
    return _cuda_failure() if _has_driver() else "This machine shows no GPU driver."


def gpu_megabytes() -> int:
    """Of the CUDA devices that PyTorch computes on."""
    return sum(card.total_memory for card in _cards()) // 10**6


def memory_megabytes() -> int:
    return psutil.virtual_memory().total // 10**6


def choose_dtype(requested: str, device: str, stored: str | None = None) -> str:
    """Resolve "auto". `stored` is the checkpoint's own dtype."""
    if requested != "auto":
        return requested
    if has_bfloat16(device):
        return "bfloat16"
    # Models published in float32, such as T5, can overflow in float16.
    return "float16" if device != "cpu" and stored in ("float16", "bfloat16") else "float32"


def has_bfloat16(device: str) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device == "cpu":
        return bool({"avx512_bf16", "amx_bf16"} & set(_cpu_field("flags").split()))
    return device.startswith("cuda") and _cards()[int(device.partition(":")[2] or 0)].major >= 8


def describe() -> dict[str, Any]:
    """This machine, for a manifest or a benchmark. It names no host and no user."""
    device = next(iter(_gpus()), "cpu").partition(":")[0]
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": _cpu_field("model name") or platform.processor(),
        "cores": len(os.sched_getaffinity(0)) if platform.system() == "Linux" else os.cpu_count(),
        "memory_gb": round(memory_megabytes() / 1000, 1),
        "device": device,
        "gpus": [card.name for card in _cards()] or _gpus(),
        "bfloat16": has_bfloat16(device),
    }


def _has_driver() -> bool:
    return any(map(os.path.exists, _GPU_DRIVERS))


def _gpus() -> list[str]:
    if platform.system() == "Linux" and (version("torch").endswith("+cpu") or not _has_driver()):
        return []
    import torch

    if torch.backends.mps.is_available():
        return ["mps"]
    if not _has_driver() or _cuda_failure():
        return []
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


def _cards() -> list[Any]:
    if _gpus() in ([], ["mps"]):
        return []
    import torch

    return [torch.cuda.get_device_properties(gpu) for gpu in _gpus()]


@cache
def _cuda_failure() -> str | None:
    """Only a computation shows it: PyTorch lists even a card that it has no kernels for."""
    import torch

    with warnings.catch_warnings(action="ignore"):
        try:
            torch.ones(1, device="cuda").add_(1).item()
        except (RuntimeError, AssertionError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            if "out of memory" in cause:  # the job that loads a model there will say so
                return None
            failure = (
                f"PyTorch {torch.__version__} cannot compute on this machine's GPU: {cause}. "
                "Install the build from pytorch.org that suits the card and its driver."
            )
            print(failure, file=sys.stderr)
            return failure
    return None


def _cpu_field(name: str) -> str:
    info = Path("/proc/cpuinfo")
    found = info.exists() and re.search(rf"^{name}\s*: (.*)$", info.read_text(), re.MULTILINE)
    return found[1] if found else ""
