import json
import socket
from types import SimpleNamespace

import pytest
import torch

from medsens.errors import MedsensError
from medsens.runtime import hardware


@pytest.mark.parametrize(
    "gpus, requested, expected",
    [
        ([], "auto", "cpu"),
        (["mps"], "auto", "mps"),
        (["cuda:0", "cuda:1"], "auto", "cuda"),
        (["cuda:0", "cuda:1"], "cuda", "cuda"),
        (["cuda:0", "cuda:1"], "cuda:1", "cuda:1"),
        (["cuda:0"], "cpu", "cpu"),
    ],
)
def test_the_device(monkeypatch, gpus, requested, expected):
    monkeypatch.setattr(hardware, "_gpus", lambda: gpus)
    assert hardware.choose_device(requested) == expected


@pytest.mark.parametrize("requested", ["cuda:1", "mps", "gpu"])
def test_a_missing_device_is_never_swapped_for_another(monkeypatch, requested):
    monkeypatch.setattr(hardware, "_gpus", lambda: ["cuda:0"])
    with pytest.raises(MedsensError, match=f"'{requested}' is not .* auto, cpu, cuda:0"):
        hardware.choose_device(requested)


@pytest.fixture
def unusable_gpu(monkeypatch):
    """A card that PyTorch lists, and has no kernels for."""

    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution\nmore")

    monkeypatch.setattr(hardware, "version", lambda name: "2.13.0")
    monkeypatch.setattr(hardware, "_has_driver", lambda: True)
    monkeypatch.setattr(hardware, "_cuda_failure", hardware._cuda_failure.__wrapped__)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", fail)


def test_the_cpu_never_stands_in_for_a_gpu_in_silence(unusable_gpu, capsys):
    assert hardware.choose_device() == "cpu" and hardware.gpu_megabytes() == 0
    assert "no kernel image" in capsys.readouterr().err
    assert "no kernel image" in hardware.gpu_problem()
    with pytest.raises(MedsensError, match="given a GPU.*no kernel image"):
        hardware.choose_device(wants_gpu=True)


def test_a_job_that_slurm_gave_a_gpu_stops_without_it(monkeypatch):
    monkeypatch.setattr(hardware, "version", lambda name: "2.13.0+cpu")
    monkeypatch.setattr(hardware, "_has_driver", lambda: False)
    assert hardware.choose_device(wants_gpu=True) in ("cpu", "mps")  # no GPU to give
    monkeypatch.setattr(hardware, "_gpus", list)
    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    with pytest.raises(MedsensError, match="given a GPU.*built for CPUs alone"):
        hardware.choose_device()
    assert hardware.choose_device("cpu") == "cpu"


def test_a_gpu_is_found_exactly_when_torch_has_one():
    assert (hardware.choose_device() == "cuda") == torch.cuda.is_available()


@pytest.mark.parametrize(
    "flags, requested, expected",
    [
        ("avx2 avx512f", "auto", "float32"),
        ("avx2 avx512_bf16", "auto", "bfloat16"),
        ("amx_bf16", "auto", "bfloat16"),
        ("", "auto", "float32"),
        ("avx512_bf16", "float32", "float32"),
    ],
)
def test_a_cpu_gets_bfloat16_only_if_it_computes_in_it(monkeypatch, flags, requested, expected):
    monkeypatch.setattr(hardware, "_cpu_field", lambda name: flags)
    assert hardware.choose_dtype(requested, "cpu", stored="bfloat16") == expected


@pytest.fixture
def two_gpus(monkeypatch):
    cards = {
        "cuda:0": SimpleNamespace(name="A100", major=8, total_memory=40 * 10**9),
        "cuda:1": SimpleNamespace(name="T4", major=7, total_memory=16 * 10**9),
    }
    monkeypatch.setattr(hardware, "_gpus", lambda: list(cards))
    monkeypatch.setattr(torch.cuda, "get_device_properties", cards.get)


@pytest.mark.parametrize(
    "device, stored, expected",
    [
        ("cuda", "float32", "bfloat16"),
        ("cuda:1", "bfloat16", "float16"),
        ("cuda:1", "float32", "float32"),
        ("mps", "float16", "float16"),
        ("mps", None, "float32"),
    ],
)
def test_a_gpus_dtype(two_gpus, device, stored, expected):
    assert hardware.choose_dtype("auto", device, stored) == expected


def test_the_gpus_are_named_and_their_memory_adds_up(two_gpus):
    assert hardware.gpu_megabytes() == 56_000
    assert hardware.describe()["gpus"] == ["A100", "T4"]


def test_the_description_is_json_and_names_no_host():
    machine = json.loads(json.dumps(hardware.describe()))
    assert machine["cores"] >= 1 and machine["memory_gb"] > 0
    assert len(machine["gpus"]) >= torch.cuda.device_count()
    assert socket.gethostname() not in machine.values()
