"""The lines that OpenAI's Batch API, and vLLM's run-batch, write for chat completions."""

import re
from typing import Any

import jmespath

from medsens.errors import MedsensError
from medsens.files.text import read_start, read_text
from medsens.questions.json_rows import json_rows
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


def batch_rows(path: str) -> list[Row]:
    """Those of a Batch file whose `custom_id`s are the questions' ids; none for any other file."""
    if not re.match(
        rb'\W*\{[^{]*"custom_id"[^{]*"(?:response|error)": ?(?:\{|null)',
        read_start(path).replace(b"\0", b""),
    ):
        return []
    rows = [Row(f"{path}, {at}", batch_reply(x)) for at, x in json_rows(read_text(path), path)]
    model = next(filter(None, (row["model"] for _, row in rows)), "")  # a failed call names none
    return [
        Row(at, x | {"question_id": x["id"], "model": x["model"] or model, "condition": "standard"})
        for at, x in rows
    ]
