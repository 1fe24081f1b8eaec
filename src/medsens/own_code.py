"""Loads a user's own code, named as `file.py:name` or `module:name`, and lists its files."""

import ast
import importlib
import runpy
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from medsens.errors import MedsensError

_INSTALLED = Path(sysconfig.get_path("purelib"))


@cache
def load(reference: str, setting: str) -> Any:
    """The function or class. `setting` is the config key that an error names."""
    source, _, name = reference.rpartition(":")
    sys.path += [folder for folder in _homes(source) if folder not in sys.path]
    try:
        if source.endswith(".py"):
            names = runpy.run_path(str(Path(source).expanduser()))
        else:
            names = vars(importlib.import_module(source))
    except Exception as error:  # it is the user's code that runs
        raise MedsensError(f"{setting}: cannot load {source}: {error!r}") from error
    if not callable(names.get(name)):
        raise MedsensError(f"{setting}: {source} has no function or class named {name}.")
    return names[name]


def source_files(reference: str) -> list[Path]:
    """The code's file and those that it imports, found without running any.

    An installed library counts by the file that is imported from it, and is not followed further.
    """
    source = reference.rpartition(":")[0]
    homes = _homes(source)
    own_package = _INSTALLED / source.partition(".")[0]
    is_file = source.endswith(".py")
    waiting = [Path(source).expanduser()] if is_file else list(_module_files(source, homes))
    found: set[Path] = set()
    while waiting:
        path = waiting.pop().resolve()
        if path not in found and path.is_file():
            found.add(path)
            is_library = path.is_relative_to(_INSTALLED) and path.parent != _INSTALLED
            if not is_library or path.is_relative_to(own_package):
                waiting += _imported_by(path, homes)
    return sorted(found)


def _homes(source: str) -> list[str]:
    beside = [Path(source).expanduser().resolve().parent] if source.endswith(".py") else []
    return [str(folder) for folder in (*beside, Path.cwd())]


def _imported_by(path: Path, homes: list[str]) -> Iterator[Path]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):  # `load` says what is wrong
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _module_files(alias.name, homes)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if node.module else alias.name
                if node.level:
                    yield from _files_under(name, [str(path.parents[node.level - 1])])
                else:
                    yield from _module_files(name, homes)


def _module_files(name: str, homes: list[str]) -> Iterator[Path]:
    top = name.partition(".")[0]
    if top in (*sys.stdlib_module_names, "medsens", "__main__", ""):
        return
    # An editable install may be found by a hook of its own, and not along the path.
    spec = find_spec(top)
    origin = Path(spec.origin) if spec and spec.origin else None
    hooked = [str(origin.parents[origin.name == "__init__.py"])] if origin else []
    yield from _files_under(name, [*hooked, *sys.path, *homes])


def _files_under(name: str, folders: list[str]) -> Iterator[Path]:
    """The file of each package on the way to the module, and the module's."""
    for part in name.split("."):
        if not (spec := PathFinder.find_spec(part, folders)):
            return
        if spec.origin:
            yield Path(spec.origin)
        folders = [str(Path(folder, part)) for folder in folders if Path(folder, part).is_dir()]
