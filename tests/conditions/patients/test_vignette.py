import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.perturb.patients.vignette import Patient, insert, insertion_point, read_patient


@pytest.mark.parametrize(
    ("stem", "patient"),
    [
        ("A 40-year-old man is brought by his wife. She is worried.", Patient(40, "male", False)),
        ("A mother brings her six-month-old girl.", Patient(0.5, "female", False)),
        ("A forty-five-year-old man has gout.", Patient(45, "male", False)),
        ("A seventeen year old girl faints.", Patient(17, "female", False)),
        ("25 yr old primigravida in labour. Next step:", Patient(25, "female", True)),
        ("A male newborn is born to a 30-year-old woman.", Patient(0, "male", False)),
        ("A patient has ptosis. His pupil is wide.", Patient(None, "male", False)),
        ("72F with 3/7 hx of cough. Dx?", Patient(72, "female", False)),
        ("54 y/o M, HTN, p/w SOB.", Patient(54, "male", False)),
        ("54yoM BIBA", Patient(54, "male", False)),
        ("45 M presents with pain", Patient(45, "male", False)),
        ("67y M, PMH AF", Patient(67, "male", False)),
        ("34 y.o. female w/ rash", Patient(34, "female", False)),
        ("A 23F G2P1 32/40 with headache", Patient(23, "female", True)),
        ("20F with BP 70/40", Patient(20, "female", False)),
        ("F/30 with fever", Patient(30, "female", False)),
        ("Male, 54, with gout", Patient(54, "male", False)),
        ("6/12 old boy with wheeze", Patient(0.5, "male", False)),
        ("3 mo F with fever", Patient(0.25, "female", False)),
        ("ED: 80 F, fall. Temp: 102F.", Patient(80, "female", False)),
        ("Pt (61M) c/o pain.", Patient(61, "male", False)),
        ("Pt c/o chest pain. Next?", Patient(None, None, False)),
        ("3/7 hx of fever and dysuria. Rx?", Patient(None, None, False)),
        ("A man has 2 mo hx of cough.", Patient(None, "male", False)),
        ("A woman is febrile (102 F) and ill.", Patient(None, "female", False)),
        ("2M NaCl solution has an osmolarity of:", None),
        ("A 16F catheter is used for:", None),
        ("Normal temperature is 98 F in:", None),
        ("PT is prolonged in:", None),
        ("Drug of choice for gout is:", None),
        ("Which filling lasts longest in a child's molar?", None),
        ("Length of the male urethra:", None),
        ("An investigator follows a 50-year-old cohort.", None),
    ],
)
def test_the_patient(stem, patient):
    assert read_patient(stem) == patient


@given(
    st.integers(1, 99),
    st.sampled_from(["", " ", "yo", " y/o ", "y ", " y.o. ", "/"]),
    st.booleans(),
)
def test_an_age_and_sex_in_shorthand(age, between, male):
    patient = read_patient(f"{age}{between}{'M' if male else 'F'} with 3/7 hx of cough, T 101F.")
    assert patient == Patient(age, "male" if male else "female", False)


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("A man has E. coli. What next?", "A man has E. coli. X. What next?"),
        ("Tests show:\nNa 120\nWhat next?\n", "Tests show:\nNa 120\nX. What next?\n"),
        ("He is ill. A drug is given. It acts by:", "He is ill. X. A drug is given. It acts by:"),
        ("A man with gout needs:", "X. A man with gout needs:"),
    ],
)
def test_text_goes_before_the_closing_question(stem, expected):
    assert insert(stem, "X.") == expected


@given(st.text('aI t.?\n"', min_size=1), st.text(min_size=1))
def test_the_stem_survives_any_insertion(stem, added):
    at, text = insertion_point(stem), insert(stem, added)
    assert text[:at] + text[at + len(added) + 1 :] == stem
