"""Figure 4: similarity to the ground truth over the lexical levels."""

from matplotlib.figure import Figure

from medsens.analysis.results import Results
from medsens.perturb.levels import LEVELS
from medsens.report.names import Names
from medsens.report.style import (
    COLUMN_WIDTH,
    Drawn,
    flagged_title,
    flags_note,
    plot_estimates,
    series_style,
    wrapped,
)
from medsens.report.tables.sensitivity import short_stems_note
from medsens.report.words import span

METRICS = ("use", "bertscore", "accuracy")
LEGEND_ROW = 0.14  # inches
DODGE = 0.45  # of a level, shared out so that the models' intervals stand side by side


def levels(results: Results, names: Names) -> Drawn | None:
    curves = {model: curve for model, curve in results.levels.items() if curve}
    points = [level.metrics for curve in curves.values() for level in curve]
    metrics = [metric for metric in METRICS if points and all(metric in one for one in points)]
    if not metrics:
        return None
    height = 0.8 + 1.1 * len(metrics) + LEGEND_ROW * len(curves)
    figure = Figure(figsize=(COLUMN_WIDTH, height), layout="constrained")
    panels = figure.subplots(len(metrics), sharex=True, squeeze=False).ravel()
    for axes, metric in zip(panels, metrics, strict=True):
        for index, curve in enumerate(curves.values()):
            shift = DODGE * ((index + 0.5) / len(curves) - 0.5)
            found = {level.level + shift: level.metrics[metric] for level in curve}
            plot_estimates(axes, found, **series_style(index))
        title = names.metric(metric).label + " to the key" * (metric != "accuracy")
        axes.set_title(wrapped(title, 58), loc="left", size=7, pad=3)
        axes.set_ylabel("Percent")
        axes.grid(axis="y", linewidth=0.4, color="#e5e5e5")
    first = next(iter(curves.values()))
    edits = {level.level: f"{level.edits.mean():.1f}" for level in first}
    ticks = range(LEVELS + 1)
    panels[-1].set_xticks(ticks, [f"{level}\n{edits.get(level, '')}" for level in ticks])
    panels[-1].set_xlabel("Lexical level, and below it the mean edits made")
    panels[-1].set(ylim=(-3, 103), yticks=range(0, 101, 25))
    figure.align_ylabels()
    labels = [flagged_title(results, names, model, "levels") for model in curves]
    figure.legend(panels[0].lines, labels, loc="outside upper center")
    notes = [
        names.question_set,
        f"Means of {span([one['rr'].n for one in points])} questions a level, with 95% intervals.",
        *short_stems_note(results),
        *flags_note(results, list(curves), ["levels"]),
    ]
    return figure, notes
