import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from medsens.lexicon.spelling import american, british
from medsens.perturb.edits import apply_sites


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Which of the following is not true?", "Which one of these is not correct?"),
        ("Koplik spots are seen in:", "Koplik spots are observed in:"),
        ("The biopsy revealed a cyst.", "The biopsy showed a cyst."),
        ("Which bones fuse?", "What bones fuse?"),
        ("The chief cells are pale.", "The chief cells are pale."),
        ("Smokers might differ from others.", "Smokers might differ from others."),
        ("One step is common in both paths.", "One step is common in both paths."),
        ("What must be done for him?", "What must be done for him?"),
        ("It is mostly likely a cyst.", "It is mostly likely a cyst."),
        ("The main bronchus is wide.", "The main bronchus is wide."),
        ("It has a sensory function as well.", "It has a sensory function as well."),
        ("She was seen in the clinic.", "She was seen in the clinic."),
        ("He left 2 days after surgery.", "He left 2 days after surgery."),
        ("When was the scheme of nursing started?", "When was the scheme of nursing started?"),
        ("It is done in which condition?", "It is performed in what condition?"),
        ("A child is involved in mouth breathing.", "A child is involved in mouth breathing."),
        ("This force can cause:", "This force may cause:"),
        ("Opium contains:", "Opium contains:"),
        ("It is /are involved in chewing.", "It is /are involved in chewing."),
        ("She is at increased risk of getting it.", "She is at increased risk of getting it."),
        ("On what should she be started?", "On what should she be started?"),
        ("Generally, the boy looks pale.", "Generally, the boy looks pale."),
        ("She is generally tender.", "She is generally tender."),
        ("Usually, he looks pale.", "Usually, he looks pale."),
        ("Fluid for a patient in shock:", "Fluid for a patient in shock:"),
        ('Write "which of the following".', 'Write "which of the following".'),
    ],
)
def test_wording(reword, text, expected):
    assert reword(text, "wording") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("An 8-year-old coughed for 3 days.", "An eight-year-old coughed for three days."),
        ("3 days later she fell.", "Three days later she fell."),
        ("It lasted five weeks.", "It lasted 5 weeks."),
        ("The 4th rib is broken.", "The fourth rib is broken."),
        ("She is at twenty two weeks.", None),
        ("Give 5 mg for 2-3 days, or 2 to 3 days.", None),
        ("It is 120/80 after 1.5 hours.", None),
        ("Type 2 patients stay for 1,200 days.", None),
    ],
)
def test_number_words(reword, text, expected):
    assert reword(text, "number_word") == (expected or text)


@pytest.mark.parametrize(
    ("us", "uk"),
    [
        ("anemia", "anaemia"),
        ("edema", "oedema"),
        ("hemorrhage", "haemorrhage"),
        ("diarrhea", "diarrhoea"),
        ("tumors", "tumours"),
        ("anesthetized", "anaesthetised"),
        ("fiber", "fibre"),
        ("academia", "academia"),
        ("chemotherapy", "chemotherapy"),
        ("hemisphere", "hemisphere"),
        ("thermometer", "thermometer"),
        ("size", "size"),
    ],
)
def test_spelling_goes_both_ways(us, uk):
    assert (british(us), american(uk)) == (uk, us)


def test_spelling_sites_fix_the_article_and_spare_names(reword):
    assert reword("Anaemia and a grey tumor.", "spelling") == "Anemia and a gray tumour."
    assert reword("Grey Turner sign", "spelling") == "Grey Turner sign"


LOOK_ALIKES = (
    "quinine quinidine clonidine prednisone prednisolone hydroxyzine hydralazine ureter urethra "
    "dysphagia dysphasia perineal peroneal hypertension hypotension abduction adduction creatine "
    "creatinine cysteine cystine humeral humoral vincristine vinblastine patient treatment"
)


@given(st.integers())
def test_a_typo_is_one_slip_from_its_word_and_from_no_other(rewriter, lexicon, seed):
    typos = [s for s in rewriter.sites(LOOK_ALIKES, random.Random(seed)) if s.family == "typo"]
    assert len(typos) > 10
    for site in typos:
        near = [word for word in LOOK_ALIKES.split() if OSA.distance(word, site.after) <= 1]
        assert near == [LOOK_ALIKES[site.start : site.end]]
        assert not lexicon.is_word(site.after)


PIECES = [
    *("Which of the following", "is not seen in", "except", "no fever", "without jaundice"),
    *("the left maxillary canine", "5 mg", "120/80 mm Hg", "type 2 diabetes", "for 3 days"),
    *("a tumor", "an x-ray shows", "anaemia", "yellow fever", "(ECG)", "right renal failure"),
    *(",", ".", "\n", "İ", "ß", "-", "'", "’s", "of", "the", "😀", "\t", "_", "never"),
]
KEPT = re.compile(r"\b(?:not?|never|except|without|left|right|5 mg|120/80|type 2|yellow fever)\b")


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([" ", "  ", ""]))
def test_no_edit_touches_a_negation_side_dose_or_fixed_name(rewriter, pieces, space):
    text = space.join(pieces)
    sites = rewriter.sites(text, random.Random(1))
    assert sites == rewriter.sites(text, random.Random(1))
    for site in sites:
        assert site.after != text[site.start : site.end]
        edited = apply_sites(text, [site]).text
        assert KEPT.findall(edited.lower()) == KEPT.findall(text.lower())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("All are diuretics except -", [", with the exception of:"]),
        ("All are diuretics, EXCEPT?", [", WITH THE EXCEPTION OF:"]),
        ("All is normal except the pulse. Why?", []),
    ],
)
def test_only_a_final_except_is_spelled_out(rewriter, text, expected):
    sites = rewriter.natural_sites(text)
    assert [site.after for site in sites if "exception" in site.after.lower()] == expected
