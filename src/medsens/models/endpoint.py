"""A served model's settings: its address, and the secrets that go there and nowhere else."""

import os
import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import (
    AfterValidator,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from medsens.errors import MedsensError
from medsens.models.base import BackendSpec

PORT = re.compile(r"\{\{? ?port ?\}?\}")
LOOPBACK = "http://127.0.0.1:{{port}}"
CREDENTIAL = re.compile("(?i)auth|key|token|secret|pass|cookie|sig|session|credential|jwt|^code$")
_SECRET_FIELD = re.compile(r"(?i).*api[_-]?key|.*(access|auth)_token|authorization|password")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_HIDDEN = "[key]"
_TELLING_LENGTH = 8  # this many characters of a key, side by side, are never shown
_SHORTEST_SECRET = 4
_PLACEHOLDERS = {"empty", "none", "null", "dummy", "test", "local", "anything", "ollama"}
# Request fields that we set, or that would change the form of the answer.
_OWN_FIELDS = {
    *("model", "messages", "stream", "n", "temperature", "seed", "truncate", "shift"),
    *("max_tokens", "max_completion_tokens", "num_predict", "num_ctx", "top_logprobs"),
}


class ServerSpec(BackendSpec):
    IGNORED: ClassVar[tuple[str, ...]] = ("shards",)
    IF_DOWN: ClassVar[str] = "Check the network"  # what to do about a server that is out of reach
    ROOT: ClassVar[str] = ""  # the path of the API on a server that `serve` starts

    base_url: Annotated[str | None, AfterValidator(lambda url: url and checked_url(url))] = None
    api_key_env: str | None = None  # the variable's name, never the key
    concurrency: PositiveInt = 4
    timeout: PositiveFloat = 300.0  # seconds for one call
    retries: NonNegativeInt = 6
    routed: bool = False  # the service picks among several models, and is tested as a whole
    serve: str | None = None  # a command that starts the server on {{port}}
    serve_timeout: PositiveFloat = 1800.0  # seconds for it to answer

    @field_validator("api_key_env")
    @classmethod
    def _check_variable_name(cls, name: str | None) -> str | None:
        # Upper case only, so that a key pasted here is refused before it reaches a manifest.
        if name is not None and not re.fullmatch(r"(?![0-9A-F]{32})[A-Z_][A-Z0-9_]*", name):
            raise ValueError(
                "must be the upper-case name of an environment variable, such as OPENAI_API_KEY, "
                "and never the key itself"
            )
        return name

    @model_validator(mode="after")
    def _check_serving(self) -> Self:
        own = re.match(rf"http://(127\.0\.0\.1|localhost):{PORT.pattern}(/|$)", self.base_url or "")
        if self.base_url and bool(self.serve) != bool(own):
            raise ValueError(f"base_url starts with {LOOPBACK} if, and only if, `serve` is set")
        return self

    def url(self) -> str:
        """Under `serve` it holds {{port}}, and so is the same in every job."""
        return self.base_url or (LOOPBACK + self.ROOT if self.serve else self.usual_url())

    def usual_url(self) -> str:
        raise MedsensError(f"{self.title} needs a base_url.")

    def astray(self) -> str:
        """What to say of a server that lacks the path or the model."""
        return f"There is nothing at {self.url()}. Check the model's base_url."

    def too_slow(self) -> str:
        return f"The call timed out after {self.timeout:g} s. Raise timeout, or lower concurrency."

    def server_variables(self, port: int) -> dict[str, str]:
        """What `serve` finds in its environment."""
        return {"PORT": str(port)}

    def key_variable(self) -> str | None:
        return self.api_key_env

    def key(self) -> str | None:
        """None for a server that may need none."""
        return self._variable(name) if (name := self.key_variable()) else None

    def sent_headers(self) -> dict[str, str]:
        key = self.key()
        return ({"authorization": f"Bearer {key}"} if key else {}) | self._own_headers()

    def choosing_headers(self) -> dict[str, str]:
        """A header may choose the model. A credential does not, and can be renewed for free."""

        def value_of(slot: re.Match[str]) -> str:
            return slot[0] if CREDENTIAL.search(slot[1]) else self._variable(slot[1])

        plain = {k: v for k, v in self.headers.items() if not CREDENTIAL.search(k)}
        return {k.lower(): _VARIABLE.sub(value_of, v.get_secret_value()) for k, v in plain.items()}

    def _own_headers(self) -> dict[str, str]:
        filled = {}
        for name, secret in self.headers.items():
            value = _VARIABLE.sub(lambda m: self._variable(m[1]), secret.get_secret_value()).strip()
            if not re.fullmatch("[ -~]*", value):
                raise MedsensError(f"The header {name} holds a line end, or is not ASCII.")
            filled[name.lower()] = value
        return filled

    def _variable(self, name: str) -> str:
        if not (value := os.environ.get(name, "").strip()):
            raise MedsensError(
                f"{self.title} needs {name}, which is not set. Run `export {name}=...` in the "
                "shell that starts the study."
            )
        if not re.fullmatch("[ -~]+", value):  # httpx would report this with the header's value
            raise MedsensError(
                f"{name} holds a character that no key has. Set it to the key alone."
            )
        return value

    def _secrets(self) -> Iterator[tuple[str, bool]]:
        """Each word of a header that is sent, and whether it looks like a credential."""
        for name, value in self.sent_headers().items():
            words = value.split()
            parts = [part for word in words for part in re.findall("=([^=;,]{8,})", word)]
            for word in [*words[name.endswith("authorization") and len(words) > 1 :], *parts]:
                yield word, bool(CREDENTIAL.search(name) or re.match(r"(?=.*\d).*[A-Za-z]", word))

    def hide(self, message: str) -> str:
        """A server's message without any header, whether it is echoed whole, in part or masked."""
        for secret, is_credential in self._secrets():
            if is_credential or len(secret) >= _SHORTEST_SECRET:
                message = _without(secret, message)
        return message

    def hide_in_reply(self, text: str, asked: str) -> str:
        """A reply without the credentials, less those that it may hold as words of its own."""
        for key, is_credential in self._secrets():
            is_word = key in asked and (key.isalpha() or len(key) < _TELLING_LENGTH)
            is_trivial = len(key) < _SHORTEST_SECRET or key.lower() in _PLACEHOLDERS
            if is_credential and not (is_word or is_trivial):
                is_long = len(key) >= _TELLING_LENGTH
                text = text.replace(key, _HIDDEN) if is_long else _without(key, text)
        return text


class ChatSpec(ServerSpec):
    """For an API whose requests medsens writes."""

    extra_body: dict[str, JsonValue] = {}  # more fields for each request

    @field_validator("extra_body")
    @classmethod
    def _check_extra_body(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        options = body.get("options", {})
        if not isinstance(options, dict):
            raise ValueError("options must be a mapping")
        if taken := sorted(_OWN_FIELDS & {*body, *options}):
            raise ValueError(
                f"medsens sets {', '.join(taken)} itself; use the model's max_new_tokens, "
                "temperature or context_length, or the study's seed"
            )
        return without_secret_fields(body)


def without_secret_fields(body: Any) -> Any:
    if isinstance(body, dict) and (secret := next(filter(_SECRET_FIELD.fullmatch, body), None)):
        raise ValueError(
            f"must hold no {secret}, since it is written to the manifest and the cache; put a key "
            "in `headers`, or in the variable that api_key_env names"
        )
    for item in body.values() if isinstance(body, dict) else body if isinstance(body, list) else ():
        without_secret_fields(item)
    return body


def checked_url(url: str) -> str:
    """No message repeats the address: it may hold a key."""
    try:
        parts = urlsplit(PORT.sub("1", url))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    query = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    if re.search("[@#]", url) or any(CREDENTIAL.search(name) for name, _ in query):
        raise ValueError(
            "must hold no user name, password or key, since it is written to the manifest; put "
            "those in `headers`, or in the variable that api_key_env names"
        )
    if not valid:
        raise ValueError("must be an address such as http://localhost:8000/v1")
    return url


def url_in(variable: str, url: str) -> str:
    """An address that came from the environment."""
    try:
        return checked_url(url)
    except ValueError as error:
        raise MedsensError(f"{variable} {error}.") from None


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _without(key: str, message: str) -> str:
    if len(key) < _TELLING_LENGTH:
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", _HIDDEN, message)
    pieces = [key[i : i + _TELLING_LENGTH] for i in range(len(key) - _TELLING_LENGTH + 1)]

    def hide(word: re.Match[str]) -> str:
        telling = "***" in word[0] or any(piece in word[0] for piece in pieces)
        return _HIDDEN if telling else word[0]

    return re.sub(r"[^\s\"]+", hide, message)
