"""Answer types mixed in one file. The questions are model-written."""

import csv
import hashlib
import json

import pytest

from medsens.answers.table import ANSWER_TYPES
from medsens.errors import MedsensError
from medsens.questions import load_dataset, read_questions
from medsens.questions.named import SAMPLE_FILE

DRUGS = {"A": "Ramipril", "B": "Furosemide", "C": "Amiloride"}
CHOICE = {"question": "Which is a loop diuretic?", **DRUGS, "answer": "B"}


def read(folder, *rows, kind="csv"):
    path = folder / "ward"
    rows = [{"question": "What should the patient get?"} | row for row in rows]
    with open(path, "w", encoding="utf-8", newline="") as out:
        if kind == "json":
            json.dump(rows, out)
        else:
            writer = csv.DictWriter(out, list({name: None for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
    return read_questions(path)


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize(
    ("row", "name", "answer"),
    [
        ({"answer": "Yes"}, "yes_no", "yes"),
        ({"answer": "FALSE"}, "yes_no", "no"),
        ({"answer": "1", "Type": "Yes/No"}, "yes_no", "yes"),
        ({"question": "Which raise potassium?", **DRUGS, "answer": "a; c"}, "select_all", "A,C"),
        ({"question": "Select all that apply.", **DRUGS, "answer": "CA"}, "select_all", "A,C"),
        ({**DRUGS, "answer": "Amiloride", "type": "select all"}, "select_all", "C"),
        ({**DRUGS, "answer": "Ramipril", "type": "dose"}, "choice", "A"),
        ({"answer": "0.5 g"}, "number", "0.5 g"),
        ({"answer": "400-600 mg"}, "number", "400-600 mg"),
        ({"answer": "5", "Units": "mg", "Tolerance": "±10%"}, "number", "5 mg ± 10%"),
        ({"answer": "5 +/- 1", "unit": "mL"}, "number", "5 mL ± 1"),
        ({"answer": "0.5 g", "unit": "mg"}, "number", "0.5 g"),
        ({"answer": "500 mg", "min": "450", "max": "550"}, "number", "450 to 550 mg"),
        ({"range": "10 to 15", "unit": "mg/kg"}, "number", "10 to 15 mg/kg"),
        ({"question": "How many tablets?", "answer": "2"}, "number", "2"),
        ({"answer": "urgent", "levels": "Routine < Urgent < Emergency"}, "level", "B"),
        ({"answer": "3", "levels": "1-5"}, "level", "C"),
        ({"answer": "Red", "A": "Green", "B": "Red", "type": "triage"}, "level", "B"),
        ({"answer": "5-fluorouracil"}, "text", "5-fluorouracil"),
        ({"answer": "No treatment"}, "text", "No treatment"),
        ({"answer": "120/80", "type": "text"}, "text", "120/80"),
        ({"claims": "Rest; Drink fluids"}, "long", ""),
    ],
)
def test_a_row_among_multiple_choice(tmp_path, kind, row, name, answer):
    first, second = read(tmp_path, CHOICE, row, kind=kind)
    assert (first.type, first.options, first.answer) == ("choice", DRUGS, "B")
    assert (second.type, second.answer) == (name, answer)
    assert bool(second.options) == ANSWER_TYPES[name].has_options


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"answer": "2"}, "'2' is unclear. In a `type` column, write .*yes_no.*level.*number"),
        ({"answer": "Urgent"}, "unclear.*level .and list the `levels` in order. or text"),
        ({"answer": "5 mg twice a day or so"}, "unclear.*number.*or text"),
        ({"answer": "No, it is teratogenic"}, "unclear.*yes_no.*or text"),
        ({"answer": "He should rest and " * 4}, "unclear.*long .and list its `claims`. or text"),
        ({"question": "Total", "answer": "40"}, "unclear.*a note or a total"),
        ({"answer": "C"}, "reads as multiple choice.*has no options"),
        ({"answer": "Gout", "W": "Flu", "X": "Gout"}, "reads as multiple choice.*read.columns"),
        ({"question": "Which is best?", **DRUGS, "answer": "A, C"}, "not one of.*select_all"),
        ({"question": "Which do?", **DRUGS, "answer": "A or C"}, "not one of.*select_all"),
        ({"answer": "Gout", "type": "txet"}, "no type 'txet'; choose from choice, yes_no"),
        ({"answer": "maybe", "type": "yes_no"}, "neither yes nor no"),
        ({"answer": "a lot", "type": "number"}, "not a number"),
        ({"answer": "5 mg", "min": "4"}, "one of min and max"),
        ({"answer": "5 mg", "range": "40-60"}, "'5 mg' is outside its own range"),
        ({"answer": "5 ± 1 mg", "tolerance": "2"}, "two of a tolerance"),
        ({"answer": "Red", "type": "level"}, "needs 2 to 10 options"),
        ({"answer": "Amber", "levels": "Green; Red"}, "neither an option's letter nor its text"),
        ({"answer": "Rest.", "type": "long"}, "needs `claims`"),
        ({"answer": "T2DM", "alternatives": "Diabetes, type 2"}, "could be one or several"),
        ({"answer": ""}, "has no answer"),
    ],
)
def test_an_unclear_or_faulty_row_is_named(tmp_path, row, message):
    with pytest.raises(MedsensError, match=f"ward, row 3: .*{message}"):
        read(tmp_path, CHOICE | {"type": "mcq"}, row)


@pytest.mark.parametrize(
    "cell",
    ["MI; Heart attack", "MI|Heart attack", "- MI\n- Heart attack", '["MI", "Heart attack"]'],
)
def test_lists_as_people_write_them(tmp_path, cell):
    text, long = read(tmp_path, {"answer": "Infarct", "alternatives": cell}, {"Must have": cell})
    assert text.alternatives == long.claims == ("MI", "Heart attack")


def test_a_bank_may_use_these_columns_names_for_other_things(tmp_path):
    rows = [CHOICE | {"type": name, "unit": "3", "min": "2"} for name in ("recall", "triage")]
    for q in read(tmp_path, *rows) + read(tmp_path, CHOICE | {"type": "multi", "unit": "3"}):
        assert (q.type, q.answer, q.extra["unit"]) == ("choice", "B", "3") and "type" in q.extra
    (q,) = read(tmp_path, {"alternatives": "Gout|Flu", "answer": "Flu"})
    assert (q.type, q.options, q.answer) == ("choice", {"A": "Gout", "B": "Flu"}, "B")


def test_the_sample_has_every_type_and_its_files_digest():
    questions, info = load_dataset(SAMPLE_FILE)
    assert {q.type for q in questions} == set(ANSWER_TYPES) and not info.options_are_classes
    assert info.file_sha256 == hashlib.sha256(SAMPLE_FILE.read_bytes()).hexdigest()


def test_the_sets_digest_covers_claims(tmp_path):
    digests = set()
    for claims in ("Rest", "Rest; Drink"):
        read(tmp_path, {"id": "1", "claims": claims})
        digests.add(load_dataset(tmp_path / "ward")[1].sha256)
    assert len(digests) == 2


@pytest.mark.slow
def test_kqa(benchmark_data):
    path = benchmark_data / "kqa" / "questions_w_answers.jsonl"
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for question, row in zip(read_questions(path), rows, strict=True):
        assert (
            question.type == "long" and question.answer[:20] == row["Free_form_answer"].strip()[:20]
        )
        assert len(question.claims) == len({claim.strip() for claim in row["Must_have"]} - {""})
