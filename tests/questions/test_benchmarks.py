"""The authors' files, against answers taken from them without the reader."""

import csv
import json

import pytest

from medsens.errors import MedsensError
from medsens.questions import load_dataset, read_questions

pytestmark = pytest.mark.slow


def lines(path):
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def test_both_medmcqa_files_agree(benchmark_data):
    folder = benchmark_data / "medmcqa"
    expected = ["ABCD"[row["cop"] - 1] for row in lines(folder / "dev.json")]
    for name in ("dev.json", "validation_cop0_reduced.jsonl"):
        questions, info = load_dataset(folder / name)
        assert (info.name, info.total) == ("medmcqa", 4183)
        assert [q.answer for q in questions] == expected


def test_the_unlabelled_split_is_refused(benchmark_data):
    with pytest.raises(MedsensError, match="is unlabelled.*validation split"):
        read_questions(benchmark_data / "medmcqa" / "test_unlabeled_first20.jsonl")


@pytest.mark.parametrize(
    ("file", "name", "width"),
    [("phrases_no_exclude_test.jsonl", "medqa", 4), ("test_5options.jsonl", "medqa5", 5)],
)
def test_medqa(benchmark_data, file, name, width):
    path = benchmark_data / "medqa" / file
    questions, info = load_dataset(path)
    assert (info.name, info.total) == (name, 1273)
    assert [(len(q.options), q.answer) for q in questions] == [
        (width, row["answer_idx"]) for row in lines(path)
    ]


def test_pubmedqa(benchmark_data):
    path = benchmark_data / "pubmedqa" / "ori_pqal.json"
    questions, info = load_dataset(path)
    assert (info.name, info.total) == ("pubmedqa", 1000) and all(q.context for q in questions)
    assert {q.id: q.options[q.answer] for q in questions} == {
        pmid: row["final_decision"] for pmid, row in json.loads(path.read_bytes()).items()
    }


def test_mmlu(benchmark_data):
    path = benchmark_data / "mmlu" / "clinical_knowledge_test.csv"
    questions, info = load_dataset(path)
    assert (info.name, info.total) == ("mmlu-clinical-knowledge", 265)
    with open(path, encoding="utf-8", newline="") as file:
        assert [q.answer for q in questions] == [row[5] for row in csv.reader(file)]
