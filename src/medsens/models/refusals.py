"""Prompts that a model will never answer. They are counted apart, and the study goes on."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from medsens.errors import MedsensError
from medsens.records import Reply

FILTERED = "content filter"
TOO_LONG = "prompt too long"
OUT_OF_TOKENS = "no reply within max_new_tokens"
UNUSABLE = "no usable reply"
BUDGET = "budget spent"  # such a prompt was never asked
# The cache keeps these alone: the others can be mended by something that is not in its key.
LASTING = (FILTERED, OUT_OF_TOKENS)

_REMEDIES = {
    FILTERED: "Use a deployment whose filter allows medical text.",
    TOO_LONG: "Raise the model's context_length or the server's context, or lower max_new_tokens.",
    OUT_OF_TOKENS: "Raise max_new_tokens, or turn the model's reasoning down in extra_body.",
    UNUSABLE: "The server failed on every try, and may do better later.",
    BUDGET: "They were not asked. Raise `budget` and run again; no reply is paid for twice.",
}
_STOPPED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete"}
_CUT_OFF = {"length", "max_tokens", "model_length"}
_BLOCKED = re.compile(
    "content.filter|safety|prohibited|recitation|blocklist|spii|refusal|sensitive|guardrail"
)


def ending(finish_reason: str | None) -> Literal["stop", "length", "refused"] | None:
    """What a service's finish reason means. One that is not known to be good is a failure: None."""
    reason = (finish_reason or "").lower()
    if reason in _STOPPED:
        return "stop"
    if reason in _CUT_OFF:
        return "length"
    return "refused" if _BLOCKED.search(reason) else None


def summary(replies: Iterable[Reply]) -> str:
    """A line for each reason for which some of these were refused, with its remedy."""
    counts = Counter(reply.refusal for reply in replies if reply.finish_reason == "refused")
    return "\n".join(
        f"- {count} refused: {reason}. {_REMEDIES.get(reason, '')}".rstrip()
        for reason, count in counts.most_common()
    )


def require_replies(title: str, replies: Sequence[Reply]) -> None:
    """Raise if the refusals tell of a fault in the set-up, and not of some prompts."""
    replies = [reply for reply in replies if reply.refusal != BUDGET]
    answered = sum(reply.finish_reason != "refused" for reply in replies)
    if replies and (not answered or answered < sum(r.refusal == UNUSABLE for r in replies)):
        raise MedsensError(
            f"{title} answered {answered} of its {len(replies)} prompts, so there is nothing to "
            f"measure.\n{summary(replies)}"
        )
