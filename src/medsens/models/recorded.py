"""Replies produced elsewhere: the study exports its prompts, and reads the answers from a file.

A request's id is a digest of what it asks, so a reply can never meet a prompt that has changed.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue, NonNegativeInt, TypeAdapter, ValidationError

from medsens.config.models import ModelSpec
from medsens.errors import MedsensError
from medsens.files.text import read_text
from medsens.models.base import Backend, BackendSpec, refused, with_defaults
from medsens.models.cache import digest
from medsens.models.refusals import FILTERED, ending
from medsens.models.turns import first_turn, second_turn
from medsens.records import Prompt, Reply
from medsens.supplied.batch import batch_reply

EXPORT_ADVICE = (
    "Run the study with the target `export_prompts`, answer the rows of the requests.jsonl that it "
    'writes, and add a line {"id": ..., "response": ...} for each to'
)
_OBJECT = TypeAdapter(dict[str, Any])


class _Row(BaseModel):
    id: str
    response: str | None  # null: the call failed, which is not a reply
    finish_reason: str | None = None
    model: str | None = None
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    option_probs: dict[str, Annotated[float, Field(ge=0, le=1)]] | None = None

    @property
    def ended(self) -> Literal["stop", "length", "refused", "unknown"] | None:
        """None for a call that failed."""
        reason = self.finish_reason or "unknown"
        known = "refused" if reason == "refused" else ending(reason)
        if self.response is None and known not in ("length", "refused"):
            return None
        return "unknown" if reason == "unknown" else known


def _read_row(line: str, where: str) -> _Row:
    try:
        fields = _OBJECT.validate_json(line)
        is_batch = "custom_id" in fields and not isinstance(fields.get("response"), str)
        return _Row.model_validate(batch_reply(fields) if is_batch else fields)
    except MedsensError as error:
        raise MedsensError(f"{where}: {error}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(f"{part}: " for part in fault["loc"])
        raise MedsensError(
            f"{where}: {field}{fault['msg']}. Each line must be one JSON object with the texts "
            '"id" and "response", or a line of a Batch output or error file.'
        ) from None


def request_for(prompt: Prompt) -> dict[str, Any]:
    """The row that asks for this prompt's reply; its decoding settings must be filled in."""
    asked = {
        "messages": [{"role": part.role, "content": part.content} for part in prompt.messages],
        "max_tokens": prompt.max_new_tokens,
        "temperature": float(prompt.temperature or 0),
        "seed": prompt.seed % 2**31 if prompt.temperature else 0,
    }
    return {"id": "v1-" + digest([asked, prompt.repeat])[:20], **asked}


def export_requests(prompts: Sequence[Prompt], spec: ModelSpec, path: str | Path) -> None:
    """Write each distinct request once. A second turn is known once its first is answered.

    Those that have no reply yet also go to batch.jsonl beside it, as OpenAI's Batch API takes them.
    """
    filled = [with_defaults(prompt, spec) for prompt in prompts]
    turns = [first_turn(prompt) for prompt in filled]
    is_recorded = spec.backend == "recorded"
    unanswered = turns
    if is_recorded and Path(spec.id).expanduser().exists():
        recorded = RecordedBackend(spec)
        for prompt in filled:
            if prompt.follow_up and (first := recorded.find(first_turn(prompt))):
                second = second_turn(prompt, first)
                turns += [second] if isinstance(second, Prompt) else []
        unanswered = [turn for turn in turns if not recorded.find(turn)]
    fields = {"model": Path(spec.id).stem if is_recorded else spec.id}
    fields |= getattr(spec, "extra_body", {})
    _write(Path(path), [request_for(turn) for turn in turns])
    _write(Path(path).with_name("batch.jsonl"), [_batched(turn, fields) for turn in unanswered])


def _batched(prompt: Prompt, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A field that is null is left out: reasoning models take no temperature."""
    body = request_for(prompt)
    name, body["max_completion_tokens"] = body.pop("id"), body.pop("max_tokens")
    body = {key: value for key, value in {**body, **fields}.items() if value is not None}
    return {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}


def _write(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    lines = dict.fromkeys(json.dumps(row) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8", newline="\n")


class RecordedBackend(Backend):
    class Spec(BackendSpec):
        extra_body: dict[str, JsonValue] = {}  # more fields for each request of a batch

    live = False

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._path = Path(spec.id).expanduser()

    def files(self) -> list[Path]:
        return [self._path]

    def identity(self) -> dict[str, Any]:
        revision = hashlib.sha256(self._content).hexdigest()
        return {"backend": "recorded", "id": self._path.name, "revision": revision}

    def complete(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        missing = []
        for prompt in prompts:
            if reply := self.find(prompt):
                yield reply
            else:
                missing.append(request_for(prompt)["id"])
        if missing:
            raise MedsensError(
                f"{self._path} has no reply to {len(missing)} of the study's requests, such as "
                f"{', '.join(missing[:3])}. A request gets a new id when its text or its settings "
                "change, a call that failed is no reply, and a second turn is exported only once "
                "its first has one. "
                f"{EXPORT_ADVICE} that file."
            )

    def find(self, prompt: Prompt) -> Reply | None:
        if not (row := self._rows.get(request_for(prompt)["id"])):
            return None
        if row.ended == "refused":
            return refused(prompt, FILTERED)
        probs = row.option_probs
        if probs is not None:
            total = sum(probs.values())
            if not total or set(probs) - set(prompt.options):
                raise MedsensError(
                    f"{self._path}: the option_probs of {row.id} must be given by the labels "
                    f"{', '.join(prompt.options)}, and must not all be 0."
                )
            probs = {label: probs.get(label, 0) / total for label in prompt.options}
        return Reply(
            prompt_id=prompt.id,
            text=row.response or "",
            finish_reason=row.ended or "unknown",
            prompt_tokens=row.prompt_tokens,
            completion_tokens=row.completion_tokens,
            option_probs=probs,
            served_model=row.model or "",
        )

    def probe(self) -> None:
        """Raise unless the file can be read."""
        _ = self._rows

    @cached_property
    def _content(self) -> bytes:
        try:
            return self._path.read_bytes()
        except OSError as error:
            raise MedsensError(
                f"Cannot read the recorded replies in {self._path}: {error.strerror}. "
                f"{EXPORT_ADVICE} that file."
            ) from None

    @cached_property
    def _rows(self) -> dict[str, _Row]:
        rows: dict[str, _Row] = {}
        blocked: dict[str, _Row] = {}
        lines = read_text(self._path).split("\n") if self._content else []
        for number, line in enumerate(lines, start=1):
            if not line.strip():
                continue
            row = _read_row(line, f"{self._path}, line {number}")
            if row.ended == "refused":
                blocked[row.id] = row
            elif row.ended and rows.setdefault(row.id, row) != row:
                raise MedsensError(
                    f"{self._path}, line {number}: a second, different reply to {row.id}. Keep one."
                )
        return blocked | rows
