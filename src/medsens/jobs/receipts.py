"""A download's receipt: the file that tells the workflow a checkpoint is on disk, and its size."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from medsens.records import write_json
from medsens.runtime import hub

SUFFIX = ".receipt.json"


def is_hub_id(name: str) -> bool:
    is_folder = Path(name).expanduser().is_dir()
    return not is_folder and bool(re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name))


def write_receipt(checkpoint: str, path: str | Path) -> None:
    """Download `checkpoint`, which is a Hub id with or without @REVISION."""
    name, _, revision = checkpoint.partition("@")
    folder = hub.locate(name, revision or None)
    size = folder_megabytes(str(folder))
    write_json(path, {"id": name, "revision": folder.name, "megabytes": size})


def checkpoint_files(name: str) -> list[Path]:
    """The files that a local folder's model is loaded from; none for a Hub id."""
    folder = Path(name).expanduser()
    return [folder / file for file in hub.files_in(folder)] if folder.is_dir() else []


def folder_megabytes(name: str) -> int:
    return sum(file.stat().st_size for file in checkpoint_files(name)) // 10**6


def downloaded_megabytes(inputs: Iterable[str]) -> int:
    """The size of the checkpoints among a job's inputs. In a dry run they may not be there yet."""
    receipts = (Path(name) for name in set(inputs) if name.endswith(SUFFIX))
    return sum(json.loads(path.read_bytes())["megabytes"] for path in receipts if path.is_file())
