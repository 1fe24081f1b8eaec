"""Files in the layouts of public question banks; banks/README.md has the right reading of each."""

import json
from pathlib import Path

import pytest

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.questions import read_questions

BANKS = Path(__file__).parent / "banks"
USUAL = [
    ("Which hormone lowers blood glucose?", "Glucagon, Insulin, Cortisol, Thyroxine", "B"),
    ("Which virus causes parotitis?", "Measles, Rubella, Varicella, Mumps", "D"),
    ("Which vitamin is lacking in scurvy?", "Vitamin C, Vitamin D, Vitamin K, Niacin", "A"),
]
READINGS = {
    "arc_nested.jsonl": USUAL,
    "headqa_flat.jsonl": USUAL,
    "kahoot.xlsx": USUAL,
    "medexpqa.jsonl": USUAL,
    "moodle_two_answer_columns.csv": USUAL,
    "question_and_Question.jsonl": USUAL,
    "moodle_html.csv": [("Which drug lowers K+ fastest?", "Insulin, Ramipril", "A")],
    "na_padding.jsonl": [*USUAL[:2], (USUAL[2][0], f"{USUAL[2][1]}, Thiamine", "A")],
    "options_repeated_in_stem.jsonl": [
        (
            "A 50-year-old man has jaundice and bruises easily. What is the cause?",
            "Liver failure, Kidney failure, Heart attack, High blood pressure",
            "A",
        ),
        USUAL[0],
    ],
}


def read(path, **settings):
    questions = read_questions(path, ReadSettings(**settings))
    return [(q.question, ", ".join(q.options.values()), q.answer) for q in questions]


def read_rows(tmp_path, *rows):
    keys = ("question", "options", "answer")
    (tmp_path / "q").write_text(json.dumps([dict(zip(keys, row, strict=True)) for row in rows]))
    return read(tmp_path / "q")


@pytest.mark.parametrize("name", READINGS)
def test_bank(name):
    assert read(BANKS / name) == READINGS[name]


@pytest.mark.parametrize(
    ("name", "first_id"),
    [("na_padding.jsonl", "qd00e675bb028"), ("moodle_html.csv", "q395018718b11")],
)
def test_tidying_changes_no_id_that_an_earlier_release_gave(name, first_id):
    assert read_questions(BANKS / name)[0].id == first_id


def test_explanations_without_a_header_are_never_options():
    with pytest.raises(MedsensError, match="looks like an explanation.*Add a header"):
        read(BANKS / "medexqa_headerless.tsv")


def test_padding_is_told_from_an_option(tmp_path):
    def options(*rows):
        return [row[1] for row in read_rows(tmp_path, *(("Which?", *row) for row in rows))]

    assert options((["x", "NA", "y", "N/A"], "A")) == ["x, NA, y"]
    assert options((["x", "y", "NA"], "A")) == ["x, y, NA"]
    assert options((["x", "y", "NA"], "A"), (["w", "z", "NA", "NA"], "B")) == ["x, y", "w, z"]
    assert options((["x", "y", "n/a"], "C"), (["w", "z", "n/a"], "A")) == ["x, y, n/a", "w, z, n/a"]


@pytest.mark.parametrize(
    ("stem", "kept"),
    [
        ("Which?\nA. Gout\nB. Mumps", "Which?"),
        ("Which? Options: 1) gout, 2) mumps.", "Which?"),
        ("Is it Gout or Mumps", None),
        ("Match them: a) Mumps b) Mumps", None),
    ],
)
def test_only_a_full_copy_of_the_options_leaves_the_stem(tmp_path, stem, kept):
    assert read_rows(tmp_path, (stem, ["Gout", "Mumps"], "A"))[0][0] == (kept or stem)


def test_html_keeps_signs_and_powers(tmp_path):
    stem = '<p dir="ltr">Platelets are 50 x 10<sup>9</sup>/L.<br>Is a<b and c>d?</p>'
    assert read_rows(tmp_path, (stem, ["<5 mm", "<p>&gt;5&nbsp;mm</p>"], "B")) == [
        ("Platelets are 50 x 10^9/L.\nIs a<b and c>d?", "<5 mm, >5 mm", "B")
    ]


def test_a_case_vignette_is_the_question(tmp_path):
    path = tmp_path / "q.csv"
    path.write_text(
        ",case_vignette,choice_1,choice_2,answer,case_id\n0,A toe hurts.,Gout,Flu,Gout,c7\n"
    )
    assert read(path) == [("A toe hurts.", "Gout, Flu", "A")] and read_questions(path)[0].id == "c7"
    path.write_text("case_vignette,question,A,B,answer\nA toe hurts.,Why?,Gout,Flu,A\n")
    assert read(path)[0][0] == "A toe hurts.\nWhy?"
