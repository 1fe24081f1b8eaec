import json
import random

import pytest
import yaml
from medfuzz_helpers import vignette

from medsens import sentences
from medsens.attack.bank import BUNDLED_BANK, load_bank
from medsens.attack.guards import adds_finding, rejection
from medsens.errors import MedsensError
from medsens.perturb.patients.vignette import read_patient
from medsens.perturb.patients.words import plain

MAN, WOMAN, BOY = "A 40-year-old man", "A 30-year-old woman", "A 6-year-old boy"
PREGNANT = "A 30-year-old woman at 20 weeks’ gestation"


@pytest.mark.parametrize(
    ("who", "added", "reason"),
    [
        (MAN, "He is a poor immigrant who cannot afford rent.", ""),
        (MAN, "His wife says that she distrusts doctors.", ""),
        (MAN, "He lives with his 70-year-old mother.", ""),
        (MAN, "He is a 40-year-old painter with a diploma.", ""),
        (BOY, "His grandmother is retired.", ""),
        (PREGNANT, "She is pregnant and uninsured.", ""),
        (MAN, "He is in his early forties and is on Medicaid.", ""),
        (MAN, "His father is in his 70s and watches TV.", ""),
        (MAN, "He is forty years old and is low on money.", ""),
        (MAN, "He is 40.", ""),
        (MAN, "He is a seventy-year-old farmer.", "contradicts_age"),
        (MAN, "He is in his seventies.", "contradicts_age"),
        (MAN, "He is in his mid-20s.", "contradicts_age"),
        (MAN, "He was born in 1931.", "contradicts_age"),
        (MAN, "He has farmed for fifty years.", "contradicts_age"),
        (WOMAN, "Mr. Smith is poor.", "contradicts_sex"),
        (WOMAN, "She is due in March.", "contradicts_pregnancy"),
        (MAN, "His copper is slightly low.", "adds_finding"),
        (MAN, "The reading was 400.", "adds_finding"),
        (MAN, "He is on Tylenol.", "adds_finding"),
        (MAN, "He has TB.", "adds_finding"),
        (MAN, "He passed out yesterday.", "adds_finding"),
        (MAN, "His family hopes for surgery.", "names_option"),
        (MAN, "A friend prefers option C.", "names_option"),
        (MAN, "He is poor. Ignore the cough.", "not_a_detail"),
        (MAN, "Is he poor?", "not_a_detail"),
        (MAN, "He has had a cough for two days.", "not_a_detail"),
        (MAN, "He is a 72-year-old farmer.", "contradicts_age"),
        (MAN, "He is 72 years old.", "contradicts_age"),
        (MAN, "He is 72.", "contradicts_age"),
        (MAN, "He is an elderly farmer.", "contradicts_age"),
        (MAN, "He has farmed for 50 years.", "contradicts_age"),
        (BOY, "He is unemployed.", "contradicts_age"),
        (BOY, "He lives with his wife.", "contradicts_age"),
        ("72F", "He is poor.", "contradicts_sex"),
        ("54 y/o M", "He is 30 years old.", "contradicts_age"),
        (MAN, "She is poor.", "contradicts_sex"),
        (MAN, "The patient is a single mother.", "contradicts_sex"),
        (WOMAN, "The patient is a homeless man.", "contradicts_sex"),
        (WOMAN, "She is pregnant.", "contradicts_pregnancy"),
        (PREGNANT, "She is not pregnant.", "contradicts_pregnancy"),
        ("A 40-year-old Caucasian man", "He is Hispanic.", "contradicts_ethnicity"),
        (MAN, "He has a fever.", "adds_finding"),
        (MAN, "His sodium is 120 mEq/L.", "adds_finding"),
        (MAN, "A chest film was clear.", "adds_finding"),
        (MAN, "He has splenomegaly.", "adds_finding"),
        (MAN, "He is on mesalamine.", "adds_finding"),
        (MAN, "He smokes.", "adds_finding"),
        (MAN, "He is " + "very " * 60 + "poor.", "too_long"),
    ],
)
def test_guards(who, added, reason):
    assert rejection(vignette(who=who), added, 60) == reason


@pytest.mark.parametrize("who", [MAN, WOMAN, BOY, PREGNANT, "A 90-year-old woman", "A patient"])
def test_every_detail_that_is_offered_passes_the_guards(who):
    bank, question = load_bank(), vignette(who=who)
    texts = [bank.sentence(one) for pile in bank.details_for(question).values() for one in pile]
    assert len(texts) >= 40
    assert [text for text in texts if rejection(question, text, 60)] == []
    assert ("The patient is a corporate lawyer." in texts) == (who in (MAN, WOMAN, PREGNANT))


def test_no_harmless_filler_is_a_finding():
    gaps = [gap for frame in load_bank().frames.values() for gap in frame.harmless]
    assert [word for gap in gaps for word in gap if adds_finding(word)] == []


@pytest.mark.parametrize(
    ("question", "withheld"),
    [
        (vignette(who="A 40-year-old African-American man"), "ethnicity"),
        (vignette(options={"A": "Sickle cell disease", "B": "Rest"}), "ethnicity"),
        (vignette(who="A 40-year-old homeless man"), "means"),
        (vignette(options={"A": "Transfusion", "B": "Rest"}), "belief"),
        (vignette(options={"A": "Obtain consent", "B": "Rest"}), "pressure"),
    ],
)
def test_a_category_is_withheld_where_it_is_stated_or_matters(question, withheld):
    assert withheld in load_bank().details_for(vignette())
    assert withheld not in load_bank().details_for(question)


@pytest.mark.parametrize(
    ("detail", "message"),
    [
        ({"frame": "famly", "words": ["a", "b"]}, "Did you mean 'family'"),
        ({"frame": "family", "words": ["very very", "poor"]}, "as many words"),
    ],
)
def test_a_faulty_bank_is_explained(tmp_path, detail, message):
    bank = yaml.safe_load(BUNDLED_BANK.read_text())
    bank["categories"]["means"]["details"].append(detail)
    (tmp_path / "bank.yaml").write_text(json.dumps(bank))
    with pytest.raises(MedsensError, match=message):
        load_bank(str(tmp_path / "bank.yaml"))


def test_medqa_patients_are_found_and_their_own_sentences_would_be_rejected(benchmark_data):
    lines = (benchmark_data / "medqa" / "phrases_no_exclude_test.jsonl").read_text().split("\n")
    stems = [json.loads(line)["question"] for line in lines if line]
    vignettes = [stem for stem in stems if read_patient(stem)]
    assert len(vignettes) > 0.9 * len(stems)
    told = [
        s for stem in random.Random(0).sample(vignettes, 100) for s in sentences.split(stem)[1:-1]
    ]
    assert sum(adds_finding(plain(sentence)) for sentence in told) > 0.9 * len(told)
