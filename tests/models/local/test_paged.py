import random

import pytest
import torch

from medsens.models.local.fast.paged import PAGE, Row, Store, paged_attention


@pytest.mark.parametrize("dtype, tolerance", [(torch.float32, 1e-5), (torch.bfloat16, 0.04)])
@pytest.mark.parametrize("seed", range(20))
def test_each_row_attends_to_its_opening_and_its_own_tokens_alone(seed, dtype, tolerance):
    draw, size, pages = random.Random(seed), 8, 32
    torch.manual_seed(seed)
    groups, per_group, width = draw.randint(1, 3), draw.randint(1, 3), PAGE * draw.randint(0, 2)
    openings = [draw.randint(0, width) for _ in range(draw.randint(1, 4))]
    free, rows = draw.sample(range(pages), pages), []
    for _ in range(draw.randint(1, 7)):
        opening = draw.randrange(len(openings))
        length = draw.choice([0, PAGE - 1, PAGE, draw.randrange(4 * PAGE)])
        own = [free.pop() for _ in range(length // PAGE + 1)]
        rows.append(Row(opening, openings[opening], length, own))

    def noise(*shape):
        return torch.randn(shape).to(dtype)

    paged = noise(2, pages, groups, size, PAGE), noise(2, pages, groups, PAGE, size)
    store = Store(*paged, *noise(2, 2, len(openings), groups, width, size))
    queries, new = (
        noise(len(rows), groups * per_group, size) / 2,
        noise(len(rows), 2 * groups, size),
    )

    def plain(row, query, latest):
        def whole(shared, own, last):
            earlier = torch.cat(list(own[row.pages]), 1)[:, : row.length]
            return torch.cat([shared[row.opening, :, : row.shared], earlier, last[:, None]], 1)

        keys = whole(store.shared_keys[1], store.keys[1].mT, latest[:groups]).float()
        values = whole(store.shared_values[1], store.values[1], latest[groups:]).float()
        return ((query.float().view(groups, -1, size) @ keys.mT).softmax(-1) @ values).flatten()

    expected = torch.stack([plain(*own) for own in zip(rows, queries, new, strict=True)])
    attended = paged_attention(store, rows, groups * per_group)(1, queries, new)
    assert (attended - expected).abs().max() < tolerance
