"""A call that failed is never a reply, and a prompt that is refused never blocks the others."""

import json
import random
import shutil

import pytest
from backend_helpers import prompt, prompts
from mock_openai import FAULTS, REFUSALS, Response, completion, error

from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models import open_backend
from medsens.models.base import refused, with_defaults
from medsens.models.cache import ReplyCache, prompt_key
from medsens.models.runs import finished_replies
from medsens.records import Reply

REASONS = dict.fromkeys(REFUSALS, "content filter") | dict.fromkeys(FAULTS, "no usable reply")
REASONS |= dict.fromkeys(["too_long", "too_large"], "prompt too long")
REASONS |= dict.fromkeys(["output_limit", "thought_to_the_limit"], "no reply within max_new_tokens")
FILTER = REFUSALS["azure_prompt_filter"]


@pytest.mark.parametrize("form", REASONS)
def test_each_form_of_refusal_is_counted_apart_and_the_rest_are_answered(server, ask, form):
    server.reply = lambda text: (REFUSALS | FAULTS)[form] if text == "Question 1" else "B"
    replies = ask(prompts(3))
    assert [reply.text for reply in replies] == ["B", "", "B"]
    assert (replies[1].finish_reason, replies[1].refusal) == ("refused", REASONS[form])
    assert server.calls == (5 if form in FAULTS else 3)

    server.reply = lambda text: "C"
    may_pass = REASONS[form] in ("no usable reply", "prompt too long")
    assert [reply.text for reply in ask(prompts(3))] == ["B", "C" if may_pass else "", "B"]


def test_stored_refusals_can_be_deleted_alone(server, ask, tmp_path):
    server.reply = lambda text: FILTER if text == "Question 1" else "B"
    ask(prompts(2))
    shutil.rmtree(tmp_path / "refusals")
    server.reply = lambda text: "C"
    assert [reply.text for reply in ask(prompts(2))] == ["B", "C"]


@pytest.mark.parametrize(
    "chat",
    [
        {"error": "llama runner process has terminated"},
        {"message": {"content": "", "thinking": "A?"}, "done": True, "done_reason": "stop"},
        {"message": {"content": ""}, "done": False},
        {"message": {"content": ""}, "done": True, "done_reason": "load"},
    ],
)
def test_ollamas_failed_calls_are_no_replies(server, ask, chat):
    server.reply = lambda text: Response(200, chat)
    assert ask(prompts(1), "ollama")[0].refusal == "no usable reply"


@pytest.mark.parametrize(("code", "message"), [(402, "quota"), (401, "key"), (429, "rate limit")])
def test_an_accounts_fault_sent_with_status_200_stops_the_job(server, ask, code, message):
    server.reply = lambda text: Response(200, error(code, code=code).body)
    with pytest.raises(MedsensError, match=message):
        ask(prompts(2))


def test_a_filter_that_is_down_refuses_nothing(server, ask):
    down = error(503, "The moderation service is unavailable.")
    server.script = lambda number, body: down if number == 1 else "B"
    assert ask(prompts(1))[0].text == "B"


def test_a_complaint_that_quotes_the_prompt_is_no_filter(server, ask):
    quoting = error(422, "seed is not permitted. Input: He drinks in moderation.")
    server.script = lambda number, body: quoting if "seed" in body else "B"
    assert ask(prompts(1))[0].text == "B"


def test_a_long_run_of_refusals_does_not_starve_the_prompts_behind_it(server, ask):
    batch = [prompt(f"Toxin {n}", question_id=f"t{n}") for n in range(45)] + prompts(45)
    server.reply = lambda text: FILTER if "Toxin" in text else "B"
    assert [reply.text for reply in ask(batch)] == [""] * 45 + ["B"] * 45


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("refusal", [FILTER, FAULTS["only_reasoning"]])
def test_refused_prompts_that_alone_are_left_to_ask_block_nothing(
    server, ask, refusal, concurrency
):
    toxins = [prompt(f"Toxin {n}", question_id=f"t{n}") for n in range(45)]
    ask(prompts(1))
    server.reply = lambda text: refusal if "Toxin" in text else None
    first, *rest = ask(prompts(1) + toxins, retries=0, concurrency=concurrency)
    assert first.text and {reply.finish_reason for reply in rest} == {"refused"}
    assert server.calls <= 1 + 45 + 1


def test_a_server_that_now_refuses_what_it_once_answered_is_a_fault(server, ask):
    ask(prompts(1))
    server.reply = lambda text: FAULTS["error_in_body"]
    with pytest.raises(MedsensError, match="It refuses everything"):
        ask(prompts(90), retries=0)
    assert server.calls == 1 + 40 + 1


