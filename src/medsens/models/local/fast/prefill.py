"""Reads prompts without padding, and computes a prefix that they share only once."""

from dataclasses import dataclass
from os.path import commonprefix

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from medsens.models.local.fast.llama import Attend, Llama
from medsens.models.local.options import Tokens

_REMEMBERED_BYTES = 250_000_000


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

    def between(self, start: int, end: int) -> list[Tensor]:
        """The parts of its pieces that hold these positions."""
        ends = [at for at, _ in self.pieces[1:]] + [end]
        return [
            piece[:, :, max(0, start - at) : max(0, min(end, until) - at)]
            for (at, piece), until in zip(self.pieces, ends, strict=True)
        ]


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
            if reused < first and other.tokens[: reused + 1] == tokens[: reused + 1]:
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

    def run(self) -> dict[Trace, Tensor]:
        """The logits of all queued sequences, from one pass."""
        queue, self._queue = self._queue, []
        tokens: list[int] = []
        positions: list[int] = []
        keep: list[int] = []
        for trace in queue:
            tokens += trace.tokens[trace.reused :]
            positions += range(trace.reused, len(trace.tokens))
            keep += range(len(tokens) - len(trace.tokens) + trace.first, len(tokens))
        logits = self.model.logits(tokens, positions, self._attention(queue), keep)
        self._remember(queue)
        wanted = [len(trace.tokens) - trace.first for trace in queue]
        return dict(zip(queue, logits.split(wanted), strict=True))

    def forget(self) -> None:
        self._pinned, self._recent, self._queue = [], [], []

    def _attention(self, traces: list[Trace]) -> Attend:
        """The heads of a group share their keys, so they are attended as extra rows."""
        groups = self.model.groups
        masks = [self._causal_mask(trace) for trace in traces]
        sizes = [len(trace.tokens) - trace.reused for trace in traces]
        held = [trace.between(0, len(trace.tokens)) for trace in traces]

        def attend(layer: int, queries: Tensor, new: Tensor) -> Tensor:
            grouped = queries.unflatten(1, (groups, -1)).transpose(0, 1).flatten(1, 2)[None]
            asking = grouped.split([len(mask) for mask in masks], 2)
            attended = []
            for own, parts, mask, latest in zip(
                asking, held, masks, new.transpose(0, 1).split(sizes, 1), strict=True
            ):
                parts[-1][layer] = latest
                keys, values = torch.cat([part[layer] for part in parts], 1)[None].chunk(2, 1)
                attended.append(scaled_dot_product_attention(own, keys, values, mask, scale=1.0))
            return torch.cat(attended, 2).view(groups, len(new), -1).transpose(0, 1).flatten(1)

        return attend

    def _causal_mask(self, trace: Trace) -> Tensor:
        model, length = self.model, len(trace.tokens)
        shape = (length - trace.reused, length)
        mask = torch.full(shape, -torch.inf, dtype=model.dtype, device=model.device)
        return mask.triu_(trace.reused + 1).repeat_interleave(model.heads // model.groups, 0)

    def _remember(self, traces: list[Trace]) -> None:
        self._recent = (self._recent + traces)[-64:]
        while len(self._recent) > 1 and _bytes_held(self._recent) > _REMEMBERED_BYTES:
            self._recent.pop(0)


def _bytes_held(traces: list[Trace]) -> int:
    return sum({id(piece): piece.nbytes for trace in traces for _, piece in trace.pieces}.values())
