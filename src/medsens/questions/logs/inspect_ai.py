"""The logs of Inspect, as .eval archives or as JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from medsens.errors import MedsensError
from medsens.files.text import read_start, read_text
from medsens.files.workbook import MAX_UNPACKED_BYTES
from medsens.questions.logs.entries import Entry, Log, asked
from medsens.questions.options import split_options
from medsens.questions.rows import as_json

NAME = "Inspect"

_HEADERS = ("header.json", "_journal/start.json")  # a run that was cut short has only the second


def wrote(path: Path) -> bool:
    start = read_start(path)
    if start.startswith(b"PK"):  # the name of an archive's first member begins at byte 30
        return start.startswith((b"_journal/", b"samples/", b"header.json", b"summaries.json"), 30)
    return re.match(rb'\W*"version": ?\d+,\s*"status": ?"\w+",\s*"eval":', start) is not None


def read(path: Path) -> Log:
    if read_start(path).startswith(b"PK"):
        samples = _members(path)
        header = next(samples)
    else:
        header = json.loads(read_text(path))
        samples = iter(header.get("samples") or [])
    steps = header.get("plan", {}).get("steps", [])
    several = any(step.get("params", {}).get("multiple_correct") for step in steps)
    entries = sorted((_entry(path, s, several) for s in samples), key=lambda e: int(e.trial))
    return Log(header["eval"]["model"], header["eval"]["task"].rpartition("/")[2], entries)


def _members(path: Path) -> Iterator[dict[str, Any]]:
    """The header, then each sample; of one that was tried again, the last."""
    from backports.zstd import ZstdError, zipfile  # Inspect compresses with Zstandard

    try:
        with zipfile.ZipFile(path) as archive:
            if max(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise MedsensError(f"{path} has a sample of over {MAX_UNPACKED_BYTES:,} bytes.")
            names = dict.fromkeys(archive.namelist())
            header = [name for name in _HEADERS if name in names][0]
            for name in (header, *(name for name in names if name.startswith("samples/"))):
                yield json.loads(archive.read(name))
    except (zipfile.BadZipFile, ZstdError) as error:
        raise ValueError(error) from None


def _entry(path: Path, sample: dict[str, Any], several: bool) -> Entry:
    def text(content: str | list[dict[str, Any]]) -> str:
        """Reasoning and images are left out; a long text may be kept apart, under its digest."""
        if not isinstance(content, str):
            return "\n".join(text(part["text"]) for part in content if part["type"] == "text")
        if content.startswith("attachment://"):
            return str(sample["attachments"][content.removeprefix("attachment://")])
        return content

    where = f"{path}, sample {sample['id']}, epoch {sample['epoch']}"
    given = sample["input"]
    if not isinstance(given, str):
        given = [message for message in given if message["role"] == "user"][-1]["content"]
    stem, options = text(given).strip(), sample.get("choices")
    if not options:
        stem, options = split_options(stem)
    targets = [sample["target"]] if isinstance(sample["target"], str) else sample["target"]
    subject = (sample.get("metadata") or {}).get("subject")
    texts = {"id": str(sample["id"]), "question": stem, "subject": str(subject or "")}
    question = asked(where, options, targets, several, **texts)
    output, trial = sample.get("output") or {}, str(sample["epoch"])
    if sample.get("error") or not output.get("choices"):
        return Entry(where, question, trial, "", "error")
    reply = output["choices"][0]
    response = as_json(text(output.get("completion") or reply["message"]["content"]))
    finish = reply.get("stop_reason", "")
    if finish in ("model_length", "content_filter"):  # its text is then the service's message
        finish = "refused"
    elif output.get("error"):
        finish = "error"
    return Entry(where, question, trial, response, finish)
