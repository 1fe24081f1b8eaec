"""Two small files that keep a study's folder from passing for newer than it is.

Snakemake keeps its record of each job under .snakemake/, and takes a file without one to be up to
date. A study that was copied, cloned or restored would then ignore a changed config.
"""

import json
import uuid
from pathlib import Path

ORIGIN = ".origin"  # the first jobs read it, so a new one makes everything again, from the cache
LAST_RUN = ".last-run"  # the manifest repeats it, so a run that did not finish shows


def adopt(study_dir: Path) -> None:
    """Gives the folder a new origin, unless Snakemake's records are of these very files."""
    known = _known_at(study_dir)
    if not (known.is_file() and known.read_text() == _state(study_dir)):
        study_dir.mkdir(parents=True, exist_ok=True)
        (study_dir / ORIGIN).write_text(uuid.uuid4().hex)
        _record_run(study_dir, last_run(study_dir))


def begin_run(study_dir: Path) -> None:
    adopt(study_dir)
    _record_run(study_dir, uuid.uuid4().hex)


def last_run(study_dir: Path) -> str:
    path = study_dir / LAST_RUN
    return path.read_text() if path.is_file() else ""


def _record_run(study_dir: Path, run: str) -> None:
    (study_dir / LAST_RUN).write_text(run)
    known = _known_at(study_dir)
    known.parent.mkdir(parents=True, exist_ok=True)
    known.write_text(_state(study_dir))


def _known_at(study_dir: Path) -> Path:
    return Path(".snakemake", "medsens", f"{study_dir.name}.json")


def _state(study_dir: Path) -> str:
    """With the time stamps, since Snakemake relies on them and a copy may lose them."""
    files = (study_dir / name for name in (ORIGIN, LAST_RUN))
    return json.dumps([(f.read_text(), f.stat().st_mtime_ns) for f in files if f.is_file()])
