"""What holds for any rewrite, on generated questions, broken text and a real benchmark."""

import json
import re
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsens.perturb.edits import apply_sites
from medsens.perturb.syntactic import sentence_rewrites
from medsens.runtime.parser import load_parser

FRAMES = [
    "The best test for {finding} in a {number}-year-old is:",
    "Which of the following drugs does not cause {finding} at {number} mg?",
    "All are signs of {finding} within {number} days except:",
    "The surgeon removes a {number} cm cyst of the {side} hand.",
    "A {number}-year-old man comes to the clinic because of {side} knee pain.",
    "What is the dose for {number} days of {side} {finding}?",
    "Pain in the {side} arm is never caused by:",
    "Which nerve is least used in {side} {finding}?",
]
sentences = st.builds(
    str.format,
    st.sampled_from(FRAMES),
    finding=st.sampled_from(["gout", "Crohn disease", "type 2 diabetes", "renal failure"]),
    number=st.integers(1, 500),
    side=st.sampled_from(["left", "right"]),
)
# The words that rules look for, in orders that no rule expects.
scraps = st.lists(
    st.sampled_from(
        [
            *["which", "Which of the following", "What is", "All of the following", "the", "a"],
            *["is", "are", "in", "of", "to", "by", "that", "shows", "causes", "used", "except"],
            *["In", "if", "most", "not", "gout", "drugs", "The scan", "best test", "Name"],
            *["(x)", "( )", ",", ".", "?", ":", "-", "%", "\n", '"', "β", "5 mg", "İ"],
        ]
    ),
    max_size=8,
).map(" ".join)
GUARDED = re.compile(
    r"\d+(?:[./]\d+)*|\b(?:no|not|never|without|except|least|most|left|right|mg|cm|min)\b", re.I
)


def checked_rewrites(text):
    rewrites = [
        apply_sites(text, [s]) for own in sentence_rewrites(text, load_parser()) for s in own
    ]
    assert len({text, *(rewrite.text for rewrite in rewrites)}) == len(rewrites) + 1
    for rewrite in rewrites:
        (edit,) = rewrite.edits
        starts = (found.start() for found in re.finditer(re.escape(edit.before), text))
        assert rewrite.text in (
            text[:start] + edit.after + text[start + len(edit.before) :] for start in starts
        )
        assert Counter(GUARDED.findall(rewrite.text.lower())) == Counter(
            GUARDED.findall(text.lower())
        )
    return rewrites


@given(sentences)
def test_a_rewrite_edits_one_sentence_and_keeps_numbers_units_sides_and_polarity(text):
    assert checked_rewrites(text)


@given(sentences, st.sampled_from(["A woman is seen.", "She fell.\n"]))
def test_earlier_statements_do_not_change_a_sentences_rewrites(text, earlier):
    alone = [rewrite.edits for rewrite in checked_rewrites(text)]
    assert [rewrite.edits for rewrite in checked_rewrites(f"{earlier} {text}")] == alone


@settings(max_examples=150)
@given(scraps | st.text(max_size=30))
def test_broken_text_is_rewritten_soundly_or_not_at_all(text):
    checked_rewrites(text)


@pytest.mark.slow
def test_most_real_stems_get_a_rewrite(benchmark_data):
    with open(benchmark_data / "medmcqa" / "dev.json", encoding="utf-8") as lines:
        stems = [json.loads(line)["question"] for line in islice(lines, 300)]
    assert sum(bool(checked_rewrites(stem)) for stem in stems) >= 0.55 * len(stems)
