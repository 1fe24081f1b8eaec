"""No rule goes quiet under a parser that labels as scispaCy's pipelines do.

The stand-in is the default pipeline, with its parses rewritten in Universal Dependencies.
"""

import random

import pytest
import spacy
from default_lexicon import default_lexicon
from spacy.language import Language

from medsens.config.perturb import PerturbSettings
from medsens.perturb.lexical import LexicalRewriter, rewriter
from medsens.perturb.syntactic import RULES, sentence_rewrites
from medsens.runtime.parser import ensure_parser, load_parser

LABELS = {"dobj": "obj", "relcl": "acl:relcl", "poss": "nmod:poss", "nsubjpass": "nsubj:pass"}
TEXTS = [
    "The pain began after surgery, and he vomited before breakfast.",
    "He was well prior to admission, and fainted following the injection.",
    "The drug which causes gout is excreted through the kidney.",
    "A nerve that is superficial passes beneath the ligament.",
    "This finding is seen among children, despite treatment.",
    "The scan shows a cyst, and the kidney produces renin.",
]


@Language.component("to_universal")
def to_universal(doc):
    heads, labels = [token.head.i for token in doc], [token.dep_ for token in doc]
    for token in doc:
        old = heads[token.i]
        is_predicate = token.dep_ in ("attr", "acomp") and token.head.tag_[:2] == "VB"
        if token.dep_ == "pobj" or (is_predicate and token.head.lower_ in ("is", "are", "was")):
            heads = [token.i if head == old else head for head in heads]
            heads[token.i] = heads[old]
            labels[token.i] = labels[old] if is_predicate else "nmod"
            heads[old], labels[old] = token.i, "cop" if is_predicate else "case"
    columns = doc.to_array(["HEAD", "DEP"])
    columns[:, 0] = [(head - at) % 2**64 for at, head in enumerate(heads)]
    columns[:, 1] = [doc.vocab.strings.add(LABELS.get(label, label)) for label in labels]
    return doc.from_array(["HEAD", "DEP"], columns)


@pytest.fixture(scope="module")
def universal():
    nlp = spacy.load(ensure_parser())
    nlp.add_pipe("to_universal")
    return nlp


def test_every_restructuring_rule_still_fires(universal):
    for _, rule in RULES:
        source = rule.__doc__.splitlines()[0].split(" -> ")[0]
        assert (
            sentence_rewrites(source, universal) == sentence_rewrites(source, load_parser()) != []
        )


def test_every_wording_edit_is_still_made(universal, monkeypatch):
    lexicon = default_lexicon()

    def sites(nlp):
        monkeypatch.setattr(rewriter, "load_parser", lambda name: nlp)
        fresh = LexicalRewriter(lexicon, PerturbSettings(families=("wording",)))
        return {(text, *site) for text in TEXTS for site in fresh.sites(text, random.Random(0))}

    expected = sites(load_parser())
    assert sites(universal) == expected
    assert "case" in {token.dep_ for token in universal(TEXTS[0])}  # the stand-in has the trait
