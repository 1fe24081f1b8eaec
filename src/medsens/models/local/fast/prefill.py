"""Reads prompts without padding, and computes a prefix that they share only once."""

from os.path import commonprefix

from torch import Tensor

from medsens.models.local.fast.llama import Llama
from medsens.models.local.fast.traces import Trace, reading_attention
from medsens.models.local.options import Tokens

_REMEMBERED_BYTES = 250_000_000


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

    def run(self) -> tuple[Tensor, dict[Trace, int]]:
        """The logits of all queued sequences, and what to add to a position to find its row."""
        queue, self._queue = self._queue, []
        tokens: list[int] = []
        positions: list[int] = []
        keep: list[int] = []
        offsets = {}
        for trace in queue:
            tokens += trace.tokens[trace.reused :]
            positions += range(trace.reused, len(trace.tokens))
            offsets[trace] = len(keep) - trace.first
            keep += range(len(tokens) - len(trace.tokens) + trace.first, len(tokens))
        model = self.model
        attend = reading_attention(queue, model.heads, together=model.device.type != "cpu")
        logits = model.logits(tokens, positions, attend, keep)
        self._remember(queue)
        return logits, offsets

    def forget(self) -> None:
        self._pinned, self._recent, self._queue = [], [], []

    def _remember(self, traces: list[Trace]) -> None:
        self._recent = (self._recent + traces)[-64:]
        while len(self._recent) > 1 and _bytes_held(self._recent) > _REMEMBERED_BYTES:
            self._recent.pop(0)


def _bytes_held(traces: list[Trace]) -> int:
    return sum({id(piece): piece.nbytes for trace in traces for _, piece in trace.pieces}.values())
