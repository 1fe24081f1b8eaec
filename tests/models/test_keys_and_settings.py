import traceback

import pytest
from backend_helpers import KEY, both, prompts
from mock_openai import MockOpenAI, error
from pydantic import ValidationError

from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models import open_backend
from medsens.models.openai import OpenAISpec

HTTP = {"backend": "http", "base_url": "http://127.0.0.1/", "request": ["{{prompt}}"], "reply": "a"}


def test_azure_gets_its_deployment_version_and_key(server, ask, monkeypatch):
    server.key = KEY
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.root)
    ask(prompts(1), id="ours", base_url=None, api_version="2024-10-21")
    assert server.paths == ["/openai/deployments/ours/chat/completions?api-version=2024-10-21"]


@both
@pytest.mark.parametrize("status", [400, 401, 500])
@pytest.mark.parametrize("echo", [KEY, f"'Bearer {KEY}'", KEY[:14], f"sk-te*******{KEY[-4:]}"])
def test_a_key_that_a_server_echoes_is_never_shown(
    server, ask, monkeypatch, capfd, backend, status, echo
):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    server.key = KEY
    server.script = lambda number, body: error(status, f"Trouble with {echo} here")
    with pytest.raises(MedsensError, match=r"Trouble with .*\[key\] here") as caught:
        ask(prompts(1), backend, api_key_env="MY_KEY")
    shown = "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])
    assert KEY[8:14] not in shown and KEY[-4:] not in shown


@pytest.mark.parametrize(
    ("key", "stored"),
    [
        *[(key, "You sent [key].") for key in (KEY, "token-abc123", "sk-1234", "swordfish")],
        *[(word, f"You sent {word}.") for word in ("EMPTY", "none", "B", "Question")],
    ],
)
def test_a_key_never_reaches_the_cache_unless_it_is_a_word(
    server, ask, monkeypatch, tmp_path, key, stored
):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.reply = lambda text: f"You sent {key}."
    assert ask(prompts(1))[0].text == stored
    assert stored in "".join(file.read_text() for file in tmp_path.rglob("*.jsonl"))


def test_a_list_of_models_that_refuses_the_key_blocks_nothing(server):
    server.listing = error(401, "Invalid bearer token")
    backend = open_backend(ModelSpec(backend="openai", id="mock", base_url=server.url))
    backend.probe()
    server.key = KEY
    with pytest.raises(MedsensError, match="wants a key"):
        backend.probe()
    assert server.calls == 0


def test_a_missing_or_malformed_key_is_named_before_any_call(monkeypatch):
    spec = OpenAISpec(id="gpt")
    with pytest.raises(MedsensError, match="export OPENAI_API_KEY"):
        spec.key()
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with pytest.raises(MedsensError, match="key alone") as caught:
        spec.key()
    assert KEY not in str(caught.value)


def test_a_key_in_an_address_is_refused_and_not_repeated(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:{KEY}@127.0.0.1/v1")
    with pytest.raises(MedsensError, match="OPENAI_BASE_URL must hold no") as caught:
        open_backend(ModelSpec(backend="openai", id="m")).identity()
    assert KEY not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"backend": "openai", "dtype": "float32"}, "would ignore dtype"),
        ({"backend": "ollama", "revision": "1"}, "would ignore revision"),
        ({"base_url": "http://127.0.0.1/v1"}, "would ignore base_url"),
        ({"backend": "openai", "base_url": "localhost:8000"}, "must be an address"),
        ({"backend": "openai", "base_url": "http://127.0.0.1/v1?key=1"}, "must hold no"),
        ({"backend": "openai", "api_key_env": KEY}, "never the key"),
        ({"backend": "ollama", "extra_body": {"options": {"num_ctx": 9}}}, "sets num_ctx"),
        ({"backend": "openai", "extra_body": {"to": [{"X-Api-Key": KEY}]}}, "hold no X-Api-Key"),
        ({"backend": "olama"}, "Did you mean 'ollama'"),
        ({"backend": "openai", "base_urll": KEY}, "Did you mean 'base_url'"),
        ({"backend": "json:JSONDecoder"}, "must subclass"),
        ({"headers": {"Authorization": KEY}}, "would ignore headers"),
        ({"backend": "openai", "headers": {f"Authorization: {KEY}": ""}}, "Name: value"),
        ({"backend": "openai", "serve": "x", "base_url": "http://0.0.0.0:{{port}}"}, "127.0.0.1"),
        ({"backend": "python", "id": "chain.py"}, "id: "),
        ({**HTTP, "request": {"text": "{{question}}"}}, "must hold {{prompt}}"),
        ({**HTTP, "request": {"text": "{{prompt}}", "api_key": KEY}}, "hold no api_key"),
        ({**HTTP, "reply": "data..text"}, "not a JMESPath"),
        ({"resources": {"gpu_model": "a100 80gb"}}, "that SLURM knows"),
        ({"resources": {"gpus": 1}}, "write 'gpu'"),
        ({"resources": {"runtime": "2h"}}, "of minutes"),
    ],
)
def test_a_setting_that_would_not_work_is_refused(settings, message):
    with pytest.raises((ValidationError, MedsensError), match=message) as caught:
        open_backend(ModelSpec(**{"id": "m"} | settings))
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("variable", ["OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"])
def test_the_usual_key_goes_to_no_other_server(server, ask, monkeypatch, variable):
    monkeypatch.setenv(variable, KEY)
    azure = {"api_version": "1", "base_url": server.root} if "AZURE" in variable else {}
    with MockOpenAI() as trusted:
        monkeypatch.setenv("OPENAI_BASE_URL", trusted.url)
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", trusted.root)
        ask(prompts(1), **azure)
        ask(prompts(1), **azure | {"base_url": None})
    assert KEY not in str(server.headers) and KEY in str(trusted.headers)
    ask(prompts(2), api_key_env=variable, **azure)
    assert KEY in str(server.headers[-1])


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
    ],
)
def test_openais_own_address_is_matched_whole(monkeypatch, url, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert bool(OpenAISpec(id="m", base_url=url).sent_headers()) == is_sent
