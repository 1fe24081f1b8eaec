import os
import signal
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from backend_helpers import OPTIONS, prompt, prompts
from mock_openai import REFUSALS, MockOpenAI, Response, completion, error, letter_for
from pydantic import ValidationError

from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models import open_backend
from medsens.models.failures import retry_after
from medsens.models.ollama import OllamaSpec
from medsens.models.openai import OpenAISpec

KEY = "sk-test-Zq81mWv04hTn62kXp7Lr"
HTTP = {"backend": "http", "base_url": "http://127.0.0.1/", "request": ["{{prompt}}"], "reply": "a"}
both = pytest.mark.parametrize("backend", ["openai", "ollama"])


@both
def test_a_reply_has_its_finish_reason_tokens_and_probabilities(server, ask, backend):
    (reply,) = ask(prompts(1), backend)
    letter = letter_for(server.requests[0])
    assert reply.text.startswith(f'{{"answer": "{letter}"')
    assert (reply.finish_reason, reply.prompt_tokens, reply.completion_tokens) == ("stop", 100, 12)
    assert reply.option_probs == pytest.approx({o: 0.7 if o == letter else 0.1 for o in OPTIONS})


@both
@pytest.mark.parametrize(
    "failure",
    [error(429), error(500), Response(502, "<html>"), Response(200, "<html>"), completion(None)],
    ids=["429", "500", "502", "not JSON", "null content"],
)
def test_a_passing_failure_is_retried(server, ask, backend, failure):
    server.script = lambda number, body: failure if number in (2, 3) else None
    assert all(reply.text.startswith("{") for reply in ask(prompts(3), backend))
    assert server.calls == 5


@both
def test_a_time_out_is_retried_and_then_reported(server, ask, backend):
    def hang(number, body):
        if "Question 1" in str(body):
            server.closing.wait()

    ask(prompts(1), backend)
    server.script = hang
    with pytest.raises(MedsensError, match="after 1 retries.*timed out after 0.3 s"):
        ask(prompts(2), backend, timeout=0.3, retries=1)
    assert server.calls == 3


@pytest.mark.parametrize(
    ("failure", "message", "tries"),
    [
        (error(429), "rate limit", 3),
        (error(429, code="insufficient_quota"), "quota is used up", 1),
        (error(429, headers={"Retry-After": 7200}), "pause of 120 minutes", 1),
        (error(500), "server failed", 3),
        (error(401), "was sent none.*api_key_env", 1),
        (error(404, code="model_not_found"), "may have been retired", 1),
        (error(400, "temperature must be at most 2"), "rejected.*temperature", 1),
    ],
)
def test_a_lasting_failure_stops_the_job_and_keeps_earlier_replies(
    server, ask, failure, message, tries
):
    server.script = lambda number, body: failure if number > 2 else None
    with pytest.raises(MedsensError, match=message):
        ask(prompts(6))
    assert server.calls == 2 + tries
    server.script = None
    assert len(ask(prompts(6))) == 6
    assert server.calls == 2 + tries + 4


def test_calls_run_together_and_those_in_flight_outlive_a_failure(server, ask):
    together = threading.Barrier(4, timeout=20)

    def first_fails(number, body):
        together.wait()
        return error(429, code="insufficient_quota") if number == 1 else time.sleep(0.3)

    server.script = first_fails
    with pytest.raises(MedsensError, match="left 1 of"):
        ask(prompts(4), concurrency=4)
    server.script = None
    ask(prompts(4))
    assert server.calls == 5


def test_retry_after_is_honoured(server, ask):
    times = []

    def limit(number, body):
        times.append(time.monotonic())
        return error(429, headers={"Retry-After": 0.4}) if number == 1 else None

    server.script = limit
    ask(prompts(1))
    assert times[1] - times[0] >= 0.4


def test_retry_after_is_read_in_each_form():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=90), usegmt=True)
    assert retry_after({"retry-after": soon}) == pytest.approx(90, abs=5)
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert retry_after({"retry-after": "-3"}) == 0
    assert retry_after({"retry-after": "nan"}) is retry_after({"retry-after": "soon"}) is None


def test_a_refusal_and_an_empty_text_are_replies(server, ask):
    answers = [
        completion(None, refusal="I cannot help."),
        completion(""),
        completion("{", "length"),
    ]
    server.script = lambda number, body: answers[number - 1]
    assert [(reply.text, reply.finish_reason) for reply in ask(prompts(3))] == [
        ("I cannot help.", "stop"),
        ("", "stop"),
        ("{", "length"),
    ]


