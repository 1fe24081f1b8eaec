"""What a study takes from replies and wordings that exist already."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from medsens.config.base import Settings
from medsens.errors import MedsensError
from medsens.files.text import read_text

# The defaults of a study whose wordings are complete: all their questions, and none made anew.
_COMPLETE = {"questions": "all", "perturb": {"conditions": []}}
_SHIPPED = {"curves": {"models": []}, "scoring": {"similarity": False}}
_SETS_WITH_WORDINGS = ("clinic",)


def _kind(stored: Any) -> Any:
    """Older manifests say only whether the right answer changes."""
    return {True: "responsive", False: ""}.get(stored, stored)


class Supplied(Settings):
    """What the user's replies and wordings hold. It is filled in when a study is planned."""

    models: tuple[str, ...] = ()
    conditions: dict[str, Annotated[str, BeforeValidator(_kind)]] = {}  # each kind, if it is given
    frozen: bool = False  # `wordings` is a frozen set, which decides the sample too
    built_in: tuple[str, ...] = ()  # the frozen conditions that medsens made, the levels included


def is_frozen(path: str | Path) -> bool:
    with suppress(MedsensError):  # a workbook, or a fault that reading its rows will name
        return re.search(r'"frozen"\s*:\s*"?\d', read_text(Path(path).expanduser())) is not None
    return False


def wording_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that change with the user's `dataset` and `wordings`."""
    dataset, wordings = given.get("dataset"), given.get("wordings")
    if dataset in _SETS_WITH_WORDINGS:
        return _COMPLETE | _SHIPPED | {"wordings": dataset}
    return _COMPLETE if wordings and is_frozen(str(wordings)) else {}
