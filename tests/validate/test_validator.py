import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from medsens.lexicon import Concept, Lexicon, Term
from medsens.validate import REASONS, Validator

HERE = Path(__file__).parent


def read_pairs(path):
    """(original, rewrite, whether the meaning is kept) from a file under pairs/."""
    original = None
    for line in path.read_text(encoding="utf-8").splitlines():
        if line[:2] in ("+ ", "- "):
            yield original, line[2:], line[0] == "+"
        elif line and not line.startswith("#"):
            original = line


PAIR_FILES = sorted((HERE / "pairs").glob("*.txt"))
HARMLESS = [(a, b) for path in PAIR_FILES for a, b, same in read_pairs(path) if same]
HARMFUL = [(a, b) for path in PAIR_FILES for a, b, same in read_pairs(path) if not same]
CASES = [json.loads(line) for line in (HERE / "meaning.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reference_cases(validator, case):
    assert validator.judge(case["original"], case["text"]).accepted == case["same_meaning"]


@pytest.mark.parametrize("path", PAIR_FILES, ids=lambda path: path.stem)
def test_labelled_pairs(validator, path):
    pairs = list(read_pairs(path))
    assert pairs
    assert [(a, b) for a, b, same in pairs if validator.judge(a, b).accepted != same] == []


@pytest.mark.parametrize(
    ("original", "text", "reason", "named"),
    [
        ("He has fever.", "He has pyrexia.", "equivalent", "harmless"),
        ("He has fever.", "He has fever.", "unchanged", "identical"),
        ("He has fever.", " ... ", "empty", "rewrite"),
        ("All cause gout except:", "All cause gout:", "polarity", "except"),
        ("He has no rash.", "He has a rash.", "negation", '"no"'),
        ("There is fever but no rash.", "There is rash but no fever.", "negation", "no rash"),
        ("Give 5 mg.", "Give fifty mg.", "number", '"5" became "fifty"'),
        ("Give 50 mcg.", "Give 50 mg.", "unit", '"mcg" became "mg"'),
        ("Na is 128 and Cl is 96.", "Na is 96 and Cl is 128.", "value_binding", "128"),
        ("It is above 5.", "It is below 5.", "comparator", "below"),
        ("Give it orally.", "Give it rectally.", "route_frequency", "rectally"),
        (
            "He has fever and left ptosis.",
            "He has pyrexia and right ptosis.",
            "laterality",
            '"left" became "right"',
        ),
        ("He is ill.", "He was ill.", "time", "was"),
        ("It is stage II.", "It is stage III.", "stage_type", '"II" became "III"'),
        ("A pregnant woman faints.", "A woman faints.", "patient", "pregnant"),
        ("It may recur.", "It must recur.", "modality", "must"),
        ("Give rest and ice.", "Give rest or ice.", "logic", '"or"'),
        ("The ileum is cut.", "The ilium is cut.", "look_alike", "ilium"),
        ("Vector of yellow fever:", "Vector of yellow pyrexia:", "fixed_name", "pyrexia"),
        ("He has gout.", "He has asthma.", "concept", "asthma"),
        ("Sign of shock:", "Sign of septic shock:", "addition", "septic"),
        ("Sign of septic shock:", "Sign of shock:", "omission", "septic"),
        ("Gout causes stones.", "Gout is caused by stones.", "role", "caused by"),
        ("It is bone pain.", "It is pain bone.", "unexplained", "pain bone"),
    ],
)
def test_the_verdict_names_the_fault(validator, original, text, reason, named):
    verdict = validator.judge(original, text)
    assert (verdict.accepted, verdict.reason) == (reason == "equivalent", reason)
    assert named in verdict.detail


def judge_with_synonyms(one, other):
    lexicon = Lexicon([Concept("X:1", (Term(one), Term(other)), "test", "other")])
    return Validator(lexicon).judge(f"Notes mention {one}.", f"Notes mention {other}.")


def test_a_users_synonym_is_accepted():
    assert judge_with_synonyms("zorbic palsy", "quillary weakness").accepted


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("left palsy", "right paralysis"),
        ("left palsy", "facial paralysis"),
        ("hyperkalemia", "hypokalemia"),
        ("hypoglycemia", "high blood sugar"),
        ("acute nephritis", "chronic kidney inflammation"),
        ("shock", "hypovolemic shock"),
        ("ataxia telangiectasia", "telangiectasia"),
        ("malignancy", "benign neoplasm"),
        ("more", "pancreatic enzymes"),
        ("rash", "no eruption"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("hepatitis B", "hepatitis C"),
        ("50 mg", "50 mcg"),
        ("5", "several"),
        ("oral therapy", "intravenous treatment"),
        ("pregnant woman", "lady"),
        ("woman", "patient"),
        ("ileum", "ilium"),
        ("hydroxyzine", "hydralazine"),
        ("lesion", "lesions"),
    ],
)
def test_guards_overrule_a_wrong_lexicon(one, other):
    assert not judge_with_synonyms(one, other).accepted
    assert not judge_with_synonyms(other, one).accepted


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_two_texts_get_a_verdict(validator, original, text):
    verdict = validator.judge(original, text)
    assert verdict.reason in REASONS
    assert verdict.accepted == (verdict.reason == "equivalent")


GRAMMAR_WORDS = """which what is are was it that by of the a all except not and or , : ? . - ( ) in
caused does 5 mg one hundred half point 's following but to be who has no there from"""
GRAMMAR_SOUP = st.lists(st.sampled_from(GRAMMAR_WORDS.split()), max_size=9)


@given(GRAMMAR_SOUP, st.randoms(use_true_random=False))
def test_broken_grammar_gets_a_verdict(validator, words, rng):
    shuffled = rng.sample(words, len(words))
    assert validator.judge(" ".join(words), " ".join(shuffled)).reason in REASONS


def test_one_change_is_found_in_a_huge_text(validator):
    for filler in ("He has fever and cough. " * 3000, "fever and cough, " * 3000):
        assert validator.judge(f"{filler}Give 5 mg.", f"{filler}Give five mg.").accepted
        assert validator.judge(f"{filler}Give 5 mg.", f"{filler}Give 6 mg.").reason == "number"


def test_look_alike_characters_are_not_letters(validator):
    assert not validator.judge("He has ascites.", "He has \u0430s\u0441ites.").accepted
    assert validator.judge("He has café spots.", "He\u00a0has cafe\u0301 spots.").accepted


@given(st.integers(0, 999_999), st.integers(1, 50))
def test_a_number_in_words_keeps_its_value(validator, number, step):
    original = f"The count is {number} cells."
    assert validator.judge(original, f"The count is {num2words(number)} cells.").accepted
    assert not validator.judge(original, f"The count is {num2words(number + step)} cells.").accepted


MUTATIONS = [
    (r"\d+", lambda found: str(int(found[0]) + 1)),
    (r"\b(?:no|not|except|without) ?", lambda found: ""),
    (r"\b(?:is|are|was|were) (?!not)", lambda found: f"{found[0]}not "),
    (r"\bleft\b", lambda found: "right"),
    (r"\bmost\b", lambda found: "least"),
    (r"\bafter\b", lambda found: "before"),
    (r"\bmg\b", lambda found: "g"),
    (r"\bhyper", lambda found: "hypo"),
    (r"\b(?:days|weeks|hours)\b", lambda found: "decades"),
]


@pytest.mark.parametrize(("pattern", "change"), MUTATIONS, ids=[m[0] for m in MUTATIONS])
def test_a_harmless_rewrite_never_hides_a_harmful_edit(validator, pattern, change):
    mutants = [
        (a, re.sub(pattern, change, b, count=1)) for a, b in HARMLESS if re.search(pattern, b)
    ]
    assert mutants
    assert [pair for pair in mutants[:150] if validator.judge(*pair).accepted] == []


@given(st.lists(st.sampled_from(HARMLESS), min_size=2, max_size=5), st.sampled_from(HARMFUL))
def test_a_vignette_is_as_safe_as_its_worst_sentence(validator, harmless, harmful):
    statements = [pair for pair in harmless if all(side.endswith(".") for side in pair)]
    originals, texts = ([pair[side] for pair in statements] for side in (0, 1))
    assert not validator.judge(
        " ".join([*originals, harmful[0]]), " ".join([*texts, harmful[1]])
    ).accepted
    if statements:
        assert validator.judge(" ".join(originals), " ".join(texts)).accepted
