"""Concurrent calls to a server, with bounded back-off."""

import random
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from medsens.errors import MedsensError
from medsens.models import refusals
from medsens.models.base import refused
from medsens.models.endpoint import ServerSpec
from medsens.models.failures import PassingFailure, Refusal, UnusableReply
from medsens.models.signals import signals_held
from medsens.records import Prompt, Reply

BACK_OFF = wait_exponential(max=60) + wait_random(0, 0.5)
LONGEST_RETRY_AFTER = 600  # seconds; a longer one is a daily limit, not worth holding a job for
REFUSALS_IN_A_ROW = 20
_FREE = (refusals.TOO_LONG, refusals.BUDGET)


class _Stopped(Exception):
    """The call was given up because another one failed for good, or on a signal."""


def call_all(
    spec: ServerSpec,
    call: Callable[[Prompt], Reply],
    prompts: Sequence[Prompt],
    answered_elsewhere: Callable[[], Collection[str]],
    witness: Prompt | None,
) -> Iterator[Reply]:
    """Yield every reply that can be had, then raise for those that could not.

    `witness` is a prompt that the model has answered before. Where the refusals look hopeless it
    is asked again, to tell a fault in the set-up from a long run of prompts that are refused.
    """
    caller, queue = _Caller(spec, call), _Queue(prompts)
    running: dict[Future[Reply], Prompt] = {}
    faults: list[Exception] = []
    streak = _Streak(witness)
    with signals_held() as signals:
        try:
            while True:
                if signals and not caller.stopped.is_set():
                    caller.stopped.set()
                    caller.say(f"stopping after {len(running)} calls. Ctrl-C again drops them.")
                # A call starts only once an earlier reply has been handed over and stored, so a
                # killed job loses at most `concurrency` of them.
                if len(running) < spec.concurrency and not caller.stopped.is_set():
                    queue.drop(answered_elsewhere())
                    free = spec.concurrency - len(running)
                    due = streak.last_resort(running) if streak.is_hopeless else queue.take(free)
                    running |= {caller.start(prompt): prompt for prompt in due}
                if not running:
                    break
                for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                    prompt = running.pop(future)
                    try:
                        reply = future.result()
                    except _Stopped:
                        continue
                    except Exception as fault:  # even after a bug, the calls in flight are kept
                        faults.append(fault)
                    else:
                        yield from streak.passed_on(prompt, reply)
                    if len(streak.refusals) >= REFUSALS_IN_A_ROW:
                        queue.shuffle()
                    if faults:
                        caller.stopped.set()
        finally:
            caller.stopped.set()
    if streak.is_hopeless:
        faults.append(MedsensError(f"It refuses everything.\n{refusals.summary(streak.refusals)}"))
    if faults:
        raise _summary(spec, faults, len(queue.unanswered(streak.answered)))
    yield from streak.refusals


class _Queue:
    """The prompts yet to be asked: in their own order, until there is a reason for another."""

    def __init__(self, prompts: Sequence[Prompt]) -> None:
        self._waiting = list(reversed(prompts))
        self._ids = {prompt.id for prompt in prompts}  # less those answered elsewhere
        self._is_shuffled = False

    def take(self, count: int) -> list[Prompt]:
        taken: list[Prompt] = []
        while self._waiting and len(taken) < count:
            if (prompt := self._waiting.pop()).id in self._ids:
                taken.append(prompt)
        return taken

    def drop(self, ids: Collection[str]) -> None:
        if ids:
            self._ids.difference_update(ids)
            self.shuffle()  # two studies in step would each ask what the other has in flight

    def shuffle(self) -> None:
        if not self._is_shuffled:
            random.SystemRandom().shuffle(self._waiting)  # the order decides no reply
            self._is_shuffled = True

    def unanswered(self, answered: set[str]) -> set[str]:
        return self._ids - answered


