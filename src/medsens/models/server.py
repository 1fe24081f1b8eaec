"""What all back ends share that answer one prompt at a time, as servers do."""

import json
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, ClassVar, Literal, TypeVar

import httpx
from pydantic import BaseModel

from medsens.config.models import ModelSpec
from medsens.errors import MedsensError
from medsens.models import failures, refusals
from medsens.models.base import Backend
from medsens.models.budget import Meter
from medsens.models.cache import digest
from medsens.models.calls import call_all
from medsens.models.endpoint import CREDENTIAL, PORT, ServerSpec, origin
from medsens.models.logprobs import names_an_option, token_limit
from medsens.models.serve import OwnServer
from medsens.records import Prompt, Reply

Answer = TypeVar("Answer", bound=BaseModel)
_MOST_REDIRECTS = 3


class Server(Backend):
    """A Backend with concurrency, retries, refusals, a budget and clean stops. Write `ask`."""

    Spec: ClassVar[type[ServerSpec]] = ServerSpec
    spec: ServerSpec
    pinned, served = False, True

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.in_job = self.uses_gpu = bool(self.spec.serve)
        self.meter: Meter | None = None
        self.transcript: dict[str, str] | None = None  # for a probe: the last call
        self._has_answered = False  # now or in an earlier run
        self._chooses_at_once = True
        self._own: OwnServer | None = None
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def ask(self, prompt: Prompt) -> Reply:
        """One call, from any thread. It raises one of the errors in `failures`."""
        raise NotImplementedError

    def probe(self) -> None:
        self.spec.sent_headers()

    def address(self) -> str:
        """What stands for the server in a cache key."""
        return self.spec.serve or self.spec.url().rstrip("/")

    def header_identity(self) -> dict[str, str]:
        """A header may choose the model. A credential does not, and can be renewed for free."""
        plain = {k: v.get_secret_value() for k, v in self.spec.headers.items()}
        plain = {k.lower(): v for k, v in plain.items() if not CREDENTIAL.search(k)}
        return {"headers": digest(plain)[:8]} if plain else {}

    def start(self) -> None:
        """Start the model's own server, if it has one."""
        if self.spec.serve and not self._own:
            self._own = OwnServer(self.spec)
            self._own.wait_until_ready()

    def close(self) -> None:
        client, own, self._client, self._own = self._client, self._own, None, None
        if client:
            client.close()
        if own:
            own.stop()

    def post(self, path: str, body: Any) -> Any:
        """The JSON with which the server answers `body`, sent to `path` under its address."""
        return parse_json(self.spec, self.send("POST", path, body))

    def send(self, method: str, path: str, body: Any = None, timeout: float | None = None) -> str:
        answer = self.exchange(method, path, body, timeout)
        if not answer.is_success:
            raise failures.from_status(self.spec, answer.status_code, answer.text, answer.headers)
        return answer.content.decode("utf-8-sig", errors="replace")

    def exchange(self, method: str, path: str, body: Any, timeout: float | None) -> httpx.Response:
        """The response, whatever its status. No redirect is followed to another server."""
        url = PORT.sub(str(self._own.port), self.spec.url()) if self._own else self.spec.url()
        root, mark, query = url.partition("?")
        url = root.rstrip("/") + path + mark + query if path else url
        with self._lock:
            self._client = self._client or httpx.Client(
                trust_env=not self._own,  # a proxy is for other machines
                limits=httpx.Limits(max_connections=None),
                # A session's cookie would make one conversation of all the prompts.
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            )
        headers, seconds = self.spec.sent_headers(), timeout or self.spec.timeout
        try:
            answer = self._client.request(method, url, json=body, headers=headers, timeout=seconds)
            for _ in range(_MOST_REDIRECTS):
                onward = answer.next_request
                if onward and onward.method == method and origin(str(onward.url)) == origin(url):
                    answer = self._client.send(onward)
        except httpx.HTTPError as error:
            self._note(method, url, headers, body, "nothing")
            raise self._failure_of(error) from None
        self._note(method, url, headers, body, f"{answer.status_code} {answer.text}")
        return answer

    def _note(self, method: str, url: str, headers: Collection[str], body: Any, got: str) -> None:
        if self.transcript is not None:
            lines = [f"{method} {url}", *(f"{name}: [hidden]" for name in headers)]
            sent = "\n".join([*lines, json.dumps(body, ensure_ascii=False)])
            self.transcript |= {"Sent": sent, "Received": self.spec.hide(got)}

    def _failure_of(self, error: httpx.HTTPError) -> MedsensError:
        if self._own and (death := self._own.death(wait=2)):
            return death
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return failures.unreachable(self.spec, str(error))
        if isinstance(error, httpx.TimeoutException):
            return failures.timed_out(self.spec)
        return failures.Unanswered(f"The server at {self.spec.url()} dropped the connection.")

    def complete(
        self,
        prompts: Sequence[Prompt],
        answered_elsewhere: Callable[[], Collection[str]] = tuple,
        witness: Prompt | None = None,
    ) -> Iterator[Reply]:
        """`answered_elsewhere` gives the ids that need no longer be asked."""
        self.start()
        self._has_answered |= witness is not None
        return call_all(self.spec, self._ask_briefly, prompts, answered_elsewhere, witness)

    def _ask_briefly(self, prompt: Prompt) -> Reply:
        """A choice needs only a few tokens, unless the model turns out to reason first."""
        limit = token_limit(prompt)
        if self._chooses_at_once and limit != prompt.max_new_tokens:
            try:
                reply = self._ask_once(prompt.model_copy(update={"max_new_tokens": limit}))
                if reply.finish_reason != "length" or names_an_option(prompt, reply.text):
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


def parse_json(spec: ServerSpec, body: str) -> Any:
    """A body sent with status 200. A character that a token limit cut in two becomes U+FFFD."""
    try:
        units = json.dumps(json.loads(body), ensure_ascii=False).encode("utf-16", "surrogatepass")
        return json.loads(units.decode("utf-16", errors="replace"))
    except (ValueError, RecursionError):
        raise failures.malformed(spec, body) from None


def parse_answer(spec: ServerSpec, kind: type[Answer], body: str) -> Answer:
    found = parse_json(spec, body)
    if isinstance(found, list) and len(found) == 1:  # Gemini wraps its errors so
        found = found[0]
    if isinstance(found, dict) and found.get("error"):
        raise failures.from_body(spec, found["error"])
    try:
        return kind.model_validate(found)
    except ValueError:
        raise failures.malformed(spec, body) from None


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
