"""What a server's failure means: try again, give up on one prompt, or stop."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from medsens.errors import MedsensError
from medsens.models import refusals
from medsens.models.endpoint import ServerSpec

# How services word each cause, in a message or a code.
_NO_CREDIT = "insufficient_quota|billing_hard_limit|credit balance is too low"
_FILTER = (
    "content[ _](filter|policy|management|exists risk)|ResponsibleAIPolicy|invalid_prompt"
    "|(?<!in )moderation|was flagged|prohibited_content|data_inspection_failed"
)
_TOO_LONG = (
    r"context[ _](length|window|size)|(prompt|input|string)[ _](is )?too[ _]long"
    r"|maximum model length|input token count.*exceeds|`inputs` tokens \+"
)
_OUT_OF_TOKENS = "output limit was reached"
_LOOPED = "token repeat limit"  # Ollama's words for a reply that it broke off


class PassingFailure(MedsensError):
    """The same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unreachable(PassingFailure):
    """The call never left."""


class Unanswered(PassingFailure):
    """The server took the call, and may bill it."""


class UnusableReply(Unanswered):
    """A failure with status 200. If it outlasts the retries, this prompt is given up alone."""

    reason = refusals.UNUSABLE


class Refusal(MedsensError):
    """This prompt will never be answered; the others may be."""

    def __init__(self, reason: str, said: str = "") -> None:
        super().__init__(said.strip())
        self.reason = reason


class Looped(MedsensError):
    """The server broke off a model that repeated itself. That is a reply, cut off."""


class IdentityUnknown(MedsensError):
    """The server that would say which weights it has is out of reach. The rest is `known`."""

    def __init__(self, message: str, known: dict[str, Any]) -> None:
        super().__init__(message)
        self.known = known


class Doubt(MedsensError):
    """What a probe found falls short of proof that the model cannot be asked."""


def malformed(spec: ServerSpec, body: str = "") -> PassingFailure:
    is_page = body.lstrip().startswith("<")
    form = "an HTML page, and not JSON" if is_page else "not the JSON that was expected"
    return PassingFailure(
        f"The answer from {spec.url()} is {form}. Check the model's base_url. It reads: "
        + _said(spec, body)
    )


def unreachable(spec: ServerSpec, cause: str = "no connection") -> Unreachable:
    return Unreachable(
        f"Cannot reach the server at {spec.url()} ({spec.hide(cause)}). {spec.IF_DOWN}, or "
        "correct the model's base_url."
    )


def from_status(
    spec: ServerSpec, status: int, body: str, headers: Mapping[str, str]
) -> MedsensError:
    """The failure that an HTTP error stands for."""
    said = f" The server said ({status}): {_said(spec, body)}"

    def mentions(pattern: str) -> bool:
        return bool(re.search(pattern, body, re.IGNORECASE))

    if 300 <= status < 400:
        target = spec.hide(headers.get("location", "").partition("?")[0])[:200]
        return MedsensError(
            f"The server redirects ({status}) to {target}, where medsens sends no prompt or "
            "header. If that is the service, and not a page for signing in, put it in base_url."
        )
    if status == 402 or mentions(_NO_CREDIT):
        return MedsensError(f"The account's quota is used up. Add credit or raise its limit.{said}")
    if status == 429:
        limited = "The rate limit was reached. Lower the model's concurrency, or wait."
        return PassingFailure(limited + said, retry_after(headers))
    if status in (400, 403, 422, 451) and mentions(_FILTER):
        return Refusal(refusals.FILTERED, said)
    if status in (401, 403):
        return MedsensError(_refused_key(spec) + said)
    if status in (404, 410) or mentions("model_not_found|decommissioned"):
        return MedsensError(spec.astray() + said)
    if mentions(_LOOPED):
        return Looped(said)
    if status == 413 or mentions(_TOO_LONG):
        return Refusal(refusals.TOO_LONG, said)
    if mentions(_OUT_OF_TOKENS):
        return Refusal(refusals.OUT_OF_TOKENS, said)
    if status in (408, 409) or status >= 500:
        return PassingFailure(f"The server failed. Try again later.{said}", retry_after(headers))
    return MedsensError(
        f"The server rejected the request. Change the model's setting that it names.{said}"
    )


def from_body(spec: ServerSpec, error: Any) -> MedsensError:
    """The failure that an `error` sent with status 200 stands for. Its code may be a status."""
    body = json.dumps({"error": error})
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 400
    failure = from_status(spec, status, body, {})
    is_the_accounts = status in (401, 402, 403, 404, 429) or re.search(_NO_CREDIT, body)
    if is_the_accounts or isinstance(failure, Refusal | Looped):
        return failure
    return UnusableReply(f"The server sent an error in place of a reply: {_said(spec, body)}")


def _refused_key(spec: ServerSpec) -> str:
    if spec.headers:
        return f"The server refused the credentials. Check the headers {', '.join(spec.headers)}."
    if spec.key():
        return (
            f"The server refused the key. Put one that may use {spec.id} in {spec.key_variable()}."
        )
    return (
        "The server wants a key, and was sent none. Name the key's variable in api_key_env, or set "
        "`headers`. OPENAI_API_KEY goes unasked only to OpenAI and to OPENAI_BASE_URL."
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait, given as milliseconds, seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"-?\d+\.?\d*", headers.get(name, "")):
            return max(float(headers[name]) * unit, 0)
    date = parsedate_tz(headers.get("retry-after", ""))
    with suppress(ValueError, OverflowError):
        return max(mktime_tz(date) - time.time(), 0) if date else None
    return None


def _said(spec: ServerSpec, body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        found = (
            re.sub(r"(?s)<(style|script)\b.*?</\1>|<[^<>]*>", " ", body[:20_000]).strip() or body
        )
    for field in ("error", "message"):
        if isinstance(found, dict):
            found = found.get(field) or found
    message = " ".join(str(found).split()).encode(errors="replace").decode()
    return "".join(filter(str.isprintable, spec.hide(message[:20_000])[:400]))
