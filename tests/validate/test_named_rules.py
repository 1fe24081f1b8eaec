"""Each checking rule does what its example says."""

import re

import pytest

from medsens.lexicon import Concept, Lexicon, Term
from medsens.lexicon.files import patterns
from medsens.validate import Validator
from medsens.validate.registers.order import same_findings
from medsens.validate.structure.compare import CONSTRUCTIONS, QUESTION_RULES
from medsens.validate.tokens import words_of
from medsens.validate.words import ARTICLES

STRUCTURES = QUESTION_RULES
PATTERNS = [
    rule for part in ("frames", "questions", "sentences") for rule in patterns(CONSTRUCTIONS, part)
]
# Each is refused even by a validator whose lexicon lists the pair.
GUARDS = {
    "a fixed name stays whole": "It spreads yellow [fever > pyrexia].",
    "a compound has its own sense": "He has [stress > distress] incontinence.",
    "a word keeps its part of speech": "It is a [help > assist].",
    "a contrast overrules the lexicon": "He has [hyperkalemia > hypokalemia].",
    "one is not several": "He has the [lesion > lesions].",
    "a qualifier stays": "He is in [shock > septic shock].",
    "a verb is not a name": "They [vomit > vomitus].",
    "a part is not its disorder": "I have [TMJ > temporomandibular joint].",
    "a shared noun stays": "He has neck and [ear pain > otalgia].",
}
# Two neighbours that may not change places.
ORDER_GUARDS = {
    "events stay in order": ("He faints.", "He has a bruise."),
    "two readings stay in order": ("His pulse is 130/min.", "His pulse is 80/min."),
    "a thing is named before it is referred to": ("CT shows a mass.", "The mass is firm."),
    "a second person keeps a place": ("He has gout.", "His father has asthma."),
    "a row stays under its heading": ("Sodium 140", "Urine"),
    "a sequel keeps its place": ("The knee is red.", "There is pus."),
    "the opening and the question stay": ("A man is ill.", "He has gout."),
}


def both_sides(example):
    """The two texts of "He has [one > the other]", then the two phrases."""
    before, old, new, after = re.split(r"\[| > |\]", example)
    return before + old + after, before + new + after, old, new


def spaced(text):
    return " ".join(word for word in words_of(text) if word not in ARTICLES)


@pytest.mark.parametrize("rule", STRUCTURES, ids=lambda rule: rule.__name__)
def test_a_structure_reads_its_example(validator, rule):
    one, other = rule.__doc__.splitlines()[0].split(" = ")
    assert any(rule(spaced(one)))
    assert validator.judge(one, other).accepted


@pytest.mark.parametrize("rule", PATTERNS, ids=lambda rule: rule.name)
def test_a_construction_reads_its_example(validator, rule):
    assert any(rule.pattern.search(spaced(side)) for side in rule.example)
    assert validator.judge(*rule.example).accepted


@pytest.mark.parametrize("name", GUARDS)
def test_a_guard_is_cited(name):
    original, text, old, new = both_sides(GUARDS[name])
    # That rule is about the validator's own tables.
    is_listed = name != "a word keeps its part of speech"
    kind = "anatomy" if "disorder" in name else "other"
    concepts = [Concept("X:1", (Term(old, "count"), Term(new)), "test", kind)] * is_listed
    assert f"(rule: {name})" in Validator(Lexicon(concepts)).judge(original, text).detail


@pytest.mark.parametrize(("name", "pair"), ORDER_GUARDS.items())
def test_a_wrong_order_is_cited(name, pair):
    opening = [] if "opening" in name else ["A man is ill."]
    ours, theirs = ("\n".join((*opening, *two, "Why?")) for two in (pair, pair[::-1]))
    assert f"(rule: {name})" in same_findings(ours, theirs).detail
