"""Ollama, through its native API: the only one that can be told not to cut a prompt short."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import jmespath
from pydantic import AliasPath, BaseModel, Field, PositiveInt

from medsens.errors import MedsensError
from medsens.models import failures, refusals
from medsens.models.endpoint import ChatSpec, origin, url_in
from medsens.models.logprobs import MOST_ALTERNATIVES, Token, option_probs
from medsens.models.server import Server, finished_text
from medsens.records import Prompt, Reply

# Always sent, since the server's own default changes with its version and its GPU.
DEFAULT_CONTEXT = 4096
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
# With any other value, from a Modelfile, greedy decoding would be something else.
_NO_PENALTIES = {"repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
_PENALTY = re.compile(r"((?:presence|frequency)_penalty) +-?[0.]*[1-9]")  # as /api/show lists it


class OllamaSpec(ChatSpec):
    IGNORED = ("shards", "revision")
    IF_DOWN = "Start it with `ollama serve`"

    context_length: PositiveInt | None = None

    @property
    def context(self) -> int:
        return self.context_length or DEFAULT_CONTEXT

    def usual_url(self) -> str:
        url = os.environ.get("OLLAMA_HOST", "").strip()
        if "://" not in url:
            host, port = re.split(r"(?=:\d+/?$)|$", url, maxsplit=1)
            url = f"http://{host or '127.0.0.1'}{port or ':11434'}"
        return url_in("OLLAMA_HOST", url).rstrip("/")

    def astray(self) -> str:
        pull = f"Run `ollama pull {self.id}`; base_url takes no /v1."
        return f"Ollama at {self.url()} has no model {self.id}. {pull}"

    def server_variables(self, port: int) -> dict[str, str]:
        return super().server_variables(port) | {"OLLAMA_HOST": f"127.0.0.1:{port}"}


class _Chunk(BaseModel):
    content: str | None = Field(None, validation_alias=AliasPath("message", "content"))
    thinking: str | None = Field(None, validation_alias=AliasPath("message", "thinking"))
    done: bool
    model: str = ""
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    eval_count: int | None = None
    logprobs: list[Token] | None = None


class OllamaBackend(Server):
    Spec = OllamaSpec
    spec: OllamaSpec
    pinned = True
    uses_gpu = True
    _loaded = False

    def identity(self) -> dict[str, Any]:
        # The digest covers the weights, their quantisation, the template and the parameters, so a
        # new pull under an old name is a new model, and the same model on another server is not.
        known = {
            "backend": "ollama",
            "id": self.spec.id,
            "context_length": self.spec.context,
            "extra_body": {k: v for k, v in self.spec.extra_body.items() if k != "keep_alive"},
        }
        try:
            revision = (
                self._digest_on_disk() if self.spec.serve and not self._own else self._digest()
            )
            # Caches hold replies that a Modelfile's penalty shaped. This keeps them apart.
            lifted = {"penalties": "off"} if self.spec.serve or self._has_penalty() else {}
        except MedsensError as failure:
            raise failures.IdentityUnknown(str(failure), known) from None
        return known | {"revision": revision} | lifted

    def probe(self) -> None:
        """Raise unless the server answers and has the model."""
        super().probe()
        if not self.spec.serve:
            self._digest()

    def close(self) -> None:
        """Ollama holds a model for five minutes, on the GPU that the next job is about to use."""
        is_left = self._loaded and not (self.spec.serve or "keep_alive" in self.spec.extra_body)
        if is_left and origin(self.spec.url())[1] in _THIS_MACHINE:
            with suppress(MedsensError):  # every reply is stored by now
                self.send("/api/generate", {"model": self.spec.id, "keep_alive": 0}, 30)
        self._loaded = False
        super().close()

    def _digest(self) -> str:
        names = (self.spec.id.lower(), f"{self.spec.id.lower()}:latest")
        listed = self.send("/api/tags", timeout=min(self.spec.timeout, 10))
        for name, digest in jmespath.search("models[].[name, digest]", self.parsed(listed)) or ():
            if str(name).lower() in names and digest:
                return str(digest)
        raise MedsensError(self.spec.astray())

    def _digest_on_disk(self) -> str:
        """What the server would say, without starting it: the digest of the model's manifest."""
        stated = re.search(r"OLLAMA_MODELS=['\"]?([^\s'\"]+)", self.spec.serve or "")
        store = stated[1] if stated else os.environ.get("OLLAMA_MODELS") or "~/.ollama/models"
        name, _, tag = self.spec.id.partition(":")
        parts = [*("registry.ollama.ai", "library")[: 2 - name.count("/")], name, tag or "latest"]
        manifest = Path(os.path.expandvars(store), "manifests", *parts).expanduser()
        try:
            return hashlib.sha256(manifest.read_bytes()).hexdigest()
        except OSError:
            raise MedsensError(f"Cannot read {manifest}.") from None

    def _has_penalty(self) -> bool:
        options: Any = self.spec.extra_body.get("options", {})
        shown = self.exchange("/api/show", {"model": self.spec.id}, 10)
        # A proxy may pass chat alone. A passing failure must not be taken for "no penalty".
        if shown.status_code in (429, 500, 502, 503, 504):
            raise failures.from_status(self.spec, shown.status_code, shown.text, {})
        return bool(set(_PENALTY.findall(shown.text)) - set(options))

    def ask(self, prompt: Prompt) -> Reply:
        self._loaded = True
        # Only a stream gives what was written before the server broke off a loop.
        lines = self.send("/api/chat", self._request(prompt)).strip().split("\n")
        chunks: list[_Chunk] = []
        try:
            chunks.extend(self.parsed(line, _Chunk) for line in lines)
        except failures.Looped:
            if not chunks:
                raise
        last = chunks[-1]
        contents = [chunk.content for chunk in chunks if chunk.content is not None]
        text, thought = "".join(contents), any(chunk.thinking for chunk in chunks)
        used = (last.prompt_eval_count or 0) + (last.eval_count or 0)
        if last.done_reason == "length" and prompt.task == "generate" and used >= self.spec.context:
            raise failures.Refusal(refusals.TOO_LONG, "Its reply ran out of room.")
        finish: Any = "length"
        if last.done or not (text or thought):  # else it looped
            reason = last.done_reason if last.done else None
            text, finish = finished_text(self.spec, text if contents else None, reason, thought)
        return Reply(
            prompt_id=prompt.id,
            text=text,
            finish_reason=finish,
            prompt_tokens=last.prompt_eval_count,
            completion_tokens=last.eval_count,
            option_probs=option_probs(prompt, [t for c in chunks for t in c.logprobs or []]),
            served_model=last.model,
        )

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        extra: dict[str, Any] = self.spec.extra_body
        request = {
            "model": self.spec.id,
            "messages": [message.model_dump() for message in prompt.messages],
            "stream": True,
            "truncate": False,
            "shift": False,
            **extra,
            "options": {
                **_NO_PENALTIES,
                **extra.get("options", {}),
                "temperature": prompt.temperature,
                "seed": prompt.seed % 2**31 if prompt.temperature else 0,
                "num_predict": prompt.max_new_tokens,
                "num_ctx": self.spec.context,
            },
        }
        if prompt.options and extra.get("logprobs", True):
            request |= {"logprobs": True, "top_logprobs": MOST_ALTERNATIVES}
        return request
