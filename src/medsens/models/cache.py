"""The reply cache: a folder per model identity, and in it an append-only file per process.

No file has two writers and nothing is locked or rewritten, so it is safe on a network file system
and for any number of jobs. Each line has a checksum, so a torn write costs that line alone.
"""

import hashlib
import json
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from medsens.errors import MedsensError
from medsens.records import Prompt, Reply

CACHE_FORMAT = 1
_SECONDS_BETWEEN_SYNCS = 1.0
_TIME_SHARE_OF_GLANCES = 0.2


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def prompt_key(prompt: Prompt) -> str:
    """A digest of all in a prompt that decides its reply.

    The fields are spelt out so that a new field in Prompt cannot orphan users' caches.
    """
    return digest(
        {
            "messages": [[message.role, message.content] for message in prompt.messages],
            "options": list(prompt.options.items()),
            "task": prompt.task,
            "answer_prefix": prompt.answer_prefix,
            "max_new_tokens": prompt.max_new_tokens,
            "temperature": float(prompt.temperature or 0),
            "seed": prompt.seed if prompt.temperature else None,  # greedy decoding draws nothing
            "repeat": prompt.repeat,
        }
    )


def model_folder(cache_dir: str | Path, identity: dict[str, Any], of: str = "replies") -> Path:
    return Path(cache_dir).expanduser() / of / f"v{CACHE_FORMAT}" / digest(identity)[:24]


def new_lines(path: Path, bytes_read: dict[str, int]) -> list[bytes]:
    """Since the last look. What follows the last newline is torn, or is still being written."""
    start = bytes_read.get(path.name, 0)
    if path.stat().st_size <= start:
        return []
    with open(path, "rb") as file:
        file.seek(start)
        whole, newline, _ = file.read().rpartition(b"\n")
    bytes_read[path.name] = start + len(whole) + len(newline)
    return whole.split(b"\n")


class _Entry(NamedTuple):
    time: int
    reply: dict[str, Any]
    file: str


class ReplyCache:
    def __init__(
        self,
        cache_dir: str | Path,
        identity: dict[str, Any],
        of: str = "replies",
        sitting: str = "",
    ) -> None:
        self.folder = model_folder(cache_dir, identity, of) / sitting
        self._identity = identity
        self._entries: dict[str, _Entry] = {}
        self._hardware: dict[str, dict[str, Any] | None] = {}  # by file
        self._bytes_read: dict[str, int] = {}
        self._file: BinaryIO | None = None
        self._synced = self._next_glance = time.monotonic()

    def get(self, key: str, prompt_id: str) -> Reply:
        return Reply(prompt_id=prompt_id, **self._entries[key].reply)

    def hardware_behind(self, keys: Iterable[str]) -> list[dict[str, Any]]:
        """The distinct machines that computed these replies."""
        machines = (self._hardware.get(self._entries[key].file) for key in keys)
        distinct = {digest(machine): machine for machine in machines if machine}
        return [distinct[name] for name in sorted(distinct)]

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def refresh(self) -> list[str]:
        """Read what other processes have written since the last look, and give its keys."""
        with self._in_use():
            names = os.listdir(self.folder) if self.folder.is_dir() else []
            files = (self.folder / name for name in names if name.endswith(".jsonl"))
            return [key for file in files for key in self._read_new_lines(file)]

    def glance(self) -> list[str]:
        """`refresh`, as often as can be afforded: on a network file system it may be slow."""
        started = time.monotonic()
        if started < self._next_glance:
            return []
        keys = self.refresh()
        self._next_glance = started + (time.monotonic() - started) / _TIME_SHARE_OF_GLANCES
        return keys

    def open_for_writing(self, hardware: dict[str, Any] | None) -> None:
        """Called before any model is, so that no reply is paid for and then has nowhere to go."""
        if self._file is None:
            with self._in_use():
                self.folder.mkdir(parents=True, exist_ok=True)
                self._file = open(self.folder / f"{uuid.uuid4().hex}.jsonl", "xb")  # noqa: SIM115
            self._append({"format": CACHE_FORMAT, "model": self._identity, "hardware": hardware})

    def put(self, key: str, reply: Reply) -> None:
        stored = reply.model_dump(mode="json", exclude={"prompt_id"})
        self._append({"key": key, "time": time.time_ns(), "reply": stored, "vetted": True})

    def close(self) -> None:
        if self._file is not None:
            file, self._file = self._file, None
            with self._in_use(), file:
                os.fsync(file.fileno())

    def _append(self, value: dict[str, Any]) -> None:
        file = self._file
        assert file is not None, "open_for_writing comes first"
        with self._in_use():
            file.write(json.dumps(value | {"check": digest(value)[:16]}).encode() + b"\n")
            file.flush()  # enough for a killed process; the sync is for a lost machine
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(file.fileno())
                self._synced = time.monotonic()
        self._bytes_read[Path(file.name).name] = file.tell()
        self._remember(value, Path(file.name).name)

    def _read_new_lines(self, path: Path) -> list[str]:
        intact = filter(None, map(_intact_entry, new_lines(path, self._bytes_read)))
        entries = [entry for entry in intact if not self._may_be_a_failed_call(entry)]
        for entry in entries:
            self._remember(entry, path.name)
        return [entry["key"] for entry in entries if "key" in entry]

    def _may_be_a_failed_call(self, entry: dict[str, Any]) -> bool:
        """Entries without `vetted` are from a release that took a server's failures for replies."""
        if (
            "key" not in entry
            or "vetted" in entry
            or self._identity.get("backend") == "transformers"
        ):
            return False
        return entry["reply"]["finish_reason"] == "unknown" or not entry["reply"]["text"].strip()

    def _remember(self, entry: dict[str, Any], file: str) -> None:
        if "key" not in entry:  # a file's first line
            self._hardware[file] = entry.get("hardware")
            return
        # Two studies can both ask one prompt. The earlier reply stands, for every later reader.
        known = self._entries.get(entry["key"])
        if known is None or entry["time"] < known.time:
            self._entries[entry["key"]] = _Entry(entry["time"], entry["reply"], file)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MedsensError(
                f"Cannot use the reply cache in {self.folder}: {error.strerror}. Free some space, "
                "mend the permissions or set cache_dir to another folder; stored replies are kept."
            ) from None


def latest_identity(cache_dir: str | Path, known: dict[str, Any]) -> dict[str, Any] | None:
    """Of the stored models that agree with `known`, the one last used."""
    folders = Path(cache_dir).expanduser().glob(f"replies/v{CACHE_FORMAT}/*")
    for folder in sorted(folders, key=os.path.getmtime, reverse=True):
        for path in folder.rglob("*.jsonl"):
            with open(path, "rb") as file:
                identity = (_intact_entry(file.readline()) or {}).get("model", {})
            if identity | known == identity:
                return dict(identity)
            if identity:
                break
    return None


def _intact_entry(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError):
        entry = json.loads(line)
        if isinstance(entry, dict) and entry.pop("check", None) == digest(entry)[:16]:
            return entry
    return None
