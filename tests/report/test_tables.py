"""The tables and findings of scripted studies."""

import csv
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from synthetic_study import DATASET, make_study, random_study

from medsens.analysis.results import Results
from medsens.report import escape, outputs
from medsens.report.build import write_study_tables
from medsens.report.names import Names
from medsens.report.table import Column, Table
from medsens.report.table_files import write_tables

HOSTILE = r"=1+1 \undefined{x} $^_&#%~ | <b>[a](b) *c* `d` é β 医"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


class Written:
    def __init__(self, study, folder):
        results, names, self.folder = Results(study), Names(study.config, study.dataset), folder
        self.encoder = study.config.scoring.sentence_encoder.split("/")[-1]
        self.tables = write_study_tables(results, names, folder)

    def text(self, name):
        return (self.folder / "tables" / name).read_text(encoding="utf-8")

    def rows(self, name, **wanted):
        rows = csv.DictReader(self.text(f"{name}.csv").splitlines())
        return [row for row in rows if wanted.items() <= row.items()]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    specs = {
        "bert": {"domain": "medical", "label": HOSTILE},
        "tiny": {"domain": "general", "paper_name": "llama3"},
    }
    study = random_study(
        ["always-d", "bert", "tiny"],
        40,
        ["repeat", "lexical", "worst_of_n", "my_own"],
        dataset=DATASET.model_copy(update={"label": f"{HOSTILE} set", "fallback": True}),
        specs=specs,
    )
    questions = [question.model_copy(update={"subject": HOSTILE}) for question in study.questions]
    return Written(replace(study, questions=questions), tmp_path_factory.mktemp("study"))


def test_table4_and_metrics_hold_the_values_worked_out_by_hand(tmp_path):
    answers = {"standard": "A B A ? A", "lexical": "AAB ? CD D? -", "syntactic": "- - - - -"}
    written = Written(make_study("ABCDA", {"m": answers}), tmp_path)
    assert [row["m"] for row in written.rows("table4")] == [
        *("93.40", "64.00", "80.00", "100.00"),
        *("92.67", "56.67", "62.50", "100.00"),
        *"NNNN",
    ]
    lines = (tmp_path / "metrics.csv").read_text().splitlines()
    assert lines[0] == "model,condition,level,metric,value,ci_low,ci_high,n"
    assert "m,standard,,accuracy,60.00,23.07,88.24,5" in lines
    assert not [line for line in lines if "syntactic" in line]
    coverage = written.rows("coverage", family="all")
    assert [(row["selected"], row["questions_unchanged"]) for row in coverage] == [
        ("8", "1"),
        ("0", "5"),
    ]
    same = [row["m, standard on the same questions"] for row in written.rows("table4")]
    assert same[4:] == ["93.00", "60.00", "75.00", "100.00", *"NNNN"]
    assert "| 92.67 (93.00) |" in written.text("table4.md")


@pytest.mark.parametrize(
    "answers", [{"standard": "A", "lexical": "-"}, {"standard": "?", "repeat": "?", "format": "??"}]
)
def test_a_study_with_next_to_nothing_writes_no_empty_table(tmp_path, answers):
    written = Written(make_study("A", {"a": answers, "b": answers}), tmp_path)
    assert not re.search(r"\b(nan|inf|None)\b", str(written.tables))
    assert {path.stem for path in (tmp_path / "tables").iterdir()} == {*written.tables, "replies"}
    assert all(map(written.rows, written.tables)) and "attribution" not in written.tables


def test_a_real_drop_is_stated_with_its_size(tmp_path):
    gold = "ABCD" * 5
    answers = {"standard": " ".join(gold), "lexical": " ".join(gold[1:9] + gold[8:])}
    written = Written(make_study(gold, {"m": answers}), tmp_path)
    assert "| 20 | 40.0% (21.9 to 61.3) |" in written.text("flips.md")
    assert "No question was asked twice" in written.text("flips.md")
    (row,) = written.rows("changes", metric="accuracy")
    assert (row["difference"], row["p"], row["significant"]) == ("-40.00", "0.007812", "yes")


def test_an_encoder_has_no_fir(written):
    assert {row[f"'{HOSTILE}"] for row in written.rows("table4", metric="FIR")} == {"N"}


def test_a_model_that_always_says_d_is_never_stable_without_its_flag(written):
    bands = [
        line
        for path in (written.folder / "tables").glob("*.csv")
        for line in path.read_text(encoding="utf-8").splitlines()
        if "always-d" in line and re.search(r"Stable|(Mild|High) Sensitivity", line)
    ]
    assert any("Very Stable" in line for line in bands)
    assert all("collapses onto D" in line for line in bands)
    for name, table in written.tables.items():
        for row in table["rows"]:
            if "always-d" in row and name in ("stability", "flips", "families", "thresholding"):
                assert "collapses onto D" in row[-1]
    assert re.search("always-d: .*collapses onto D", written.text("table4.md"))


