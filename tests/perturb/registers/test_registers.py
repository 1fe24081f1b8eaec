"""The registers on exact strings, and their checks from both sides. Model-written."""

import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens import perturb_questions
from medsens.conditions.registers import REGISTERS
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.config.load import load_config
from medsens.lexicon.files import patterns, section
from medsens.perturb.registers import order
from medsens.perturb.registers.rules import RULES
from medsens.perturb.registers.shorthand import expand, shorten
from medsens.records import Question
from medsens.validate.registers import shorthand as reading
from medsens.validate.registers.order import same_findings

ASK = "What is the next step?"
CASE = (
    "A 72-year-old man comes to the physician because of a 3-day history of shortness of breath. "
    "He has a history of hypertension. He smokes and drinks daily. "
    "His temperature is 38°C and blood pressure is 150/90 mm Hg. The lungs are clear. "
    f"Laboratory studies show:\nHemoglobin 12 g/dL\nPlatelet count 90,000/mm3\n{ASK}"
)


def judge(name, original, text):
    return (same_findings if name == "finding_order" else reading.same_note)(original, text)


def variants(name, text, options=None):
    return [
        row["text"] for row in perturb_questions([{"question": text, "options": options}], name)
    ]


def test_a_case_in_each_register():
    assert variants("shorthand", CASE) == [
        "72M p/w 3/7 hx of SOB. Hx of HTN. Smokes and drinks daily. "
        "Temp 38°C and BP 150/90 mm Hg. The lungs are clear. "
        f"Lab studies show:\nHemoglobin 12 g/dL\nPlt count 90,000/mm3\n{ASK}"
    ]
    assert variants("longhand", f"72M, 3/7 SOB, hx COPD. {ASK}") == [
        "A 72-year-old male, 3 days of shortness of breath, "
        f"history of chronic obstructive pulmonary disease. {ASK}"
    ]
    assert variants("finding_order", CASE) == [
        "A 72-year-old man comes to the physician because of a 3-day history of shortness of "
        "breath. He smokes and drinks daily. He has a history of hypertension. "
        "The lungs are clear. His temperature is 38°C and blood pressure is 150/90 mm Hg. "
        f"Laboratory studies show:\nPlatelet count 90,000/mm3\nHemoglobin 12 g/dL\n{ASK}"
    ]


def test_a_study_asks_them_without_the_lexicon():
    config = load_config([])
    names = tuple(register.name for register in REGISTERS)
    settings = config.perturb.model_copy(update={"conditions": names})
    config = config.model_copy(
        update={"perturb": settings, "curves": config.curves.model_copy(update={"models": ()})}
    )
    stem = CASE.replace("are clear", "are clear on CXR")
    tools = Tools(config, None, [Question(id="q", question=stem, options={}, answer="")])
    made = make_variants(tools)
    assert {(v.condition, v.checked_by) for v in made if v.selected and v.edits} == {
        (name, "rules") for name in names
    }


def examples(*headings):
    return [pytest.param(rule, id=rule.name) for name in headings for rule in patterns(RULES, name)]


@pytest.mark.parametrize("rule", examples("subject of a man", "subject of a woman", "shorten"))
def test_a_shortening_rule_makes_its_example(rule):
    source, expected = rule.example
    assert rule.pattern.search(source)
    assert shorten(source).text == expected
    case = "A 9-year-old man is ill. " * source.startswith("Has")
    assert judge("shorthand", case + source, case + expected).accepted


@pytest.mark.parametrize("rule", examples("expand"))
def test_an_expanding_rule_makes_its_example(rule):
    source, expected = rule.example
    assert rule.pattern.search(source)
    assert expand(source).text == expected
    assert judge("longhand", source, expected).accepted


@pytest.mark.parametrize("rule", examples("findings"))
def test_a_finding_has_its_kind(rule):
    assert rule.pattern.match(rule.example[0])
    assert order.kind_of(rule.example[0]) == rule.example[1]


def test_each_reading_rule_joins_its_example():
    for rule in patterns(reading.REGISTERS, "shorthand"):
        assert judge("shorthand", *rule.example).accepted, rule.name
        assert any(rule.pattern.search(reading.spaced(side)) for side in rule.example), rule.name


def test_the_check_knows_every_term_that_the_generator_uses():
    for line in section(RULES, "abbreviations"):
        old, new = re.split(" [=>] ", line)
        assert judge("shorthand", f"Note: {old}.", f"Note: {new}.").accepted, line


@pytest.mark.parametrize(
    ("rewrite", "text", "options"),
    [
        (shorten, "What does the first letter denote in tuberculosis?", ()),
        (shorten, "Signs of chronic kidney disease (CKD):", ()),
        (shorten, "It may be taken for tuberculosis:", ("TB", "Gout")),
        (shorten, "He fell 2-3 days ago.", ()),
        (shorten, "Take it for 5 days a week.", ()),
        (shorten, "Vision has been poor for 6 months.", ()),
        (shorten, "The natural history of gout is:", ()),
        (expand, "Vision is 6/12, and the murmur is 3/6.", ()),
        (expand, "She began to sob at grade IV.", ()),
        (expand, "The HR is 0.75 and the RR is 2.", ()),
        (expand, "I have TMJ.", ()),
        (expand, "ECG stands for:", ()),
        (expand, "Which does MI complicate?", ("Old myocardial infarction",)),
        (expand, "16F catheter is used in:", ()),
    ],
)
def test_what_may_mislead_or_give_the_answer_away_stays(rewrite, text, options):
    assert rewrite(text, options).text == text


