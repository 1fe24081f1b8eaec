"""Whether a folder's results are still those of a config, so that no gate passes on old ones."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from medsens.conditions.review import marks_fingerprint, review_folder
from medsens.config import Config
from medsens.config.load import parse_config
from medsens.errors import MedsensError
from medsens.jobs.fingerprint import user_file_digest
from medsens.jobs.history import last_run
from medsens.jobs.receipts import checkpoint_files
from medsens.own_code import source_files
from medsens.scoring.labels import labels_digest, labels_folder

_AGAIN = "Run the study again; only what changed is done."
_SPELT_OUT = (".kind", ".dtype", ".trust_remote_code")


def input_digests(config: Config) -> dict[str, str]:
    """Of every file that a setting names, and of what people marked on the study's sheets."""
    files: list[Path] = []
    for _, value in _leaves(config.reported_settings()):
        for text in map(str, value if isinstance(value, list) else [value]):
            path = os.path.expanduser(text)
            if os.path.isfile(path):
                files.append(Path(text))
            elif os.path.isfile(os.path.join(path, "config.json")):
                files += checkpoint_files(text)
            elif re.fullmatch(r"(.+\.py|[A-Za-z_][\w.]*):[A-Za-z_]\w*", text):
                files += map(Path, map(os.path.relpath, source_files(text)))
    digests = {file.as_posix(): user_file_digest(file.expanduser()) for file in files}
    reviews = review_folder(config.study)
    labels = labels_digest(labels_folder(config.study), config.read.encoding)
    marks = [marks_fingerprint(reviews, config.read.encoding), labels]
    if config.medfuzz.enabled:
        from medsens.analysis.medfuzz.review import current_marks

        marks.append(current_marks(f"{reviews}/medfuzz", f"results/{config.study}/medfuzz"))
    return digests | {reviews.as_posix(): " ".join(marks)}


def read_manifest(study_dir: Path) -> dict[str, Any]:
    """That of the folder's last run, which must have finished."""
    path = study_dir / "manifest.json"
    manifest = json.loads(path.read_bytes()) if path.is_file() else None
    if last_run(study_dir) not in ("", (manifest or {}).get("run")):
        raise MedsensError(
            f"The last run in {study_dir} did not finish, so any results there are an earlier "
            f"run's, and not this config's. {_AGAIN}"
        )
    if manifest is None:
        raise MedsensError(f"There is no finished study in {study_dir}. Run it first.")
    return manifest


def stored_config(manifest: dict[str, Any]) -> Config:
    settings = manifest["config"]
    # The manifest defines only the models that ran.
    skip = [name for name in settings["curves"]["skip"] if name in settings["models"]]
    return parse_config(settings | {"curves": settings["curves"] | {"skip": skip}})


def check_settings(study_dir: Path, manifest: dict[str, Any], config: Config) -> None:
    then, now = (_deciding(one) for one in (stored_config(manifest), config))
    changed = [key for key in then | now if then.get(key) != now.get(key)]
    advice = "If the run had --config or --configfile, give the same here."
    _refuse(study_dir, changed, f"changed. {_AGAIN} {advice}")


def check_inputs(study_dir: Path, manifest: dict[str, Any]) -> None:
    """A file that is not here, as beside results that were copied, has not changed."""
    then, now = manifest.get("inputs", {}), input_digests(stored_config(manifest))
    changed = [name for name, digest in then.items() if now.get(name, digest) != digest]
    _refuse(study_dir, changed, f"changed since the run. {_AGAIN}")


def _deciding(config: Config) -> dict[str, Any]:
    settings = config.reported_settings()
    settings["curves"] = {"questions": config.curves.questions, "models": config.curve_models}
    # A manifest may spell out a back end's defaults, which a config leaves unsaid.
    return {
        key: value
        for key, value in _leaves(settings)
        if not (key.endswith(_SPELT_OUT) and value in ("auto", False))
    }


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name}.{key}" if name else key)
    else:
        yield name, value


def _refuse(study_dir: Path, changed: list[str], ending: str) -> None:
    if changed:
        listed = ", ".join(f"`{name}`" for name in changed[:4])
        listed += f" and {len(changed) - 4} more" if changed[4:] else ""
        raise MedsensError(f"The results in {study_dir} are not this config's: {listed} {ending}")
