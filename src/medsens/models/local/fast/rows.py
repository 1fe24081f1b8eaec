"""The keys and values of the replies being written. Rows join and leave between steps."""

import torch
from torch import Tensor

from medsens.models.local.fast.llama import Llama
from medsens.models.local.fast.paged import PAGE, Row, Store, paged_attention
from medsens.models.local.fast.prefill import Trace
from medsens.models.local.options import Tokens

_CPU_BYTES = (500_000_000, 1_500_000_000)  # the least and the most; between, half the weights


def pages_for(tokens: int) -> int:
    return -(-tokens // PAGE)


def affordable_pages(model: Llama) -> int:
    if (device := model.device).type == "cuda":
        unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        budget = (torch.cuda.mem_get_info(device)[0] + unused) // 2
    else:
        budget = min(_CPU_BYTES[1], max(_CPU_BYTES[0], model.weight_bytes // 2))
    return budget // (model.bytes_per_token * PAGE)


class Rows:
    """A row takes pages for what follows its opening. Each opening is held once."""

    def __init__(self, model: Llama, openings: list[Trace], pages: int) -> None:
        self.model, self.pages = model, pages
        self._rows: list[Row] = []
        self._free = list(range(pages))  # a stack: pages that are never used take no memory
        self._number_of = {trace.tokens: number for number, trace in enumerate(openings)}
        layers, groups, size = len(model.layers), model.groups, model.head_size
        longest = PAGE * pages_for(max(map(len, self._number_of), default=0))
        shared = model.empty(2, layers, max(1, len(openings)), groups, longest, size).zero_()
        for number, trace in enumerate(openings):
            length = len(trace.tokens)
            shared[:, :, number, :, :length] = trace.between(0, length)
        keys = model.empty(layers, pages, groups, size, PAGE)
        self._store = Store(keys, model.empty(layers, pages, groups, PAGE, size), *shared)

    def add(self, trace: Trace, opening: Tokens, length: int) -> None:
        """Start a row from the first `length` tokens of the trace."""
        row = Row(self._number_of.get(opening, 0), len(opening), length - len(opening), [])
        both = trace.between(len(opening), length)
        for start in range(0, row.length, PAGE):
            row.pages.append(page := self._take_page())
            keys, values = both[:, :, :, start : start + PAGE]
            self._store.keys[:, page, :, :, : keys.shape[2]] = keys.mT
            self._store.values[:, page, :, : keys.shape[2]] = values
        self._rows.append(row)

    def remove(self, row: int) -> None:
        self._free += self._rows.pop(row).pages

    def can_step(self) -> bool:
        return sum(row.length % PAGE == 0 for row in self._rows) <= len(self._free)

    def step(self, tokens: list[int]) -> Tensor:
        """Append a token to each row, and return the logits that follow."""
        for row in self._rows:
            if row.length % PAGE == 0:
                row.pages.append(self._take_page())
        positions = [row.shared + row.length for row in self._rows]
        attend = paged_attention(self._store, self._rows, self.model.heads)
        logits = self.model.logits(tokens, positions, attend)
        for row in self._rows:
            row.length += 1
        return logits

    def _take_page(self) -> int:
        page = self._free.pop()
        self._store.keys[:, page], self._store.values[:, page] = 0, 0
        return page
