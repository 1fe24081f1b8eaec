"""What all back ends share that answer one prompt at a time, as servers do."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, ClassVar, Literal

import httpx
from pydantic import BaseModel

from medsens.config.models import ModelSpec
from medsens.errors import MedsensError
from medsens.models import failures, refusals
from medsens.models.base import Backend
from medsens.models.budget import Meter
from medsens.models.calls import Calls
from medsens.models.endpoint import PORT, ServerSpec, origin
from medsens.models.logprobs import label_in
from medsens.models.serve import OwnServer
from medsens.records import Prompt, Reply

_MOST_REDIRECTS = 3


class Server(Backend):
    """A Backend with concurrency, retries, refusals, a budget and clean stops. Write `ask`."""

    Spec: ClassVar[type[ServerSpec]] = ServerSpec
    spec: ServerSpec
    pinned, served = False, True

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        if self.spec.serve:
            self.in_job = self.uses_gpu = True
        self.meter: Meter | None = None
        self.last_call: tuple[httpx.Request, httpx.Response | None] | None = None  # for a probe
        self._has_answered = False  # now or in an earlier run
        self._chooses_at_once = True
        self._own: OwnServer | None = None

    def ask(self, prompt: Prompt) -> Reply:
        """One call, from any thread. It raises one of the errors in `failures`."""
        raise NotImplementedError

    def probe(self) -> None:
        self.spec.sent_headers()

    def address(self) -> str:
        """What stands for the server in a cache key."""
        return self.spec.serve or self.spec.url().rstrip("/")

    def start(self) -> None:
        """Start the model's own server, if it has one."""
        if self.spec.serve and not self._own:
            self._own = OwnServer(self.spec)
            self._own.wait_until_ready()

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()
        if self._own:
            self._own.stop()
            self._own = None

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client(
            trust_env=not self.spec.serve,  # a proxy is for other machines
            limits=httpx.Limits(max_connections=None),
            # A session's cookie would make one conversation of all the prompts.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )

    def post(self, path: str, body: Any) -> Any:
        """The JSON with which the server answers `body`, sent to `path` under its address."""
        return self.parsed(self.send(path, body))

    def send(self, path: str, body: Any = None, timeout: float | None = None) -> str:
        answer = self.exchange(path, body, timeout or self.spec.timeout)
        if not answer.is_success:
            raise failures.from_status(self.spec, answer.status_code, answer.text, answer.headers)
        return answer.content.decode("utf-8-sig", errors="replace")

    def exchange(self, path: str, body: Any, timeout: float) -> httpx.Response:
        """The response, whatever its status. No redirect is followed to another server."""
        url = PORT.sub(str(self._own.port), self.spec.url()) if self._own else self.spec.url()
        root, mark, query = url.partition("?")
        url = root.rstrip("/") + path + mark + query if path else url
        method, headers = "GET" if body is None else "POST", self.spec.sent_headers()
        asked = self._client.build_request(method, url, json=body, headers=headers, timeout=timeout)
        self.last_call = asked, None
        try:
            answer = self._client.send(asked)
            for _ in range(_MOST_REDIRECTS):
                onward = answer.next_request
                if onward and onward.method == method and origin(str(onward.url)) == origin(url):
                    answer = self._client.send(onward)
        except httpx.HTTPError as error:
            raise self._failure_of(error) from None
        self.last_call = asked, answer
        return answer

    def _failure_of(self, error: httpx.HTTPError) -> MedsensError:
        if self._own and (death := self._own.death(wait=2)):
            return death
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return failures.unreachable(self.spec, str(error))
        if isinstance(error, httpx.TimeoutException):
            return failures.Unanswered(self.spec.too_slow())
        return failures.Unanswered(f"The server at {self.spec.url()} dropped the connection.")

    def parsed(self, body: str, kind: type[BaseModel] | None = None) -> Any:
        """A body sent with status 200. One with an `error` is no reply, whatever else it holds."""
        try:
            # A character that a token limit cut in two becomes U+FFFD.
            text = json.dumps(json.loads(body), ensure_ascii=False)
            found = json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
            # Gemini wraps its errors in a list.
            inner = found[0] if isinstance(found, list) and len(found) == 1 else found
            error = isinstance(inner, dict) and inner.get("error")
            if any(error.values()) if isinstance(error, dict) else error:
                raise failures.from_body(self.spec, error)
            return kind.model_validate(inner) if kind else found
        except (ValueError, RecursionError):
            raise failures.malformed(self.spec, body) from None

    def complete(
        self,
        prompts: Sequence[Prompt],
        answered_elsewhere: Callable[[], Collection[str]] = tuple,
        witness: Prompt | None = None,
    ) -> Iterator[Reply]:
        """`answered_elsewhere` gives the ids that need no longer be asked."""
        self.start()
        self._has_answered |= witness is not None
        return Calls(self.spec, self._ask_briefly, witness).replies(prompts, answered_elsewhere)

    def _ask_briefly(self, prompt: Prompt) -> Reply:
        """A choice needs only a few tokens, unless the model turns out to reason first."""
        limit = len(prompt.answer_prefix) + 8  # enough to reach the label
        if (
            prompt.task == "choose"
            and self._chooses_at_once
            and limit < (prompt.max_new_tokens or 0)
        ):
            try:
                reply = self._ask_once(prompt.model_copy(update={"max_new_tokens": limit}))
                if reply.finish_reason != "length" or label_in(reply.text, prompt):
                    return reply
            except failures.Refusal as refusal:
                if refusal.reason != refusals.OUT_OF_TOKENS:
                    raise
            self._chooses_at_once = False
        return self._ask_once(prompt)

    def _ask_once(self, prompt: Prompt) -> Reply:
        reply = Reply(prompt_id=prompt.id, text="", finish_reason="length")
        with suppress(failures.Looped):  # the model's own failure, so it is scored
            reply = self.meter.call(self.ask, prompt) if self.meter else self.ask(prompt)
        self._has_answered = True
        asked = " ".join(message.content for message in prompt.messages)
        fields = ("text", "served_model", "fingerprint")
        hidden = {name: self.spec.hide_in_reply(getattr(reply, name), asked) for name in fields}
        return reply.model_copy(update=hidden)


def finished_text(
    spec: ServerSpec, text: str | None, reason: str | None, reasoned: bool
) -> tuple[str, Literal["stop", "length"]]:
    """The text and finish reason to store, if they are a model's own reply."""
    finish = refusals.ending(reason)
    if finish == "refused":
        raise failures.Refusal(refusals.FILTERED)
    if finish is None:
        shown = spec.hide(repr(reason))[:80]
        raise failures.UnusableReply(f"The server broke off its reply, with the reason {shown}.")
    is_empty = not (text or "").strip()
    if is_empty and finish == "length":
        raise failures.Refusal(refusals.OUT_OF_TOKENS)
    if text is None or (is_empty and reasoned):
        sent = "the model's reasoning" if reasoned else "null content"
        raise failures.UnusableReply(f"The server sent {sent} in place of a reply.")
    return text, finish