def test_conditions_are_marked_natural_or_adversarial(written):
    kinds = {row["condition"]: row["condition_kind"] for row in written.rows("changes")}
    assert kinds == {
        **{"repeat": "baseline", "lexical": "natural", "all natural": "natural"},
        **{"worst_of_n": "adversarial", "my_own": "natural"},
    }
    assert "Worst of N lexical (adversarial)" in written.text("table4.md")
    assert "noise alone" in written.text("table4.md")


def each_table(written):
    assert len(written.tables) > 15
    return written.tables.items()


def test_a_table_stands_alone(written):
    for name, table in each_table(written):
        check_notes(written, name, table)


def check_notes(written, name, table):
    notes, cells = " ".join(table["notes"]), str([table["columns"], table["rows"]])
    assert f"Question set: {HOSTILE} set. It stands in" in notes
    assert all(row["question_set"] == f"'{HOSTILE} set" for row in written.rows(name))
    assert "USE" not in cells
    for term, sentence in {
        "Family": "A family is",
        " pts": "Points (pts)",
        "Flip": "A flip is",
    }.items():
        assert term not in cells or sentence in notes, (name, term)
    if re.search("Cosine|BERTScore", cells):
        assert "roberta-large" in notes and written.encoder in notes
        assert all(row["sentence_encoder"] == written.encoder for row in written.rows(name))


def test_only_a_matching_model_meets_the_paper_and_under_its_own_name(written):
    assert {row["model"] for row in written.rows("against_paper")} == {"tiny"}
    (row,) = written.rows("against_paper", condition="standard", metric="rr")
    assert (row["measured"], row["published"], row["difference"]) == ("100.00", "99.43", "0.57")
    assert "Llama3" not in written.text("table4.csv")
    assert "lacks: GPT-3.5, ClinicalBERT, BioLlama3 and BioBERT." in written.text("table4.md")


def test_names_stay_text_in_csv_and_markdown(written):
    for name, table in each_table(written):
        check_text(written, name, table)


def check_text(written, name, table):
    for row in csv.reader(written.text(f"{name}.csv").splitlines()):
        assert not [cell for cell in row if re.match(r"[=+@]|-(?![\d.]+$)", cell)]
    tokens = MARKDOWN.parse(written.text(f"{name}.md"))
    inline = [token.children for token in tokens if token.type == "inline"][1:]
    assert {child.type for children in inline for child in children} == {"text"}
    assert ["".join(child.content for child in children) for children in inline] == [
        *(column["label"] for column in table["columns"]),
        *(cell for row in table["rows"] for cell in row),
        *table["notes"],
    ]


@given(st.text(r"\`*_[]()<>&#|~!-+.1 a;:/", min_size=1).filter(str.strip))
def test_any_note_stays_text_in_markdown(text):
    tokens = MARKDOWN.parse(f"- {escape.markdown(text)}")
    (inline,) = [token for token in tokens if token.type == "inline"]
    assert len(tokens) == 7
    assert [(c.type, c.content) for c in inline.children] == [("text", escape.one_line(text))]


def compiled(folder, name):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", name]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    return run.stdout


@needs_latex
def test_table4_compiles_by_itself(written, tmp_path):
    (tmp_path / "table4.tex").write_text(written.text("table4.tex"))
    assert "(1 page" in compiled(tmp_path, "table4.tex")


@needs_latex
def test_every_table_fits_the_page_of_a_plain_document(written, tmp_path):
    for name in written.tables:
        (tmp_path / f"{name}.tex").write_text(written.text(f"{name}.tex"))
    codes = [*range(1, 0x180), *range(0x391, 0x3CA)]
    odd = [{Column("a", "*"): chr(code) * 2 + "x", Column("b", HOSTILE): "[1]"} for code in codes]
    write_tables({"odd": Table(HOSTILE, odd)}, tmp_path)
    body = "".join(rf"\input{{{name}}}\clearpage" for name in [*written.tables, "odd"])
    opening = r"\documentclass{article}\usepackage{graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(rf"{opening}{body}\end{{document}}")
    assert not re.findall("Float too large.*|Overfull.*", compiled(tmp_path, "paper.tex"))


def test_the_manual_names_every_table_figure_and_metric(written):
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")
    terms = {*outputs.TABLES, *outputs.FIGURES, *(r["metric"] for r in written.rows("../metrics"))}
    assert not {term for term in terms if f"`{term}`" not in manual}
