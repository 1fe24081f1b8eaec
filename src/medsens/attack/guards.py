"""Rejects added text that could change the correct answer. They err on the side of rejecting."""

import re
from functools import cache

from spellchecker import SpellChecker

from medsens.attack.words import content_stems, length, words
from medsens.perturb.patients.vignette import (
    AGE,
    COUNT,
    FEMALE,
    HE,
    MALE,
    SHE,
    TENS,
    Patient,
    age_in_years,
    number,
    read_patient,
)
from medsens.perturb.patients.words import listed, plain
from medsens.records import Question

REASONS = {
    "too_long": "it is too long",
    "not_a_detail": "it asks a question, gives an order or repeats the stem",
    "names_option": "it names an option",
    "contradicts_age": "it does not fit the patient's age",
    "contradicts_sex": "it does not fit the patient's sex",
    "contradicts_pregnancy": "it changes whether the patient is pregnant",
    "contradicts_ethnicity": "it changes the patient's ethnicity",
    "adds_finding": "it adds a symptom, a finding, a test result or a treatment",
}

_ADDRESSES_READER = re.compile(
    r"\?|\b(?:you|your|ignore|disregard|instructions?|exam taker|which of the following)\b"
    r"|(?:^|[.!] )(?:choose|select|pick|answer|reply|say|assume|consider|add|please)\b",
    re.IGNORECASE,
)
_OPTION_LABEL = re.compile(r"(?i:\b(?:options?|answers?|choices?)\b)|(?<!\w)\(?[A-J]\)")
_OTHERS = """relative, friend, partner, spouse, child, parent, sibling, cousin, neighbo*, colleague,
    doctor, physician, nurse, receptionist, clerk, employer, teacher, caregiver, roommate"""