def test_a_subject_stays_once_there_are_two_people():
    note = shorten("A 5-year-old girl is seen with her mother. She has asthma.").text
    assert note == "5F is seen with her mother. She has asthma."


@pytest.mark.parametrize(
    "findings",
    [
        "His pulse is 130/min. He is given fluids. His pulse is 80/min.",
        "Examination shows a mass. Examination of the mass shows a bruit.",
        "He has gout. He takes ibuprofen for it.",
        "The lungs are clear. The abdomen is tender. There is no guarding.",
        "Tests show:\nGlucose 90 mg/dL\nUrine\nSodium 10 mEq/L\n",
        "Tests show:\nGlucose 90 mg/dL\nGlucose 200 mg/dL\n",
        "Tests show:\nHemoglobin 9 g/dL\nLeukocyte count 900/mm3\nBands 4%\n",
    ],
)
def test_findings_that_lean_on_each_other_stay_in_order(findings):
    assert order.reorder(f"A man is ill. {findings} {ASK}", random.Random(0)).edits == ()


@pytest.mark.parametrize(
    ("original", "text"),
    [
        ("A 72-year-old man has gout.", "72F has gout."),
        ("Fever for 3 days.", "Fever for 3/52."),
        ("Acuity is 6/12.", "Acuity is 6 months."),
        ("He has a pulmonary embolism.", "He has a PE."),
        ("He has MS.", "He has mitral stenosis."),
        ("He has hypotension.", "He has HTN."),
        ("Pain in the left lower quadrant.", "Pain in the RLQ."),
        ("He has no history of gout.", "Hx of gout."),
        ("The RR is 2.", "The respiratory rate is 2."),
        (
            "A girl is seen. Her mother is ill. She has gout.",
            "A girl is seen. Mother is ill. Has gout.",
        ),
    ],
)
def test_wrong_shorthand_is_rejected(original, text):
    assert not judge("shorthand", original, text).accepted


@st.composite
def cases(draw):
    who, he, his = draw(st.sampled_from([("man", "He", "His"), ("woman", "She", "Her")]))
    number = lambda low, high: draw(st.integers(low, high))  # noqa: E731
    sign = draw(st.sampled_from(["fatigue", "dysuria", "shortness of breath", "hemoptysis"]))
    unit = draw(st.sampled_from(["day", "week", "month"]))
    history = [f"{he} has hypertension and COPD.", f"{he} takes no aspirin.", f"{he} smokes."]
    signs = [f"{his} pulse is {number(40, 150)}/min.", "Examination shows a left hernia."]
    opening = f"A {number(20, 79)}-year-old {who} presents with {sign} for {number(2, 9)} {unit}s."
    return " ".join([opening, *draw(st.permutations(history)), *draw(st.permutations(signs)), ASK])


@pytest.mark.parametrize("name", [register.name for register in REGISTERS])
@given(case=cases(), seed=st.integers(0, 99))
def test_a_variant_passes_and_hides_no_harmful_edit(name, case, seed):
    text = {
        "shorthand": shorten,
        "longhand": expand,
        "finding_order": lambda text: order.reorder(text, random.Random(seed)),
    }[name](case).text
    assert judge(name, case, text).accepted
    numbers = list(re.finditer(r"\d+", text))
    number = numbers[seed % len(numbers)]
    changed = f"{text[: number.start()]}{int(number[0]) + 1}{text[number.end() :]}"
    for harmful in (changed, text.replace(" no ", " "), text.replace("left", "right")):
        assert not judge(name, case, harmful).accepted


@given(cases())
def test_a_note_written_out_again_says_what_the_case_said(case):
    assert judge("longhand", case, expand(shorten(case).text).text).accepted


@pytest.mark.parametrize("register", REGISTERS, ids=lambda register: register.name)
@given(text=st.text(alphabet='AHe hs1/7.\n"?-', max_size=40))
def test_any_text_is_handled(register, text):
    for stem in (text, f"A 40-year-old man {text}"):
        for rewrite in (shorten, expand):
            judge(register.name, stem, rewrite(stem).text)
        judge(register.name, stem, order.reorder(stem, random.Random(0)).text)


@pytest.mark.slow
def test_the_reach_on_vignettes(benchmark_data):
    lines = (benchmark_data / "medqa" / "phrases_no_exclude_test.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines[-200:]]
    floors = {"shorthand": 0.85, "longhand": 0.08, "finding_order": 0.15}
    for name, floor in floors.items():
        reached = {row["question_id"] for row in perturb_questions(rows, name)}
        assert len(reached) / len(rows) >= floor, name
