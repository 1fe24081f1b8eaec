"""Finds a checkpoint on disk, and downloads it only when it is not there."""

import contextlib
import errno
import hashlib
import json
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from platformdirs import user_cache_path
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from medsens.errors import MedsensError

# In order of preference. Only the first format that a folder has is fetched.
_WEIGHT_FORMATS = (
    r"model((\.safetensors)?-\d+-of-\d+)?\.safetensors(\.index\.json)?",
    r"pytorch_model(-\d+-of-\d+)?\.bin(\.index\.json)?",
)
_ENTRY_FILES = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)
_SAVED_MODEL = ("saved_model.pb", "variables/*", "assets/*")  # TensorFlow's
_VOCABULARIES = ("tokenizer.json", "vocab*", "*.model", "*.tiktoken")
_SETTINGS = (
    *("config.json", "generation_config.json", "chat_template.*", "merges.txt", "bpe.codes"),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("modules.json", "sentence_*_config.json", "config_sentence_transformers.json"),
    "sparse_weight.pt",  # BioSyn's learned weight
)
_MODEL_CODE = ("modeling*.py", "configuration*.py", "tokenization*.py")
_REMEMBER_DIGEST_FROM = 20_000_000  # bytes


def user_cache() -> Path:
    """Where downloads and indexes that all studies share are kept."""
    return Path(os.environ.get("MEDSENS_HOME") or user_cache_path("medsens"))


def find(name: str, revision: str | None = None) -> Path | None:
    """The checkpoint's folder if all of it is on disk. This never uses the network."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    try:
        wanted = needed_files(f.path for f in get_cached_repo_tree(name, revision=revision))
    except Exception:  # other tools fill the cache without a listing
        wanted = []
    try:
        snapshot = snapshot_download(
            name, revision=revision, allow_patterns=wanted, local_files_only=True
        )
    except errors.HFValidationError:
        raise MedsensError(
            f"'{name}' is neither a folder (looked for {folder.absolute()}) nor a Hub id such as "
            "google/flan-t5-base. Correct the path or the id."
        ) from None
    except OSError:
        return None
    return Path(snapshot) if _is_whole(Path(snapshot)) else None


def locate(name: str, revision: str | None = None) -> Path:
    """The folder of a checkpoint. A cached one is kept, even if the Hub has a newer one."""
    if folder := find(name, revision):
        return folder
    try:
        snapshot = _fetch(name, revision)
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise MedsensError(explain_failure(error, name, revision)) from error
    if not _is_whole(snapshot):
        raise MedsensError(
            f"{name} is not a whole transformers checkpoint: it needs config.json, a tokenizer, "
            "and weights as model.safetensors or pytorch_model.bin. Serve a GGUF model through "
            "Ollama, and merge an adapter into its base model first."
        )
    return snapshot


def _answer_behind(error: BaseException | None) -> Any:
    """The Hub's response. The client may wrap it in an error that speaks of the connection."""
    while error and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def _may_pass(error: BaseException) -> bool:
    """A mirror can answer 404 once for what it is still fetching itself."""
    answer = _answer_behind(error)
    if answer is None or answer.headers.get("X-Error-Code") in ("RepoNotFound", "RevisionNotFound"):
        return False
    return answer.status_code in (404, 408, 429) or answer.status_code >= 500


@retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_attempt(4),
    wait=wait_exponential(),
    reraise=True,
)
def _fetch(name: str, revision: str | None) -> Path:
    from huggingface_hub import HfApi, snapshot_download

    wanted = needed_files(HfApi().list_repo_files(name, revision=revision))
    snapshot = Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    if others := sorted(set(weight_files(snapshot)) - set(wanted)):  # only the index names them
        snapshot_download(name, revision=revision, allow_patterns=others)
    return snapshot


def revision_of(name: str, revision: str | None = None) -> str:
    """The Hub commit, or for a local folder a digest of the files that a model is loaded from."""
    folder = locate(name, revision)
    if not Path(name).expanduser().is_dir():
        return folder.name
    digests = {file: _file_digest(folder / file) for file in files_in(folder)}
    return "sha256:" + hashlib.sha256(json.dumps(digests).encode()).hexdigest()


def files_in(folder: Path) -> list[str]:
    """The files of a checkpoint's folder that loading reads."""
    present = {p.relative_to(folder).as_posix() for g in ("*", "*/*") for p in folder.glob(g)}
    saved_model = _matching(sorted(present), _SAVED_MODEL)
    weights = [name for name in weight_files(folder) if (folder / name).is_file()]
    return sorted({*needed_files(present), *weights, *saved_model})


