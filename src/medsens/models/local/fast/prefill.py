"""Reads prompts without padding, and computes a prefix that they share only once."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from os.path import commonprefix

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from medsens.models.local.fast.llama import Attend, Llama
from medsens.models.local.options import Tokens
from medsens.runtime.batches import token_budget

# A remembered conversation's next turn reads only what is new. A large model fits few of them.
_REMEMBERED_TRACES, _REMEMBERED_BYTES = 256, 750_000_000
_BLOCKS = 8  # of queries in a full pass; the smaller a block, the less of it is masked
# cuDNN's is left out: it is planned anew for each shape, and no two passes have the same.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(eq=False)
class Trace:
    """A sequence. It holds its own last piece, and borrows the others from earlier traces."""

    tokens: Tokens
    first: int  # logits are wanted from this token on
    # The keys, then the values, of tokens that were read together: [layer, 2 * group, token, size].
    pieces: list[tuple[int, Tensor]]  # each with the position that it starts at
    offset: int = 0  # what to add to a position to find its row in its pass's logits

    @property
    def reused(self) -> int:
        return self.pieces[-1][0]

    def begins_with(self, tokens: Tokens) -> bool:
        return self.tokens[: len(tokens)] == tokens

    def between(self, start: int, end: int) -> Tensor:
        """The keys and values of these positions: [2, layer, group, token, size]."""
        parts = [
            piece[:, :, max(0, start - at) : max(0, min(end, until) - at)]
            for (at, piece), (until, _) in pairwise([*self.pieces, (end, Tensor())])
        ]
        return torch.cat(parts, 2).unflatten(1, (2, -1)).transpose(0, 1)


class Prefill:
    def __init__(self, model: Llama) -> None:
        self.model = model
        self._recent: list[Trace] = []  # kept between calls, least recently used first
        self._queue: list[Trace] = []
        self._pinned: list[Trace] = []

    @property
    def queued_tokens(self) -> int:
        return sum(len(trace.tokens) - trace.reused for trace in self._queue)

    def add(self, tokens: Tokens, first: int) -> Trace:
        """Queue a sequence, whose logits are wanted from its token `first` on."""
        reused, source = 0, None
        for other in (*self._pinned, *self._recent, *self._queue):
            if reused < first and other.begins_with(tokens[: reused + 1]):
                reused, source = min(first, len(commonprefix([other.tokens, tokens]))), other
        if source in self._recent:
            self._recent.append(self._recent.pop(self._recent.index(source)))
        borrowed = [(at, piece) for at, piece in source.pieces if at < reused] if source else []
        model = self.model
        own = model.empty(
            len(model.layers), 2 * model.groups, len(tokens) - reused, model.head_size
        )
        trace = Trace(tokens, first, [*borrowed, (reused, own)])
        self._queue.append(trace)
        return trace

    def pin(self, openings: list[Tokens]) -> list[Trace]:
        """Read these, and keep them in place of those pinned before."""
        known = {trace.tokens: trace for trace in self._pinned}
        self._pinned = [known.get(own) or self.add(own, len(own) - 1) for own in openings]
        if self._queue:
            self.run()
        return self._pinned

    def run(self) -> Tensor:
        """The logits of all queued sequences."""
        queue, self._queue = self._queue, []
        tokens: list[int] = []
        positions: list[int] = []
        keep: list[int] = []
        for trace in queue:
            tokens += trace.tokens[trace.reused :]
            positions += range(trace.reused, len(trace.tokens))
            trace.offset = len(keep) - trace.first
            keep += range(len(tokens) - len(trace.tokens) + trace.first, len(tokens))
        logits = self.model.logits(tokens, positions, _attention(queue, self.model), keep)
        self._remember(queue)
        return logits

    def forget(self) -> None:
        self._pinned, self._recent, self._queue = [], [], []

    def _remember(self, traces: list[Trace]) -> None:
        self._recent = (self._recent + traces)[-_REMEMBERED_TRACES:]
        while len(self._recent) > 1 and _bytes_held(self._recent) > _REMEMBERED_BYTES:
            self._recent.pop(0)


def _bytes_held(traces: list[Trace]) -> int:
    return sum({id(piece): piece.nbytes for trace in traces for _, piece in trace.pieces}.values())


def _attention(traces: list[Trace], model: Llama) -> Attend:
    """Each trace's new tokens over all of its own. It stores their keys and values too.

    Neighbours share most of what they see, and a GPU takes longer to start a small operation than
    to do it, so a block of tokens is attended in one masked call. The heads of a group share their
    keys, and go in as extra rows.
    """
    own = [trace.pieces[-1][1] for trace in traces]
    pieces = list(dict.fromkeys([*own, *(piece for t in traces for _, piece in t.pieces)]))
    sizes = [piece.shape[2] for piece in pieces]
    start_of = dict(zip(pieces, accumulate(sizes, initial=0), strict=False))  # in one pool
    sees = np.zeros((sum(sizes[: len(own)]), sum(sizes)), bool)
    for trace, piece, size in zip(traces, own, sizes, strict=False):
        rows = slice(start_of[piece], start_of[piece] + size)
        sees[rows, rows] = np.tri(size, dtype=bool)
        for (at, borrowed), (until, _) in pairwise(trace.pieces):
            sees[rows, start_of[borrowed] : start_of[borrowed] + until - at] = True

    groups, per_group = model.groups, model.heads // model.groups
    block_size, blocks = token_budget(model.device.type) // _BLOCKS, []
    for block in torch.from_numpy(sees).to(model.device).split(block_size):
        seen = block.any(0).nonzero()[:, 0]
        mask = torch.where(block[:, seen], 0, -torch.inf).to(model.dtype)
        blocks.append((seen, mask.repeat_interleave(per_group, 0)))
    by_layer = list(zip(*(piece.unbind() for piece in pieces), strict=True))

    def attend(layer: int, queries: Tensor, new: Tensor) -> Tensor:
        new, held = new.transpose(0, 1), by_layer[layer]
        torch.split_with_sizes_copy(new.contiguous(), sizes[: len(own)], 1, out=held[: len(own)])
        pool = torch.cat([new, *held[len(own) :]], 1)[None]
        rows = queries.view(len(queries), groups, -1).transpose(0, 1).contiguous()
        attended = []
        for part, (seen, mask) in zip(rows.split(block_size, 1), blocks, strict=True):
            keys, values = pool.index_select(2, seen).chunk(2, 1)
            attended.append(_attended(part.view(1, groups, len(mask), -1), keys, values, mask))
        return torch.cat(attended, 2).reshape(rows.shape).transpose(0, 1).flatten(1)

    return attend


def _attended(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    if queries.is_cpu:  # on so few queries, the fused kernel takes two thirds longer
        return (queries @ keys.mT).add_(mask).softmax(-1) @ values
    with sdpa_kernel(_KERNELS):
        return scaled_dot_product_attention(queries, keys, values, mask, scale=1)
