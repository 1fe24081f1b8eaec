"""What the study's figures share."""

from collections.abc import Iterable, Sequence
from os.path import commonprefix
from typing import NamedTuple

from matplotlib.figure import Figure

from medsens.analysis.results import Results
from medsens.report.names import Names
from medsens.report.style import drawable

# Each kind of flag's mark, then its meaning.
FLAG_MARKS = {
    "chance": "†not shown to be above chance",
    "collapse": "‡collapses onto one answer",
    "invalid": "§mostly invalid replies",
    "cut_off": "¶cut off before answering",
    "copies": "*copies the example",
}


class Drawn(NamedTuple):
    figure: Figure
    notes: list[str]


def shortened(text: str, length: int, among: Iterable[str] = ()) -> str:
    """Cut in the middle; or at the start, where the middle tells it from a text `among` these."""
    text = drawable(text)
    short = _cut(text, length)
    twins = {other for other in map(drawable, among) if _cut(other, length) == short} - {text}
    if not twins:
        return short
    start = len(commonprefix([text, *twins])) - length // 4
    return shortened(f"…{text[start:]}", length, [f"…{twin[start:]}" for twin in twins])


def _cut(text: str, length: int) -> str:
    half = (length - 1) // 2
    return text if len(text) <= length else f"{text[:half]}…{text[-half:]}"


def flagged_title(
    results: Results, names: Names, model: str, conditions: Sequence[str], length: int = 46
) -> str:
    marks = "".join(FLAG_MARKS[kind][0] for kind in _flag_kinds(results, [model], conditions))
    titles = [names.model(other).label for other in names.config.tested_models]
    return f"{shortened(names.model(model).label, length, titles)} {marks}".strip()


def flags_note(results: Results, models: Sequence[str], conditions: Sequence[str]) -> list[str]:
    meanings = [FLAG_MARKS[kind] for kind in _flag_kinds(results, models, conditions)]
    return ["; ".join(meanings) + "."] if meanings else []


def _flag_kinds(results: Results, models: Sequence[str], conditions: Sequence[str]) -> list[str]:
    found = {
        flag.kind
        for model in models
        for condition in ("standard", *conditions)
        for flag in results.flags[model, condition]
    }
    return [kind for kind in FLAG_MARKS if kind in found]
