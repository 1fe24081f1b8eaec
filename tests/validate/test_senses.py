"""Words with two senses. The pairs are model-written. No rule was fitted to senses_unseen."""

import json
import re
from pathlib import Path

import pytest

from medsens.lexicon import Concept, Lexicon, Term
from medsens.validate import Validator
from medsens.validate.lexical.glossary import entries
from medsens.validate.lexical.senses import Context, other_sense, sense_rules
from medsens.validate.tokens import words_of

HERE = Path(__file__).parent


def share_judged_right(validator, path, same_meaning):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    own = [row for row in rows if row["same_meaning"] == same_meaning]
    right = [validator.judge(r["original"], r["text"]).accepted == same_meaning for r in own]
    return sum(right) / len(right)


def test_edits_aimed_at_two_senses(validator):
    assert share_judged_right(validator, HERE / "senses.jsonl", same_meaning=False) >= 0.95
    assert share_judged_right(validator, HERE / "senses.jsonl", same_meaning=True) >= 0.9


def test_unseen_edits_aimed_at_two_senses(validator):
    assert share_judged_right(validator, HERE / "senses_unseen.jsonl", same_meaning=False) >= 0.75
    assert share_judged_right(validator, HERE / "senses_unseen.jsonl", same_meaning=True) >= 0.6


def test_harmful_paraphrases_are_rejected(validator):
    assert share_judged_right(validator, HERE / "judge" / "paraphrases.jsonl", False) >= 0.96


@pytest.mark.slow
def test_real_medical_errors_are_rejected(validator, benchmark_data):
    path = benchmark_data / "medec" / "validation_pairs.jsonl"
    assert share_judged_right(validator, path, same_meaning=False) == 1


def test_each_sense_rule_refuses_its_example(validator):
    missed = []
    for rule in sense_rules():
        before, old, new, after = re.split(r"\[| > |\]", rule.example)
        original = before + old + after
        context = Context(words_of(before), words_of(after), original)
        refused = other_sense(words_of(old), words_of(new), context)
        if rule.allows(context) or not refused:
            missed.append(rule.name)
        elif validator.judge(original, before + new + after).accepted:
            missed.append(f"accepted: {rule.name}")
    assert missed == []


@pytest.mark.parametrize(
    ("word", "gloss", "right", "wrong"),
    [
        ("MS", "mitral stenosis", "The murmur of _ is soft.", "Optic neuritis suggests _."),
        ("cast", "plaster", "The wrist is put in a _.", "The urine has a granular _."),
        ("tears", "ruptures", "He has two _ of the tendon.", "His eye is full of _."),
        ("passed", "inserted", "A catheter was _.", "The stone was _ in the urine."),
        ("dull", "aching", "The pain is _.", "Percussion is _."),
    ],
)
def test_the_words_nearby_choose_the_sense(validator, word, gloss, right, wrong):
    def judge(frame):
        return validator.judge(frame.replace("_", word), frame.replace("_", gloss))

    assert judge(right).accepted
    assert "(rule: " in judge(wrong).detail
    assert not judge("Consider _ here.").accepted


def test_a_lexicon_cannot_vouch_for_the_wrong_sense():
    lexicon = Lexicon([Concept("X:1", (Term("plaque"), Term("atheroma")), "test", "other")])
    judge = Validator(lexicon).judge
    assert judge("Coronary plaque ruptures.", "Coronary atheroma ruptures.").accepted
    verdict = judge("Brushing removes plaque.", "Brushing removes atheroma.")
    assert "(rule: sense of plaque" in verdict.detail


def test_each_sense_of_the_glossary_can_be_reached():
    for entry in entries():
        assert sum(sense.is_usual for sense in entry.senses) <= 1, entry.word
        for sense in entry.senses:
            assert sense.cues or sense.is_usual or len(entry.senses) > 1, entry.word
            assert not any(cue.startswith("%") for cue in sense.cues), entry.word
