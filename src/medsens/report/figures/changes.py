"""Each condition's change in accuracy and its flip rate, beside the noise floor."""

from typing import Any

from matplotlib.axes import Axes

from medsens.analysis.comparisons import Key
from medsens.analysis.intervals import Estimate
from medsens.analysis.results import Results
from medsens.report.figures.common import Drawn, flags_note, model_figure, model_style
from medsens.report.names import Names
from medsens.report.style import GREY, wrapped
from medsens.report.words import span


def changes(results: Results, names: Names) -> Drawn | None:
    models = names.config.models
    sizes = {
        name: [found["rr"].n for model in models if (found := results.metrics[model, name])]
        for name in list(names.conditions)[1:]
    }
    conditions = [name for name in sizes if sizes[name]]
    if not conditions:
        return None
    row_height = max(0.48, 0.09 * len(models) + 0.1)
    figure = model_figure(results, names, models, [], height=0.55 + row_height * len(conditions))
    has_key = any(key.metric == "accuracy" for key in results.condition_tests)
    panels = figure.subplots(1, 1 + has_key, sharey=True, squeeze=False).ravel()
    accuracy, flips = panels[0], panels[-1]
    for row, condition in enumerate(conditions):
        for index, model in enumerate(models):
            place = row + 0.8 * ((index + 0.5) / len(models) - 0.5)
            style = model_style(names, model)
            if test := results.condition_tests.get(Key(model, condition, "accuracy")):
                _mark(accuracy, place, test.paired.change, style)
            if flipped := results.metrics[model, condition].get("valid_flip_rate"):
                _mark(flips, place, flipped, style)
        for axes in panels if row % 2 == 0 else ():
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", linewidth=0, zorder=0)
    labels = [f"{wrapped(names.plain(name), 21)}\nn = {span(sizes[name])}" for name in conditions]
    accuracy.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    accuracy.set_yticks(range(len(conditions)), labels, size=6.2)
    accuracy.set(
        ylim=(len(conditions) - 0.5, -0.5), xlabel="Change in accuracy\n(percentage points)"
    )
    flips.set(xlabel="Changed to another\nanswer (%)")
    flips.set_xlim(left=0)
    for axes in panels:
        axes.tick_params(axis="y", length=0)
    notes = [
        names.question_set,
        "Against the same n questions as written; bars are 95% intervals, uncorrected.",
        *names.condition_notes(list(filter(names.keeps_worst, conditions))),
        *flags_note(results, models, []),
    ]
    return Drawn(figure, notes)


def _mark(axes: Axes, place: float, found: Estimate, style: dict[str, Any]) -> None:
    axes.hlines(place, 100 * found.low, 100 * found.high, color=style["color"], linewidth=0.8)
    axes.plot(100 * found.value, place, clip_on=False, **style)
