import pytest
from backend_helpers import prompts
from mock_openai import Response, error

from medsens.errors import MedsensError
from medsens.models.ollama import OllamaSpec


def test_ollama_is_told_not_to_truncate_and_a_new_pull_is_a_new_model(server, ask):
    settings = {"context_length": 512, "extra_body": {"think": False, "options": {"top_k": 5}}}
    ask(prompts(1), "ollama", **settings)
    ask(prompts(1), "ollama", **settings)
    (request,) = server.requests
    assert request["truncate"] is request["shift"] is request["think"] is False
    assert (request["options"]["num_ctx"], request["options"]["top_k"]) == (512, 5)
    server.digest = "2" * 64
    ask(prompts(1), "ollama", **settings)
    assert server.calls == 2
    with pytest.raises(MedsensError, match="ollama pull absent"):
        ask(prompts(1), "ollama", id="absent")


def test_a_pull_in_the_middle_of_a_job_stops_it(server, ask):
    server.script = lambda number, body: setattr(server, "digest", "2" * 64)
    with pytest.raises(MedsensError, match="new weights"):
        ask(prompts(2), "ollama")
    assert len(ask(prompts(2), "ollama")) == 2 and server.calls == 4


def test_ollama_frees_the_gpu_after_its_calls_unless_told_to_keep_the_model(server, ask):
    ask(prompts(1), "ollama", extra_body={"keep_alive": "1h"})
    ask(prompts(1), "ollama")  # from the cache: keep_alive decides no reply
    assert (server.calls, server.other_requests) == (1, [])
    ask(prompts(2), "ollama")
    assert server.other_requests == [("/api/generate", {"model": "mock", "keep_alive": 0})]


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("node7", "http://node7:11434"),
        ("node7:80", "http://node7:80"),
        (":9000", "http://127.0.0.1:9000"),
        ("[::1]", "http://[::1]:11434"),
        ("https://node7/ollama/", "https://node7/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert OllamaSpec(id="m").url() == url


def test_replies_under_a_modelfiles_penalty_are_not_taken_for_greedy_ones(server, ask):
    ask(prompts(1), "ollama")  # under the key that such replies were stored with
    server.parameters = "presence_penalty               0\ntop_k 20"
    ask(prompts(1), "ollama")
    assert server.calls == 1
    server.parameters = "top_k 20\npresence_penalty               1.5"
    ask(prompts(1), "ollama")
    options = server.requests[1]["options"]
    assert options["presence_penalty"] == options["frequency_penalty"] == 0


def test_a_penalty_that_cannot_be_looked_up_is_not_taken_for_none(server, ask):
    ask(prompts(1), "ollama")  # stands for replies that a penalty shaped
    server.parameters, respond = "presence_penalty 1.5", server.respond
    ask(prompts(1), "ollama")
    server.respond = lambda path, *rest: error(503) if "show" in path else respond(path, *rest)
    with pytest.raises(MedsensError, match="server failed"):
        ask(prompts(2), "ollama")
    assert server.calls == 2


LOOP = '{"message": {"content": "A. aa"}, "done": false}'
BROKEN_OFF = '{"error": "prediction aborted, token repeat limit reached"}'


@pytest.mark.parametrize(
    ("backend", "answer", "text"),
    [
        ("ollama", Response(200, LOOP), "A. aa"),
        ("ollama", Response(200, f"{LOOP}\n{BROKEN_OFF}\n"), "A. aa"),
        ("ollama", Response(500, BROKEN_OFF), ""),
        ("openai", Response(500, BROKEN_OFF), ""),
    ],
)
def test_a_loop_that_ollama_broke_off_is_a_reply(server, ask, backend, answer, text):
    server.reply = lambda _: answer
    for _ in range(2):
        assert [(r.text, r.finish_reason) for r in ask(prompts(1), backend)] == [(text, "length")]
    assert server.calls == 1
