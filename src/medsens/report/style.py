"""One look for all figures: a journal column wide, and legible without colour."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from os.path import commonprefix
from pathlib import Path
from typing import Any

import matplotlib
import seaborn
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from medsens.analysis.intervals import Estimate
from medsens.analysis.results import Results
from medsens.report.escape import one_line
from medsens.report.names import Names

COLUMN_WIDTH = 3.5  # inches
FONT = "DejaVu Sans"  # it comes with matplotlib
GREY = "#555555"
# Okabe and Ito's colours, without the yellow that fades on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
# Each kind of flag's mark, then its meaning.
FLAG_MARKS = {
    "chance": "†not shown to be above chance",
    "collapse": "‡collapses onto one answer",
    "invalid": "§mostly invalid replies",
    "cut_off": "¶cut off before answering",
    "copies": "*copies the example",
}

_SETTINGS: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": 7,
    "axes.titlesize": 7.5,
    "axes.labelsize": 7,
    "xtick.labelsize": 6.5,
    "ytick.labelsize": 6.5,
    "legend.fontsize": 6.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "text.parse_math": False,  # a "$" in a label is a dollar sign
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
# Make and save a `Figure` inside this.
figure_style = partial(matplotlib.rc_context, {**seaborn.axes_style("ticks"), **_SETTINGS})
Drawn = tuple[Figure, list[str]]  # and the notes that go below it
_GLYPHS = frozenset(get_font(findfont(FONT)).get_charmap())


def series_style(index: int) -> dict[str, Any]:
    """Colour, marker and dashes for the model at this index."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


def drawable(text: str) -> str:
    """On one line, with its code in place of a character that the font would draw as a box."""
    return "".join(c if ord(c) in _GLYPHS else f"(U+{ord(c):04X})" for c in one_line(text))


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(drawable(text), width)


def save_figure(figure: Figure, notes: Sequence[str], stem: Path) -> None:
    """Write STEM.png and STEM.pdf, with the notes below, in the same bytes every time."""
    text = wrapped(" ".join(notes), int(figure.get_figwidth() * 23))
    figure.text(0.01, -0.04 / figure.get_figheight(), text, va="top", size=5.8, color=GREY)
    stem.parent.mkdir(parents=True, exist_ok=True)
    trim: dict[str, Any] = {"bbox_inches": "tight", "pad_inches": 0.03}
    figure.savefig(f"{stem}.png", dpi=300, **trim)
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None}, **trim)


def plot_estimates(axes: Axes, points: Mapping[float, Estimate], **style: Any) -> None:
    """A line through these, in percent, with their intervals."""
    lows, highs = ([100 * getattr(one, end) for one in points.values()] for end in ("low", "high"))
    axes.vlines(list(points), lows, highs, color=style["color"], linewidth=0.6, alpha=0.6)
    axes.plot(list(points), [100 * one.value for one in points.values()], clip_on=False, **style)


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
