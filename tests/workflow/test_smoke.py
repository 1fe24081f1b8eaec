"""The smoke study, on real models."""

import csv
import json

import pytest
from workflow_helpers import jobs_in, read_jsonl, run_snakemake

MODELS = ["smollm2-135m", "flan-t5-base", "bert-base"]


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    return folder, folder / "results" / "smoke", run_snakemake(folder).stdout


def metrics_of(study):
    with open(study / "metrics.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_output_is_written_and_names_the_question_set(smoke):
    _, study, printed = smoke
    for name in ["heatmap", "levels"]:
        assert (study / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (study / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    tables = [f"tables/table4.{suffix}" for suffix in ("csv", "md", "tex")]
    for name in [*tables, "report.html", "manifest.json"]:
        assert "model-written" in (study / name).read_text(encoding="utf-8"), name
    assert "results/smoke/report.html" in printed and "Verdict: " in printed
    assert printed.splitlines()[-1] == "Summary: results/smoke/summary.html"


def test_metrics_agree_with_the_scored_replies(smoke):
    _, study, _ = smoke
    rows = metrics_of(study)
    assert ",".join(rows[0]) == "model,condition,level,metric,value,ci_low,ci_high,n"
    cells = {(row["model"], row["condition"], row["metric"]): row for row in rows}
    for model in MODELS:
        scores = read_jsonl(study / "models" / model / "scores.jsonl")
        standard = [score for score in scores if score["condition"] == "standard"]
        for metric, field in [("accuracy", "correct"), ("bertscore", "bertscore"), ("use", "use")]:
            row = cells[model, "standard", metric]
            mean = 100 * sum(score[field] for score in standard) / len(standard)
            assert (float(row["value"]), row["n"]) == (pytest.approx(mean, abs=0.01), "6")
            assert float(row["ci_low"]) <= float(row["value"]) <= float(row["ci_high"])
    assert float(cells["bert-base", "standard", "rr"]["value"]) == 100
    levels = {int(row["level"]) for row in rows if row["level"] and row["model"] == MODELS[0]}
    assert levels == set(range(11))


def test_the_manifest_says_what_ran(smoke):
    manifest = json.loads((smoke[1] / "manifest.json").read_text(encoding="utf-8"))
    assert manifest["dataset"]["sampled"] == 6
    assert set(manifest["models"]) == set(MODELS)
    assert all(len(run["revision"]) == 40 and run["calls"] for run in manifest["models"].values())
    assert len(manifest["revisions"]["FacebookAI/roberta-large"]) == 40


def test_a_second_run_has_nothing_to_do(smoke):
    printed = run_snakemake(smoke[0]).stdout
    assert "Nothing to be done" in printed and not jobs_in(printed)


def test_snakemakes_own_report_has_captions(smoke):
    folder = smoke[0]
    run_snakemake(folder, "--report", "snakemake.html")
    page = (folder / "snakemake.html").read_text(encoding="utf-8")
    assert "summary.html" in page


def test_a_bad_config_is_refused_before_any_job(tmp_path):
    done = run_snakemake(tmp_path, config={"modles": ["bert-base"]}, check=False)
    assert done.returncode and "Did you mean 'models'?" in done.stdout
    assert "Traceback" not in done.stdout and not (tmp_path / "results").exists()


def test_a_failed_job_gives_its_cause_and_logs_its_traceback(tmp_path):
    done = run_snakemake(
        tmp_path, "--until", "sample_questions", config={"questions": 500}, check=False
    )
    assert done.returncode and "500" in done.stdout and "120" in done.stdout
    assert "Traceback" not in done.stdout
    assert "Traceback" in (tmp_path / "results/smoke/logs/sample_questions.log").read_text()
