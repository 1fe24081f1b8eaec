"""A web service with its own JSON, a Python function, and the headers of any served model."""

import pickle
import random
import traceback
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from multiprocessing import get_context

import pytest
from backend_helpers import prompt, prompts
from mock_openai import MockOpenAI, Response, error

from medsens.config import ModelSpec
from medsens.config.models import SYSTEM_PROMPT
from medsens.errors import MedsensError
from medsens.records import Message

TOKEN = "wd-7Hq2Lm94XbT0"
SERVICE = {"request": {"input": {"text": "{{prompt}}"}}, "reply": "data.advice"}


@pytest.fixture
def ward(server):
    """The bodies that it has been sent. `server.reply` may put a Response in place of its own."""
    bodies = []

    def respond(path, headers, body):
        bodies.append(body)
        scripted = server.reply and server.reply(len(bodies))
        return scripted or Response(200, {"data": {"advice": f"Reply {len(bodies)}"}})

    server.respond = respond
    return bodies


def said(text, system=SYSTEM_PROMPT, **fields):
    turns = [Message(role="system", content=system), Message(role="user", content=text)]
    return prompt(text, messages=turns, **fields)


def test_a_prompt_stays_text(ward, ask):
    rng = random.Random(0)
    pieces = ['"', "\\", "\n", "{", "}", "{{prompt}}", "{{messages}}", "${HOME}", "\\1", "é", "😷"]
    texts = list(dict.fromkeys("".join(rng.choices(pieces, k=6)) for _ in range(30)))
    request = {"a": "{{prompt}}", "b": ["<{{prompt}}>", 1]}
    ask([said(text) for text in texts], "http", **SERVICE | {"request": request})
    assert ward == [{"a": text, "b": [f"<{text}>", 1]} for text in texts]


def test_a_follow_up_carries_the_earlier_turns(ward, ask):
    turns = [("system", "Triage."), ("user", "Pain"), ("assistant", "Reply 1"), ("user", "Sure?")]
    turns = [{"role": role, "content": text} for role, text in turns]
    for request, last in [
        (["{{prompt}}"], ["Triage.\n\nUser: Pain\n\nAssistant: Reply 1\n\nUser: Sure?"]),
        ({"chat": "{{messages}}"}, {"chat": turns}),
        ([{"ours": 1}, "{{messages}}"], [{"ours": 1}, *turns]),
        ({"new": "{{prompt}}", "old": "{{history}}"}, {"new": "Sure?", "old": turns[:-1]}),
    ]:
        ward.clear()
        ask([said("Pain", "Triage.", follow_up="Sure?")], "http", **SERVICE | {"request": request})
        assert ward[1:] == [last]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (error(401, "No."), "refused the credentials. Check the headers X-Token"),
        (Response(200, "<html><h1>Down for repairs</h1></html>"), "HTML page.*Down for repairs"),
        (Response(404, "Not found"), "nothing at"),
        (None, "timed out after 0.5 s"),
    ],
)
def test_a_failure_is_named_and_loses_no_reply(server, ward, ask, answer, message):
    settings = SERVICE | {"headers": {"X-Token": TOKEN}, "timeout": 300 if answer else 0.5}
    ask(prompts(2), "http", **settings | {"timeout": 300})
    server.reply = lambda number: answer or (server.closing.wait() and None)
    with pytest.raises(MedsensError, match=message):
        ask(prompts(3), "http", **settings, retries=0)
    server.reply = None
    assert [r.text for r in ask(prompts(3), "http", **SERVICE)] == ["Reply 1", "Reply 2", "Reply 4"]


def test_a_path_that_matches_nothing_stops_at_once_unless_it_has_matched(server, ward, ask):
    with pytest.raises(MedsensError, match="`reply: advice` matches nothing.*text at data.advice"):
        ask(prompts(50), "http", **SERVICE | {"reply": "advice"})
    assert len(ward) == 1
    server.reply = lambda number: number > 2 and Response(200, {"data": {}})
    assert [r.refusal for r in ask(prompts(2), "http", **SERVICE)] == ["", "no usable reply"]


@pytest.mark.parametrize(
    ("advice", "text"),
    [(["Rest.", "Drink."], "Rest.\nDrink."), ({"level": 2}, '{"level": 2}'), (0, "0")],
)
def test_a_reply_need_not_be_a_string(server, ward, ask, advice, text):
    server.reply = lambda number: Response(200, {"data": {"advice": advice}})
    assert ask(prompts(1), "http", **SERVICE)[0].text == text


