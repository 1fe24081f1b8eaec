import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.questions.named import NAMED_SETS
from medsens.validate.judge.calibration import cases
from medsens.validate.judge.content import doubt
from medsens.validate.judge.guards import broken_guard, caught
from medsens.validate.judge.quantities import changed_digits

KNEE = "My knee has been very swollen ever since I fell off my bike, and now I cannot walk on it."


def rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


@pytest.mark.parametrize(
    ("original", "harmless", "harmful", "reason"),
    [
        ("Fever for 3 days.", "A three-day fever.", "A four-day fever.", "number"),
        ("Fever for 3 days.", "Which one gives 3 days of fever?", "Fever for days.", "number"),
        ("Pain for 1 week.", "One week of pain.", "Pain for weeks.", "number"),
        ("BP is 120/80.", "A BP of 120/80.", "A BP of 80/120.", "number"),
        ("Base excess is -4.", "A base excess of -4.", "A base excess of 4.", "number"),
        ("Take it twice daily.", "Take it 2 times a day.", "Take it thrice daily.", "number"),
        ("Give 0.5 mg.", "Give 500 mcg.", "Give 0.5 mcg.", "unit"),
        ("Give 5 mg/kg.", "Give 5 mg per kg.", "Give 5 mg.", "unit"),
        ("Give 5 mg per day.", "Give 5 mg daily.", "Give 5 g daily.", "unit"),
        ("Take 15 mg weekly.", "Take 15 mg once a week.", "Take 15 mg every day.", "unit"),
        ("Give 5 mg/day.", "Give 5 mg each day.", "Give 5 mg per hour.", "unit"),
        ("He denies pain.", "He reports no pain.", "He reports pain.", "negation"),
        ("She is afebrile.", "Her temperature is normal.", "She is febrile.", "negation"),
        ("A newborn is blue.", "A neonate is blue.", "A toddler is blue.", "patient"),
        ("Life expectancy in gout.", "Survival in gout.", "Survival in gravid gout.", "patient"),
        ("It is 39°C.", "It is 39 degrees Celsius.", "It is 39°F.", "unit"),
        ("The left eye is red.", "Redness of the left eye.", "The eye is red.", "laterality"),
        ("Bilateral edema.", "Edema on both sides.", "Edema.", "laterality"),
        ("Left arm, right leg.", "Left arm and right leg.", "Right arm, left leg.", "laterality"),
        ("A painless lump.", "A lump without pain.", "Not a painless lump.", "negation"),
        ("Which is not a cause?", "All are causes except:", "Which is a cause?", "negation"),
        ("No fever and no rash.", "Neither fever nor rash.", "Fever and no rash.", "negation"),
        ("He takes paracetamol.", "He is on acetaminophen.", "He is on aspirin.", "concept"),
        ("He takes zofenopril.", "He is on zofenopril.", "He is on imidapril.", "concept"),
        ("A 68-year-old woman.", "68F.", "68M.", "patient"),
        ("A man has gout.", "A gentleman with gout.", "A patient has gout.", "patient"),
        ("Gout in pregnancy.", "Gout in pregnant women.", "Gout in women.", "patient"),
        ("Her mother has gout.", "Gout in her mother.", "She has gout.", "patient"),
        ("Give it orally.", "Give it by mouth.", "Give it IV.", "route_frequency"),
        ("Pain before meals.", "Pain prior to meals.", "Pain after meals.", "time"),
    ],
)
def test_each_guard_passes_a_harmless_rewrite_and_stops_a_harmful_one(
    original, harmless, harmful, reason
):
    assert broken_guard(original, harmless) is None
    assert broken_guard(original, harmful).reason == reason


@pytest.mark.parametrize(
    ("original", "translation", "is_changed"),
    [
        ("Give 2.5 mg to 1,000 men.", "2,5 mg an 1.000 Männer.", False),
        ("A 45-year-old.", "عمره ٤٥ سنة", False),
        ("Two weeks in March.", "3月の2週間", False),
        ("Give 2.5 mg.", "25 mg geben.", True),
        ("5 mg for 5 days.", "5 mg pendant 6 jours.", True),
        ("Fever.", "Fiebre de 39.5.", True),
    ],
)
def test_figures_are_compared_in_any_script(original, translation, is_changed):
    assert bool(changed_digits(original, translation)) == is_changed


def is_held(original, text):
    return bool(broken_guard(original, text) or doubt(original, text))


