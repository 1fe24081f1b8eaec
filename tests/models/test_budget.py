import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from backend_helpers import prompt, prompts
from mock_openai import Response, error

from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models import open_in_study
from medsens.models.budget import spending, spending_line
from medsens.models.runs import finished_replies
from medsens.models.sittings import begin_fresh

PRICE = {"input": 1000, "output": 10_000}
EACH = 0.22  # the mock counts 100 tokens in and 12 out


@pytest.fixture
def spend(server, tmp_path):
    def config(budget, **settings):
        spec = {"backend": "openai", "base_url": server.url, "price": PRICE, "max_new_tokens": 20}
        catalogue = {name: spec | {"id": name} | settings for name in ("m", "grader")}
        named = {"models": ["m"], "grader": "grader", "catalogue": catalogue}
        return Config(**named, budget=budget, cache_dir=str(tmp_path))

    def spend(budget, batch, name="m", **settings):
        with open_in_study(config(budget, **settings), name, name == "m") as model:
            return model.ask(batch)

    spend.afresh = lambda: begin_fresh(config({}))
    spend.so_far = lambda **settings: spending(config({}, **settings))
    return spend


def test_a_study_stops_at_its_budget_and_carries_on_when_it_is_raised(server, spend):
    for _ in range(2):
        replies = spend({"calls": 7}, prompts(100))
        assert server.calls == 7 == sum(reply.refusal == "" for reply in replies)
    assert {reply.refusal for reply in replies} == {"", "budget spent"}
    nothing = spend({"calls": 7}, [prompt("a", follow_up="Sure?")], "grader")
    assert finished_replies("grader", nothing)[0].refusal == "budget spent"
    assert not any(reply.refusal for reply in spend({"calls": 100}, prompts(100)))
    assert server.calls == spend.so_far()["m"].calls == 100


def test_a_fresh_run_has_the_whole_budget_again(server, spend):
    spend({"calls": 7}, prompts(7))
    spend.afresh()
    assert not any(reply.refusal for reply in spend({"calls": 7}, prompts(7)))
    assert (server.calls, spend.so_far()["m"].calls) == (14, 7)


@pytest.mark.parametrize("money", [0.01, 1, 5])
def test_jobs_that_run_together_keep_one_budget(server, spend, money):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: spend({"money": money}, prompts(40), n), ["m", "grader"]))
    spend({"money": money}, prompts(40))
    assert money - 2 * EACH < server.calls * EACH <= money
    assert sum(one.money for one in spend.so_far().values()) == pytest.approx(server.calls * EACH)


def test_a_call_that_is_turned_away_costs_no_money_and_one_that_times_out_does(server, spend):
    server.reply = lambda text: error(401)
    with pytest.raises(MedsensError):
        spend({}, prompts(1))
    assert (spend.so_far()["m"].calls, spend.so_far()["m"].money) == (1, 0)
    server.reply = lambda text: server.closing.wait() and None
    with pytest.raises(MedsensError, match="timed out"):
        spend({}, prompts(1), timeout=0.1, retries=0)
    assert spend.so_far()["m"].money > 0.2


def test_tokens_that_a_service_does_not_count_are_estimated_and_said_to_be(server, spend):
    server.respond = lambda *_: Response(200, {"text": "x" * 400, "used": [7, 9]})
    service = {"backend": "http", "request": ["{{prompt}}"], "reply": "text"}
    spend({}, [prompt("y" * 793)], **service, price=None)
    assert spending_line(spend.so_far(price=None)) == "1 call"
    assert spending_line(spend.so_far()) == (
        "1 call, costing 1.20 (for 1, tokens are estimated at four characters each)"
    )
    spend({}, prompts(1), "grader", **service, usage={"input": "used[0]", "output": "used[1]"})
    assert spending_line({"grader": spend.so_far()["grader"]}) == "1 call, costing 0.097"


def test_the_cache_and_the_ledger_are_no_more_open_than_the_umask(spend, tmp_path):
    before = os.umask(0o077)
    try:
        spend({"calls": 5}, prompts(1))
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}
