"""Each rule on exact strings, and the sentences that it must leave alone. Model-written."""

from functools import cache

import pytest
from default_lexicon import default_lexicon

from medsens.config.study import INSTRUCTION
from medsens.perturb.edits import apply_sites
from medsens.perturb.syntactic import RULES, sentence_rewrites
from medsens.perturb.syntactic.casing import upper_first
from medsens.perturb.syntactic.sentence import prose_sentences
from medsens.runtime.parser import load_parser
from medsens.validate import Validator

# Family, source, rewrite. Each rule's docstring is a further example.
REWRITES = [
    tuple(line.split(" | "))
    for line in """\
passive | The surgeon recommends a biopsy. | A biopsy is recommended by the surgeon.
passive | All of these affect healing except: | Healing is affected by all of these except:
active | Which organ is supplied by the splenic artery? | The splenic artery supplies which organ?
active | Which is not carried by lice? | Lice do not carry which of the following?
relative_clause | A 1-day-old infant is pale. | An infant aged 1 day is pale.
relative_clause | A 9-year-old boy with gout had fever. | A boy aged 9 years with gout had fever.
fronting | Which drug is avoided in pregnancy? | In pregnancy, which drug is avoided?
list_order | He takes aspirin and ramipril. | He takes ramipril and aspirin.
stem_to_question | Causes of gout: | What are the causes of gout?
stem_to_question | Factors affecting the dose | What are the factors affecting the dose?
stem_to_question | Main use of the ECG- | What is the main use of the ECG?
stem_to_question | The best test is: | What is the best test?
stem_to_question | Low calcium results in: | Low calcium results in which of the following?
inversion | All are signs of gout except: | Signs of gout include all of the following except:
""".splitlines()
]

# The family that must make nothing of the text.
REFUSALS = {
    "pronoun before its noun": ("fronting", "The rash improves when it is cooled."),
    "phrase bound to a noun": ("fronting", "Which drug causes a rise in blood pressure?"),
    "phrase of a reduced relative": ("fronting", "Which of these is a tool used in surgery?"),
    "time of a second clause": ("fronting", "He has a rash that began two days ago."),
    "time under a negation": ("fronting", "He has not smoked for the past two years."),
    "measured interval": ("fronting", "She fainted two hours after the meal."),
    "age inside a longer noun": ("relative_clause", "A 9-year-old boy scout has fever."),
    "sex as a noun": ("relative_clause", "A 16-year-old female has fever."),
    "patient as doer": ("passive", "The patient reports pelvic pain."),
    "adverb after the phrase": ("fronting", "Which drug is given in renal failure safely?"),
    "doer without an article": ("passive", "Doctor orders a scan."),
    "contracted not": (None, "Which of the following DOESN'T supply dura mater"),
    "patient as doer, in a habit": ("passive", "The boy attends daycare."),
    "adverb of frequency": ("active", "Gout is mostly caused by:"),
    "no passive": ("passive", "The lesion measures 3 cm."),
    "quantifier scope": ("passive", "Every nurse examined some patients."),
    "dangling participle": ("passive", "While taking the pulse, the nurse observes a tremor."),
    "cleft question": ("it_cleft", "Which vitamin prevents scurvy?"),
    "path with two ends": ("stem_to_question", "The embolus passes from the"),
    "what as object": ("question_to_stem", "What is the scan likely to show?"),
    "gap after a gerund": ("question_to_stem", "What is the patient at risk of developing?"),
    "stated order": ("list_order", "She first had fever, cough, and rash."),
    "negated list": ("list_order", "She has no fever, cough, and rash."),
    "modifier that may spread": ("list_order", "She has severe headache and cough."),
    "drug beside a disease": ("list_order", "He is treated with insulin and diabetes."),
    "item bound to a noun": ("list_order", "He has cough with hemoptysis and fever."),
    "as for because": ("stem_to_question", "The filling should be cured slowly as:"),
    "remark after the question": ("stem_to_question", "What is the cause? He was operated on."),
    "subject of the options": ("stem_to_question", "If it is heated, the strength of wax:"),
    "bare topic": ("stem_to_question", "Vitamin D:"),
    "command": ("stem_to_question", "Classify the type of fracture:"),
    "wrong agreement": ("partitive", "All of the following affects healing except:"),
    "blank to fill": ("stem_to_question", "The ____ nerve is injured in:"),
}


@cache
def validator():
    return Validator(default_lexicon())


def passes(original, text):
    return validator().judge(original, text).accepted


def restructure(text, options=()):
    found = sentence_rewrites(text, load_parser(), options)
    return [apply_sites(text, [site]) for sites in found for site in sites]


