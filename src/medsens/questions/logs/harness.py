"""The samples that lm-evaluation-harness writes with --log_samples."""

import json
import math
import re
from pathlib import Path
from typing import Any

from medsens.errors import MedsensError
from medsens.files.text import read_start, read_text
from medsens.questions.columns import named_columns
from medsens.questions.json_rows import json_rows
from medsens.questions.logs.entries import Entry, Log, asked
from medsens.questions.options import LETTERS, lettered, split_options
from medsens.questions.rows import as_json, by_key, parsed

NAME = "lm-evaluation-harness"

_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
_HEADINGS = re.compile(r"^(?:Question|Q):\s*|\s*\b(?:Answer|A|Choices|Options):$")


def wrote(path: Path) -> bool:
    return re.match(rb'\W*"doc_id": ?\d+,\s*"doc":', read_start(path)) is not None


def read(path: Path) -> Log:
    samples: dict[Any, tuple[str, dict[str, Any]]] = {}
    for where, sample in json_rows(read_text(path), str(path)):
        # A sample is listed again for each of the task's filters.
        first = samples.setdefault(sample["doc_id"], (f"{path}, {where}", sample))[1]
        if (first["doc"], first["resps"]) != (sample["doc"], sample["resps"]):
            raise MedsensError(
                f"{path}, {where}: doc_id {sample['doc_id']} is used again for another sample. "
                "Keep each run of each task in a file of its own."
            )
    entries = [entry for where, sample in samples.values() for entry in _entries(where, sample)]
    named = _FILE_NAME.fullmatch(path.stem)
    summary = path.with_name(f"results_{named and named[2]}.json")
    model = json.loads(read_text(summary)).get("model_name") if summary.is_file() else None
    # The harness keeps each model's logs in a folder of that model's name.
    model = model or path.absolute().parent.name.replace("__", "/")
    return Log(model, named[1] if named else path.stem, entries)


def _entries(where: str, sample: dict[str, Any]) -> list[Entry]:
    requests = sample["arguments"]
    if isinstance(requests, dict):
        requests = [list(request.values()) for request in requests.values()]
    prompt = requests[0][0]
    before, options = split_options(_last_turn(prompt))
    texts = _described(sample, before)
    if all(isinstance(reply, str) or reply is None for reply in sample["resps"][0]):
        question = asked(where, options, _targets(sample["target"], {}), **texts)
        # A chat API's call that failed is logged as "". Any other model did write nothing.
        entries, is_local = [], _last_turn(prompt) == prompt
        for trial, reply in enumerate(sample["resps"][0]):
            finish = "stop" if is_local and reply is not None and not reply.strip() else ""
            entries.append(Entry(where, question, str(trial), as_json(reply or ""), finish))
        return entries
    # Requests with another prompt only serve a normalised accuracy.
    scored = [
        (request[1].strip(), float(result[0][0]))
        for request, result in zip(requests, sample["resps"], strict=True)
        if request[0] == prompt
    ]
    if len(scored) < 2:
        raise MedsensError(
            f"{where}: its task scores one text for each prompt, so it has no answer to read. "
            "Use a multiple_choice or generate_until task."
        )
    endings = [ending for ending, _ in scored]
    if [ending.strip("().").upper() for ending in endings] != [*LETTERS[: len(options)]]:
        options = endings
    letters = {text: letter for letter, text in lettered(endings).items()}
    letters |= {str(at): letter for at, letter in enumerate(LETTERS[: len(endings)])}
    question = asked(where, options, _targets(sample["target"], letters), **texts)
    best = max(score for _, score in scored)
    if not math.isfinite(total := sum(math.exp(score - best) for _, score in scored)):
        return [Entry(where, question, "0", "", "error")]
    probs = {x: math.exp(s - best) / total for x, (_, s) in zip(LETTERS, scored, strict=False)}
    chosen = max(probs, key=probs.__getitem__)
    if "acc" in sample and as_json(sample["acc"]) != (chosen == question.answer):
        raise MedsensError(
            f"{where}: its `acc` does not follow from its scores and its target, so the task "
            "grades in a way of its own. Give the questions and the replies as tables."
        )
    return [Entry(where, question, "0", chosen, "choice", probs)]


def _last_turn(prompt: str | list[str]) -> str:
    """For a chat API, the harness logs the messages as JSON."""
    text = prompt if isinstance(prompt, str) else prompt[0]
    return (
        str(json.loads(text)[-1]["content"]) if re.match(r'\[\{"(?:role|content)"', text) else text
    )


def _described(sample: dict[str, Any], before: str) -> dict[str, Any]:
    """The document's fields where the prompt has them; a template may have used others."""
    doc = by_key(sample["doc"].items())

    def field(name: str) -> str:
        value = next((doc[key] for key in named_columns(name, list(doc))), None)
        parts = value if isinstance(value, list) else [value]
        return "\n".join(part.strip() for part in parts if isinstance(part, str))

    stem, context, note = field("question"), field("context"), field("note")
    if not stem or stem not in before:
        stem, context = _HEADINGS.sub("", before.rpartition("\n\n")[2]), ""
    return {
        "id": field("id") or str(sample["doc_id"]),
        "question": f"{note}\n{stem}" if note and note in before and note not in stem else stem,
        "context": context if context in before else "",
        "subject": field("subject"),
        "explanation": field("explanation"),
    }


def _targets(target: Any, letters: dict[str, str]) -> list[str]:
    """The log has it as text, even a list. A worked solution ends with "#### " and its result."""
    target = parsed(target)
    targets = [str(part).strip() for part in (target if isinstance(target, list) else [target])]
    return [letters.get(one, one.rpartition("#### ")[2]) for one in targets]
