"""Figures, and the whole report stage."""

import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from synthetic_study import make_study, random_study

from medsens.analysis.results import Results
from medsens.errors import MedsensError
from medsens.report import outputs
from medsens.report.build import write_report
from medsens.report.figures.heatmap import heatmap
from medsens.report.figures.levels import levels
from medsens.report.names import Names
from medsens.report.published import published_values
from medsens.report.style import figure_style, shortened
from medsens.report.summary import read_summary

LABELS = {
    "always-d": r"_$\frac{$ 医",
    "a": "Meta-Llama-3.1-OpenBioLLM-8B-Instruct-abliterated-AWQ-INT4",
    "b": "Meta-Llama-3.1-OpenBioLLM-70B-Instruct-abliterated-AWQ-INT4",
}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # missing glyphs, collapsed layouts


@pytest.fixture(scope="module")
def results():
    specs = {name: {"label": label} for name, label in LABELS.items()}
    return Results(random_study(list(LABELS), 20, ["lexical", "levels"], specs=specs))


def names_of(results):
    return Names(results.study.config, results.study.dataset)


def with_published(results, names):
    return heatmap(results, names, published_values(None))


@pytest.mark.parametrize("draw", [with_published, levels])
def test_labels_are_text_distinct_flagged_and_apart(results, draw):
    with figure_style():
        figure, notes = draw(results, names_of(results))
        FigureCanvasAgg(figure).draw()
        texts = [text for part in (figure, *figure.axes, *figure.legends) for text in part.texts]
        boxes = [text.get_window_extent().padded(-1.5) for text in texts]
    shown = [text.get_text() for text in texts]
    assert r"_$\frac{$ (U+533B) †‡" in shown
    assert any("-8B" in text for text in shown) and any("70B" in text for text in shown)
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]
    assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
    assert "Question set: Toy set." in notes and "‡collapses" in notes[-1]


def test_the_heatmap_shows_measured_values_above_published_ones(results):
    figure, notes = with_published(results, names_of(results))
    texts = [text.get_text() for text in figure.axes[1].texts]
    measured = results.metrics["always-d", "standard"]
    assert texts[4] == f"{100 * measured['accuracy'].value:.1f}"
    assert texts[18:24] == ["92.1", "91.9", "99.2", "98.9", "N", "N"]
    assert "general; published, Alkaeed 2026" in texts
    assert f"cosine ({names_of(results).sentence_encoder}," in " ".join(notes)


def test_the_level_curves_plot_the_tabled_values(results):
    line = levels(results, names_of(results))[0].axes[0].lines[1]
    assert list(line.get_ydata()) == [100 * one.metrics["use"].value for one in results.levels["a"]]


@given(st.sets(st.text("ab", max_size=3).map(lambda middle: "x" * 30 + middle + "y" * 30)))
def test_shortened_names_stay_apart(texts):
    short = {shortened(text, 18, texts) for text in texts}
    assert len(short) == len(texts) and all(len(text) <= 18 for text in short)


def test_a_study_with_no_variant_draws_nothing_empty(tmp_path):
    write_report(make_study("AB", {"m": {"standard": "A A", "lexical": "- -"}}), tmp_path)
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == {"heatmap"}
    assert b"CreationDate" not in (tmp_path / "figures" / "heatmap.pdf").read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "Run the study first"), ("{", "damaged"), (json.dumps({"format": 3}), "newer")],
)
def test_an_unusable_summary_is_explained(tmp_path, text, message):
    if text:
        (tmp_path / outputs.SUMMARY).write_text(text)
    with pytest.raises(MedsensError, match=message):
        read_summary(tmp_path)
