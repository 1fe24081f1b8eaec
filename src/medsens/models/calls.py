"""Concurrent calls to a server, with bounded back-off."""

import random
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import Any

import tenacity

from medsens.errors import MedsensError
from medsens.models import refusals
from medsens.models.base import refused
from medsens.models.endpoint import ServerSpec
from medsens.models.failures import PassingFailure, Refusal, UnusableReply
from medsens.models.signals import signals_held
from medsens.records import Prompt, Reply

BACK_OFF = tenacity.wait_exponential(max=60) + tenacity.wait_random(0, 0.5)
LONGEST_RETRY_AFTER = 600  # seconds; a longer one is a daily limit, not worth holding a job for
REFUSALS_IN_A_ROW = 20
_FREE = (refusals.TOO_LONG, refusals.BUDGET)
Call = Callable[[Prompt], Reply]


class Calls:
    """`witness` is a prompt that the model has answered before. Where the refusals look hopeless it
    is asked again, to tell a fault in the set-up from a long run of prompts that are refused.
    """

    def __init__(self, spec: ServerSpec, call: Call, witness: Prompt | None) -> None:
        self._spec, self._call, self._witness = spec, call, witness
        self._done: SimpleQueue[tuple[Prompt, Reply | BaseException]] = SimpleQueue()
        self._stopped = threading.Event()
        self._resume_at = 0.0  # Retry-After holds back every thread, not only the one told
        self._said: set[str] = set()
        # Refusals in a row are held back until a reply shows that the prompts were the cause.
        self._streak: list[tuple[Prompt, Reply]] = []
        self._faults: list[BaseException] = []

    def replies(
        self, prompts: Sequence[Prompt], answered_elsewhere: Callable[[], Collection[str]]
    ) -> Iterator[Reply]:
        """Yield every reply that can be had, then raise for those that could not."""
        waiting, unanswered = list(reversed(prompts)), {prompt.id for prompt in prompts}
        running, is_shuffled = 0, False
        with signals_held() as signals:
            try:
                while True:
                    if signals and not self._stopped.is_set():
                        self._stopped.set()
                        self._say(f"stopping after {running} calls. Ctrl-C again drops them.")
                    unanswered.difference_update(elsewhere := answered_elsewhere())
                    # Two studies in step would each ask what the other has in flight. And later
                    # refusals must be a fair sample of the rest. The order decides no reply.
                    if not is_shuffled and (elsewhere or self._streak[REFUSALS_IN_A_ROW - 1 :]):
                        random.SystemRandom().shuffle(waiting)
                        is_shuffled = True
                    # A call starts only once an earlier reply has been handed over and stored, so
                    # a killed job loses at most `concurrency` of them.
                    while due := self._due(waiting, unanswered, running):
                        # Python would wait for a pool's threads at exit, even on a second Ctrl-C.
                        threading.Thread(target=self._work, args=(due,), daemon=True).start()
                        running += 1
                    if not running:
                        break
                    try:
                        prompt, outcome = self._done.get(timeout=0.1)
                    except Empty:
                        continue
                    running -= 1
                    for reply in self._passed_on(prompt, outcome):
                        unanswered.discard(reply.prompt_id)
                        yield reply
            finally:
                self._stopped.set()
        yield from self._last_refusals(len(unanswered))

    def _due(self, waiting: list[Prompt], unanswered: set[str], running: int) -> Prompt | None:
        if running == self._spec.concurrency or self._stopped.is_set():
            return None
        if self._is_hopeless():
            return None if running else self._witness
        while waiting and waiting[-1].id not in unanswered:
            waiting.pop()
        return waiting.pop() if waiting else None

    def _is_hopeless(self) -> bool:
        sampled = {prompt.question_id for prompt, _ in self._streak[REFUSALS_IN_A_ROW:]}
        return len(sampled) >= REFUSALS_IN_A_ROW

    def _passed_on(self, prompt: Prompt, outcome: Reply | BaseException) -> Iterator[Reply]:
        if isinstance(outcome, BaseException):  # even after a bug, the calls in flight are kept
            self._faults += [] if isinstance(outcome, CancelledError) else [outcome]
            self._stopped.set()
        elif outcome.finish_reason != "refused":
            if prompt is not self._witness:
                yield outcome
            yield from (refusal for _, refusal in self._streak)
            self._witness, self._streak = prompt, []
        elif prompt is self._witness:
            self._witness = None
        elif outcome.refusal in _FREE:
            yield outcome
        else:
            self._streak.append((prompt, outcome))

    def _last_refusals(self, unanswered: int) -> list[Reply]:
        if bugs := [fault for fault in self._faults if not isinstance(fault, MedsensError)]:
            raise bugs[0]
        held, causes = [reply for _, reply in self._streak], list(map(str, self._faults))
        if self._is_hopeless():
            causes.append(f"It refuses everything.\n{refusals.summary(held)}")
        if causes:
            left = f"{self._spec.title} left {unanswered} of its prompts unanswered."
            kept = "The replies that arrived are in the cache; the same command asks for the rest."
            raise MedsensError("\n".join([left, *dict.fromkeys(causes), kept]))
        return held

    def _work(self, prompt: Prompt) -> None:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PassingFailure),
            stop=tenacity.stop_after_attempt(self._spec.retries + 1),
            before=lambda _: self._sleep(self._resume_at - time.monotonic()),
            wait=self._pause,
            sleep=self._sleep,
            reraise=True,
        )
        outcome: Reply | BaseException
        try:
            outcome = retrying(self._call, prompt)
        except (Refusal, UnusableReply) as refusal:
            if refusal.reason not in self._said:
                self._said.add(refusal.reason)
                self._say(f"{prompt.id} is counted as refused ({refusal.reason}). {refusal}")
            outcome = refused(prompt, refusal.reason)
        except PassingFailure as failure:
            outcome = MedsensError(f"Gave up after {self._spec.retries} retries. {failure}")
        except BaseException as error:
            outcome = error
        self._done.put((prompt, outcome))

    def _pause(self, state: tenacity.RetryCallState) -> float:
        failure: Any = state.outcome and state.outcome.exception()
        if (asked := failure.retry_after or 0) > LONGEST_RETRY_AFTER:
            raise MedsensError(f"The server wants a pause of {asked / 60:.0f} minutes. {failure}")
        self._resume_at = max(self._resume_at, time.monotonic() + asked)
        seconds, retries = max(asked, BACK_OFF(state)), self._spec.retries
        if state.attempt_number <= retries:
            self._say(f"retry {state.attempt_number} of {retries} in {seconds:.1f} s. {failure}")
        return seconds

    def _sleep(self, seconds: float) -> None:
        if self._stopped.wait(max(seconds, 0)):  # another call failed for good, or a signal came
            raise CancelledError

    def _say(self, message: str) -> None:
        sys.stderr.write(f"{self._spec.title}: {message}\n")
