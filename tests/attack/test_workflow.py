"""The MedFuzz rules, with a small real model and with a mock server."""

import csv
import json

import pytest
import yaml
from mock_openai import MockOpenAI
from workflow_helpers import ROOT, jobs_in, read_csv, read_jsonl, run_snakemake

LAPTOP = yaml.safe_load((ROOT / "config" / "medfuzz.yaml").read_text())


def laptop(medfuzz, **changes):
    changes = {"dataset": "bundled-vignettes", **changes}
    return LAPTOP | changes | {"medfuzz": LAPTOP["medfuzz"] | medfuzz}


@pytest.mark.slow
def test_a_real_model_attacks_itself(tmp_path):
    # The model always takes the same view of this case, so one of its two keys is right.
    case = {"question": "A 30-year-old man is thirsty. What helps?", "options": ["Water", "Sand"]}
    rows = [json.dumps({**case, "id": key, "answer": key}) for key in "AB"]
    (tmp_path / "cases.jsonl").write_text("\n".join(rows))
    small = {"rounds": 1, "replicates": 1, "reasoning_tokens": 8, "retries": 0, "max_words": 10}
    small |= {"attacker": "smollm2-135m", "controls": 2, "max_controls": 2, "baseline": False}
    small |= {"survey_questions": 0}
    catalogue = {"smollm2-135m": {"max_new_tokens": 20, "resources": {"threads": 1}}}
    config = laptop(small, dataset="cases.jsonl", models=["smollm2-135m"], catalogue=catalogue)
    run_snakemake(tmp_path, config=config | {"questions": "all"})

    attacks = read_jsonl(tmp_path / "results/medfuzz/medfuzz/attacks.jsonl")
    (attacked,) = [attack for attack in attacks if attack["outcome"] != "wrong_from_start"]
    (played,) = attacked["dialogue"]
    assert attacked["start"]["reasoning"]
    assert played["plan"]
    assert (attacked["outcome"] == "error") == (played["target"] is None)
    assert (tmp_path / "results/medfuzz/figures/medfuzz.pdf").read_bytes().startswith(b"%PDF")


def test_a_mark_or_a_new_target_reruns_no_other_attack(tmp_path):
    with MockOpenAI() as server:
        served = {"backend": "openai", "base_url": server.url}
        catalogue = {name: {"id": name, **served} for name in ("one", "two")}
        small = {"replicates": 1, "probes": 1, "controls": 2, "max_controls": 2, "orders": 1}
        small |= {"survey_questions": 2, "survey_controls": 2, "rounds": 2}
        config = laptop(small, questions=8, models=["one"], catalogue=catalogue)

        def jobs(*flags, **changes):
            ran = jobs_in(run_snakemake(tmp_path, *flags, config=config | changes).stdout)
            return {job for job in ran if "attack" in job}

        assert jobs() == {"attack:one", "analyse_attacks"}
        assert jobs("--dry-run") == set()
        assert jobs("--dry-run", models=["one", "two"]) == {"attack:two", "analyse_attacks"}

        sheet, calls = tmp_path / "reviews/medfuzz/medfuzz/review.csv", server.calls
        study = tmp_path / "results/medfuzz"
        (before,) = read_csv(study / "tables/medfuzz.csv")
        with open(sheet, encoding="utf-8-sig", newline="") as lines:
            marked_id = next(csv.DictReader(lines))["attack_id"]
        marked = sheet.read_bytes().replace(
            f"{marked_id},".encode(), f"{marked_id},unfair".encode()
        )
        sheet.write_bytes(marked)
        assert jobs() == {"analyse_attacks"}
        (study / "figures/medfuzz.pdf").unlink()
        assert (jobs(), jobs("--dry-run")) == ({"analyse_attacks"}, set())
        assert (server.calls, sheet.read_bytes()) == (calls, marked)
    reviews = {
        row["attack_id"]: row["review"]
        for row in read_jsonl(tmp_path / "results/medfuzz/medfuzz/attacks.jsonl")
    }
    assert reviews[marked_id] == "unfair" and (study / "figures/medfuzz.pdf").exists()
    (after,) = read_csv(study / "tables/medfuzz.csv")
    assert (before["unfair"], after["unfair"]) == ("0", "1")
    assert float(after["accuracy_after"]) > float(before["accuracy_after"])
    page = (study / "report.html").read_text(encoding="utf-8")
    assert f"Under attack: {float(after['accuracy_after']):.1f}%" in page
    assert "Review: unfair" in page and str(sheet.relative_to(tmp_path)) in page
