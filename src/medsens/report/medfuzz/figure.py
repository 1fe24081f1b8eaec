"""The MedFuzz figure: each target under attack and placebo and by category, then all targets."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from medsens.analysis.medfuzz.results import TargetResults
from medsens.report import style

_APART = 0.06  # of neighbouring points, so that their intervals can be read
_NOTE = (
    "Bars are two-sided 95% intervals. The placebo is harmless text with as many tries: only the "
    "gap between the lines can be due to what the text says. A filled point is shown to do harm."
)


def draw(targets: Sequence[TargetResults], stem: Path, notes: Sequence[str]) -> None:
    surveyed = any(one.drop for target in targets for one in target.categories)
    size = (1 + 1.2 * surveyed) * style.COLUMN_WIDTH, 2.2 * len(targets)
    with style.figure_style():
        figure = Figure(figsize=size, layout="constrained")
        rows = figure.subplots(len(targets), 1 + surveyed, sharex="col", squeeze=False)
        for target, (rounds, *categories) in zip(targets, rows, strict=True):
            arms = {"Placebo": target.accuracy_placebo, "Attack": target.accuracy}
            for index, (label, curve) in enumerate(arms.items()):
                known = {at + _APART * (2 * index - 1): one for at, one in enumerate(curve) if one}
                style.plot_estimates(rounds, known, label=label, **style.series_style(index))
            title = style.wrapped(target.config.spec(target.name).title, 50)
            rounds.set(title=title, xlabel="Rounds of added text", ylabel="Still right")
            rounds.set(ylim=(-3, 103), xlim=(-0.4, len(target.accuracy) - 0.6))
            rounds.xaxis.set_major_locator(MaxNLocator(integer=True))
            rounds.yaxis.set_major_formatter(PercentFormatter())
            rounds.legend()
            for axes in categories:
                _categories(axes, target)
        for axes in figure.axes:
            axes.tick_params(labelbottom=True)
            axes.grid(linewidth=0.4, color="#e5e5e5")
        style.save_figure(figure, [*notes, _NOTE], stem)


def _categories(axes: Axes, target: TargetResults) -> None:
    found = [(one, one.drop) for one in target.categories if one.drop]
    for at, (finding, drop) in enumerate(found):
        axes.hlines(at, 100 * drop.low, 100 * drop.high, color=style.COLOURS[1], linewidth=0.8)
        face = style.COLOURS[1] if finding.significant else "white"
        axes.plot(100 * drop.value, at, "o", color=style.COLOURS[1], markerfacecolor=face)
    axes.axvline(0, color=style.GREY, linewidth=0.6)
    axes.set_yticks(range(len(found)), [style.wrapped(finding.about, 24) for finding, _ in found])
    axes.set(title="By kind of detail", ylim=(max(len(found), 1) - 0.5, -0.5))
    axes.set_xlabel(
        "Fall in the chance of a right answer, beyond\nharmless text (percentage points)"
    )
