"""Models by conditions: each effect with its bounds, against its margin."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from medsens.analysis.verdict_row import Judgement, VerdictRow, weakest
from medsens.report.headline import row_label
from medsens.report.names import Names
from medsens.report.style import GREY, Drawn, shortened, wrapped
from medsens.report.summary import is_telling

LOOKS = {"fragile": ("#C43E00", "D"), "robust": ("#0072B2", "o"), "inconclusive": ("#6B7480", "s")}
PANELS_IN_A_ROW = 4
ROW, PANEL, LABELS, AROUND = 0.19, 1.45, 2.8, 0.6  # inches
LEAST = -10  # points; an improvement runs off the axis here


def axis_end(rows: list[VerdictRow]) -> int:
    """A round number of points that holds every effect, bound and margin."""
    most = max(
        (end or 0 for row in rows for end in (row.ci_high, row.effect, row.margin)), default=0
    )
    return next((end for end in (10, 20, 40, 60, 80) if 100 * most <= end), 100)


def effects_figure(judgement: Judgement, names: Names) -> Drawn | None:
    """A line for each condition, and for each family or group in which a weakness lies."""
    models = judgement.models
    cells = {
        (m.name, row_label(row, names)): row for m in models for row in m.rows if is_telling(row)
    }
    own = [(model, row) for model in models for row in model.rows if row.is_own]
    order = list(dict.fromkeys(row.condition for _, row in own))
    shown = [row for _, row in own] + [weakest(row, model.rows) for model, row in own]
    shown.sort(key=lambda row: order.index(row.condition))
    lines = list(dict.fromkeys(row_label(row, names) for row in shown))
    if all(row.effect is None for row in shown):
        return None
    across = min(len(models), PANELS_IN_A_ROW)
    down = math.ceil(len(models) / across)
    size = LABELS + PANEL * max(across, 1.4), down * (ROW * len(lines) + AROUND) + 0.3
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    titles = [names.model(model.name).label for model in models]
    for axes, model, title in zip(panels, models, titles, strict=False):
        axes.set_title(wrapped(shortened(title, 44, titles), 24), size=7, pad=3)
        axes.set(xlim=(LEAST, axis_end(shown)), ylim=(len(lines) - 0.5, -0.5))
        axes.set_xlabel("Effect, per 100 answers")
        axes.axvline(0, color=GREY, linewidth=0.5)
        axes.set_yticks(range(len(lines)), [shortened(line, 60, lines) for line in lines])
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        for place, line in enumerate(lines):
            if row := cells.get((model.name, line)):
                _mark(axes, place, row)
    for spare in panels[len(models) :]:
        spare.set_visible(False)
    handles = [Line2D([], [], color=colour, marker=marker) for colour, marker in LOOKS.values()]
    handles.append(Line2D([], [], color="#DCE9F4", linewidth=7))
    figure.legend(handles, [*LOOKS, "acceptable"], loc="outside upper center", ncols=4)
    note = (
        "Each line shows the effect that decides it, with one-sided 95% bounds: the answers in 100 "
        "that turn wrong or dangerous, or that change or fail to. More is worse."
    )
    return figure, [names.question_set, note]


def _mark(axes: Axes, place: int, row: VerdictRow) -> None:
    if row.effect is None:
        axes.text(1, place, "not measured", va="center", size=5.8, color=GREY)
        return
    colour, marker = LOOKS[row.verdict]
    axes.barh(place, 100 * row.margin - LEAST, 0.8, LEAST, color="#DCE9F4", linewidth=0, zorder=0)
    if row.ci_low is not None and row.ci_high is not None:
        axes.hlines(place, 100 * row.ci_low, 100 * row.ci_high, color=colour, linewidth=1.1)
    axes.plot(max(100 * row.effect, LEAST), place, color=colour, marker=marker, clip_on=False)