@pytest.mark.parametrize("backend", ["openai", "ollama", "http"])
def test_headers_are_sent_and_never_kept(server, ask, backend, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("WARD_TOKEN", TOKEN)
    server.key, server.stamp = TOKEN, {"system_fingerprint": TOKEN}
    settings = {"headers": {"Authorization": "Bearer ${WARD_TOKEN}", "X-Ward": "seven-east"}}
    if backend == "http":
        settings |= {"base_url": f"{server.root}/api/chat", "reply": "message.content"}
        settings |= {"request": {"model": "mock", "messages": "{{messages}}"}}
    server.reply = lambda text: f"You sent {TOKEN}"
    assert ask(prompts(1), backend, **settings)[0].text == "You sent [key]"
    assert server.headers[-1]["x-ward"] == "seven-east"
    server.reply = lambda text: error(500, str(server.headers[-1]))
    with pytest.raises(MedsensError, match="x-ward") as caught:
        ask(prompts(2), backend, **settings)
    kept = [file.read_text() for file in tmp_path.rglob("*") if file.is_file()]
    shown = "".join([*kept, *traceback.format_exception(caught.value), *capfd.readouterr()])
    assert TOKEN not in shown and "seven-east" not in shown
    monkeypatch.delenv("WARD_TOKEN")
    with pytest.raises(MedsensError, match="export WARD_TOKEN="):
        ask(prompts(2), backend, **settings)


def test_a_header_is_in_no_form_of_its_spec():
    spec = ModelSpec(id="m", headers={"X-Token": TOKEN})
    assert (
        TOKEN not in f"{spec!r} {spec.model_dump()} {spec.model_dump_json()} {pickle.dumps(spec)}"
    )
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        assert apart.submit(copy, spec).result() == spec


def test_a_redirect_is_followed_only_on_the_same_server(server, ward, ask):
    with MockOpenAI() as other:
        places = {1: "/moved", 3: other.root}
        server.reply = lambda n: n in places and Response(307, "", {"Location": places[n]})
        with pytest.raises(MedsensError, match=f"redirects .* to {other.root}"):
            ask(prompts(2), "http", **SERVICE, headers={"X-Token": TOKEN})
    assert len(ward) == 3 and not other.headers


CHAIN = """
import sqlite3
from chain_words import WORD
notes = sqlite3.connect(":memory:")  # tied to the thread that imports this
def answer(messages):
    text = messages[-1]["content"]
    notes.execute("select 1")
    return {"Question 2": lambda: 1 / 0, "Question 3": dict}.get(text, lambda: f"{WORD} {text}")()
async def later(messages):
    return "soon"
"""


def test_a_function_is_cached_until_its_code_changes(ask, tmp_path):
    (tmp_path / "chain.py").write_text(CHAIN)
    (tmp_path / "chain_words.py").write_text("WORD = 'Re:'")
    own = {"id": f"{tmp_path}/chain.py:answer", "base_url": None}
    with pytest.raises(MedsensError, match=r"raised ZeroDivisionError.* at chain.py:8"):
        ask(prompts(3), "python", **own)
    assert [r.text for r in ask(prompts(2), "python", **own)] == [
        "Re: Question 0",
        "Re: Question 1",
    ]
    with pytest.raises(MedsensError, match="must return text, not dict"):
        ask(prompts(4)[3:], "python", **own | {"id": f"{tmp_path}/./chain.py:answer"})
    for word in "ab":
        (tmp_path / "chain_words.py").write_text(f"WORD = '{word}'")
        later = own | {"id": f"{tmp_path}/chain.py:later"}
        assert ask(prompts(1), "python", **later)[0].text == "soon"
    assert len(list(tmp_path.glob("replies/v1/*"))) == 3


def test_a_services_cookie_does_not_join_prompts_into_one_conversation(server, ask):
    server.reply = lambda text: Response(200, {"a": "Rest."}, {"Set-Cookie": "session=1"})
    chat = {"base_url": f"{server.root}/api/chat", "request": {"messages": "{{messages}}"}}
    ask(prompts(2), "http", **chat, reply="a")
    assert server.calls == 2 and "cookie" not in server.headers[1]


def test_an_error_sent_beside_an_apology_is_no_reply(server, ward, ask):
    errors = {1: {"code": 0, "message": ""}, 2: "The index is down."}
    apology = {"data": {"advice": "Sorry, try later."}}
    server.reply = lambda number: Response(200, apology | {"error": errors[number]})
    replies = ask(prompts(2), "http", **SERVICE, retries=0)
    assert [reply.refusal for reply in replies] == ["", "no usable reply"]


def test_a_variable_in_a_header_may_choose_the_model(ward, ask, monkeypatch):
    def reply(bot, token):
        monkeypatch.setenv("BOT", bot)
        monkeypatch.setenv("WARD_TOKEN", token)
        headers = {"X-Assistant": "${BOT}", "X-Ward": "${WARD_TOKEN}"}
        return ask(prompts(1), "http", **SERVICE, headers=headers)[0].text

    texts = [reply("old", "first"), reply("old", "renewed"), reply("new", "renewed")]
    assert texts == ["Reply 1", "Reply 1", "Reply 2"]
