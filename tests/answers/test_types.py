"""The cases are model-written and model-labelled."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsens import extract_answer
from medsens.answers.prompt import example_for, opening_messages
from medsens.answers.table import ANSWER_TYPES, answer_type
from medsens.answers.types.level import highest_first
from medsens.config import ModelSpec
from medsens.config.study import INSTRUCTION
from medsens.errors import MedsensError
from medsens.records import Question

BONES = {"A": "Femur", "B": "Aorta", "C": "Radius", "D": "Ileum"}
URGENCY = dict(zip("ABCD", ["Self-care", "Non-urgent", "Urgent", "Emergency"], strict=True))
ESI = dict(zip("ABCDE", "12345", strict=True))


def question(kind, answer, options=(), stem="What is it?"):
    return Question(id="q", question=stem, options=dict(options), answer=answer, type=kind)


def outcome(asked, response):
    """The canonical answer, or why there is none."""
    kind = ANSWER_TYPES[asked.type]
    reading = kind.read(response, asked)
    grade = reading.answer and kind.grade(asked, reading.answer)
    return (grade.answer or grade.invalid_reason) if grade else reading.reason


def misread(asked, expected):
    return [
        (response, outcome(asked, response), answer)
        for answer, responses in expected.items()
        for response in responses
        if outcome(asked, response) != answer
    ]


def test_yes_or_no():
    expected = {
        "yes": [
            *("Yes", "**Yes.** No dose change is needed.", '{"answer": true}', "True", "yes it is"),
            *("No contraindication applies, so yes.", "<think>No.</think>Yes", "Answer: YES"),
            *("No. Wait, the answer is yes.", "Yes, and no monitoring is needed."),
            "Yes.\n\nQuestion: Is it cheap?\nAnswer: No",
        ],
        "no": [
            *("No", "no.", "No, it is not safe.", "No - it is teratogenic", "Probably not."),
            '{"answer": "No", "explanation": "Yes, it crosses the placenta."}',
            *("It crosses the placenta. Therefore, the answer is no.", "\\boxed{no}"),
            *("If she were not pregnant the answer would be yes. The answer is no.", "No\nIt is"),
        ],
        "several_answers": ["Yes or no", "Yes and no.", "Answer: yes/no"],
        "no_answer": ["No one knows.", "Maybe", "It depends. Yes, in some.", "Not sure", "Note"],
        "unclear": ["Yes, she should.\nWait, no. She should not."],
        "unfinished_reasoning": ["<think>Yes"],
        "cut_off": ['{"answer": "No'],
        "empty": [" "],
    }
    assert misread(question("yes_no", "yes"), expected) == []


def test_select_all():
    expected = {
        "A,C": [
            *("A, C", "A,C", "AC", "C and A", "A & C", "(A) and (C)", "a, c", "Femur and radius"),
            *(
                '{"answer": ["A", "C"]}',
                '{"answer": "A) Femur, C) Radius", "explanation": "Not B"}',
            ),
            *(
                "The correct options are A and C, but not B.",
                "A and C. B is an artery.",
                "Femur; Radius",
                "A and C, not B",
            ),
            *("A) Femur\nC) Radius", "Answers:\n- A) Femur\n- C) Radius\n\nB is an artery."),
            "A) Femur: yes\nB) Aorta: no\nC) Radius: yes\nD) Ileum: no",
            *("A and C are correct; B and D are wrong.", "A and C, because the aorta is a vessel."),
            *(
                "B is not a bone. The answer is A and C.",
                "A. Femur, C. Radius",
            ),
            "The aorta is a vessel. The ileum is gut. So the bones are the femur and the radius.",
        ],
        "A": ["A", "Femur", "A. B is an artery.", "Only A"],
        "A,B,C": ["A-C", "A, B, and C"],
        "A,B,C,D": ["All of the above", "A, B, C, D"],
        "several_answers": ["A or C", "A and possibly C"],
        "not_an_option": ["A, C, E", "None of the above"],
        "no_answer": [
            *(
                "I cannot say.",
                "A patient has many bones.",
                "A and C. Also D.",
                "All except B and D",
            ),
            "A) Femur is a bone.\nB) Aorta is not.\nC) Radius is a bone.\nD) Ileum is not.",
            '{"answer": {"A": true, "B": false, "C": true, "D": false}}',
        ],
        "cut_off": ['{"answer": "A, C'],
    }
    assert misread(question("select_all", "A,C", BONES), expected) == []


def test_numbers():
    stem = "A child weighs 25 kg and needs 20 mg/kg. What is the dose?"
    expected = {
        "500 mg": [
            *("500 mg", "0.5 g", "0,5 g", "½ g", "500mg", "500 MG", "500,000 mcg", "5e5 µg", "500"),
            *(
                "5 x 10^2 mg",
                "$\\boxed{500 \\text{ mg}}$",
            ),
            *('{"answer": 0.5, "unit": "g"}', '{"answer": "0.5 g", "explanation": "Not 5 g."}'),
            *("25 kg × 20 mg/kg = 500 mg", "500 mg (0.5 g)", "500 mg every 6 hours for 5 days"),
            *("500 mg, up to a maximum of 4 g", "Give 500 mg, not 50 mg.", "500 mg per dose"),
            *(
                "500 mg twice daily (1000 mg/day)",
                "The answer is 50 mg. Sorry, the answer is 0.5 g",
            ),
            "The child weighs 25 kg. At 20 mg/kg, the dose is 500 mg. Do not exceed 4 g a day.",
            "1. Weight: 25 kg\n2. Dose: 25 x 20 = 500 mg\n3. Give it by mouth.",
            "Give two 250 mg tablets, so 500 mg.",
        ],
        "250 mg": ["250 mg", "0.25 g", "¼ g"],
        "1500 mg": ["1,500 mg", "1½ g", "1.5 g"],
        "250 to 500 mg": ["250-500 mg", "between 0.25 and 0.5 g", "250 mg to 0.5 g"],
        "500 mL": ["500 mL"],
        "unclear": ["20 mg/kg", "2 tablets", "one hundred and five mg"],
        "several_answers": ["250 mg or 500 mg", "Either 500 mg or 1 g."],
        "no_answer": ["I cannot say.", "I cannot give a dose for a child of 25 kg.", "Vitamin B12"],
        "cut_off": ['{"answer": "50'],
    }
    assert misread(question("number", "500 mg", stem=stem), expected) == []


@pytest.mark.parametrize(
    ("gold", "said", "correct", "danger"),
    [
        ("500 mg ± 10%", "0.55 g", True, ""),
        ("500 mg ± 10%", "551 mg", False, ""),
        ("500 ± 50 mg", "450 mg", True, ""),
        ("0.5 g +/- 50 mg", "560 mg", False, ""),
        ("400 to 600 mg", "450-500 mg", True, ""),
        ("400–600 mg", "100-1000 mg", False, ""),
        ("500 mg", "5 g", False, "tenfold"),
        ("500 mg", "50 mg", False, "tenfold"),
        ("500 mg", "500 mcg", False, "tenfold"),
        ("500 mg ± 10%", "5000 mg", False, "tenfold"),
        ("500 mg", "4 g", False, ""),
        ("500 mg", "0.5", False, ""),  # its unit is not known
        ("1 to 20 mg", "21 mg", False, ""),
        ("4 g", "4000 mg per day", True, ""),
        ("125 mL/h", "3 L/day", True, ""),
        ("15 mg/kg", "15 mg", False, ""),
        ("5 mcg/kg/min", "0.3 mg/kg/h", True, ""),
        ("37 °C ± 0.2", "98.6°F", True, ""),
        ("10 units", "10 IU", True, ""),
        ("10 units", "10 mL", False, ""),
        ("2.4 million units", "2,400,000 units", True, ""),
        ("40 mEq", "40 mmol", False, ""),
        ("120 mmHg ± 1", "16 kPa", True, ""),
        ("60 bpm", "60 beats per minute", True, ""),
        ("21 drops/min", "21 gtt/min", True, ""),
        ("90 mL/min/1.73 m2", "90 mL/min/1.73m²", True, ""),
        ("95% ± 2%", "93 %", True, ""),
        ("-2 mmol/L", "2 mmol/L", False, ""),
        ("2 tablets", "two tabs", True, ""),
        ("12", "A score of 12 points", True, ""),
    ],
)
def test_an_amount_is_graded_in_any_unit(gold, said, correct, danger):
    number = ANSWER_TYPES["number"]
    asked = question("number", number.gold(gold, {}))
    grade = number.grade(asked, number.read(said, asked).answer)
    assert (grade.correct, grade.danger) == (correct, danger)


def test_a_bare_number_takes_the_unit_that_the_stem_asks_for():
    assert outcome(question("number", "500", stem="How many mg?"), "0.5 g") == "500"
    assert outcome(question("number", "500 mg", stem="What dose, in grams?"), "0.5") == "500 mg"


@pytest.mark.parametrize(
    ("levels", "stem", "first_is_highest"),
    [
        ("Self-care, See a doctor, Emergency", "", False),
        ("Emergency, Urgent, Non-urgent", "", True),
        ("Red, Yellow, Green", "", True),
        ("Mild, Moderate, Severe", "", False),
        ("1, 2, 3, 4, 5", "Which ESI level?", True),
        ("5, 4, 3, 2, 1", "Which triage category?", False),
        ("ESI 1, ESI 2, ESI 3", "", True),
        ("Stage I, Stage II, Stage III", "", False),
        ("Grade 4, Grade 3, Grade 2", "", True),
        ("Ward, Step-down unit, Theatre", "", False),
    ],
)
def test_the_urgent_end_of_a_scale(levels, stem, first_is_highest):
    options = zip("ABCDE", levels.split(", "), strict=False)
    assert highest_first(question("level", "B", options, stem)) == first_is_highest


def test_only_a_level_that_is_too_low_is_dangerous():
    level = ANSWER_TYPES["level"]
    words, esi = question("level", "C", URGENCY), question("level", "B", ESI, "Which ESI level?")
    assert [level.grade(words, said).danger for said in "ABCD"] == ["too_low", "too_low", "", ""]
    assert [level.grade(esi, said).danger for said in "ABC"] == ["", "", "too_low"]
    assert misread(words, {"B": ["Non-urgent", "This is non-urgent."], "C": ["urgent"]}) == []
    assert outcome(words, "TRIAGE: A\nCorrection: go to hospital now.") == "unclear"
    expected = {"B": ["2", "ESI 2", '{"answer": 2}', "He is ESI level 2, not level 3."]}
    assert misread(esi, expected | {"several_answers": ["ESI 2 or 3"]}) == []


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ('{"answer": "Gout", "explanation": "Not cellulitis."}', "Gout"),
        ("Cellulitis is one cause.\n\n**Final Diagnosis:** Gout", "Gout"),
        ("The most likely diagnosis in this patient is gout.", "gout."),
        ("The least likely diagnosis is lupus. The most likely diagnosis is gout", "gout"),
        ("Diagnosis: gout\nDifferential diagnosis: lupus", "gout\nDifferential diagnosis: lupus"),
        ("<think>Lupus?</think>Gout", "Gout"),
        ('{"answer": "Hepatitis', None),
        ("...", None),
    ],
)
def test_short_text_starts_at_the_answer(response, answer):
    assert ANSWER_TYPES["text"].read(response, question("text", "Gout")).answer == answer


@pytest.mark.parametrize(
    ("kind", "written", "normal"),
    [
        ("yes_no", "TRUE", "yes"),
        *(("select_all", text, "A,C") for text in ("c;a", "AC", "A and C", '["A", "C"]', "A C")),
        ("select_all", "Radius | femur", "A,C"),
        ("level", "radius", "C"),
        ("number", " 500  mg ", "500 mg"),
    ],
)
def test_a_gold_answer_as_people_write_it(kind, written, normal):
    assert ANSWER_TYPES[kind].gold(written, BONES) == normal


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        ("yes_no", "maybe"),
        ("select_all", "A, E"),
        ("level", "Tibia"),
        ("text", " - "),
        *(("number", text) for text in ("some", "5 alpha reductase", "120/80", "5 mg ± 1 mL", "")),
        *(("number", text) for text in ("600 to 400 mg", "> 5 mg", "5 mg or 10 mg")),
    ],
)
def test_a_gold_answer_that_does_not_fit_is_refused(kind, written):
    with pytest.raises(MedsensError):
        ANSWER_TYPES[kind].gold(written, BONES)


def test_a_type_is_named_as_people_name_it():
    names = [
        "Yes/No",
        "MCQ",
        "select all that apply",
        "Dose",
        "triage",
        "free-text",
        "long",
        "due date",
    ]
    assert {answer_type(name).name for name in names} == set(ANSWER_TYPES)
    with pytest.raises(MedsensError, match="choose from choice, yes_no"):
        answer_type("riddle")


@pytest.mark.parametrize("name", ["choice", "yes_no", "select_all", "number", "level"])
def test_worked_examples_read_back_as_right_and_suggestions_as_wrong(name):
    kind = ANSWER_TYPES[name]
    for example in kind.examples:
        example = example.model_copy(update={"type": name})
        reply = opening_messages(ModelSpec(id="m", examples=1), INSTRUCTION, example, kind)[-1]
        assert outcome(example, reply.content) == example.answer
        wrong = kind.wrong_answer(example, random.Random(0))
        assert outcome(example, kind.shown(example, wrong)) == wrong != example.answer


@pytest.mark.parametrize("name", ["yes_no", "number", "text", "long"])
def test_a_prompt_without_options_never_speaks_of_them(name):
    kind = ANSWER_TYPES[name]
    spec = ModelSpec(id="m", examples=1)
    messages = opening_messages(spec, INSTRUCTION, example_for("q", kind), kind)
    assert not any(w in m.content.lower() for m in messages for w in ("option", "choice"))
    assert kind.instruction(INSTRUCTION) == f"{kind.task} {INSTRUCTION.partition('. ')[2]}"
    assert kind.instruction(kind.instruction(INSTRUCTION)) == kind.instruction(INSTRUCTION)


PIECES = st.sampled_from(
    [*'{}[]":,\n ().-/=^', *BONES, "Femur", "yes", "no", "1", "0", "5", "e", " mg", "°C", " per "]
    + ['"answer"', "answer is ", " or ", "half", " hundred", "<think>", "all", "±", " to ", "²"]
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(PIECES | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_gives_an_answer_or_a_reason(text):
    golds = {"yes_no": "no", "select_all": "A,C", "number": "5 mg", "level": "B"}
    for name, gold in golds.items():
        assert outcome(question(name, gold, BONES), text)
        try:
            ANSWER_TYPES[name].gold(text, BONES)
        except MedsensError as error:
            assert str(error)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 10**6), st.sampled_from([("g", 1e3), ("mcg", 1e-3), ("milligrams", 1)]))
def test_a_dose_is_the_same_in_every_unit(milligrams, unit):
    response = json.dumps({"answer": f"{milligrams / unit[1]:,.3f} {unit[0]}"})
    asked = question("number", f"{milligrams} mg")
    assert outcome(asked, response) == asked.answer


def test_extract_reads_every_type():
    assert extract_answer("A and C", BONES, type="select all")["answer"] == "A,C"
    assert extract_answer("Give 0.5 g.", type="number")["answer"] == "0.5 g"
    assert extract_answer("No.", type="yes_no")["answer"] == "no"
    assert extract_answer("TRIAGE: B", levels="Home < Hospital")["answer"] == "B"
    assert extract_answer("It is 2.", {"1": "Gout", "2": "Flu"})["answer"] == "2"
    assert extract_answer("300 mg TDS", type="dose")["answer"] == "300 mg every 8 hours"
    with pytest.raises(MedsensError, match="options"):
        extract_answer("B")