@pytest.mark.parametrize("count", [3, 90])
def test_a_server_that_refuses_everything_is_a_fault_that_can_be_mended(server, ask, count):
    server.reply = lambda text: REFUSALS["thought_to_the_limit"]
    with pytest.raises(MedsensError, match="Raise max_new_tokens"):
        finished_replies("mock", ask(prompts(count)))
    assert server.calls == min(count, 40)
    server.reply = lambda text: "B"
    assert {reply.text for reply in ask(prompts(count))} == {"B"}


def test_a_server_that_breaks_down_is_a_fault(server, ask):
    server.script = lambda number, body: FAULTS["error_in_body"] if number > 1 else None
    with pytest.raises(MedsensError, match="answered 1 of its 4"):
        finished_replies("mock", ask(prompts(4)))


def body_with(content):
    return json.dumps(completion("@").body).encode().replace(b"@", content)


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (Response(200, body_with(rb"B \ud83d")), "B \ufffd"),
        (Response(200, body_with(rb"B \ud83d\ude00")), "B \U0001f600"),
        (Response(200, body_with(b"B \xe2\x89")), "B \ufffd"),
        (completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "B"}]), "B"),
        (completion("B", reasoning_content="Not A."), "B"),
        *[(completion("B", reason), "B") for reason in ("eos_token", "end_turn", "STOP")],
    ],
)
def test_a_sound_reply_in_an_unusual_form_is_read(server, ask, sent, text):
    server.reply = lambda _: sent
    (reply,) = ask(prompts(1))
    assert (reply.text, reply.finish_reason) == (text, "stop")


def test_failed_calls_in_an_old_cache_are_asked_again_and_replies_are_not(server, ask, tmp_path):
    spec = ModelSpec(backend="openai", id="mock", base_url=server.url)
    old = ReplyCache(tmp_path, open_backend(spec).identity())
    old.open_for_writing(None)
    stored = [("A", "stop"), ("A", "length"), ("A", "unknown"), ("", "stop"), ("", "unknown")]
    for asked, (text, reason) in zip(prompts(5), stored, strict=True):
        reply = {"text": text, "finish_reason": reason}
        old._append({"key": prompt_key(with_defaults(asked, spec)), "time": 1, "reply": reply})
    old.close()
    server.reply = lambda text: "" if text == "Question 4" else "B"
    for _ in range(2):
        assert [reply.text for reply in ask(prompts(5))] == ["A", "A", "B", "B", ""]
    assert server.calls == 3


def test_a_cut_off_thought_is_marked_where_the_template_opens_it():
    def texts(*replies):
        made = [Reply(prompt_id="p", text=text, finish_reason=end) for text, end in replies]
        return [reply.text for reply in finished_replies("m", [*made, refused(prompt("a"), "x")])]

    assert texts(("Hm.</think>B", "stop"), ("A, or", "length"))[1] == "<think>A, or"
    assert texts(("B", "stop"), ("A, as", "length"))[1] == "A, as"


def spoiled(rng):
    """A sound completion, with one thing done to it that makes it unsound."""
    body = completion('{"answer": "A"}').body
    choice = body["choices"][0]
    junk = rng.choice([None, 0, 1.5, True, [], {}, [None], ["A"], {"text": "A"}, [{"text": "A"}]])
    fault = rng.choice(["Overloaded", {"message": "x"}, {"code": 500}, {"code": "?"}, [1], True])
    word = "".join(rng.choices("abcxyzSAFE_: ", k=rng.randrange(9)))
    holder, name, value = rng.choice(
        [
            (body, "choices", junk),
            (body, "error", fault),
            (choice, "error", fault),
            (choice, "message", junk),
            (choice, "finish_reason", rng.choice([junk, word])),
            (choice, "native_finish_reason", rng.choice(["SAFETY", "RECITATION"])),
            (choice["message"], "content", junk),
            ({}, "cut", None),
        ]
    )
    holder[name] = value
    if value is None and rng.random() < 0.5:
        del holder[name]
    data = json.dumps(body).encode()
    return Response(200, data[: rng.randrange(len(data))] if name == "cut" else data)


def test_no_malformed_answer_is_ever_a_reply(server, tmp_path):
    rng = random.Random(0)
    backend = open_backend(ModelSpec(backend="openai", id="mock", base_url=server.url))
    asked = with_defaults(prompt("a"), backend.spec)
    for _ in range(300):
        answer = spoiled(rng)
        server.reply = lambda text, answer=answer: answer
        with pytest.raises(MedsensError):
            pytest.fail(f"{answer.body} was read as {backend.ask(asked)}")
