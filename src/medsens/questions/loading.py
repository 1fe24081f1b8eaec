"""Loads a named set or a file, and says truthfully what it is."""

import hashlib
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.memory import collection_paused
from medsens.questions.files import build_questions, read_questions
from medsens.questions.named import DATA, NAMED_SETS, SAMPLE_DIGESTS, NamedSet, check_dataset
from medsens.questions.rows import numbered_rows
from medsens.questions.typed import CHOICE
from medsens.records import DatasetInfo, Question

_STORED = ("id", "question", "options", "answer", "explanation", "subject", "context")


def load_dataset(
    name_or_path: str | Path, settings: ReadSettings | None = None, allow_fallback: bool = False
) -> tuple[list[Question], DatasetInfo]:
    """The questions of a named set or a file. `settings` apply to a file only."""
    requested = str(name_or_path)
    path, file_sha256 = Path(requested).expanduser(), None
    if requested in NAMED_SETS:
        name, questions = _load_named(requested, allow_fallback)
        label, model_written = NAMED_SETS[name].label, bool(NAMED_SETS[name].bundled)
    else:
        check_dataset(requested)
        with collection_paused():
            questions = read_questions(path, settings)
        name, label, model_written = _recognised(content_digest(questions), path.name)
        if path.is_file():  # a pipe can be read only once
            with open(path, "rb") as file:
                file_sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    stored = (json.dumps([*(getattr(q, x) for x in _STORED), *_typed(q)]) for q in questions)
    are_alike = all(q.options and q.options == questions[0].options for q in questions)
    return questions, DatasetInfo(
        name=name,
        label=label,
        requested=requested,
        total=len(questions),
        sha256=_digest(stored),
        fallback=requested in NAMED_SETS and name != requested,
        model_written=model_written,
        options_are_classes=are_alike and len(questions) > 1,
        file_sha256=file_sha256,
    )


def fallback_warning(info: DatasetInfo) -> str:
    """The notice for a study whose questions are a stand-in; "" for any other."""
    if not info.fallback:
        return ""
    wanted = NAMED_SETS[info.requested].label
    return (
        f"WARNING: the Hugging Face Hub could not supply '{info.requested}' ({wanted}).\n"
        f"This study uses the bundled set of {info.total} questions instead. They are "
        "model-written and not for clinical use,\nand their results cannot be compared with "
        "published ones.\n"
        "To switch, run again with `--config dataset=PATH` (your copy of the set), or with\n"
        "`--forcerun load_questions` once the Hub is reachable."
    )


def content_digest(questions: Iterable[Question]) -> str:
    """Identifies a set by what is asked and what is right, whatever its order, ids or format."""
    parts = ([q.context, q.question, *q.options.values(), q.answer, *_typed(q)] for q in questions)
    return _digest(" ".join("\0".join(own).split()) for own in parts)[:16]


def _typed(question: Question) -> list[str]:
    """Nothing for plain multiple choice, whose digests are stored with results."""
    typed = [question.type, *question.alternatives, *question.claims] * (question.type != CHOICE)
    return [*typed, *question.forbidden, *(turn.content for turn in question.history)]


def _digest(items: Iterable[str]) -> str:
    digests = sorted(hashlib.sha256(item.encode()).digest() for item in items)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def _recognised(digest: str, file: str) -> tuple[str, str, bool]:
    """A file's name and label as a set, and whether its questions are model-written."""
    for name, named in NAMED_SETS.items():
        if digest == named.digest:
            return name, f"{file}: {named.label}", bool(named.bundled)
    if digest in SAMPLE_DIGESTS:
        return "file", f"{file}: sample questions (model-written, not for clinical use)", True
    return "file", file, False


def _load_named(name: str, allow_fallback: bool) -> tuple[str, list[Question]]:
    """With the name of the set that was really loaded."""
    named = NAMED_SETS[name]
    if named.bundled:
        return name, read_questions(DATA / named.bundled)
    try:
        rows = numbered_rows(_download(named))
    except Exception as error:  # datasets, huggingface_hub and httpx share no base class
        if allow_fallback and named.fallback:
            return _load_named(named.fallback, False)
        cause = str(error).strip().split("\n")[0][:300]
        raise MedsensError(
            f"The Hugging Face Hub could not supply '{name}' ({named.repository}): "
            f"{type(error).__name__}: {cause}\nCheck the connection, or download the set and give "
            "its file: `--config dataset=PATH`. `dataset=bundled` needs no download."
        ) from error
    # Numeric answers on the Hub are class labels, which count from 0.
    return name, build_questions(rows, ReadSettings(answer_base=0), named.repository)[0]


def _download(named: NamedSet) -> list[dict[str, Any]]:
    if named.archived:
        from huggingface_hub import hf_hub_download

        archive, member = named.archived
        file = hf_hub_download(named.repository, archive, repo_type="dataset")
        with zipfile.ZipFile(file) as opened:
            return [json.loads(line) for line in opened.read(member).splitlines() if line.strip()]

    import datasets

    return [
        item
        for config in named.configs
        for item in datasets.load_dataset(named.repository, config, split=named.split).to_list()
    ]
