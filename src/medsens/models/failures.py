"""What a server's failure means: try again, give up on one prompt, or stop."""

import json
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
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
LOOPED = "token repeat limit"  # Ollama's words for a reply that it broke off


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


def timed_out(spec: ServerSpec) -> PassingFailure:
    return Unanswered(
        f"The call timed out after {spec.timeout:g} s. Raise the model's timeout, or lower its "
        "concurrency."
    )


def unreachable(spec: ServerSpec, cause: str = "") -> PassingFailure:
    return Unreachable(
        f"Cannot reach the server at {spec.url()}{cause and f' ({spec.hide(cause)})'}. "
        f"{spec.IF_DOWN}, or correct the model's base_url."
    )


def malformed(spec: ServerSpec, body: str = "") -> PassingFailure:
    is_page = body.lstrip().startswith("<")
    form = "an HTML page, and not JSON" if is_page else "not the JSON that was expected"
    return PassingFailure(
        f"The answer from {spec.url()} is {form}. Check the model's base_url. It reads: "
        + _said(spec, body)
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
        return PassingFailure(
            f"The rate limit was reached. Lower the model's concurrency, or wait.{said}",
            retry_after(headers),
        )
    if status in (400, 403, 422, 451) and mentions(_FILTER):
        return Refusal(refusals.FILTERED, said)
    if status in (401, 403):
        return MedsensError(_refused_key(spec) + said)
    if status in (404, 410) or mentions("model_not_found|decommissioned"):
        return not_served(spec, said)
    if mentions(LOOPED):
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
    if isinstance(failure, Refusal | Looped) or status in (401, 402, 403, 404, 429):
        return failure
    if re.search(_NO_CREDIT, body):
        return failure
    return UnusableReply(f"The server sent an error in place of a reply: {_said(spec, body)}")


def not_served(spec: ServerSpec, said: str = "") -> MedsensError:
    return MedsensError(spec.IF_ASTRAY.format(id=spec.id, url=spec.url()) + said)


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
        try:
            seconds = float(headers[name]) * unit
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    try:
        moment = parsedate_to_datetime(headers["retry-after"])
    except (KeyError, ValueError, OverflowError):
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return max((moment - datetime.now(UTC)).total_seconds(), 0)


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
