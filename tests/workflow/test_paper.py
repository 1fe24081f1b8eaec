"""config/paper.yaml, run to its tables. Each of its ids finds a small stand-in."""

import shutil

import pandas
import pytest
from mock_openai import MockOpenAI
from tiny_models import save_bert, save_causal
from workflow_helpers import ROOT, SMALL_SCORING, read_csv, run_snakemake

from medsens.config.load import read_config_file
from medsens.questions import load_dataset
from medsens.runtime.parser import find_parser

PAPER = read_config_file(ROOT / "config" / "paper.yaml")
ENCODER = SMALL_SCORING["bertscore_model"]


def save_medmcqa(folder):
    """`datasets` takes a folder of the repository's name before it asks the Hub."""
    rows = [
        {"id": q.id, "question": q.question, "cop": "ABCD".index(q.answer), "exp": q.explanation}
        | {f"op{letter.lower()}": text for letter, text in q.options.items()}
        for q in load_dataset("bundled")[0]
    ]
    home = folder / "openlifescienceai" / "medmcqa"
    home.mkdir(parents=True)
    pandas.DataFrame(rows).to_parquet(home / "validation.parquet")


@pytest.mark.slow
def test_the_papers_study_runs_to_table_4(tmp_path):
    save_medmcqa(tmp_path)
    shutil.copytree(find_parser("en_core_web_sm"), tmp_path / PAPER["perturb"]["parser"])
    for name, entry in PAPER["catalogue"].items():
        if entry.get("kind") == "encoder":
            save_bert(tmp_path / entry["id"], cased=True, max_position_embeddings=1024)
        elif "backend" not in entry:
            untemplated = {"template": None} if name.startswith("bio") else {}
            save_causal(tmp_path / entry["id"], max_position_embeddings=2048, **untemplated)
    config = PAPER | {"questions": 3, "scoring": SMALL_SCORING}
    config["perturb"] = PAPER["perturb"] | {"linker": {"encoders": [ENCODER]}}
    with MockOpenAI(models=[PAPER["catalogue"]["gpt-3.5"]["id"]]) as server:
        env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "sk-for-the-mock-0123456789"}
        run_snakemake(tmp_path, config=config, env=env)
    tables = tmp_path / "results" / "paper" / "tables"
    rows = read_csv(tables / "table4.csv")
    assert {
        entry["id"].rpartition("/")[2]
        for entry in PAPER["catalogue"].values()
        if "paper_name" in entry
    } <= set(rows[0])
    asked = {row["condition"] for row in read_csv(tables.parent / "metrics.csv") if row["value"]}
    assert asked >= {"lexical", "syntactic", "lexical_instruction", "syntactic_instruction"}
    assert {row["model"] for row in read_csv(tables / "levels.csv")} == set(
        PAPER["curves"]["models"]
    )
