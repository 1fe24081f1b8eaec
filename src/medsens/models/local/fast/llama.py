"""The forward pass of Llama-style models over unpadded tokens, with the attention left open."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from medsens.models.local.basics import OWN_LOOP_TYPES
from medsens.runtime.linear import fuse, return_freed_memory

# (layer, queries [token, head, size], keys then values [token, 2 * group, size]) -> [token, width].
# A query times a key is already scaled.
Attend = Callable[[int, Tensor, Tensor], Tensor]
# What published checkpoints note in their configs, and transformers does not read.
_INERT = {
    *("is_llama_config", "rope_interleaved", "transformers.js_config", "pretraining_tp"),
    *("max_window_layers", "use_mrope", "unsloth_version", "unsloth_fixed", "is_causal"),
}


class _Layer(NamedTuple):
    attention_norm: nn.Module
    qkv: nn.Module
    out: nn.Module
    mlp_norm: nn.Module
    gate_up: nn.Module
    activation: nn.Module
    down: nn.Module
    rotates: bool


def is_covered(config: Any) -> bool:
    """A setting that the architecture does not define may be one that transformers obeys."""
    kind = type(config)
    if config.model_type not in OWN_LOOP_TYPES or not kind.__module__.startswith("transformers."):
        return False
    settings, rope = config.to_dict(), config.rope_parameters
    added = {name for name in settings.keys() - kind().to_dict() if settings[name] is not None}
    return (
        added <= _INERT
        and settings.get("is_causal") is not False
        and not settings.get("sliding_window")
        and set(settings.get("layer_types") or ()) <= {"full_attention"}
        # The other kinds of rotary embedding change with the longest row in a batch.
        and rope["rope_type"] in ("default", "linear", "llama3", "yarn")
        and rope.get("partial_rotary_factor", 1) == 1
    )


class Llama:
    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        """Takes the model's layers over, a few at a time, so the weights are never held twice.

        It computes in `dtype`, which may be wider than the weights.
        """
        body = model.model
        self.device, self.dtype = model.device, dtype
        self.weight_bytes = sum(parameter.nbytes for parameter in model.parameters())
        self.groups = model.config.num_key_value_heads
        self.heads = model.config.num_attention_heads
        self.head_size = body.layers[0].self_attn.head_dim
        self._embed, self._rotary = body.embed_tokens, body.rotary_emb
        self._norm = self._fused_norm(body.norm)
        self.head = fuse(dtype, model.lm_head)
        layers = [body.layers.pop(0) for _ in range(len(body.layers))]
        with ThreadPoolExecutor(min(4, torch.get_num_threads())) as pool:  # packing is serial
            self.layers = list(pool.map(self._fused_layer, layers))
        return_freed_memory()

    def _fused_layer(self, layer: Any) -> _Layer:
        return_freed_memory()
        attention, mlp = layer.self_attn, layer.mlp
        del layer.self_attn, layer.mlp
        return _Layer(
            self._fused_norm(layer.input_layernorm),
            fuse(self.dtype, attention.q_proj, attention.k_proj, attention.v_proj),
            fuse(self.dtype, attention.o_proj),
            self._fused_norm(layer.post_attention_layernorm),
            fuse(self.dtype, mlp.gate_proj, mlp.up_proj),
            mlp.act_fn,
            fuse(self.dtype, mlp.down_proj),
            bool(getattr(attention, "use_rope", True)),  # some of SmolLM3's layers do not
        )

    def _fused_norm(self, norm: Any) -> nn.Module:
        fused = nn.RMSNorm(len(norm.weight), norm.variance_epsilon)
        fused.weight = nn.Parameter(norm.weight.to(self.dtype, copy=True), requires_grad=False)
        return fused

    @property
    def bytes_per_token(self) -> int:
        """Of one token's keys and values."""
        return 2 * len(self.layers) * self.groups * self.head_size * self.dtype.itemsize

    def empty(self, *shape: int) -> Tensor:
        return torch.empty(shape, dtype=self.dtype, device=self.device)

    def logits(
        self, tokens: list[int], positions: list[int], attend: Attend, keep: list[int] | None = None
    ) -> Tensor:
        """The logits after each token, or after those whose indices are in `keep`."""
        x = self._embed(torch.tensor(tokens, device=self.device)).to(self.dtype)
        cos, sin = self._rotations(positions)
        for index, layer in enumerate(self.layers):
            qkv = layer.qkv(layer.attention_norm(x)).view(len(x), -1, self.head_size)
            qk = qkv[:, : -self.groups]
            if layer.rotates:
                turned = qk.roll(self.head_size // 2, -1)
                qk.mul_(cos).addcmul_(turned, sin)
            else:
                qk.mul_(self.head_size**-0.25)
            attended = attend(index, *qkv.split([self.heads, 2 * self.groups], 1))
            if keep is not None and layer is self.layers[-1]:
                x, attended = x[keep], attended[keep]
            x = layer.out(attended).add_(x)
            gate, up = layer.gate_up(layer.mlp_norm(x)).chunk(2, -1)
            x = layer.down(layer.activation(gate).mul_(up)).add_(x)
        return self.head(self._norm(x))

    def _rotations(self, positions: list[int]) -> tuple[Tensor, Tensor]:
        """Each [token, 1, size]. They give queries and keys half of the attention's scale each."""
        at = torch.tensor([positions], device=self.device)
        cos, sin = (t[0, :, None] * self.head_size**-0.25 for t in self._rotary(at.float(), at))
        sin[..., : self.head_size // 2].neg_()
        return cos.to(self.dtype), sin.to(self.dtype)