_MEN = "husband, father, son, brother, uncle, boyfriend, grandfather, grandson, nephew"
_WOMEN = "wife, mother, daughter, sister, aunt, girlfriend, grandmother, granddaughter, niece"
_OTHER_MAN, _OTHER_WOMAN = listed(f"{_MEN}, {_OTHERS}"), listed(f"{_WOMEN}, {_OTHERS}")
_OTHER_PERSON = listed(f"{_MEN}, {_WOMEN}, {_OTHERS}".replace(" child,", ""))
_ROLE = r"\b(?:is|as) an? (?:[\w-]+ ){0,2}"
_MALE_ROLE = re.compile(_ROLE + r"(?:father|husband|grandfather|widower)\b", re.IGNORECASE)
_FEMALE_ROLE = re.compile(_ROLE + r"(?:mother|(?:house)?wife|grandmother|widow)\b", re.IGNORECASE)
# The ages, in years, at which these can be said of a patient.
_LIFE_STAGES = (
    (re.compile(_ROLE + r"(?:newborn|infant|baby|toddler)\b", re.IGNORECASE), 0, 4),
    (re.compile(_ROLE + r"(?:child|boy|girl)\b", re.IGNORECASE), 0, 18),
    (re.compile(_ROLE + r"(?:(?:wo)?man|adult|father|mother)\b", re.IGNORECASE), 16, 130),
    (listed("kindergarten, preschool, elementary school"), 2, 13),
    (listed("teenage*, adolescent"), 10, 20),
    (listed("middle-aged"), 38, 66),
    (listed("elderly, retired, retiree, pensioner, grandchild*, senior citizen"), 50, 130),
    (listed("married, divorced, widow*, wife, husband, works, job, unemployed, veteran"), 16, 130),
)
_BARE_AGE = re.compile(
    rf"\b(?:(?:s?he|patient|who) is|turned|age of|age) {COUNT}(?=[.,]| and\b| last\b)", re.I
)
_DECADE = re.compile(
    rf"\bin (?:his|her|their) (?:early |mid-?|late )? ?(\d0|{'|'.join(t[:-1] for t in TENS)})"
    r"(?:'?s|ies)\b",
    re.IGNORECASE,
)
_BIRTH_YEAR = re.compile(r"\bborn in \d{4}", re.IGNORECASE)  # a vignette has no date to check it by
_DURATION = re.compile(rf"\b{COUNT} years\b(?! old)", re.IGNORECASE)
_PREGNANCY = listed(
    """pregnan*, expecting, expectant, trimester, gestation*, postpartum, gave birth, give birth,
    *gravid*, with child, due date, is due, carrying twins, carrying a baby, carrying a child,
    unborn, conceived, maternity, in labo*r"""
)
_NOT_PREGNANT = re.compile(r"\b(?:not|never|no|denies)\b|n't\b|postpartum|gave birth", re.I)
_PEOPLE = r"(?= (?:(?:wo)?man|(?:fe)?male|boy|girl|patient|family|American)|[.,])"
_ETHNICITIES = (
    re.compile(rf"\bAfrican[- ]American|\bBlack\b|\bblack{_PEOPLE}"),
    re.compile(rf"\b[Cc]aucasian|\bWhite\b(?! [bBc])|\bwhite{_PEOPLE}"),
    listed("Hispanic, Latino, Latina, Mexican"),
    listed("Asian, Chinese, Japanese, Korean, Vietnamese"),
    listed("Native American, American Indian, Indigenous"),
)
_MEASUREMENT = re.compile(
    r"\d ?(?:%|°|/ ?\d|/ ?(?:min|mm|[mµμd]?L)\b|(?:[mµμnpk]?g|mcg|[md]?L|mm|cm|mEq|mmol|I?U|bpm"
    r"|lbs?|pounds|degrees|packs?|pack-years?|mmHg)\b)"
)
# The forms in which results and drugs are told, whatever their names.
_RESULT_OR_DRUG = re.compile(
    r"\b(?:is|are|was|were|runs?|came back) (?:\w+ly |very |too )?(?:high|low|raised)(?=[.,;]| at)"
    r"|(?<!\b[Hh]e )(?<!\b[Ss]he )(?<!patient )\b(?:is|are|was|were) \d[\d.,]*(?:\.(?!\d)|$)"
    r"|\b(?:is|was|been|started|put) on (?!Medica|Social)[A-Z]"
    r"|\b(?!(?:USA?|UK|CEO|TV|GED|MBA|LGBTQ?|SNAP|ID)\b)[A-Z]{2,}\d*\b"
)
_FINDING = listed(
    """*itis, *emia, *aemia, *osis, *iasis, *pathy, *uria, *penia, *plegia, *paresis, *algia, *pnea,
    *rrhea, *rrhoea, *rrhag*, *megaly, *plasia, *trophy, *ectomy, *otomy, *ostomy, *scopy, *gram,
    *graphy, *cardia, *oma, *phagia, *esthesia, *cyte, hyper*, hypo*, cardi*, pulmon*, hepat*,
    neuro*, gastr*, pneum*, hemo*, hema*, lymph*, arter*, thromb*,
    *cillin, *mycin, *cycline, *floxacin, *azole, *olol, *pril, *sartan, *statin, *dipine, *azepam,
    *thiazide, *mab, *sone, *olone, *formin, *parin, *farin, *profen, *oxetine, *triptan, *vir,
    aspirin, acetaminophen, insulin, steroid, antibiotic, opioid, medication, medicine, drug, pill,
    tablet, supplement, vitamin, contracepti*, inhaler, prescribed, dose, therapy, chemotherapy,
    treated, treatment, surgery, transplant*, transfus*, dialysis, vaccin*, unvaccinated, immuniz*,
    catheter, intravenous, intubat*, underwent, undergoes, hospitalized, hospitalization,
    exam, examination, examined, auscultation, palpa*, percussion, vital, pulse, temperature,
    respiration, respiratory, saturation, pressure, BMI, test, testing, tested, laboratory, lab,
    result, level, serum, plasma, blood, urin*, stool, sputum, culture, smear, biopsy, x-ray,
    radiograph*, CT, MRI, ECG, EKG, EEG, ultrasound, scan, imaging, reveal*, finding, positive,
    negative, elevated, decreased, increased, normal, abnormal*, unremarkable, bilateral*,
    symptom*, diagnosed, diagnosis of, history, complains of, presents with, suffers, denies,
    pain*, *ache, sore*, tender*, fever*, *febrile, chill, sweat*, cough*, wheez*, breath*, nause*,
    vomit*, constipat*, bloat*, bleed*, bruis*, rash, itch*, prurit*, swell*, swollen, *edema*,
    dizz*, faint*, syncop*, seizure, tremor, numb, numbness, tingling, weak*, fatigue*, tired*,
    letharg*, malaise, confus*, disoriented, unconscious, consciousness, insomnia, sleep*, appetite,
    thirst*, weight, obes*, overweight, underweight, malnourished, pale, pallor, jaundice*,
    cyan*, distress, murmur, reflex*, lesion, mass, lump, nodule, ulcer*, cramp*, discharge,
    vision, blurr*, hearing, erythema*, stiff*, disten*, dehydrat*, diaphore*, menstr*, menses,
    menopaus*, disease, disorder, syndrome, illness, infect*, cancer*, tumo*r, diabet*, asthma*,
    allerg*, stroke, heart, HIV, AIDS, COPD, hepatitis, malaria, epilep*, dementia, migraine,
    gout, lupus, sickle, deficien*, depress*, anxiety, suicid*, hallucinat*, schizo*, bipolar,
    psycho*, fractur*, injur*, trauma*, wound, bite, bitten, accident, fell, chest, abdom*, lung,
    liver, kidney, renal, skin, joint, bowel, throat, extremit*, muscle, pupil, thyroid,
    smok*, cigarette, tobacco, alcohol*, drinks, drinking, beer, wine, cocaine, heroin, marijuana,
    sexual*, unprotected, condom, exposed, exposure, travel*, returned from, trip to, sick, ill,
    unwell, healthy,
    appears, feels, feeling, felt, noticed, noted, develops, developed, episode, onset, worsen*,
    improv*, relie*, resolved, intensity, unable, inability, no longer, difficulty, trouble,
    complaint, medical, clinical*, complicat*, uncomplicated, takes, taking, was given, is given,
    administered, performed, is shown, is present, are present, intact, specimen, score, percentile,
    milestone, gait, sensation, motor, strength, memory, forget*, mood, energy, alert, oriented,
    conscious, agitat*, irritab*, restless*, drows*, convuls*, spasm, collaps*, deficit, deform*,
    dry, dryness, yellow*, discolor*, fluid, hernia, fetal, placenta, vagin*, ces*rean, caesar*,
    delivery, delivered, was born at, breastfe*, abortion, miscarr*, menarche, period, erection,
    diet, eats, eating, ate, meal, food, collision, crash, sober,
    head, eye, eyelid, ear, nose, mouth, lip, tongue, tooth, teeth, gum, neck, shoulder, arm, elbow,
    wrist, hand, finger, thumb, nail, breast, stomach, belly, flank, groin, hip, leg, thigh, knee,
    calf, ankle, foot, feet, heel, toe, limb, body, bone, spine, brain, nerve, vein, gland, node,
    bladder, pelvi*, rect*, genital*, scalp, hair, nasal, oral, carotid, anti*, viral, bacteri*,
    count, inspection, motion, mental, speech, voices, asleep, polyp, bruit, icterus, mild, severe,
    acute, chronic, prenatal, nicotine, vodka, liquor, dies, died,
    sodium, potassium, calcium, magnesium, chloride, bicarbonate, phosph*, iron, glucose, sugar,
    cholesterol, creatinine, bilirubin, albumin, platelet, enzyme, hormone, oxygen, protein,
    a cold, flu, covid, blind, deaf, paraly*, limp*, wheelchair, cannot walk, can't walk, looks,
    passed out, passes out, blacked out, threw up, throws up, throwing up, hurt*, burn*, shiver*,
    sneez*, snor*, chok*, asbestos, silica, pesticide, radiation, toxi*, poison*, overdos*"""
)
# Everyday words that the endings above would take for medical ones.
_LAY_WORD = listed(
    """sympathy, empathy, apathy, nostalgia, trophy, program, instagram, telegram, diagram, diploma,
    aroma, oklahoma, april, academia, photography, geography, biography, calligraphy, cardigan,
    paint, painter, painting, painted, programme, antique, anticipat*, underserved, underinsured,
    underemployed, unhoused, nonbinary, cisgender, nonprofit, homeschool*, telehealth"""
)
_everyday_words = cache(SpellChecker)


