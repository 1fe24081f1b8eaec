"""Words with two senses. The pairs are model-written. No rule was fitted to senses_unseen."""

import json
import re
from pathlib import Path

import pytest

from medsens.validate.lexical.senses import Context, other_sense, sense_rules
from medsens.validate.tokens import words_of

HERE = Path(__file__).parent


def share_judged_right(validator, path, same_meaning):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    own = [row for row in rows if row["same_meaning"] == same_meaning]
    right = [validator.judge(r["original"], r["text"]).accepted == same_meaning for r in own]
    return sum(right) / len(right)


@pytest.mark.parametrize(
    ("name", "harmless"),
    [("senses.jsonl", 0.3), ("senses_unseen.jsonl", 0.3), ("judge/paraphrases.jsonl", 0.15)],
)
def test_no_harmful_edit_passes(validator, name, harmless):
    """Most of the harmless edits are in no table, so they are refused too."""
    assert share_judged_right(validator, HERE / name, same_meaning=False) == 1
    assert share_judged_right(validator, HERE / name, same_meaning=True) >= harmless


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
