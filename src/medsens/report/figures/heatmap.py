"""Figure 3: models by condition and metric, measured and published."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import seaborn
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from medsens.analysis.results import Results
from medsens.conditions import PAPER_CONDITIONS
from medsens.report.names import Names
from medsens.report.published import HEATMAP_METRICS, PAPER, Published
from medsens.report.style import COLUMN_WIDTH, GREY, Drawn, flagged_title, flags_note, shortened
from medsens.report.table import NOT_APPLICABLE, percent
from medsens.report.words import METRICS, explained

HEADINGS = {"bertscore": "BERT\nScore", "accuracy": "Accu-\nracy"}
# Inches. Rows are placed by hand so that they keep one height, however many there are.
ROW, HEADING, LABELS, BAR = 0.2, 0.3, 1.62, 0.36
LABEL_LENGTH = 28
TYPES = {"general": "general", "medical": "medical", "unknown": "type unknown"}


class _Row(NamedTuple):
    model: str
    origin: str
    values: dict[str, float]
    standard: dict[str, float] = {}  # on the same questions


def heatmap(results: Results, names: Names, published: Sequence[Published]) -> Drawn | None:
    conditions = [name for name in PAPER_CONDITIONS if name in names.conditions]
    panels = {c: [*_measured(results, names, c), *_published(published, c)] for c in conditions}
    values = [row.values for rows in panels.values() for row in rows]
    metrics = [metric for metric in HEATMAP_METRICS if any(metric in one for one in values)]
    if not metrics or not (conditions[1:] or names.config.report.cited):
        return None
    height = sum(HEADING + ROW * len(rows) for rows in panels.values()) + BAR
    figure = Figure(figsize=(COLUMN_WIDTH, height))
    left, top = LABELS / COLUMN_WIDTH, height
    bar = figure.add_axes((left + 0.02, (BAR - 0.13) / height, 0.94 - left, 0.06 / height))
    for condition, rows in panels.items():
        top -= HEADING
        title = names.condition(condition).label
        figure.text(0.01, (top + 0.04) / height, title, weight="bold")
        top -= ROW * len(rows)
        axes = figure.add_axes((left, top / height, 1 - left, ROW * len(rows) / height))
        _panel(axes, rows, metrics, bar)
        axes.axhline(len(names.config.models), color="black", linewidth=0.9)
    bar.tick_params(labelsize=6, length=2, pad=1)
    bar.set_xlabel("Percent", size=6, labelpad=1)
    optional = {
        names.encoders: names.config.scoring.similarity,
        "In brackets: the value for the same questions as written.": len(conditions) > 1,
        "Rows below the line were published, with their studies' own scorers and samples; the "
        f"cosine of {PAPER} is USE.": bool(published),
        "N: not reported, or does not apply.": any(set(metrics) - set(one) for one in values),
    }
    notes = [
        names.question_set,
        "Each cell is its column's metric for its row's model, in percent; n counts questions.",
        *explained(METRICS[metric] for metric in metrics),
        *(note for note, applies in optional.items() if applies),
        *flags_note(results, names.config.models, conditions),
    ]
    return figure, notes


def _measured(results: Results, names: Names, condition: str) -> Iterator[_Row]:
    for model in names.config.models:
        metrics = results.metrics[model, condition]
        same = results.same_questions[model, condition] if condition != "standard" else {}
        domain = TYPES[names.config.spec(model).domain]
        yield _Row(
            flagged_title(results, names, model, condition, LABEL_LENGTH),
            f"{domain}; this study, n = {metrics['rr'].n if metrics else 0}",
            {metric: found.value for metric, found in metrics.items()},
            {metric: same[metric].value for metric in same.keys() & metrics.keys()},
        )


def _published(published: Sequence[Published], condition: str) -> list[_Row]:
    rows: dict[tuple[str, ...], _Row] = {}
    labels = {value: f"{value.model} ({value.dataset})" for value in published}
    studies = {value.study for value in published}
    for value in (value for value in published if value.condition == condition):
        label = shortened(labels[value], LABEL_LENGTH + 2, set(labels.values()))
        origin = f"{TYPES[value.domain]}; published, {shortened(value.study, 18, studies)}"
        rows.setdefault(value[:3], _Row(label, origin, {})).values[value.metric] = value.value
    return list(rows.values())


def _panel(axes: Axes, rows: list[_Row], metrics: list[str], bar: Axes) -> None:
    values = np.array([[row.values.get(m, np.nan) for m in metrics] for row in rows])
    axes.set_facecolor("#f2f2f2")
    seaborn.heatmap(
        100 * values,
        ax=axes,
        cmap="viridis",
        vmin=0,
        vmax=100,
        linewidths=0.5,
        xticklabels=False,
        yticklabels=False,
        cbar_ax=bar,
        cbar_kws={"orientation": "horizontal"},
    )
    for (y, x), value in np.ndenumerate(values):
        text = NOT_APPLICABLE if np.isnan(value) else percent(value)
        colour = GREY if np.isnan(value) else "black" if value > 0.5 else "white"
        write = partial(axes.text, x + 0.5, ha="center", va="center", color=colour)
        if (standard := rows[y].standard.get(metrics[x])) is None:
            write(y + 0.53, text, size=6.2)
        else:
            write(y + 0.32, text, size=6.2)
            write(y + 0.77, f"({percent(standard)})", size=4.8)
    for x, metric in enumerate(metrics):
        heading = HEADINGS.get(metric, METRICS[metric])
        axes.text(x + 0.5, -0.15, heading, ha="center", va="bottom", size=6, linespacing=1)
    for y, row in enumerate(rows):
        axes.text(-0.12, y + 0.48, row.model, ha="right", size=6.2)
        axes.text(-0.12, y + 0.9, row.origin, ha="right", size=5.4, color=GREY)
