"""What a study has spent on served models: one ledger for all its jobs and runs.

A call is entered at the most that it could cost before it is made, and put right afterwards. So
no job passes the budget, and a call that was in flight at a kill stays paid for.
"""

import json
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

from filelock import FileLock

from medsens.config import Config
from medsens.config.models import Price
from medsens.errors import MedsensError
from medsens.models import failures, refusals
from medsens.models.cache import new_lines
from medsens.models.sittings import fresh_mark, study_folder
from medsens.records import Prompt, Record, Reply

CHARACTERS_PER_TOKEN = 4  # where a service gives no counts
_TOKENS_AROUND_A_TURN = 10


class Spent(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    estimated_calls: int = 0  # those whose tokens the service did not count
    money: float | None = None  # None for a model with no price


def cost(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (price.input * input_tokens + price.output * output_tokens) / 1e6


def spending(config: Config) -> dict[str, Spent]:
    """By model, over every run of the study."""
    return _Ledger(config).spent()


def spending_line(spent: dict[str, Spent]) -> str:
    calls = sum(one.calls for one in spent.values())
    line = f"{calls:,} call" + "s" * (calls != 1)
    if priced := [one for one in spent.values() if one.money is not None]:
        line += f", costing {shown_money(sum(one.money or 0 for one in priced))}"
    if estimated := sum(one.estimated_calls for one in priced):
        line += f" (for {estimated:,}, tokens are estimated at four characters each)"
    return line


def shown_money(money: float) -> str:
    return f"{money:,.2f}" if money >= 0.1 or not money else f"{money:.6f}".rstrip("0")


class _Ledger:
    def __init__(self, config: Config) -> None:
        # A fresh run asks everything again, so it has the whole budget again.
        self.path = study_folder(config) / f"spent{fresh_mark(config) or ''}.jsonl"
        self.largest: dict[str, tuple[int, int]] = {}  # by model, the most tokens in and out
        self._prices = {name: config.spec(name).price for name in config.called_models}
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._money: dict[str, float] = {}
        self._bytes_read: dict[str, int] = {}

    def add(self, model: str, counts: dict[str, int], seen: tuple[int, int] | None = None) -> None:
        price = self._prices.get(model)
        line = {"model": model, "price": price and price.model_dump(), "add": counts, "seen": seen}
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(line)}\n")  # a torn line then costs itself alone

    def spent(self) -> dict[str, Spent]:
        for line in new_lines(self.path, self._bytes_read) if self.path.exists() else ():
            with suppress(ValueError):
                self._enter(**json.loads(line))
        money = {model: round(paid, 12) + 0.0 for model, paid in self._money.items()}
        return {m: Spent(**self._counts[m], money=money.get(m)) for m in sorted(self._counts)}

    def _enter(self, model: str, price: Any, add: dict[str, int], seen: list[int] | None) -> None:
        self._counts[model].update(add)
        if price := Price(**price) if price else self._prices.get(model):  # it may be given later
            paid = cost(price, add["input_tokens"], add["output_tokens"])
            self._money[model] = self._money.get(model, 0) + paid
        if seen:
            known = self.largest.get(model, (0, 0))
            self.largest[model] = max(known[0], seen[0]), max(known[1], seen[1])


class Meter:
    """Makes one model's calls within the study's budget."""

    def __init__(self, config: Config, name: str) -> None:
        self._name, self._budget, self._price = name, config.budget, config.spec(name).price
        if self._budget.money and not self._price:
            raise MedsensError(
                f"budget.money cannot be kept without the `price` of {name}. Give it as "
                "{input: ..., output: ...} for a million tokens, with 0 for a free model."
            )
        self._ledger = _Ledger(config)
        self._turn = threading.Condition()
        self._in_flight = 0
        self._is_spent = False
        is_limited = self._budget.calls or self._budget.money
        self._lock = (
            FileLock(self._ledger.path.with_suffix(".lock")) if is_limited else nullcontext()
        )

    def call(self, ask: Callable[[Prompt], Reply], prompt: Prompt) -> Reply:
        held = self._hold(prompt)
        read = math.ceil(sum(len(m.content) for m in prompt.messages) / CHARACTERS_PER_TOKEN)
        paid, seen = _counts(0, 0, estimated=False), None  # a call that the server turned away
        try:
            reply = ask(prompt)
            written = reply.completion_tokens or math.ceil(len(reply.text) / CHARACTERS_PER_TOKEN)
            seen = reply.prompt_tokens or read, written
            paid = _counts(*seen, None in (reply.prompt_tokens, reply.completion_tokens))
            return reply
        except failures.Unreachable:
            paid["calls"] = 0
            raise
        except (failures.Unanswered, failures.Refusal, failures.Looped):
            paid = _counts(read, prompt.max_new_tokens or 0, estimated=True)
            raise
        finally:
            with self._turn:
                self._in_flight -= 1
                self._turn.notify_all()
                with suppress(OSError), self._lock:  # the reply matters more
                    self._ledger.add(self._name, {k: paid[k] - held[k] for k in held}, seen)

    def _hold(self, prompt: Prompt) -> dict[str, int]:
        self._ledger.path.parent.mkdir(parents=True, exist_ok=True)
        with self._turn:
            while not self._is_spent:
                with self._lock:
                    if held := self._affordable(prompt):
                        self._ledger.add(self._name, held)
                        self._in_flight += 1
                        return held
                if self._in_flight:  # those calls may cost less than is held for them
                    self._turn.wait()
                else:
                    self._is_spent = True
            so_far = spending_line(self._ledger.spent())
        raise failures.Refusal(refusals.BUDGET, f"The study has made {so_far}.")

    def _affordable(self, prompt: Prompt) -> dict[str, int] | None:
        spent = self._ledger.spent().values()
        largest = self._ledger.largest.get(self._name)
        # No token is under a byte. A service may add text of its own, which earlier calls show.
        read = sum(len(m.content.encode()) + _TOKENS_AROUND_A_TURN for m in prompt.messages)
        read += largest[0] if largest else 0
        written = max(prompt.max_new_tokens or 0, largest[1] if largest else 0)
        if self._budget.calls and sum(one.calls for one in spent) >= self._budget.calls:
            return None
        if self._budget.money and self._price:
            total = sum(one.money or 0 for one in spent) + cost(self._price, read, written)
            if total > self._budget.money or (self._in_flight and not largest):
                return None
        return _counts(read, written, estimated=True)


def _counts(read: int, written: int, estimated: bool) -> dict[str, int]:
    tokens = {"input_tokens": read, "output_tokens": written}
    return {"calls": 1, **tokens, "estimated_calls": estimated}