def weight_files(folder: Path) -> list[str]:
    """The files that transformers takes the weights from, whatever they are called."""
    stated = _read_json(folder / "config.json").get("transformers_weights")
    for name in [stated] if stated else _ENTRY_FILES:
        if (folder / name).is_file():
            listed = _read_json(folder / name).get("weight_map", {}) if ".index" in name else {}
            return sorted(set(listed.values())) or [name]
    return []


def weight_bytes(folder: Path) -> int:
    return sum((folder / name).stat().st_size for name in weight_files(folder))


def needed_files(paths: Iterable[str]) -> list[str]:
    """Of a repository's files, those that loading reads: no ONNX, TensorFlow or second copy."""
    folders: dict[PurePosixPath, list[str]] = {}
    for path in map(PurePosixPath, paths):
        if re.fullmatch(r"\.|\d+_\w+", str(path.parent)):  # 1_Pooling, in sentence-transformers
            folders.setdefault(path.parent, []).append(path.name)
    needed = []
    for folder, names in folders.items():
        code = ("*.py",) if _matching(names, _MODEL_CODE) else ()
        chosen = _weights(names) + _matching(names, _VOCABULARIES + _SETTINGS + code)
        needed += [str(folder / name) for name in chosen]
    return sorted(needed)


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]


def _weights(names: list[str]) -> list[str]:
    for pattern in _WEIGHT_FORMATS:
        if found := [name for name in names if re.fullmatch(pattern, name)]:
            return found
    return []


def _is_whole(snapshot: Path) -> bool:
    files = [path for path in snapshot.rglob("*") if path.is_file()]
    configs = (path.parent for path in files if path.name == "config.json")
    weights = [folder / name for folder in configs for name in weight_files(folder)]
    has_vocabulary = _matching([path.name for path in files], _VOCABULARIES)
    return bool(weights and has_vocabulary) and all(path.is_file() for path in weights)


def _read_json(path: Path) -> dict:
    """Empty for a missing or damaged file, which loading reports."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _file_digest(path: Path) -> str:
    """Weights are read in full once; their digest is remembered until the file is touched."""
    stat = path.stat()
    stamp = f"{path.resolve()} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    note = user_cache() / "digests-v1" / hashlib.sha256(os.fsencode(stamp)).hexdigest()
    with contextlib.suppress(OSError):
        if re.fullmatch(b"[0-9a-f]{64}", known := note.read_bytes()):
            return known.decode()
    with open(path, "rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if stat.st_size >= _REMEMBER_DIGEST_FROM:
        with contextlib.suppress(OSError):  # a read-only home only costs time
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(digest)
    return digest


def explain_failure(error: Exception, name: str, revision: str | None) -> str:
    """The cause of a failed request to the Hub, and the remedy."""
    from huggingface_hub import errors

    answer = _answer_behind(error)
    status = getattr(answer, "status_code", None)
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{name} is gated. Accept its licence at https://huggingface.co/{name}, then run "
            "`hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{name} has no revision '{revision}'. Give a branch, a tag or a commit that exists."
    if status and status not in (401, 403) and "/resolve/" in answer.url.path:
        file = answer.url.path.partition("/resolve/")[2].partition("/")[2]
        return (
            f"{name} is not fully in the Hugging Face cache: the Hub lists its {file}, but answers "
            f"HTTP {status} for it. The fault is the server's, so run again later; what has "
            "arrived is kept."
        )
    if isinstance(error, errors.RepositoryNotFoundError) or status in (401, 403, 404):
        return (
            f"There is no folder {name}, and the Hugging Face Hub does not offer a model of that "
            f"name (HTTP {status}). Check the spelling; for a private or gated model, get access "
            "and then run `hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return f"{name} could not be saved: {error}. Set HF_HOME to a writable folder with room."
    offline = isinstance(error, errors.OfflineModeIsEnabled)
    failure = f"HTTP {status}" if status else type(error).__name__
    cause = "HF_HUB_OFFLINE is set" if offline else f"the download failed ({failure})"
    return (
        f"{name} is not fully in the Hugging Face cache, and {cause}. Run again with a network "
        "connection (on a cluster: from the login node, with HF_HOME on a shared disk), or give "
        "the path of a folder that holds the model."
    )
