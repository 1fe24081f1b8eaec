"""Any web service: a template for its request, and a JMESPath for its reply."""

import json
import re
from collections.abc import Iterator
from typing import Any, Self

import jmespath
from pydantic import JsonValue, field_validator, model_validator

from medsens.config.base import Settings
from medsens.config.models import SYSTEM_PROMPT
from medsens.errors import MedsensError
from medsens.models import failures
from medsens.models.endpoint import ServerSpec, without_secret_fields
from medsens.models.server import Server
from medsens.records import Message, Prompt, Reply

_SLOT = re.compile(r"\{\{ ?(\w+) ?\}\}")
_SLOTS = {"prompt", "messages", "history"}


class Usage(Settings):
    """JMESPaths of the token counts."""

    input: str
    output: str


class HttpSpec(ServerSpec):
    request: JsonValue
    reply: str
    usage: Usage | None = None

    @field_validator("request")
    @classmethod
    def _check_request(cls, request: JsonValue) -> JsonValue:
        request = json.loads(request) if isinstance(request, str) else request
        slots = set(_SLOT.findall(json.dumps(request)))
        if slots - _SLOTS or not slots - {"history"}:
            raise ValueError("must hold {{prompt}} or {{messages}}, and may hold {{history}}")
        if "${" in json.dumps(request):
            raise ValueError("takes no ${VARIABLE}; `headers` do")
        return without_secret_fields(request)

    @model_validator(mode="after")
    def _check_paths(self) -> Self:
        if not (self.base_url or self.serve):
            raise ValueError("base_url: give the address to which requests are posted")
        for path in (self.reply, *(self.usage.model_dump().values() if self.usage else ())):
            try:
                jmespath.compile(path)
            except ValueError:
                raise ValueError(
                    f"'{path}' is not a JMESPath, such as data.choices[0].text"
                ) from None
        return self


class HttpBackend(Server):
    Spec = HttpSpec
    spec: HttpSpec
    sets_decoding = False

    def identity(self) -> dict[str, Any]:
        return {
            **self.spec.model_dump(include={"backend", "revision", "request", "reply"}),
            "server": self.spec.id if self.spec.revision else [self.address(), self.spec.base_url],
        }

    def ask(self, prompt: Prompt) -> Reply:
        answer = self.post("", _filled(self.spec.request, self._slot_values(prompt)))
        about = answer if isinstance(answer, dict) else {}
        found = _search(self.spec.reply, answer)
        if found in (None, []):
            paths = self.spec.hide(", ".join(list(_text_paths(answer))[:12])) or "no path"
            # Once the path has worked, the fault is this answer's and not the config's.
            raise (failures.UnusableReply if self._has_answered else MedsensError)(
                f"`reply: {self.spec.reply}` matches nothing. The answer has text at {paths}."
            )
        if isinstance(found, list) and all(isinstance(part, str) for part in found):
            found = "\n".join(found)
        usage = self.spec.usage
        counts = [_search(usage.input, answer), _search(usage.output, answer)] if usage else [0, 0]
        read, written = (n if isinstance(n, int) and n > 0 else None for n in counts)
        model, build = (about.get(name) for name in ("model", "system_fingerprint"))
        return Reply(
            prompt_id=prompt.id,
            text=found if isinstance(found, str) else json.dumps(found, ensure_ascii=False),
            finish_reason="stop",
            prompt_tokens=read,
            completion_tokens=written,
            served_model=model if isinstance(model, str) else "",
            fingerprint=build if isinstance(build, str) else "",
        )

    def _slot_values(self, prompt: Prompt) -> dict[str, Any]:
        turns = [message.model_dump() for message in prompt.messages]
        takes_turns = set(_SLOT.findall(json.dumps(self.spec.request))) != {"prompt"}
        text = prompt.messages[-1].content if takes_turns else _as_one_text(prompt.messages)
        return {"prompt": text, "messages": turns, "history": turns[:-1]}


def _as_one_text(messages: tuple[Message, ...]) -> str:
    """For a service that takes one text. It has a system prompt of its own, so ours is left out."""
    ours = set(SYSTEM_PROMPT.split())
    system = [m.content for m in messages if m.role == "system" and set(m.content.split()) - ours]
    turns = [m for m in messages if m.role != "system"]
    spoken = [f"{m.role.title()}: {m.content}" if turns[1:] else m.content for m in turns]
    return "\n\n".join([*system, *spoken])


def _filled(template: Any, values: dict[str, Any]) -> Any:
    """Slots are filled in the parsed JSON, in one pass, so a prompt stays text."""
    if isinstance(template, dict):
        return {key: _filled(item, values) for key, item in template.items()}
    if isinstance(template, list):
        filled = [(item, _filled(item, values)) for item in template]
        # Among other turns, {{messages}} stands for its own.
        spread = (
            new if isinstance(old, str) and isinstance(new, list) else [new] for old, new in filled
        )
        return [item for items in spread for item in items]
    if not isinstance(template, str):
        return template
    if whole := _SLOT.fullmatch(template):
        return values[whole[1]]
    return _SLOT.sub(
        lambda m: values[m[1]] if m[1] == "prompt" else json.dumps(values[m[1]]), template
    )


def _search(path: str, answer: Any) -> Any:
    try:
        return jmespath.search(path, answer)
    except ValueError:  # a function that was given nothing
        return None


def _text_paths(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield path.lstrip(".") or "@"
    elif isinstance(value, list) and value:
        yield from _text_paths(value[0], f"{path}[0]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _text_paths(item, f"{path}.{key if key.isidentifier() else json.dumps(key)}")
