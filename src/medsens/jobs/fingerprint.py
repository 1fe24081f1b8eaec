"""A digest of all that decides a job's output: its code, data files and settings.

Snakemake misses edits to library code and tracks scripts by their time stamps, so each rule
carries one of these as a param instead.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from medsens.config.home import PACKAGE, workflow_folder

IMPORT = re.compile(
    r"^\s*(?:from medsens([\w.]*) import (\([^)]*\)|.*)|import medsens([\w.]+))", re.MULTILINE
)
_RAISE = re.compile(r"^( +)raise MedsensError\((?:\n(?:\1 +.*\n)+\1\)|.*)", re.MULTILINE)
# Settings count by value. The rest is messages and plumbing, which decide no result.
UNTRACKED = ("config", "__init__.py", "errors.py", "version.py", "runtime/hub.py", "jobs/logs.py")
# A condition or an answer type holds the code of several stages, and a stage calls only its own.
# tests/workflow/test_not_called.py proves each entry.
_PERTURBING = ("perturb", "lexicon")
_READING = ("answers/reader", "answers/grader")
NOT_CALLED = {
    "load_questions.py": (*_READING, "lexicon"),
    "sample_questions.py": (*_READING, "lexicon"),
    "perturb.py": (*_READING, "models"),
    "paraphrase.py": ("answers/grader",),
    "gather.py": (*_READING, "models"),
    "build_prompts.py": (*_READING, *_PERTURBING, "validate", "models"),
    "score.py": ("perturb", "validate"),
}
DATA_FOLDERS = ("data", "templates")
LARGEST_HASHED_BYTES = 20_000_000


def fingerprint(script: str, *settings: Any, files: Iterable[str | Path | None] = ()) -> str:
    """`script` is a name under scripts/; `files` may hold names that are not files."""
    parts = [
        _code_digest(script),
        json.dumps(settings, sort_keys=True, default=_as_json),
        *(user_file_digest(Path(name).expanduser()) for name in files if name),
    ]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def code_of(script: str) -> set[Path]:
    """The script, the library modules that it reaches by imports, and the data beside them."""
    ignored = [PACKAGE / name for name in (*UNTRACKED, *NOT_CALLED.get(script, ()))]
    found: set[Path] = set()
    waiting = [workflow_folder() / "scripts" / script]
    while waiting:
        path = waiting.pop()
        if path not in found and not any(path.is_relative_to(name) for name in ignored):
            found.add(path)
            waiting += _imported_by(path)
    readers = (path for path in found if "__file__" in _source(path))
    folders = {path.parent / name for path in readers for name in DATA_FOLDERS}
    return found | {file for folder in folders for file in folder.rglob("*") if file.is_file()}


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _code_digest(script: str) -> str:
    return "".join(sorted(_digest(path) for path in code_of(script)))


@cache
def _imported_by(path: Path) -> list[Path]:
    modules = []
    for package, names, module in IMPORT.findall(_source(path)):
        modules += [module or package, *(f"{package}.{n}" for n in re.findall(r"\w+", names))]
    return [file for module in modules for file in _files_of(module)]


def _files_of(module: str) -> Iterator[Path]:
    base = PACKAGE.joinpath(*module.split("."))
    for path in (base / "__init__.py", base.with_suffix(".py")):
        if path.is_file() and path.is_relative_to(PACKAGE):
            yield path


@cache
def _digest(path: Path) -> str:
    """A job that raises writes nothing, so the wording of an error decides no output."""
    content = (
        _RAISE.sub(r"\1raise", _source(path)).encode()
        if path.suffix == ".py"
        else path.read_bytes()
    )
    return hashlib.sha256(content).hexdigest()


def user_file_digest(path: Path) -> str:
    if not path.is_file():
        return ""
    status = path.stat()
    # Reading a very large file would slow every dry run.
    if status.st_size > LARGEST_HASHED_BYTES:
        return f"{status.st_size}:{status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _as_json(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise TypeError(f"cannot fingerprint a {type(value).__name__}")
