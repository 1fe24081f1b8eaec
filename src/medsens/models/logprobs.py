"""Option probabilities from the log-probabilities that a server reports for each token."""

import math
import re
from collections.abc import Sequence

from pydantic import BaseModel

from medsens.records import Prompt

MOST_ALTERNATIVES = 20  # the limit of OpenAI, vLLM and Ollama
_WRAPPING = " \t\n\"'(*`"
_CLOSING = " \t\n\"').,:*`}"


class Alternative(BaseModel):
    token: str
    logprob: float | None = None


class Token(Alternative):
    """A written token and its likeliest rivals, as both OpenAI and Ollama report them."""

    top_logprobs: list[Alternative] | None = None


def option_probs(prompt: Prompt, tokens: Sequence[Token]) -> dict[str, float] | None:
    """The labels' probabilities at the token where the reply gives its answer.

    A server cannot be made to start with `answer_prefix`, so this is None unless the reply opens
    with that prefix, or with a bare label. A label outside the reported rivals gets 0.
    """
    text = "".join(token.token for token in tokens)
    label = label_in(text, prompt)
    if label is None:
        return None
    start = 0
    for token in tokens:
        if start + len(token.token) > label.start("label"):
            break
        start += len(token.token)
    if start + len(token.token) < label.end("label") or not token.top_logprobs:
        return None  # the label spans tokens, so one token's rivals do not tell the labels apart

    lead = text[start : label.start("label")].strip(_WRAPPING)
    mass = dict.fromkeys(prompt.options, 0.0)
    rivals = token.top_logprobs
    if all(rival.token != token.token for rival in rivals):
        rivals = [*rivals, token]
    for rival in rivals:
        word = rival.token.lstrip(_WRAPPING).removeprefix(lead).lstrip(_WRAPPING).rstrip(_CLOSING)
        if word in mass and rival.logprob is not None:
            mass[word] += math.exp(min(rival.logprob, 0))
    total = sum(mass.values())
    return {name: share / total for name, share in mass.items()} if total > 0 else None


def label_in(text: str, prompt: Prompt) -> re.Match[str] | None:
    if not prompt.options:
        return None
    prefix = r"\s*".join(map(re.escape, "".join(prompt.answer_prefix.split())))
    labels = "|".join(map(re.escape, prompt.options))
    # What follows the label rules out "A patient", "B-cell", "C. difficile" and "1.5 mg".
    return re.match(
        rf"""\s*(?:```\w*\s*)?(?i:{prefix})?[\s"'(*]*(?P<label>{labels})"""
        r"""(?=["')*:]|[ \t]*(?:\n|$)|[.,](?:$|["\n]|\s+[^a-z\s]))""",
        text,
    )
