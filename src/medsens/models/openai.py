"""OpenAI, Azure OpenAI, vLLM and other servers of the Chat Completions API."""

import os
import re
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from pydantic import AliasPath, BaseModel, Field

from medsens.errors import MedsensError, suggest
from medsens.models import failures, refusals
from medsens.models.endpoint import ChatSpec, origin, url_in
from medsens.models.logprobs import MOST_ALTERNATIVES, Token, option_probs
from medsens.models.server import Server, finished_text
from medsens.records import Prompt, Reply

OPENAI_URL = "https://api.openai.com/v1"
_ACCOUNT_HEADERS = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_FEWER_ALTERNATIVES = {MOST_ALTERNATIVES: 5, 5: 0}  # some Azure deployments stop at 5
_SHORTEST_CONTEXT = 256
_NO_TEMPERATURE = re.compile(
    r"(?i)(?=.*\btemperature\b).*(unsupported|not support|deprecated|only (be set to )?1\b)"
)


class _Chunk(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None  # Mistral's reasoning models send chunks
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None  # OpenRouter's, from the service behind it
    error: Any = None
    tokens: list[Token] | None = Field(None, validation_alias=AliasPath("logprobs", "content"))


class _Completion(BaseModel):
    choices: list[_Choice] | None
    read: int | None = Field(None, validation_alias=AliasPath("usage", "prompt_tokens"))
    written: int | None = Field(None, validation_alias=AliasPath("usage", "completion_tokens"))
    model: Any = None
    system_fingerprint: Any = None


class OpenAISpec(ChatSpec):
    ROOT = "/v1"

    api_version: str | None = None  # selects Azure's deployment API

    @property
    def _url_variable(self) -> str:
        return "AZURE_OPENAI_ENDPOINT" if self.api_version else "OPENAI_BASE_URL"

    def usual_url(self) -> str:
        url = os.environ.get(self._url_variable, "").strip()
        if self.api_version and not url:
            raise MedsensError(f"{self.title} needs a base_url, or {self._url_variable}.")
        return url_in(self._url_variable, url or OPENAI_URL)

    def astray(self) -> str:
        return (
            f"The server at {self.url()} has no model {self.id}. It may have been retired, or the "
            "key may lack access to it. Set the model's id to one that is served (on Azure, a "
            "deployment's name), and check that base_url is the API's root, such as .../v1."
        )

    def is_the_makers(self) -> bool:
        scheme, host, _ = found = origin(self.url()) if not self.serve else ("", "", 0)
        if self.api_version:
            return scheme == "https" and bool(re.search(r"\.azure\.(com|us|cn)$", host or ""))
        return found == origin(OPENAI_URL)

    def key_variable(self) -> str | None:
        """The usual variable is for the maker's own servers, and the one that is set beside it."""
        if self.api_key_env or self.serve:
            return self.api_key_env
        has_own = {"authorization", "api-key"} & set(map(str.lower, self.headers))
        is_set = os.environ.get(self._url_variable, "").strip()
        is_trusted = self.is_the_makers() or (
            is_set and origin(self.usual_url()) == origin(self.url())
        )
        usual = "AZURE_OPENAI_API_KEY" if self.api_version else "OPENAI_API_KEY"
        is_due = self.api_version or self.is_the_makers() or os.environ.get(usual)
        return usual if is_trusted and is_due and not has_own else None

    def sent_headers(self) -> dict[str, str]:
        if self.api_version and (key := self.key()):
            return {"api-key": key} | self._own_headers()
        account = _ACCOUNT_HEADERS if self.key_variable() == "OPENAI_API_KEY" else {}
        named = {k: self._variable(v) for k, v in account.items() if os.environ.get(v)}
        return named | super().sent_headers()


class OpenAIBackend(Server):
    Spec = OpenAISpec
    spec: OpenAISpec
    # What the server accepts is learnt from its first refusals.
    _limit_field = "max_tokens"
    _alternatives = MOST_ALTERNATIVES
    _sends_seed = _sends_temperature = True

    def identity(self) -> dict[str, Any]:
        # Two servers may give one name to different weights. A revision vouches for the weights,
        # and so lets the server move, as it does on a cluster.
        return {
            "backend": "openai",
            "id": self.spec.id,
            "revision": self.spec.revision,
            "server": None if self.spec.revision else self.address(),
            "extra_body": self.spec.extra_body,
        }

    def probe(self) -> None:
        """Raise unless the server answers, takes the key and has the model. Nothing is billed."""
        super().probe()
        if self.spec.serve:
            return
        timeout = min(self.spec.timeout, 15)
        answer = self.exchange(self._path("/models"), None, timeout)
        # Proxies, restricted keys and Anthropic serve chat but no list, so only chat can refuse a
        # key. A request with no messages is one that it cannot bill.
        if answer.status_code == 401:
            with suppress(failures.PassingFailure):
                empty = {"model": self.spec.id, "messages": []}
                chat = self.exchange(self._chat_path(), empty, timeout)
                if chat.status_code == 401:
                    raise failures.from_status(self.spec, 401, chat.text, {})
        try:
            served = {entry["id"] for entry in answer.json()["data"] or []}
        except (ValueError, KeyError, TypeError):
            return
        if self.spec.api_version or served & {self.spec.id, f"{self.spec.id}:latest"}:
            return  # Azure lists base models, not deployments
        if self.spec.is_the_makers():
            raise MedsensError(self.spec.astray())
        raise failures.Doubt(
            f"The server does not list {self.spec.id}, though some take names that they do not "
            f"list. {suggest(self.spec.id, served) if served else 'It lists no model.'}"
        )

    def _path(self, path: str) -> str:
        version = self.spec.api_version
        return f"/openai{path}?{urlencode({'api-version': version})}" if version else path

    def _chat_path(self) -> str:
        deployment = f"/deployments/{quote(self.spec.id)}" if self.spec.api_version else ""
        return self._path(f"{deployment}/chat/completions")

    def ask(self, prompt: Prompt) -> Reply:
        while True:
            request = self._request(prompt)
            try:
                body = self.send(self._chat_path(), request)
            except MedsensError as failure:
                if not (type(failure) is MedsensError and self._adapt(request, str(failure))):
                    raise
            else:
                return self._read(prompt, self.parsed(body, _Completion))

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        request: dict[str, Any] = {
            "model": self.spec.id,
            "messages": [message.model_dump() for message in prompt.messages],
            self._limit_field: prompt.max_new_tokens,
            **{k: v for k, v in self.spec.extra_body.items() if k != "logprobs"},
        }
        if self._sends_temperature:
            request["temperature"] = prompt.temperature
        if self._sends_seed:
            # A model that samples must not get one seed for a prompt and for its repeat.
            is_greedy = request.get("temperature") == 0
            request["seed"] = 0 if is_greedy else prompt.seed % 2**31
        alternatives = self._alternatives if self.spec.extra_body.get("logprobs", True) else 0
        if prompt.options and alternatives:
            request |= {"logprobs": True, "top_logprobs": alternatives}
        return request

    def _adapt(self, request: dict[str, Any], complaint: str) -> bool:
        """Do without a refused field, where the model can be asked without it."""
        if "max_tokens" in request and re.search("max_completion_tokens.{0,9}instead", complaint):
            self._limit_field = "max_completion_tokens"
        elif "logprobs" in request and re.search("log[ _]?prob", complaint, re.IGNORECASE):
            fewer = _FEWER_ALTERNATIVES[request["top_logprobs"]]
            self._alternatives = min(self._alternatives, fewer)
        elif "seed" in request and re.search(r"\bseed\b", complaint):
            self._sends_seed = False
        elif "temperature" in request and _NO_TEMPERATURE.match(complaint):
            if self._sends_temperature:
                sys.stderr.write(
                    f"{self.spec.title} takes no temperature, so it samples as its server decides. "
                    "Keep `repeat` on, to tell that noise from the effect of rewording.\n"
                )
            self._sends_temperature = False
        else:
            return False
        return True

    def _read(self, prompt: Prompt, completion: _Completion) -> Reply:
        if not completion.choices:
            raise failures.UnusableReply("The server sent no choices in place of a reply.")
        choice = completion.choices[0]
        message = choice.message or _Message()
        reasons = (choice.finish_reason, choice.native_finish_reason)
        if "refused" in map(refusals.ending, reasons):
            raise failures.Refusal(refusals.FILTERED)
        if choice.error:
            raise failures.from_body(self.spec, choice.error)
        reason, content = choice.finish_reason, message.content
        reasoned = message.reasoning or message.reasoning_content or message.reasoning_details
        if isinstance(content, list):
            reasoned, content = True, "".join(c.text for c in content if c.type == "text") or None
        content = content or message.refusal or content
        if not reason and content and completion.system_fingerprint == "fp_ollama":
            reason = "length"  # Ollama broke off a loop
        text, finish = finished_text(self.spec, content, reason, bool(reasoned))
        # Ollama's /v1 cuts a long prompt without a word. No whole text has fewer tokens than words.
        words = sum(len(turn.content.split()) for turn in prompt.messages)
        if _SHORTEST_CONTEXT <= (completion.read or 0) < words:
            raise failures.Refusal(refusals.TOO_LONG, "The server cut it short without saying so.")
        return Reply(
            prompt_id=prompt.id,
            text=text,
            finish_reason=finish,
            prompt_tokens=completion.read,
            completion_tokens=completion.written,
            option_probs=option_probs(prompt, choice.tokens or []),
            served_model=str(completion.model or ""),
            fingerprint=str(completion.system_fingerprint or ""),
        )
