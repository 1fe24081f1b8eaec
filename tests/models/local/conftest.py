import pytest
import torch
from tiny_models import save_bert, save_causal, save_t5


@pytest.fixture(autouse=True)
def one_thread(request):
    """A tiny model's operations take less time than it takes to wake a second thread."""
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if request.node.get_closest_marker("slow") else 1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="session")
def gpt2(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("gpt2"), "GPT2")


@pytest.fixture(scope="session")
def t5(tmp_path_factory):
    return save_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("bert"))