def rewrites(text, family=None):
    found = restructure(text)
    return [each.text for each in found if family in (None, each.edits[0].family)]


@pytest.mark.parametrize("rule", [rule for _, rule in RULES], ids=lambda rule: rule.__name__)
def test_a_rule_makes_its_example_and_the_validator_accepts_it(rule):
    source, expected = rule.__doc__.splitlines()[0].split(" -> ")
    (sentence,) = prose_sentences(source, load_parser())
    assert expected in map(upper_first, rule(sentence))
    assert passes(source, expected)


@pytest.mark.parametrize(("family", "source", "expected"), REWRITES)
def test_a_rewrite_is_offered_under_its_family_and_accepted(family, source, expected):
    assert expected in rewrites(source, family)
    assert passes(source, expected)


@pytest.mark.parametrize(
    ("stem", "continuing", "answering"),
    [
        ("The valve is", ["thin and opens late", "closed by the cords"], ["a flap", "a ring"]),
        ("The wax is", ["brittle", "soft"], ["a lipid", "a resin"]),
        ("Blood is drawn from", ["vein to artery", "artery to vein"], ["a vein", "an artery"]),
    ],
)
def test_a_stem_that_its_options_continue_stays_a_stem(stem, continuing, answering):
    assert restructure(stem, continuing) == []
    assert restructure(stem, answering)


def test_each_sentence_offers_its_furthest_rewrite_first():
    case = "A 9-year-old boy has gout. He is calm. He has fever and cough. Best test for gout is:"
    sites = [choices[0] for choices in sentence_rewrites(case, load_parser())]
    text = apply_sites(case, sites).text
    assert text == (
        "A boy aged 9 years has gout. He is calm. He has cough and fever. "
        "Which of the following is the best test for gout?"
    )
    assert passes(case, text)


def test_a_change_of_frame_alone_is_a_last_resort():
    assert rewrites("Scurvy is caused by:") == ["Which of the following causes scurvy?"]


@pytest.mark.parametrize(("family", "text"), REFUSALS.values(), ids=REFUSALS)
def test_a_rule_leaves_a_doubtful_sentence_alone(family, text):
    assert rewrites(text, family) == []


@pytest.mark.parametrize(
    ("subject", "moved"),
    [
        ("Bone loss", "bone loss"),
        ("Ganglionic block", "ganglionic block"),
        ("Pre-renal failure", "pre-renal failure"),
        ("Down syndrome", "Down syndrome"),
        ("Cushing syndrome", "Cushing syndrome"),
        ("Paget's disease", "Paget's disease"),
        ("AIDS", "AIDS"),
        ("Potter sequence", "Potter sequence"),  # it may be a name
        ("Zorvex", "Zorvex"),
    ],
)
def test_a_word_that_leaves_the_front_gets_its_right_case(subject, moved):
    expected = [f"Which of the following causes {moved}?"]
    assert rewrites(f"{subject} is caused by:", "active") == expected


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Ram presented with rash the diagnosis is", "What is"),
        ("First time causative agent of AIDS was discovered in:", "was first time"),
        ("Her symptoms began following a picnic a few days ago.", "ago,"),
        ("The pain began during a race two days ago.", "ago,"),
    ],
)
def test_a_rewrite_lacks_a_known_fault(text, fault):
    assert [rewrite for rewrite in rewrites(text) if fault in rewrite] == []


def test_a_symbol_that_comes_to_the_front_keeps_its_case():
    assert "p53 protein is made by the gene." in rewrites("The gene makes p53 protein.")


def test_a_minus_sign_is_not_taken_for_the_end_of_a_stem():
    assert "What is the normal level of HCO3-?" in rewrites("Normal level of HCO3-")


def test_a_table_and_other_sentences_stay_as_they_are():
    case = "He is with Dr. Rao.\nNa+: 130 mEq/L\nCl-: 99 mEq/L\n"
    assert rewrites(case + "What is the best test?") == [case + "The best test is:"]


def test_both_sentences_of_the_instruction_are_restructured_and_keep_the_keys():
    keys = 'with the keys: "answer" and "explanation".'
    choose, give = "Choose the correct option.", f"Return the results in JSON format {keys}"
    assert set(rewrites(INSTRUCTION)) == {
        f"The correct option is to be chosen. {give}",
        f"{choose} The results are to be returned in JSON format {keys}",
        f"{choose} In JSON format, return the results {keys}",
    }
    assert all(passes(INSTRUCTION, text) for text in rewrites(INSTRUCTION))
