import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from backend_helpers import OPTIONS, both, prompt, prompts
from mock_openai import REFUSALS, MockOpenAI, Response, completion, error, letter_for

from medsens.errors import MedsensError
from medsens.models.failures import retry_after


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


def test_servers_share_replies_only_under_a_revision(server, ask):
    with MockOpenAI() as other:
        for url in (server.url, other.url):
            ask(prompts(1), base_url=url)
            ask(prompts(1), base_url=url, revision="weights-1")
    assert (server.calls, other.calls) == (2, 1)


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
