import pytest

from medsens.models.local.estimate import estimate_calls
from medsens.models.local.spec import LocalSpec
from medsens.runtime import hub, linear


@pytest.fixture(autouse=True)
def rate(monkeypatch):
    monkeypatch.setattr(linear, "matrix_peak", lambda *_: 1e11)


def test_before_the_download_its_size_decides(monkeypatch):
    monkeypatch.setattr(hub, "find", lambda *_: None)
    spec = LocalSpec(id="lab/model", device="cpu")
    assert estimate_calls(spec, 600) is None
    arithmetic = 2 * 1.7e9 * 90 * 600 / 1e11
    assert arithmetic < estimate_calls(spec, 600, megabytes=3400) < 1.6 * arithmetic


def test_the_decode_loop_costs_less(llama):
    spec = LocalSpec(id=str(llama), device="cpu")
    stock = spec.model_copy(update={"engine": "transformers"})
    assert estimate_calls(stock, 20) > estimate_calls(spec, 20) > estimate_calls(spec, 0) == 0