class _Streak:
    """Refusals in a row. They are held back until a reply shows that the prompts were the cause.

    After the first few the queue is shuffled, so the later ones are a fair sample of the rest.
    """

    def __init__(self, witness: Prompt | None) -> None:
        self._witness = witness
        self.refusals: list[Reply] = []
        self.answered: set[str] = set()
        self._sampled_questions: set[str] = set()

    def last_resort(self, running: Collection[object]) -> list[Prompt]:
        return [self._witness] if self._witness and not running else []

    def passed_on(self, prompt: Prompt, reply: Reply) -> list[Reply]:
        is_answer = reply.finish_reason != "refused"
        if prompt is self._witness:
            self._witness = prompt if is_answer else None
            return self.ended() if is_answer else []
        if is_answer or reply.refusal in _FREE:
            self._witness = prompt if is_answer else self._witness
            self.answered.add(reply.prompt_id)
            return [reply, *(self.ended() if is_answer else ())]
        self.refusals.append(reply)
        if len(self.refusals) > REFUSALS_IN_A_ROW:
            self._sampled_questions.add(prompt.question_id)
        return []

    def ended(self) -> list[Reply]:
        released, self.refusals, self._sampled_questions = self.refusals, [], set()
        self.answered.update(each.prompt_id for each in released)
        return released

    @property
    def is_hopeless(self) -> bool:
        return len(self._sampled_questions) >= REFUSALS_IN_A_ROW


class _Caller:
    def __init__(self, spec: ServerSpec, call: Callable[[Prompt], Reply]) -> None:
        self.stopped = threading.Event()
        self._spec = spec
        self._call = call
        self._resume_at = 0.0  # Retry-After holds back every thread, not only the one told
        self._said: set[str] = set()

    def start(self, prompt: Prompt) -> Future[Reply]:
        future: Future[Reply] = Future()

        def run() -> None:
            try:
                future.set_result(self._ask(prompt))
            except BaseException as error:
                future.set_exception(error)

        # Python would wait for a pool's threads at exit, even after a second Ctrl-C.
        threading.Thread(target=run, daemon=True).start()
        return future

    def say(self, message: str) -> None:
        sys.stderr.write(f"{self._spec.title}: {message}\n")

    def _ask(self, prompt: Prompt) -> Reply:
        retrying = Retrying(
            retry=retry_if_exception_type(PassingFailure),
            stop=stop_after_attempt(self._spec.retries + 1),
            wait=_seconds_to_wait,
            sleep=self._sleep,
            before_sleep=self._announce,
            reraise=True,
        )
        try:
            return retrying(self._try_once, prompt)
        except (Refusal, UnusableReply) as refusal:
            if refusal.reason not in self._said:
                self._said.add(refusal.reason)
                self.say(f"{prompt.id} is counted as refused ({refusal.reason}). {refusal}")
            return refused(prompt, refusal.reason)
        except PassingFailure as failure:
            raise MedsensError(f"Gave up after {self._spec.retries} retries. {failure}") from None

    def _try_once(self, prompt: Prompt) -> Reply:
        self._sleep(self._resume_at - time.monotonic())
        try:
            return self._call(prompt)
        except PassingFailure as failure:
            pause = failure.retry_after or 0
            if pause > LONGEST_RETRY_AFTER:
                raise MedsensError(
                    f"The server asks for a pause of {pause / 60:.0f} minutes. {failure}"
                ) from None
            self._resume_at = max(self._resume_at, time.monotonic() + pause)
            raise

    def _sleep(self, seconds: float) -> None:
        if self.stopped.wait(max(seconds, 0)):
            raise _Stopped

    def _announce(self, state: RetryCallState) -> None:
        failure = state.outcome and state.outcome.exception()
        self.say(
            f"retry {state.attempt_number} of {self._spec.retries} in "
            f"{state.upcoming_sleep:.1f} s. {failure}"
        )


def _seconds_to_wait(state: RetryCallState) -> float:
    failure = state.outcome and state.outcome.exception()
    return max(getattr(failure, "retry_after", None) or 0, BACK_OFF(state))


def _summary(spec: ServerSpec, faults: list[Exception], unanswered: int) -> Exception:
    if bug := next((fault for fault in faults if not isinstance(fault, MedsensError)), None):
        return bug
    lines = [
        f"{spec.title} left {unanswered} of its prompts unanswered.",
        *dict.fromkeys(map(str, faults)),
        "The replies that arrived are in the cache; the same command asks for the rest.",
    ]
    return MedsensError("\n".join(lines))
