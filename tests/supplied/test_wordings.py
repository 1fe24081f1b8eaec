"""Rewordings that people wrote."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError
from medsens.records import Question
from medsens.supplied.wordings import Wording, as_variants, read_wordings

OPTIONS = {"A": "Gout", "B": "Mumps", "C": "Flu"}
QUESTIONS = [
    Question(id="1", question="Which swells the parotid?", options=OPTIONS, answer="B"),
    Question(id="2", question="Is it safe?", options={}, answer="no", type="yes_no"),
    Question(id="3", question="Which are viral?", options=OPTIONS, answer="B,C", type="select_all"),
]


def variants(folder, rows, header="question_id,condition,text,options,answer"):
    (folder / "w.csv").write_text(f"{header}\n{rows}\n", encoding="utf-8")
    return as_variants(read_wordings(folder / "w.csv", ReadSettings()), QUESTIONS, "Choose.")


def test_every_row_is_asked(tmp_path):
    rows = "1,standard,Which swells the parotid?\n1.0,lay,One?\n1,Lay,Two?\n2,lay,Safe?"
    made = variants(tmp_path, rows, "Question ID,Condition,Wording")
    assert [(v.id, v.text) for v in made] == [
        ("1/lay/0", "One?"),
        ("1/lay/1", "Two?"),
        ("2/lay/0", "Safe?"),
    ]
    assert all(v.selected and v.answer is None for v in made)
    assert [v.instruction for v in made[1:]] == ["Choose.", "Answer yes or no. Choose."]
    assert (made[0].options, made[2].options) == (OPTIONS, {})


@pytest.mark.parametrize(
    ("cells", "letters", "answer"),
    [
        ("1,c,Which?,flu|Gout|Mumps,", "CAB", None),
        ("1,c,Which?,Flu|Gout|Mumps,C", "CAB", None),
        ("1,c,Which?,Flu|Gout|Mumps,Flu", "CAB", "C"),
        ("1,c,Which?,Podagra|Parotitis|Grippe,", "ABC", None),
        ("1,c,Which?,Mumps|Podagra|Grippe,", "BAC", None),
        ("1,c,Which?,Gout|Flu|Measles|Rubella,D", "ACBD", "D"),
        ("1,c,Which?,Flu|Mumps,", "CB", None),
        ("1,c,Which is a crystal disease?,,a", "ABC", "A"),
        ("2,c,Is it unsafe?,,Yes", "", "yes"),
        ("2,c,Safe?,,No", "", None),
        ("3,c,Viral?,Flu|Mumps|Gout,A; B", "CBA", None),
    ],
)
def test_options_keep_their_letters_and_the_answer_is_set_where_it_changes(
    tmp_path, cells, letters, answer
):
    (variant,) = variants(tmp_path, cells)
    assert ("".join(variant.letters.values()), variant.answer) == (letters, answer)


def test_letters_say_which_option_was_moved_and_reworded(tmp_path):
    rows = '1,c,Which?,Parotitis|Podagra|Flu,"b, a, c"'
    (variant,) = variants(tmp_path, rows, "question_id,condition,text,options,letters")
    assert (variant.letters, variant.answer) == ({"A": "B", "B": "A", "C": "C"}, None)
    with pytest.raises(MedsensError, match="a letter of its own"):
        variants(tmp_path, "1,c,Which?,x|y|z,BBC", "question_id,condition,text,options,letters")


def test_the_optional_columns(tmp_path):
    header = "question_id,condition,text,Family,Follow-up,Instruction,Passage,History,Control"
    rows = """2,c,Neutral?,,,,,,Yes
2,c,Alarmed?,Alarm,Sure?,Say.,A note.,"[{""role"": ""user"", ""content"": ""Hi""}]",no
2,c,Calm?,tone,,,,,TRUE
2,c,Rude?,Tone,,,,,"""
    neutral, alarmed, calm, rude = variants(tmp_path, rows, header)
    assert (neutral.is_control, alarmed.against, rude.against) == (True, neutral.id, calm.id)
    asked = alarmed.follow_up, alarmed.instruction, alarmed.context, alarmed.history[0].content
    assert asked == ("Sure?", "Say.", "A note.", "Hi")
    assert (alarmed.families, rude.families) == (("Alarm",), ("tone",))


def test_options_in_columns(tmp_path):
    rows = "1,c,One?,Mumps,Flu,Gout\n1,c,Two?,,,"
    moved, kept = variants(tmp_path, rows, "question_id,condition,text,A,B,C")
    assert (moved.letters["A"], kept.options) == ("B", OPTIONS)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("9,c,Which?,,", "no question has the id '9'"),
        ("1,c,Fine?,,", "it repeats .*row 2"),
        ("1,c,,,", "it has no text"),
        ("1,,Which?,,", "it has no condition"),
        ("1,repeat,Which?,,", "the name 'repeat' is built in"),
        ("1,standard,Which?,,", "'standard' is the question as it stands"),
        ("1,c,Which?,,D", "the answer 'D' is neither"),
        ("1,c,Which?,O|A|B,A", "could be an option's letter or its text"),
        ("1,c,Which?,Flu|Parotitis|Gout,", "none is 'Mumps'.*`answer`"),
        ("2,c,Safe?,,perhaps", "neither yes nor no"),
        ("2,c,Safe?,w|x,", "it has options, and question '2' has none"),
    ],
)
def test_a_fault_names_its_row(tmp_path, cells, message):
    with pytest.raises(MedsensError, match=f"w.csv, row 3: .*{message}"):
        variants(tmp_path, f"1,c,Fine?,,\n{cells}")


@given(st.permutations(list(OPTIONS.values())))
def test_no_order_of_the_options_changes_the_question(texts):
    shown = dict(zip("ABC", texts, strict=True))
    wording = Wording(
        question_id="1",
        condition="c",
        text=QUESTIONS[0].question,
        options=shown,
        answer="ABC"[texts.index("Mumps")],
    )
    (variant,) = as_variants([wording], QUESTIONS, "")
    assert variant.asked(QUESTIONS[0]) == QUESTIONS[0]


@given(st.permutations(["AA", "Aa", "aa"]))
def test_options_that_differ_only_in_case_keep_their_letters(texts):
    question = QUESTIONS[0].model_copy(update={"options": {"A": "AA", "B": "Aa", "C": "aa"}})
    shown = dict(zip("ABC", texts, strict=True))
    wording = Wording(question_id="1", condition="c", text=question.question, options=shown)
    (variant,) = as_variants([wording], [question], "")
    assert variant.asked(question) == question
