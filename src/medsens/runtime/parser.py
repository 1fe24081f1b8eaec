"""Installs and loads the spaCy pipeline, which PyPI does not carry."""

import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from medsens.errors import MedsensError
from medsens.runtime.hub import user_cache

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PARSER = "en_core_web_sm"
PARSER_VERSION = "3.8.0"


def find_parser(name: str) -> Path | None:
    """The pipeline's folder: `name` itself, an installed package, or one that we installed."""
    if (Path(name) / "config.cfg").is_file():
        return Path(name)
    if not name.isidentifier():
        return None
    package = importlib.util.find_spec(name)
    root = Path(package.origin).parent if package and package.origin else _folder(name) / name
    return next((config.parent for config in root.glob(f"{name}-*/config.cfg")), None)


def missing_parser_advice(name: str) -> str:
    if name.startswith(("en_core_sci", "en_ner")):
        return (
            f"The scispaCy pipeline {name} is not installed. Take its link from "
            "https://allenai.github.io/scispacy/ and run `pip install --no-deps LINK` (its "
            "dependencies would downgrade spaCy), or set perturb.parser to en_core_web_sm."
        )
    return (
        f"The spaCy pipeline {name} is not installed. Run `python -m spacy download {name}` where "
        "the network allows it, or set perturb.parser to the folder of a pipeline."
    )


def can_install(name: str) -> bool:
    return name in ("en_core_web_sm", "en_core_web_md", "en_core_web_lg")


def ensure_parser(name: str = DEFAULT_PARSER) -> Path:
    """The pipeline's folder, after installing it into the user's cache if need be."""
    if found := find_parser(name):
        return found
    if not can_install(name):
        raise MedsensError(missing_parser_advice(name))
    _folder(name).mkdir(parents=True, exist_ok=True)
    failures = []
    for command in _installers(name):
        # Installing beside the final folder means that a broken download is never found later.
        with TemporaryDirectory(dir=_folder(name)) as scratch:
            done = subprocess.run([*command, f"{scratch}/new"], capture_output=True, text=True)
            config = next(Path(scratch).glob(f"**/{name}/{name}-*/config.cfg"), None)
            if config and done.returncode == 0:
                with suppress(OSError):  # another job was first
                    config.parent.parent.rename(_folder(name) / name)
        if found := find_parser(name):
            return found
        failures.append(f"{Path(command[0]).name}: {done.stderr.strip()[-300:]}")
    raise MedsensError("\n".join([missing_parser_advice(name), "Tried:", *failures]))


@cache
def load_parser(name: str = DEFAULT_PARSER) -> "Language":
    """The shared pipeline. Callers must not add or remove its components."""
    import spacy

    folder = ensure_parser(name)
    try:
        mended = dict(_quoted_booleans(spacy.util.load_config(folder / "config.cfg")))
        nlp = spacy.load(folder, config=mended)
        parses = nlp("The patient has a fever.").has_annotation("DEP")
    except Exception as error:  # each part of a pipeline has errors of its own
        raise MedsensError(
            f"spaCy {spacy.__version__} cannot load the pipeline {name}: "
            f"{' '.join(str(error).split())[:300]}. Install it again, or set perturb.parser to "
            f"{DEFAULT_PARSER}."
        ) from error
    if not parses:
        raise MedsensError(
            f"The pipeline {name} does not parse sentences, so no rule could restructure one. "
            f"Set perturb.parser to one that does, such as {DEFAULT_PARSER}."
        )
    return nlp


def _quoted_booleans(section: dict[str, Any], path: str = "") -> Iterator[tuple[str, bool]]:
    """scispaCy's 0.5.4 pipelines write "False" for false, which spaCy 3.8 refuses."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _quoted_booleans(value, f"{path}{key}.")
        elif isinstance(value, str) and value.strip('"') in ("True", "False"):
            yield path + key, "True" in value


def _folder(name: str) -> Path:
    return user_cache() / "parsers" / name


def _installers(name: str) -> Iterator[list[str]]:
    """Commands that end where the folder to install into is due."""
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    for tool in filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))):
        yield [tool, "create", f"spacy-model-{name}={PARSER_VERSION}", *options, "--prefix"]
    yield [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target"]
