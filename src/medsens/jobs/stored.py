"""The files of a study from which all its tables can be made again."""

import hashlib
from pathlib import Path

from medsens.config import Config, slug


def stored_files(study_dir: Path, config: Config) -> list[str]:
    patterns = ["questions/dataset.json", "questions/sample.jsonl"]
    if config.sensitivity:
        patterns += ["questions/looks.json", "wordings.jsonl", "variants/variants.jsonl"]
        for name in config.tested_models:
            kinds = ("prompts.jsonl", "replies.jsonl", "scores.jsonl", "run.json")
            patterns += [f"models/{slug(name)}/{kind}" for kind in kinds]
    if config.medfuzz.enabled:
        patterns += [f"medfuzz/targets/{slug(name)}/*" for name in config.models]
    found = (path for pattern in patterns for path in sorted(study_dir.glob(pattern)))
    return [path.relative_to(study_dir).as_posix() for path in found]


def file_digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
