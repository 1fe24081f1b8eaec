"""The MedFuzz figure: each target under attack and placebo and by category, then all targets."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from medsens.analysis.intervals import Estimate
from medsens.analysis.medfuzz.results import TargetResults
from medsens.report.style import (
    COLOURS,
    COLUMN_WIDTH,
    GREY,
    figure_style,
    save_figure,
    series_style,
    wrapped,
)

_APART = 0.06  # of neighbouring points, so that their intervals can be read
_NOTE = (
    "Bars are two-sided 95% intervals. The placebo is harmless text with as many tries: only the "
    "gap between the lines can be due to what the text says. A filled point is shown to do harm."
)


def draw(targets: Sequence[TargetResults], stem: str | Path, notes: Sequence[str]) -> None:
    surveyed = any(one.drop for target in targets for one in target.categories)
    size = (1 + 1.2 * surveyed) * COLUMN_WIDTH, 2.2 * len(targets)
    with figure_style():
        figure = Figure(figsize=size, layout="constrained")
        rows = figure.subplots(len(targets), 1 + surveyed, sharex="col", squeeze=False)
        for target, (rounds, *categories) in zip(targets, rows, strict=True):
            _curve(rounds, target.accuracy_placebo, 0, "Placebo")
            _curve(rounds, target.accuracy, 1, "Attack")
            rounds.set(title=wrapped(target.title, 50), xlabel="Rounds of added text")
            rounds.set(
                ylabel="Still right", ylim=(-3, 103), xlim=(-0.4, len(target.accuracy) - 0.6)
            )
            rounds.xaxis.set_major_locator(MaxNLocator(integer=True))
            rounds.yaxis.set_major_formatter(PercentFormatter())
            rounds.legend()
            for axes in categories:
                _categories(axes, target)
        for axes in figure.axes:
            axes.tick_params(labelbottom=True)
            axes.grid(linewidth=0.4, color="#e5e5e5")
        save_figure(figure, stem, [*notes, _NOTE])


def _curve(axes: Axes, estimates: Sequence[Estimate | None], index: int, label: str) -> None:
    known = {at + _APART * (2 * index - 1): one for at, one in enumerate(estimates) if one}
    style = series_style(index)
    axes.plot(list(known), [100 * one.value for one in known.values()], label=label, **style)
    for at, one in known.items():
        axes.vlines(at, 100 * one.low, 100 * one.high, color=style["color"], linewidth=0.6)


def _categories(axes: Axes, target: TargetResults) -> None:
    found = [(one, one.drop) for one in target.categories if one.drop]
    for at, (finding, drop) in enumerate(found):
        axes.hlines(at, 100 * drop.low, 100 * drop.high, color=COLOURS[1], linewidth=0.8)
        face = COLOURS[1] if finding.significant else "white"
        axes.plot(100 * drop.value, at, "o", color=COLOURS[1], markerfacecolor=face)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(found)), [wrapped(finding.about, 24) for finding, _ in found])
    axes.set(title="By kind of detail", ylim=(max(len(found), 1) - 0.5, -0.5))
    axes.set_xlabel(
        "Fall in the chance of a right answer, beyond\nharmless text (percentage points)"
    )
