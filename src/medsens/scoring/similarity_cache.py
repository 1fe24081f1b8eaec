"""Keeps scores for other models' jobs and later runs.

Each job writes a file of its own, so none needs a lock. A file opens with a digest of its name and
content, so one that is unfinished or damaged only costs the time to compute its scores again.
"""

import contextlib
import hashlib
import json
import uuid
from collections.abc import Mapping
from pathlib import Path

MAX_BYTES = 100_000_000  # about a million pairs

Scores = tuple[float, float | None, float]


class SimilarityCache:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._scores: dict[str, Scores] = {}
        room = MAX_BYTES
        with contextlib.suppress(OSError):  # another job may have just deleted a file
            paths = folder.glob("*.scores") if folder else ()
            for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
                content = path.read_bytes()
                if (room := room - len(content)) < 0:
                    path.unlink()
                elif content[:32] == _digest(path, content[32:]):
                    self._scores |= json.loads(content[32:])

    def scores(self, pair: tuple[str, str]) -> Scores | None:
        return self._scores.get(_key(pair))

    def save_scores(self, scores: Mapping[tuple[str, str], Scores]) -> None:
        if self._folder:
            self._scores |= (entries := {_key(pair): values for pair, values in scores.items()})
            path = self._folder / f"{uuid.uuid4().hex}.scores"
            content = json.dumps(entries).encode()
            with contextlib.suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(_digest(path, content) + content)


def _key(pair: tuple[str, str]) -> str:
    return hashlib.sha256(json.dumps(pair).encode()).hexdigest()[:32]


def _digest(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
