"""The lines that OpenAI's Batch API, and vLLM's run-batch, write for chat completions."""

import re
from typing import Any

import jmespath

from medsens.errors import MedsensError
from medsens.questions.rows import Row

_LINE = jmespath.compile(
    "{id: custom_id, model: response.body.model, error: error || response.body.error,"
    " response: response.body.choices[0].message | refusal || content,"
    " finish_reason: response.body.choices[0].finish_reason,"
    " prompt_tokens: response.body.usage.prompt_tokens,"
    " completion_tokens: response.body.usage.completion_tokens}"
)
_LASTING = re.compile(r"content_(?:filter|policy)|context_length_exceeded|invalid_prompt")


def batch_reply(line: dict[str, Any]) -> dict[str, Any]:
    """As a row of replies. A call that failed may be tried again; one that was refused, not."""
    row: dict[str, Any] = _LINE.search(line)
    if error := row.pop("error"):
        reason = "refusal" if _LASTING.search(str(error)) else "error"
        return row | {"response": None, "finish_reason": reason}
    if not (row["response"] or row["finish_reason"]):
        raise MedsensError(
            f"the line for {row['id']!r:.40} holds no chat completion and no error. Give the "
            "output of a batch for /v1/chat/completions."
        )
    return row


def from_batch(rows: list[Row]) -> list[Row]:
    """A Batch file's lines as rows of replies; any other file's rows as they are."""
    is_batch = all("custom_id" in x and not isinstance(x.get("response"), str) for _, x in rows)
    replies = [Row(where, batch_reply(line)) for where, line in rows if is_batch]
    model = next(filter(None, (x["model"] for _, x in replies)), "")  # a failed call names none
    for _, reply in replies:
        reply |= {"model": reply["model"] or model, "condition": "standard"}
    return replies or rows
