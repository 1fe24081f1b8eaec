"""Sequences that hold their keys and values in pieces, and the attention that fills these in."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from medsens.models.local.fast.llama import Attend
from medsens.models.local.options import Tokens

# cuDNN's is left out: it is planned anew for each shape, and no two passes have the same.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(eq=False)
class Trace:
    """A sequence. It holds its own last piece, and borrows the others from earlier traces."""

    tokens: Tokens
    first: int  # logits are wanted from this token on
    # The keys, then the values, of tokens that were read together: [layer, 2 * group, token, size].
    pieces: list[tuple[int, Tensor]]  # each with the position that it starts at

    @property
    def reused(self) -> int:
        return self.pieces[-1][0]

    def begins_with(self, tokens: Tokens) -> bool:
        return self.tokens[: len(tokens)] == tokens

    def between(self, start: int, end: int) -> list[Tensor]:
        """The parts of its pieces that hold these positions."""
        ends = [at for at, _ in self.pieces[1:]] + [end]
        return [
            piece[:, :, max(0, start - at) : max(0, min(end, until) - at)]
            for (at, piece), until in zip(self.pieces, ends, strict=True)
        ]


class _Batch(NamedTuple):
    """Traces that are attended in one call. The indices are into a pass's pool of tokens."""

    asking: Tensor  # [trace * new token]
    seen: Tensor  # [trace * token]
    mask: Tensor  # [trace, 1, new token * head of a group, token]


def reading_attention(traces: list[Trace], heads: int, together: bool) -> Attend:
    """Each trace's new tokens over all of its own. It stores their keys and values too.

    A GPU takes longer to start an operation than to do it, so there traces of like size are
    padded and go `together`. The heads of a group share their keys, and are attended as extra rows.
    """
    own = [trace.pieces[-1][1] for trace in traces]
    pieces = list(dict.fromkeys([*own, *(piece for t in traces for _, piece in t.pieces)]))
    sizes = [piece.shape[2] for piece in pieces]
    start_of = dict(zip(pieces, accumulate(sizes, initial=0), strict=False))
    groups, size = own[0].shape[1] // 2, own[0].shape[3]

    alike: dict[object, list[Trace]] = defaultdict(list)
    for trace, new in zip(traces, sizes, strict=False):
        alike[(new.bit_length(), len(trace.tokens).bit_length()) if together else trace] += [trace]
    batches = [_batch(some, start_of, heads // groups) for some in alike.values()]
    asked = torch.cat([batch.asking for batch in batches])
    seat_of = asked.argsort()[(asked < 0).sum() :]
    for batch in batches:
        batch.asking.clamp_(min=0)
    by_layer = list(zip(*(piece.unbind() for piece in pieces), strict=True))

    @sdpa_kernel(_KERNELS)
    def attend(layer: int, queries: Tensor, new: Tensor) -> Tensor:
        new, held = new.transpose(0, 1), by_layer[layer]
        torch.split_with_sizes_copy(new.contiguous(), sizes[: len(own)], 1, out=held[: len(own)])
        pool = torch.cat([new, *held[len(own) :]], 1)
        queries = queries.view(len(queries), groups, -1).transpose(0, 1).contiguous()
        attended = []
        for asking, seen, mask in batches:
            rows = queries.index_select(1, asking).view(groups, len(mask), -1, size)
            both = pool.index_select(1, seen).view(2, groups, len(mask), -1, size)
            keys, values = both.transpose(1, 2)
            result = scaled_dot_product_attention(rows.transpose(0, 1), keys, values, mask, scale=1)
            attended.append(
                result.unflatten(2, (-1, heads // groups)).transpose(1, 2).flatten(0, 1)
            )
        return torch.cat(attended).index_select(0, seat_of).flatten(1)

    return attend


def _batch(traces: list[Trace], start_of: dict[Tensor, int], per_group: int) -> _Batch:
    """`asking` is -1 where it is padded."""
    seen = np.zeros((len(traces), max(len(trace.tokens) for trace in traces)), np.int64)
    asking = np.full((len(traces), max(len(t.tokens) - t.reused for t in traces)), -1)
    for row, trace in enumerate(traces):
        end = len(trace.tokens)
        for at, piece in trace.pieces:  # each overwrites what the last holds beyond it
            seen[row, at:end] = start_of[piece] + np.arange(end - at)
        asking[row, : end - trace.reused] = seen[row, trace.reused : end]

    def count(stop: int) -> Tensor:
        return torch.arange(stop, device=piece.device)

    reused = torch.tensor([trace.reused for trace in traces], device=piece.device)
    positions = reused[:, None] + count(asking.shape[1] * per_group) // per_group
    hidden = count(seen.shape[1]) > positions[:, None, :, None]
    mask = piece.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)
    indices = [torch.from_numpy(own.ravel()).to(piece.device) for own in (asking, seen)]
    return _Batch(indices[0], indices[1], mask)