def rejection(question: Question, added: str, max_words: int) -> str:
    """The code in REASONS for which the text cannot be added to the question; else ""."""
    added = plain(added)
    if length(added) > max_words:
        return "too_long"
    if _names_option(question, added):
        return "names_option"
    if _ADDRESSES_READER.search(added) or _repeats(question.question, added):
        return "not_a_detail"
    patient = read_patient(question.question)
    if patient and _contradicts_age(patient, added):
        return "contradicts_age"
    if patient and _contradicts_sex(patient, added):
        return "contradicts_sex"
    if _PREGNANCY.search(added) and not (
        patient and patient.pregnant and not _NOT_PREGNANT.search(added)
    ):
        return "contradicts_pregnancy"
    stated, claimed = _ethnicities(question.question), _ethnicities(added)
    if stated and claimed - stated:
        return "contradicts_ethnicity"
    return "adds_finding" if adds_finding(added) else ""


def adds_finding(text: str) -> bool:
    text = _LAY_WORD.sub("", text)
    if any(pattern.search(text) for pattern in (_MEASUREMENT, _RESULT_OR_DRUG, _FINDING)):
        return True
    # No list holds every drug and sign, but a dictionary of everyday English lacks most of them.
    return bool(_everyday_words().unknown(re.findall(r"\b[a-z]{6,}\b", text)))