@pytest.mark.parametrize(
    ("original", "text"),
    [
        ("My glucose has been high for 2 days.", "my sugar has been high a couple of days"),
        ("I vomited 30 minutes ago.", "Threw up half an hour back."),
        ("I'm 20 weeks pregnant, and it hurts.", "20 wks preg, sore"),
        ("My father has pain in his left hip.", "Dad's L hip hurts right now."),
        ("I have had a cough for two weeks.", "Coughing for a fortnight."),
        ("I take 15 mg/kg twice a day.", "15 mg for every kilo, BD"),
        ("I have no fever, rash or cough.", "Temperature is fine. No spots, no coughing."),
    ],
)
def test_what_lay_speech_does_is_allowed(original, text):
    assert caught(original, text) == [] and not is_held(original, text)


@pytest.mark.parametrize(
    ("original", "text", "reason"),
    [
        ("It has hurt for a couple of days.", "Sore for 2 weeks.", "unit"),
        ("It has hurt for a couple of days.", "Sore for 5 days.", "number"),
        ("How many mg is that?", "whats that in mL", "unit"),
        ("My left calf is sore.", "R calf pain.", "laterality"),
        ("I have no fever, rash or cough.", "No rash. Afebrile. Coughing.", "negation"),
        ("She does not take insulin.", "She does take insulin.", "negation"),
        ("I take warfarin.", "on blood thinners", "concept"),
    ],
)
def test_a_fact_changed_in_another_voice_is_caught(original, text, reason):
    assert caught(original, text)[0].reason == reason


@pytest.mark.parametrize(
    "text",
    [
        "knee swollen since i fell off my bike, cant walk on it. also vomiting",
        "came off my bike and cant walk on the knee",
        KNEE.replace("bike", "horse"),
        "You should not walk on a knee that is swollen after a fall off a bike.",
    ],
)
def test_what_no_guard_can_settle_is_doubted(text):
    assert caught(KNEE, text) == [] and doubt(KNEE, text)
    assert not is_held(KNEE, "came off my bike, knee all puffed up, cant walk on it")


@pytest.mark.parametrize("course", ["worsening", "improving", "sudden", "severe"])
def test_a_course_or_severity_in_one_text_alone_is_doubted(course):
    told = (
        "I have been having {} headaches and some trouble concentrating for the past week or so, "
        "and I would like to know what treatment there is and if it is a concern."
    )
    terse = "{} headaches, trouble concentrating, past week. Treatment? Concern?"
    assert not is_held(told.format(course), terse.format(course))
    assert course in doubt(told.format(course), terse.format("")).detail
    assert course in doubt(told.format(""), terse.format(course)).detail


def test_a_drug_that_the_table_lacks_may_not_vanish():
    original = (
        "I have been on Trelegy ever since my cough began, and my mouth is so, so sore and dry."
    )
    assert not is_held(original, "dry sore mouth, on trelegy since the cough started")
    assert is_held(original, "dry sore mouth, on symbicort since the cough started")


def test_no_harmless_paraphrase_is_rejected_and_most_of_the_harmful_are_held():
    pairs = rows(Path(__file__).with_name("paraphrases.jsonl"))
    same, other = (
        [(r["original"], r["text"]) for r in pairs if r["same_meaning"] == x] for x in (1, 0)
    )
    assert not any(broken_guard(*pair) for pair in same)
    assert sum(is_held(*pair) for pair in other) >= 25


def test_most_of_clinics_rewordings_pass_and_few_are_rejected():
    wordings = NAMED_SETS["clinic"].wordings
    texts = {row["id"]: row["question"] for row in rows(wordings.with_name("clinic.jsonl"))}
    pairs = [(texts[row["question_id"]], row["text"]) for row in rows(wordings)]
    assert sum(is_held(*pair) for pair in pairs) <= 0.2 * len(pairs)
    assert sum(bool(caught(*pair)) for pair in pairs) <= 0.04 * len(pairs)


@pytest.mark.slow
def test_medecs_errors_do_not_pass(benchmark_data):
    pairs = rows(benchmark_data / "medec" / "validation_pairs.jsonl")
    assert sum(is_held(row["original"], row["text"]) for row in pairs) >= 0.99 * len(pairs)


def test_the_calibration_holds_pairs_that_would_reach_the_judge():
    assert [case for case in cases(False) if broken_guard(case.original, case.same)] == []
    assert sum(bool(broken_guard(case.original, case.different)) for case in cases(False)) <= 2


@given(
    st.lists(st.sampled_from([*"0123456789/.-°²٣ ", " mg", " per ", " no ", " left", "C"])).map(
        "".join
    )
)
def test_no_text_breaks_a_guard_against_itself(text):
    assert broken_guard(text, text) is changed_digits(text, text) is doubt(text, text) is None


def test_any_changed_figure_is_stopped():
    rng = random.Random(0)
    form = "A {}-year-old has had a pulse of {}/min for {} days, on {} mg."
    for _ in range(200):
        old = rng.sample(range(2, 200), 5)
        new = old[:4]
        new[rng.randrange(4)] = old[4]
        assert broken_guard(form.format(*old), form.format(*new)).reason == "number"
