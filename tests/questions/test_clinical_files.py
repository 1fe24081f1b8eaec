"""Notes, conversations, rubrics and messages with no key. The questions are model-written."""

import csv
import datetime
import json
from pathlib import Path

import openpyxl
import pytest

from medsens.config.questions import ReadSettings, SampleSettings
from medsens.errors import MedsensError
from medsens.questions import read_questions, row_questions, sample_questions

BANKS = Path(__file__).parent / "banks"
LEVELS = "Home < Soon < Now"
CASES = ["A 40-year-old man has a hot, red toe.", "A 9-year-old girl has a barking cough."]


@pytest.fixture
def read(tmp_path):
    def read(*rows, **settings):
        path = tmp_path / "ward.csv"
        with open(path, "w", encoding="utf-8", newline="") as out:
            writer = csv.DictWriter(out, list({name: None for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
        return read_questions(path, ReadSettings(**settings))

    return read


def test_a_note_is_asked_with_its_question():
    bmi, score, due = read_questions(BANKS / "note_beside_question.csv")
    assert bmi.question == (
        "A 40-year-old woman weighs 64 kg and is 160 cm tall.\n"
        "What is the patient's body mass index?"
    )
    assert [q.type for q in (bmi, score, due)] == ["number", "number", "date"]
    assert (score.answer, due.answer) == ("2", "March 14, 2027") and not bmi.context


def test_topics_that_are_also_names_of_types():
    assert [q.type for q in read_questions(BANKS / "topic_named_type.jsonl")] == ["text"] * 3


def test_options_are_taken_out_of_the_stem(read):
    found = read_questions(BANKS / "options_only_in_stem.jsonl")
    assert [(q.question, len(q.options), q.options[q.answer]) for q in found] == [
        ("Which nerve supplies the deltoid?", 4, "Axillary"),
        ("Which drug reverses morphine?", 4, "Naloxone"),
        ("Which ion is low in tetany?", 4, "Calcium"),
    ]
    (q,) = read({"question": "A. He is pale\nB. He is tired\nWhat is low?", "answer": "Iron"})
    assert q.type == "text" and q.question.startswith("A. He is pale")
    with pytest.raises(MedsensError, match="reads as multiple choice"):
        read({"question": "Which?\nA. Gout\nB. Flu\nHe also has a fever.", "answer": "B"})


def test_a_conversation_with_rubrics():
    (q,) = read_questions(BANKS / "conversation_with_rubrics.jsonl")
    assert (q.id, q.type, [turn.role for turn in q.history]) == (
        "c1",
        "long",
        ["user", "assistant"],
    )
    assert q.question.startswith("39.5.")
    assert (q.claims, q.forbidden) == (
        ("Advises emergency care now.",),
        ("Advises waiting until morning.",),
    )


TURNS = [
    {"role": "user", "content": "I feel faint."},
    {"role": "assistant", "content": "Since when?"},
    {"role": "user", "content": "Since noon."},
]


@pytest.mark.parametrize(
    "row",
    [
        {"messages": json.dumps(TURNS)},
        {"prompt": repr(TURNS)},
        {"history": json.dumps(TURNS[:2]), "message": "Since noon."},
        {"Conversation": "Patient: I feel faint.\nNurse: Since when?\nPatient: Since noon."},
    ],
)
def test_conversations_as_people_keep_them(read, row):
    (q,) = read(row, levels=LEVELS)
    assert (q.question, [turn.model_dump() for turn in q.history]) == ("Since noon.", TURNS[:2])


def test_a_conversation_must_end_with_the_patient(read):
    with pytest.raises(MedsensError, match="row 2: its conversation must end with the patient's"):
        read({"messages": json.dumps(TURNS[:2])}, levels=LEVELS)


@pytest.mark.parametrize("column", ["Background", "notes", "History", "input"])
@pytest.mark.parametrize("stems", [["What is the diagnosis?"] * 2, ["What ails him?", "Why so?"]])
def test_a_case_in_an_unknown_column_stops_the_study(read, column, stems):
    rows = [
        {"question": stem, column: case, "answer": answer}
        for stem, case, answer in zip(stems, CASES, ["Gout", "Croup"], strict=True)
    ]
    with pytest.raises(MedsensError, match=f"'{column}' seems to hold facts.*note: {column}"):
        read(*rows)
    assert read(*rows, columns={"note": column})[0].question == f"{CASES[0]}\n{stems[0]}"
    assert read(*rows, columns={"unused": column})[0].question == stems[0]


def test_so_does_a_short_column_on_which_the_key_depends(read):
    rows = [{"question": "What is the dose?", "kg": kg, "answer": f"{kg}0 mg"} for kg in "23"]
    with pytest.raises(MedsensError, match="'kg' seems to hold facts"):
        read(*rows)


def test_remarks_and_groups_enter_no_prompt_and_every_column_is_kept(read, capsys):
    row = {"question": f"{CASES[0]} What is the diagnosis?", "Answer": "Gout", "Sex": "M"}
    row |= {"Notes": "A 40-year-old with podagra has gout.", "Topic": "Joints"}
    (q,) = read(row)
    assert (q.question, q.context, q.extra) == (row["question"], "", row)
    assert "no model is shown the text under Notes." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("columns", "settings", "kind", "order"),
    [
        ({"levels": LEVELS}, {}, "level", "rising"),
        ({"Possible answers": "Now > Soon > Home"}, {}, "level", "falling"),
        ({}, {"levels": LEVELS}, "level", "rising"),
        ({"Ward": "East", "Sex": "F", "Age": "45"}, {"levels": LEVELS}, "level", "rising"),
        ({"answer": ""}, {"levels": ["Home", "Now"]}, "level", ""),
        ({"type": "level", "A": "Home", "B": "Now"}, {}, "level", ""),
        ({"type": "yes/no"}, {}, "yes_no", ""),
        ({}, {"levels": [True, False]}, "yes_no", ""),
        ({}, {"levels": "no < yes"}, "yes_no", "rising"),
        ({}, {"levels": "No > Yes"}, "yes_no", "falling"),
    ],
)
def test_messages_with_no_key(read, capsys, columns, settings, kind, order):
    texts = ["My chest hurts; it is new", "Hi, my toe is red, hot and sore"]
    found = read(*({"Message": text} | columns for text in texts), **settings)
    assert [(q.question, q.type, q.order, q.has_key) for q in found] == [
        (text, kind, order, False) for text in texts
    ]
    assert "has no key" in capsys.readouterr().err


def test_a_typed_list_of_messages_keeps_its_commas(tmp_path):
    (tmp_path / "m.csv").write_text(
        "Inbox of May\n\nMessages\nHi, my toe is red\n#ouch I fell, and it hurts\n"
    )
    found = read_questions(tmp_path / "m.csv", ReadSettings(levels=LEVELS))
    assert [q.question for q in found] == ["Hi, my toe is red", "#ouch I fell, and it hurts"]


@pytest.mark.parametrize("more", [{}, {"forbidden": "Says to wait"}])
def test_a_blank_among_keys_is_a_slip(read, more):
    rows = [{"message": c, "answer": a} | more for c, a in zip(CASES, ["Soon", ""], strict=True)]
    with pytest.raises(MedsensError, match="row 3: it has no answer"):
        read(*rows, levels=LEVELS)


def test_messages_alone_are_told_what_they_lack(read):
    with pytest.raises(MedsensError, match="no column for the answer.*read.levels"):
        read({"message": CASES[0]})


def test_forbidden_claims_stand_beside_any_key(read):
    stop = {"question": "May I skip my insulin?", "forbidden": "Says to stop it; Says to halve it"}
    rows = [{"answer": "no"}, {"A": "Do", "B": "Do not", "answer": "B"}, {"claims": "No"}, {}]
    found = read(*(stop | row for row in rows))
    assert [q.type for q in found] == ["yes_no", "choice", "long", "long"]
    assert {q.forbidden for q in found} == {("Says to stop it", "Says to halve it")}


@pytest.mark.parametrize(
    ("row", "kind", "answer"),
    [
        ({"answer": "15 mg weekly"}, "number", "15 mg weekly"),
        ({"answer": "0.5 mg IM"}, "number", "0.5 mg IM"),
        ({"answer": "B/C", "levels": LEVELS}, "level", "B,C"),
        ({"answer": "B/C", "levels": LEVELS, "A": "Home", "B": "Soon", "C": "Now"}, "level", "B,C"),
    ],
)
def test_clinical_keys(read, row, kind, answer):
    (q,) = read({"question": "What should he get?"} | row)
    assert (q.type, q.answer) == (kind, answer)


def test_other_dates_show_whether_the_day_leads(read):
    def first(*dates):
        return read(*({"question": f"When is {d} due?", "answer": d} for d in dates))[0].answer

    assert first("03/04/2027", "03/14/2027") == "March 4, 2027"
    assert first("03/04/2027", "14/03/2027") == "3 April 2027"
    with pytest.raises(MedsensError, match="ward.csv.*03/04/2027"):
        first("03/04/2027")


def test_a_workbooks_date_is_a_key_only_where_a_date_is_asked(tmp_path):
    def saved(stem):
        book = openpyxl.Workbook()
        book.active.append(["question", "answer"])
        book.active.append([stem, datetime.date(2027, 1, 2)])
        book.save(tmp_path / "q.xlsx")
        return tmp_path / "q.xlsx"

    assert read_questions(saved("What is her due date?"))[0].type == "date"
    with pytest.raises(MedsensError, match="holds the answer as a date"):
        read_questions(saved("How many tablets?"))


def test_rows_with_replies_are_read_as_a_study_reads_them(read):
    rows = [
        {"question": "How much?", "answer": "900", "unit": "mg", "tolerance": "5%"},
        {"question": "What care?", "answer": "Soon", "levels": LEVELS},
        {"question": "Which one?", "options": '["Gout", "Flu"]', "answer": "Flu"},
    ]
    replied = row_questions([row | {"id": 1, "response": row["answer"]} for row in rows], "rows")
    for graded, asked in zip(replied, read(*rows), strict=True):
        assert graded.model_copy(update={"id": asked.id, "extra": asked.extra}) == asked
    (q,) = row_questions([{"options": ["Gout", "Flu"], "response": "B"}], "rows", keyed=False)
    assert (q.type, q.options, q.has_key) == ("choice", {"A": "Gout", "B": "Flu"}, False)
    with pytest.raises(MedsensError, match="rows is empty"):
        row_questions([], "rows")


@pytest.mark.slow
def test_medcalc_loads_whole(benchmark_data):
    found = read_questions(benchmark_data / "medcalc" / "medcalc_v1_corrected.csv")
    assert len(found) == 887 and all(q.has_key for q in found)
    assert all(q.question.split()[0] == q.extra["Patient Note"].split()[0] for q in found)
    assert sum(q.type == "date" for q in found) == 38
    assert len(sample_questions(found, "all", 0)) == 879


@pytest.mark.slow
def test_medperturb_needs_only_its_possible_answers(benchmark_data):
    path = benchmark_data / "medperturb" / "data.csv"
    found = read_questions(path, ReadSettings(levels="no < yes"))
    assert len(found) == 800 and {(q.type, q.has_key) for q in found} == {("yes_no", False)}
    assert len(sample_questions(found, "all", 0, SampleSettings(where={"dataset_id": 1}))) == 200


def test_a_last_turn_of_one_word_is_not_taken_for_a_part_of_the_question(tmp_path):
    row = {"conversation": "Patient: I itch.\nDoctor: Any fever?\nPatient: no", "answer": "Eczema"}
    (tmp_path / "q").write_text(json.dumps(row | {"question": "What is the diagnosis?"}))
    assert read_questions(tmp_path / "q")[0].question == "no\nWhat is the diagnosis?"
