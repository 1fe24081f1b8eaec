"""What the study's figures share."""

from collections.abc import Iterable, Sequence
from itertools import product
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


def flagged_title(results: Results, names: Names, model: str, under: str, length: int = 46) -> str:
    marks = "".join(meaning[0] for meaning in _flagged(results, [model], [under]))
    titles = [names.model(other).label for other in names.config.tested_models]
    return f"{shortened(names.model(model).label, length, titles)} {marks}".strip()


def flags_note(results: Results, models: Sequence[str], conditions: Sequence[str]) -> list[str]:
    return ["; ".join(found) + "."] if (found := _flagged(results, models, conditions)) else []


def _flagged(results: Results, models: Sequence[str], conditions: Sequence[str]) -> list[str]:
    cells = product(models, ("standard", *conditions))
    kinds = {flag.kind for cell in cells for flag in results.flags[cell]}
    return [meaning for kind, meaning in FLAG_MARKS.items() if kind in kinds]
