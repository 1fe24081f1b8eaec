"""Variants that were once made and must not be, and others of the same kinds."""

import json
import re
from pathlib import Path

import pytest

from medsens.conditions import CONDITIONS
from medsens.conditions.select import candidates
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.config.perturb import PerturbSettings
from medsens.records import Question

ROWS = list(map(json.loads, Path(__file__).with_name("bad_variants.jsonl").open()))


def words(text):
    return set(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("row", ROWS, ids=[row["kind"] for row in ROWS])
def test_none_of_the_bad_variants_is_made(lexicon, row):
    tools = Tools(Config(models=("a/b",), perturb=PerturbSettings(candidates=40)), lambda: lexicon)
    question = Question(id="q", question=row["question"], options=row["options"], answer="A")
    for kind in (row["perturb_kind"], "combined"):
        assert row["bad_text"] not in [
            v.text for v in candidates(question, CONDITIONS[kind], tools)
        ]


@pytest.mark.parametrize(
    ("text", "options", "stays"),
    [
        ("The belly is scaphoid.", (), "scaphoid."),
        ("She has a scaphoid abdomen.", (), "scaphoid abdomen"),
        ("He coughs after drinking water.", (), "drinking water"),
        ("He is fond of chewing tobacco.", (), "chewing"),
        ("She has back and abdominal pain.", (), "abdominal pain"),
        ("She has neck, back, and joint pain.", (), "joint pain"),
        ("She has joint pain and swelling.", (), "joint pain"),
        ("She bruises readily.", (), "bruises"),
        ("He took paracetamol. What next?", ("Stop paracetamol", "Wait"), "paracetamol"),
        ("He has gout.", (), "gout."),
        ("GERD is treated by acting on the:", ("Stomach", "Skin"), "GERD"),
        ("DVT is a problem of:", ("Clotting", "Bile flow"), "DVT"),
        ("Which structure does SSPE affect?", (), "SSPE"),
        ("She is on no other regular medications.", (), "medications"),
        ("Her blood pressure is 118/76 mm Hg.", (), "blood pressure"),
        ("How long is AFP followed up?", ("Until polio is excluded", "For life"), "AFP"),
        ("An IUD is suspected at 34 weeks.", (), "IUD"),
        ("He drinks socially. No drugs.", (), "No drugs"),
        ("I don't take drugs or drink.", (), "drugs"),
        ("Which of these drugs did he abuse?", (), "drugs"),
        ("Could this be TMJ?", (), "TMJ"),
        ("My mother has thyroid.", (), "thyroid."),
        ("Which drug is avoided in lactation?", (), "lactation"),
    ],
)
def test_nor_are_others_of_their_kinds(reword, text, options, stays):
    assert stays in reword(text, options=options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is advised by WHO.", "It is advised by the World Health Organization."),
        ("It is advised by the WHO.", "It is advised by the World Health Organization."),
        ("Lead in drinking water is toxic.", "Lead in potable water is toxic."),
        ("She has a cough and joint pain.", "She has a cough and arthralgia."),
        ("Which drug is safe?", "Which medication is safe?"),
        ("The TMJ is red.", "The temporomandibular joint is red."),
        ("A copper IUD is inserted.", "A copper intrauterine device is inserted."),
    ],
)
def test_the_same_names_are_replaced_in_their_own_sense(reword, text, expected):
    assert reword(text) == expected


@pytest.mark.parametrize(
    "name", ["noradrenaline", "adrenaline", "dopamine", "insulin", "oxytocin", "vasopressin"]
)
def test_what_the_body_makes_has_no_brand(lexicon, name):
    assert not [t for e in lexicon.entries(name) for t in e.concept.terms if t.use == "brand"]
