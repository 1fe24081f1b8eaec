"""Attention for one new token of each row, over its opening and its own pages.

A step runs this at every layer, and each small operation costs as much as real arithmetic. So all
indices are worked out once for the step. A page serves too few queries for a matrix product, so its
products are weighted sums of its lines, all of them in one operation.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from medsens.models.local.fast.llama import Attend

PAGE = 32  # tokens


class Store(NamedTuple):
    keys: Tensor  # [layer, page, group, size, PAGE]
    values: Tensor  # [layer, page, group, PAGE, size]
    shared_keys: Tensor  # [layer, opening, group, token, size], padded to whole pages
    shared_values: Tensor


@dataclass
class Row:
    opening: int
    shared: int  # the opening's length
    length: int  # of what follows, before the new token
    pages: list[int]


def paged_attention(store: Store, rows: list[Row], heads: int) -> Attend:
    """Queries are seated by [opening, group, row, head], so that an opening meets only its own."""
    _, _, groups, size, _ = store.keys.shape
    device, per_group = store.keys.device, heads // groups

    def count(stop: int) -> Tensor:
        return torch.arange(stop, device=device)

    def tensor(numbers: list) -> Tensor:
        return torch.tensor(numbers, device=device)

    openings = range(min(row.opening for row in rows), max(row.opening for row in rows) + 1)
    benches = [[at for at, row in enumerate(rows) if row.opening == one] for one in openings]
    row_in = tensor(_filled(benches))[:, None, :, None]  # -1 in an empty seat
    query_in = (row_in * heads + count(heads).view(groups, 1, per_group)).flatten()
    seat_of = query_in.argsort()[-len(rows) * heads :]
    query_in.clamp_(min=0)

    table = tensor(_filled([*(row.pages for row in rows), []]))
    most, width = table.shape[1], store.shared_keys.shape[3]
    pages = table[row_in] * groups + count(groups)[:, None, None, None]
    pages = pages.expand(-1, -1, -1, per_group, -1).reshape(-1, most)
    seat, rank = (pages >= 0).nonzero().T  # each visit of a query to its group's part of a page
    visited, asking = pages[seat, rank, None], query_in[seat]
    weighing = seat * (width // PAGE + most) + width // PAGE + rank  # where its weights lie
    bounds = pad((pages >= 0).flatten().cumsum(0), (1, 0))
    key_lines = (visited * size + count(size)).flatten(), bounds * size
    value_lines = (visited * PAGE + count(PAGE)).flatten(), bounds[::most] * PAGE
    keys, values = store.keys.flatten(1, 3).unbind(), store.values.flatten(1, 3).unbind()

    shared, ends, last = tensor([(row.shared, row.length, row.pages[-1]) for row in rows]).T
    hidden = torch.cat([count(width) >= shared[:, None], count(most * PAGE) > ends[:, None]], 1)
    mask = store.keys.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)[row_in]
    places = ends % PAGE

    span = slice(openings.start, openings.stop)
    shared_keys = store.shared_keys[:, span].flatten(1, 2).mT.unbind()
    shared_values = store.shared_values[:, span].flatten(1, 2).unbind()
    seats = (len(openings) * groups, row_in.shape[2] * per_group, -1)
    all_seats = (len(openings), groups, row_in.shape[2], per_group, -1)

    def attend(layer: int, queries: Tensor, new: Tensor) -> Tensor:
        store.keys[layer][last, :, :, places] = new[:, :groups]
        store.values[layer][last, :, places] = new[:, groups:]
        queries = queries.reshape(-1, size)
        on_shared = queries.index_select(0, query_in).view(seats).bmm(shared_keys[layer])
        on_own = _sums(keys[layer], *key_lines, queries.index_select(0, asking).view(-1))
        scores = torch.cat([on_shared, on_own.view(seats)], -1)
        weights = scores.view(all_seats).add_(mask).softmax(-1).view(seats)
        own = weights.view(-1, PAGE).index_select(0, weighing)
        attended = _sums(values[layer], *value_lines, own.view(-1))
        attended.view(seats).baddbmm_(weights[..., :width], shared_values[layer])
        return attended.index_select(0, seat_of).view(len(rows), -1)

    return attend


def _filled(lists: list[list[int]]) -> list[list[int]]:
    longest = max(map(len, lists))
    return [own + [-1] * (longest - len(own)) for own in lists]


def _sums(table: Tensor, lines: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
    """The weighted sum of the table's `lines` from each bound to the next."""
    return embedding_bag(
        lines, table, bounds, mode="sum", per_sample_weights=weights, include_last_offset=True
    )
