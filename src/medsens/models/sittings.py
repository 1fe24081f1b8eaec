"""Which of a model's replies a study reads.

The weights behind a name can change unseen, so a model may sit the same prompts several times.
Each sitting is a folder in the cache, and a study keeps to the one that it began with.
"""

import json
import os
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from medsens.config import Config, ModelSpec, slug
from medsens.models.base import Backend
from medsens.models.cache import digest, model_folder

FIRST = ""  # the model's own folder
_PROMPTING = {"system_prompt", "examples", "max_new_tokens", "temperature"}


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


def baseline_runs(config: Config, spec: ModelSpec) -> list[tuple[dict[str, Any], str]]:
    """The identity and sitting of each model of the baseline study that was prompted as this is."""
    name = config.verdict.baseline
    if name is None or name in config.models:
        return []
    folders = Path("results", name), Path(name).expanduser().resolve()
    paths = [p for f in folders for g in ("run.json", "models/*/run.json") for p in f.glob(g)]
    ours = spec.model_dump(include=_PROMPTING) | {"instruction": config.instruction}
    runs = []
    for path in sorted(paths):
        earlier = _json(path.parents[2] / "manifest.json").get("config", {})
        specs = {slug(model): one for model, one in earlier.get("catalogue", {}).items()}
        theirs = earlier | specs.get(path.parent.name, {})
        if all(theirs.get(key, value) == value for key, value in ours.items()):
            runs.append(_json(path))
    return [(run["identity"], run.get("sitting", FIRST)) for run in runs]


class Sittings:
    """For one model under test in one study."""

    def __init__(self, config: Config, name: str, backend: Backend, has_twin: bool) -> None:
        """A twin is another model of the study whose replies must not pass for this one's."""
        self.config, self._name, self._has_twin = config, name, has_twin
        self._folder = study_folder(config) / "sittings" / slug(name)
        self._fresh = fresh_mark(config) if backend.served else None
        self._is_vouched_for = backend.pinned or bool(backend.spec.revision)
        self._is_for_all = backend.served and not has_twin  # may later studies take its sitting?
        self._baseline = baseline_runs(config, backend.spec)

    def chosen(self, identity: dict[str, Any]) -> str | None:
        """None for a new study that must first find out whether `latest` still holds."""
        taken = self._taken(identity)
        sitting = _read(self._record(identity))
        if sitting is None and not (self._fresh or self._has_twin):
            sitting = self._in_manifest(identity)
        if sitting in taken or (sitting is None and (self._fresh or self._has_twin or taken)):
            return self.own(identity)
        return self.latest(identity) if sitting is None and self._is_vouched_for else sitting

    def own(self, identity: dict[str, Any]) -> str:
        """The same in each job and after a kill, and never the baseline's."""
        study = study_folder(self.config).name
        return digest([study, self._name, self._fresh, self._taken(identity)])[:12]

    def latest(self, identity: dict[str, Any]) -> str:
        return _read(model_folder(self.config.cache_dir, identity) / "latest") or FIRST

    def keep(self, identity: dict[str, Any], sitting: str) -> None:
        if _read(self._record(identity)) != sitting:
            with suppress(OSError):  # a cache that cannot be written to can still be read
                _write(self._record(identity), sitting)
                if sitting == self.own(identity) and self._is_for_all:
                    _write(model_folder(self.config.cache_dir, identity) / "latest", sitting)

    def _taken(self, identity: dict[str, Any]) -> list[str]:
        return sorted({sitting for other, sitting in self._baseline if other == identity})

    def _record(self, identity: dict[str, Any]) -> Path:
        return self._folder / digest([identity, self._fresh])[:24]

    def _in_manifest(self, identity: dict[str, Any]) -> str | None:
        """A finished study knows its sitting, even where the cache does not know the study."""
        manifest = _json(Path("results", self.config.study, "manifest.json"))
        run = manifest.get("models", {}).get(self._name, {})
        is_ours = manifest.get("config", {}).get("study") == self.config.study
        return run.get("sitting", FIRST) if is_ours and run.get("identity") == identity else None


def _json(path: Path) -> Any:
    return json.loads(_read(path) or "{}")


def _read(path: Path) -> str | None:
    return path.read_text(encoding="utf-8") if path.is_file() else None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(uuid.uuid4().hex)
    unfinished.write_text(text, encoding="utf-8")
    os.replace(unfinished, path)
