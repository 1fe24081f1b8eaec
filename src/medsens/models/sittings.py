"""Which of a served model's replies a study reads.

The weights behind a name can change unseen, so a model may sit the same prompts several times.
Each sitting is a folder in the cache, and a study keeps to the one that it began with.
"""

import json
import os
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from medsens.config import Config, slug
from medsens.models.cache import digest, model_folder

FIRST = ""  # the model's own folder


def study_folder(config: Config) -> Path:
    """In the cache, so that it outlives the results. A project that moves whole keeps it."""
    cache = Path(config.cache_dir).expanduser()
    is_beside = not cache.is_absolute() and ".." not in cache.parts
    place = "" if is_beside and not cache.is_symlink() else str(Path.cwd().resolve())
    return cache / "studies" / f"{config.study}-{digest(place)[:8]}"


def begin_fresh(config: Config) -> bool:
    """Have the study ask its served models again. False where such a run is to be carried on."""
    folder = study_folder(config)
    if (folder / "fresh-unfinished").exists():
        return False
    _write(folder / "fresh", uuid.uuid4().hex)
    _write(folder / "fresh-unfinished", "")
    return True


def end_fresh(config: Config) -> None:
    (study_folder(config) / "fresh-unfinished").unlink(missing_ok=True)


def fresh_mark(config: Config) -> str | None:
    return _read(study_folder(config) / "fresh")


def baseline_runs(config: Config) -> list[tuple[dict[str, Any], str]]:
    """The identity and the sitting of each model in the study that is the baseline."""
    name = config.verdict.baseline
    if name is None or name in config.models:
        return []
    folders = Path("results", name), Path(name).expanduser()
    paths = [p for f in folders for g in ("run.json", "models/*/run.json") for p in f.glob(g)]
    runs = [json.loads(path.read_bytes()) for path in sorted(paths)]
    return [(run["identity"], run.get("sitting", FIRST)) for run in runs]


class Sittings:
    """For one model under test in one study."""

    def __init__(self, config: Config, name: str, pinned: bool, has_twin: bool) -> None:
        """A twin is another model of the study whose replies must not pass for this one's."""
        self._config, self._name, self._has_twin = config, name, has_twin
        self._folder = study_folder(config) / "sittings" / slug(name)
        self._fresh = fresh_mark(config)
        self._is_vouched_for = pinned or bool(config.spec(name).revision)
        self._baseline = [] if pinned else baseline_runs(config)

    def chosen(self, identity: dict[str, Any]) -> str | None:
        """None for a new study that must first find out whether `latest` still holds."""
        taken = self._taken(identity)
        sitting = _read(self._record(identity))
        if sitting is None and (self._fresh or self._has_twin):
            sitting = self.own(identity)
        if sitting is None and self._has_run_unrecorded():
            sitting = FIRST
        if sitting is None and taken:
            sitting = self.own(identity)
        if sitting is None and self._is_vouched_for:
            sitting = self.latest(identity)
        return self.own(identity) if sitting in taken else sitting

    def own(self, identity: dict[str, Any]) -> str:
        """The same in each job and after a kill, and never the baseline's."""
        study = study_folder(self._config).name
        return digest([study, self._name, self._fresh, self._taken(identity)])[:12]

    def latest(self, identity: dict[str, Any]) -> str:
        return _read(model_folder(self._config.cache_dir, identity) / "latest") or FIRST

    def keep(self, identity: dict[str, Any], sitting: str) -> None:
        if _read(self._record(identity)) != sitting:
            with suppress(OSError):  # a cache that cannot be written to can still be read
                _write(self._record(identity), sitting)
                if sitting == self.own(identity) and not self._has_twin:
                    _write(model_folder(self._config.cache_dir, identity) / "latest", sitting)

    def _taken(self, identity: dict[str, Any]) -> list[str]:
        return sorted({sitting for other, sitting in self._baseline if other == identity})

    def _record(self, identity: dict[str, Any]) -> Path:
        return self._folder / digest([identity, self._fresh])[:24]

    def _has_run_unrecorded(self) -> bool:
        """A stored study with no record of its sittings is in the first."""
        results, model = Path("results", self._config.study), slug(self._name)
        made = results / "models" / model / "scores.jsonl", results / "medfuzz" / "attacks.jsonl"
        return not self._folder.exists() and any(map(Path.exists, made))


def _read(path: Path) -> str | None:
    return path.read_text(encoding="utf-8") if path.is_file() else None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(uuid.uuid4().hex)
    unfinished.write_text(text, encoding="utf-8")
    os.replace(unfinished, path)
