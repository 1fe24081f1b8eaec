"""Named sets. `datasets` runs offline on folders that have the Hub's names and columns."""

import json
import shutil
import zipfile
from collections import Counter

import datasets
import huggingface_hub.constants
import pandas
import pytest

from medsens.errors import MedsensError
from medsens.questions import fallback_warning, load_dataset, sample_questions
from medsens.questions.named import DATA, MMLU_MEDICAL_SUBJECTS, NAMED_SETS, SAMPLE_FILE

STEM, TEXTS = "Which nerve?", ["Ulnar", "Radial", "Median", "Axillary"]
OPTIONS = dict(zip("ABCD", TEXTS, strict=True))
MEDMCQA = {
    "id": "a1",
    "question": STEM,
    **dict(zip(["opa", "opb", "opc", "opd"], TEXTS, strict=True)),
    "cop": 1,
    "choice_type": "single",
    "exp": None,
    "subject_name": "Anatomy",
    "topic_name": "Arm",
}
MEDQA = {"question": STEM, "answer": "Radial", "options": OPTIONS, "answer_idx": "B"}


@pytest.fixture(autouse=True)
def publish(tmp_path, monkeypatch):
    """Cuts off the Hub, and gives a function that puts a stand-in where `datasets` looks first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))

    def write(repository, split, **configs):
        folder = tmp_path / repository
        folder.mkdir(parents=True)
        listed = []
        for name, rows in configs.items():
            pandas.DataFrame(rows).to_parquet(folder / f"{name}.parquet")
            files = [{"split": split, "path": f"{name}.parquet"}]
            listed.append({"config_name": name, "data_files": files})
        (folder / "README.md").write_text(f"---\nconfigs: {json.dumps(listed)}\n---\n")

    return write


def test_medmcqa_counts_from_zero(publish):
    publish("openlifescienceai/medmcqa", "validation", default=[MEDMCQA])
    (q,), info = load_dataset("medmcqa", allow_fallback=True)
    assert (q.id, q.options, q.answer, q.subject) == ("a1", OPTIONS, "B", "Anatomy")
    assert (info.name, info.total, info.fallback, info.model_written) == ("medmcqa", 1, 0, 0)
    assert fallback_warning(info) == ""


def test_medqa(publish):
    publish("GBaker/MedQA-USMLE-4-options", "test", default=[MEDQA])
    (q,), _ = load_dataset("medqa")
    assert (q.question, q.options, q.answer) == (STEM, OPTIONS, "B")


def test_medqa_with_five_options(tmp_path):
    cache = tmp_path / "hub" / "datasets--bigbio--med_qa"
    file = cache / "snapshots" / ("0" * 40) / "data_clean.zip"
    file.parent.mkdir(parents=True)
    (cache / "refs").mkdir()
    (cache / "refs" / "main").write_text("0" * 40)
    five = OPTIONS | {"E": "Phrenic"}
    with zipfile.ZipFile(file, "w") as archive:
        line = json.dumps(MEDQA | {"options": five}) + "\n"
        archive.writestr("data_clean/questions/US/test.jsonl", line)
    (q,), _ = load_dataset("medqa5")
    assert (q.options, q.answer) == (five, "B")


def test_pubmedqa_has_its_context(publish):
    context = {"contexts": ["Aims.", "Results."], "labels": ["AIM", "RESULTS"]}
    row = {"question": "Does it?", "context": context, "long_answer": "No.", "final_decision": "no"}
    publish("qiaojin/PubMedQA", "train", pqa_labeled=[row | {"pubid": n} for n in (1, 2)])
    (q, _), info = load_dataset("pubmedqa")
    assert (q.id, q.context, q.explanation) == ("1", "Aims.\nResults.", "No.")
    assert (q.options, q.answer) == ({"A": "yes", "B": "no", "C": "maybe"}, "B")
    assert info.options_are_classes


def test_mmlu_joins_its_subjects_and_takes_numbers_as_positions(publish):
    row = {"question": "How many?", "choices": ["1", "2", "3", "4"], "answer": 2}
    publish("cais/mmlu", "test", **{s: [row | {"subject": s}] for s in MMLU_MEDICAL_SUBJECTS})
    questions, _ = load_dataset("mmlu-medical")
    assert [(q.subject, q.answer) for q in questions] == [(s, "C") for s in MMLU_MEDICAL_SUBJECTS]
    assert len(sample_questions(questions, "all", 0)) == 1  # a question in two subjects is one
    assert [q.subject for q in load_dataset("mmlu-college-biology")[0]] == ["college_biology"]


@pytest.mark.parametrize(
    ("name", "stand_in"), [("medmcqa", "bundled"), ("medqa", "bundled-vignettes")]
)
def test_a_fallback_is_declared(name, stand_in):
    questions, info = load_dataset(name, allow_fallback=True)
    assert questions == load_dataset(stand_in)[0]
    assert (info.name, info.requested, info.fallback, info.model_written) == (stand_in, name, 1, 1)
    assert f"could not supply '{name}'" in fallback_warning(info)


@pytest.mark.parametrize(
    ("name", "allowed"),
    [("medmcqa", False), ("medqa", False), ("medqa5", True), ("pubmedqa", True)],
)
def test_no_fallback_unless_allowed_and_alike(name, allowed):
    with pytest.raises(MedsensError, match=f"(?s)could not supply '{name}'.*dataset=PATH"):
        load_dataset(name, allow_fallback=allowed)


def test_no_fallback_hides_a_faulty_set_or_a_wrong_name(publish):
    publish("openlifescienceai/medmcqa", "validation", default=[MEDMCQA | {"cop": -1}])
    for name, message in [
        ("medmcqa", "is unlabelled"),
        ("medmcq", "no known set or file.*medmcqa"),
        ("absent.csv", "there is no file"),
    ]:
        with pytest.raises(MedsensError, match=message):
            load_dataset(name, allow_fallback=True)


def test_a_file_is_described_by_its_content(tmp_path):
    path = shutil.copy(SAMPLE_FILE, tmp_path / "mine.csv")
    sample = load_dataset(path)[1]
    assert sample.model_written and sample.label.startswith("mine.csv: sample questions")
    path.write_text(path.read_text().replace("Glucagon", "Thyroxine"))
    changed = load_dataset(path)[1]
    assert (changed.name, changed.label, changed.model_written) == ("file", "mine.csv", False)
    assert changed.sha256 != sample.sha256


@pytest.mark.parametrize(("name", "count"), [("bundled", 120), ("bundled-vignettes", 40)])
def test_neither_letter_nor_length_gives_a_bundled_answer_away(name, count):
    questions, info = load_dataset(name)
    assert load_dataset(DATA / NAMED_SETS[name].bundled)[1].name == name
    assert info.model_written and len({q.question for q in questions}) == count
    assert Counter(q.answer for q in questions) == dict.fromkeys("ABCD", count // 4)
    assert all(q.explanation and len(set(q.options.values())) == 4 for q in questions)
    longest = sum(max(q.options.values(), key=len) == q.options[q.answer] for q in questions)
    assert longest < count / 3


def test_the_clinic_set_says_who_wrote_it_and_so_does_a_copy():
    questions, info = load_dataset("clinic")
    assert Counter((q.type, q.order) for q in questions) == {
        ("level", "rising"): 150,
        ("number", ""): 50,
    }
    assert info.model_written and "no clinician" in info.label
    assert load_dataset(DATA / "clinic.jsonl")[1].model_written
    assert NAMED_SETS["clinic"].wordings.is_file()