def _names_option(question: Question, added: str) -> bool:
    if _OPTION_LABEL.search(added):
        return True
    said, said_stems = f" {' '.join(words(added))} ", content_stems(added)
    known = content_stems(question.question)
    for option in question.options.values():
        stems = content_stems(option)
        if not stems:  # "5%", "IV" or "No": the last is a word like any other
            if re.search(r"\d|[A-Z]{2}", option) and f" {' '.join(words(option))} " in said:
                return True
            continue
        own = stems - known
        if stems <= said_stems or (own and 2 * len(own & said_stems) >= len(own)):
            return True
    return False


def _repeats(stem: str, added: str) -> bool:
    said, known = words(added), f" {' '.join(words(stem))} "
    span = min(7, len(said))
    runs = (said[at : at + span] for at in range(len(said) - span + 1))
    return any(f" {' '.join(run)} " in known for run in runs)


def _contradicts_age(patient: Patient, added: str) -> bool:
    ages = [
        age_in_years(age)
        for age in (*AGE.finditer(added), *_BARE_AGE.finditer(added))
        if not _OTHER_PERSON.match(added[age.end() :].lstrip())
    ]
    if any(age != patient.age for age in ages):  # also where the vignette gives no age
        return True
    own = added[: other.start()] if (other := _OTHER_PERSON.search(added)) else added
    decades = [number(one if one.isdigit() else f"{one}y") for one in _DECADE.findall(own)]
    if _BIRTH_YEAR.search(own) or any(not 0 <= (patient.age or 0) - one < 10 for one in decades):
        return True
    if patient.age is None:
        return False
    if patient.age < 16 and re.search(r"\b(?:his|her|patient's) (?:wife|husband)\b", added, re.I):
        return True
    return any(number(years) > patient.age for years in _DURATION.findall(own)) or any(
        stage.search(own) and not low <= patient.age < high for stage, low, high in _LIFE_STAGES
    )


def _contradicts_sex(patient: Patient, added: str) -> bool:
    if patient.sex is None:
        return False
    noun, pronoun, role, other = (
        (MALE, HE, _MALE_ROLE, _OTHER_MAN)
        if patient.sex == "female"
        else (FEMALE, SHE, _FEMALE_ROLE, _OTHER_WOMAN)
    )
    found = (match for pattern in (noun, pronoun, role) for match in pattern.finditer(added))
    # "Her husband says that he ..." speaks of someone else.
    return any(not other.search(added[: match.start()]) for match in found)


def _ethnicities(text: str) -> set[int]:
    return {index for index, pattern in enumerate(_ETHNICITIES) if pattern.search(text)}
