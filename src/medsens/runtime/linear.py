"""Linear layers whose weights are laid out once for the CPU's matrix kernels.

torch.nn.Linear rearranges its weights at every call, which dominates a small batch.
"""

import ctypes
import math
import platform
import time
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

_TYPICAL_ROWS = 256  # oneDNN picks one layout from this, and it serves any number of rows
_MOST_OUTPUTS = 4096  # of one 16-bit product; a wider one's sums fall out of the CPU's cache


class PackedLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach(), _TYPICAL_ROWS)
        self.bias = None if bias is None else bias.detach().clone()
        self.weight = weight.new_empty(0)  # some models look up the dtype here

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


class HalfLinear(nn.Module):
    """Computes in float32 from weights that were published in 16 bits, and keeps them in 16.

    The kernel reads float16. Scaled by a power of two to the top of that range, a bfloat16 weight
    is exact in it, unless it is 2**32 times smaller than the largest.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        low, high = weight.aminmax()
        largest = torch.maximum(-low, high).item()
        scale = 2.0 ** (15 - math.frexp(largest)[1])
        weights = weight.chunk(-(-len(weight) // _MOST_OUTPUTS))
        biases = [None] * len(weights) if bias is None else bias.float().chunk(len(weights))
        self.parts = [
            torch.ops.quantized.linear_prepack_fp16(part.float().mul_(scale), own_bias)
            for part, own_bias in zip(weights, biases, strict=True)
        ]
        # Packing would clip an infinite weight, and so hide the damage.
        self.unscale = 1 / scale if math.isfinite(largest) else math.nan

    def forward(self, x: Tensor) -> Tensor:
        x = x * self.unscale
        outputs = [torch.ops.quantized.linear_dynamic_fp16(x, part) for part in self.parts]
        return torch.cat(outputs, -1) if outputs[1:] else outputs[0]


def has_half_kernel() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm")


def can_pack(weight: Tensor) -> bool:
    if weight.device.type != "cpu" or platform.machine() != "x86_64":
        return False
    return torch.backends.mkldnn.is_available() and (
        weight.dtype == torch.float32
        or (weight.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def return_freed_memory() -> None:
    """glibc keeps freed blocks under 32 MB, so replaced weights would still count as held."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def pack_linears(module: nn.Module) -> None:
    """Replace the linear layers in place, where the device and the dtype allow it."""
    for name, child in module.named_children():
        if type(child) is nn.Linear and can_pack(child.weight):
            setattr(module, name, PackedLinear(child.weight, child.bias))
        elif type(child).__name__ == "NewGELUActivation":  # the same function, in one operation
            setattr(module, name, nn.GELU(approximate="tanh"))
        else:
            pack_linears(child)
    if isinstance(module, nn.ModuleList):  # the layers
        return_freed_memory()


class ExactLogits:
    """Computes the logits of chosen tokens in float32.

    In bfloat16 a logit near 20 moves in steps of 0.125, so options would often tie exactly, and
    every tie would go to the earlier one.
    """

    def __init__(self) -> None:
        self.tokens: list[int] = []

    def attach(self, head: Any, layer: nn.Module, dtype: torch.dtype) -> None:
        """`layer` is the head, or the packed layer that computes in `dtype` in its place."""

        def refine(_: nn.Module, inputs: tuple[Tensor], logits: Tensor) -> Tensor:
            weight = head.weight[self.tokens].float()
            bias = 0 if head.bias is None else head.bias[self.tokens]
            logits = logits.float()
            logits[..., self.tokens] = (inputs[0].to(weight) @ weight.T + bias).to(logits.device)
            return logits

        # A quantised or offloaded head is left to compute its own.
        is_plain = type(head) is nn.Linear and not head.weight.is_meta
        if is_plain and torch.float32 not in (dtype, head.weight.dtype):
            layer.register_forward_hook(refine)


def fuse(dtype: torch.dtype, *layers: nn.Linear) -> nn.Module:
    """One layer that computes in `dtype`, and gives the outputs of these side by side."""
    weight = torch.cat([layer.weight for layer in layers]) if layers[1:] else layers[0].weight
    bias = None if layers[0].bias is None else torch.cat([layer.bias for layer in layers])
    if weight.dtype != dtype:
        return HalfLinear(weight, bias)
    if can_pack(weight):
        return PackedLinear(weight, bias)
    fused = nn.Linear(1, 1, bias=False)
    fused.weight = nn.Parameter(weight, requires_grad=False)
    fused.bias = None if bias is None else nn.Parameter(bias, requires_grad=False)
    return fused


@cache
@torch.inference_mode()
def matrix_peak(dtype: str, device: str, size: int) -> float:
    """The best rate of a product of two square matrices, in floating-point operations a second."""
    x = torch.randn((size, size), dtype=getattr(torch, dtype), device=device)
    layer = fuse(x.dtype, nn.Linear(size, size, False, device, x.dtype))
    times = []
    for _ in range(8):
        started = time.perf_counter()
        layer(x)[0, 0].item()  # waits for a GPU
        times.append(time.perf_counter() - started)
    return 2 * size**3 / min(times)