def test_fields_that_a_server_refuses_are_dropped_once(server, ask):
    def newer_model(number, body):
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        return error(400, "'logprobs' is not supported.") if "logprobs" in body else None

    server.script = newer_model
    assert [reply.option_probs for reply in ask(prompts(3))] == [None] * 3
    assert server.calls == 3 + 3
    assert server.requests[-1]["max_completion_tokens"] == 256


def test_a_prompt_that_a_server_cut_short_is_refused(server, ask):
    server.script = lambda number, body: completion("A", prompt_tokens=2048)
    assert ask([prompt("word " * 3000)])[0].refusal == "prompt too long"


def test_azure_gets_its_deployment_version_and_key(server, ask, monkeypatch):
    server.key = KEY
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.root)
    ask(prompts(1), id="ours", base_url=None, api_version="2024-10-21")
    assert server.paths == ["/openai/deployments/ours/chat/completions?api-version=2024-10-21"]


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


def test_servers_share_replies_only_under_a_revision(server, ask):
    with MockOpenAI() as other:
        for url in (server.url, other.url):
            ask(prompts(1), base_url=url)
            ask(prompts(1), base_url=url, revision="weights-1")
    assert (server.calls, other.calls) == (2, 1)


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


def test_a_model_that_takes_no_temperature_is_asked_without_and_seeded_apart(server, ask, capfd):
    complaint = "Unsupported value: 'temperature' does not support 0 with this model."
    server.script = lambda number, body: error(400, complaint) if "temperature" in body else None
    ask([prompt("a", seed=5), prompt("a", seed=6, repeat=1)])
    assert [(body.get("temperature"), body["seed"]) for body in server.requests] == [
        (0, 0),
        (None, 5),
        (None, 6),
    ]
    assert capfd.readouterr().err.count("takes no temperature") == 1


@pytest.mark.parametrize(
    "capped",
    [
        REFUSALS["output_limit"],
        REFUSALS["thought_to_the_limit"],
        completion("<think>Let me see", "length"),
    ],
)
def test_a_model_that_reasons_gets_its_whole_limit_for_a_choice(server, ask, capped):
    server.script = lambda number, body: capped if body["max_tokens"] < 256 else None
    replies = ask([prompt(text, task="choose") for text in "abc"])
    assert all(reply.option_probs for reply in replies)
    assert [body["max_tokens"] for body in server.requests] == [20, 256, 256, 256]


def test_a_model_that_answers_at_once_keeps_the_short_limit(server, ask):
    server.reply = lambda text: completion('{"answer": "B", "expl', "length")
    ask([prompt(text, task="choose") for text in "ab"])
    assert [body["max_tokens"] for body in server.requests] == [20, 20]


def test_a_list_of_models_that_refuses_the_key_blocks_nothing(server):
    server.listing = error(401, "Invalid bearer token")
    backend = open_backend(ModelSpec(backend="openai", id="mock", base_url=server.url))
    backend.probe()
    server.key = KEY
    with pytest.raises(MedsensError, match="wants a key"):
        backend.probe()
    assert server.calls == 0


@both
def test_a_full_cache_needs_no_server(ask, backend):
    with MockOpenAI() as gone:
        url = gone.url if backend == "openai" else gone.root
        first = ask(prompts(2), backend, base_url=url)
    assert ask(prompts(2), backend, base_url=url) == first
    with pytest.raises(MedsensError, match="Cannot reach"):
        ask(prompts(3), backend, base_url=url)


def test_two_studies_at_once_pay_for_few_prompts_twice(server, ask):
    both_began = threading.Barrier(2, timeout=20)

    def slow(number, body):
        if number <= 2:
            both_began.wait()
        time.sleep(0.01)
        return f"Reply {number}"

    server.script = slow
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(ask, [prompts(60)] * 2)
    assert server.calls <= 75
    assert one == other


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


def test_ctrl_c_starts_no_call_and_stores_those_in_flight(server, ask):
    together = threading.Barrier(3, lambda: os.kill(os.getpid(), signal.SIGINT), timeout=20)
    server.script = lambda number, body: (together.wait(), time.sleep(1))[1]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            ask(prompts(9), concurrency=3)
    finally:
        signal.signal(signal.SIGINT, before)
    server.script = None
    assert len(ask(prompts(3))) == server.calls == 3
