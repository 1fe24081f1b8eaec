"""Accuracy against coverage when a model abstains unless its answers agree."""

from medsens.analysis.results import Results
from medsens.report.figures.common import Drawn, flags_note, model_figure, model_style
from medsens.report.names import Names
from medsens.report.style import plot_estimates
from medsens.report.words import counted


def thresholding(results: Results, names: Names) -> Drawn | None:
    curves = {
        model: answering
        for model, points in results.operating_points.items()
        if (answering := [(point.coverage, point.accuracy) for point in points if point.accuracy])
    }
    if not curves:
        return None
    figure = model_figure(results, names, list(curves), [], height=2.4)
    axes = figure.subplots()
    for model, curve in curves.items():
        points = {100 * coverage.value: accuracy for coverage, accuracy in curve}
        plot_estimates(axes, points, **model_style(names, model))
    axes.set(xlim=(0, 102), ylim=(0, 100))
    axes.set(xlabel="Questions answered (%)", ylabel="Accuracy when answering (%)")
    axes.grid(linewidth=0.4, color="#e5e5e5")
    questions = counted(next(iter(curves.values()))[0][0].n, "question")
    silent = [model for model in names.config.models if model not in curves]
    notes = [
        names.question_set,
        "From right to left, a model answers only if 0, 25, 50, 75 or 100% of the natural "
        f"variants repeat its standard answer. {questions}; bars are 95% intervals.",
        *([f"No valid answer from {names.titles(silent)}."] if silent else []),
        *flags_note(results, list(curves), []),
    ]
    return Drawn(figure, notes)
