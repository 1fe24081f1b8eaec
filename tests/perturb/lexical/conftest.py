import random

import pytest
from default_lexicon import default_lexicon

from medsens.config.perturb import PerturbSettings
from medsens.perturb.edits import apply_sites
from medsens.perturb.lexical import LexicalRewriter


@pytest.fixture(scope="session")
def lexicon():
    return default_lexicon()


@pytest.fixture(scope="session")
def rewriter(lexicon):
    return LexicalRewriter(lexicon, PerturbSettings())


@pytest.fixture(scope="session")
def reword(rewriter):
    """The text with every site of one family edited."""

    def edited(text, family="medical_synonym", options=(), by=rewriter):
        sites = by.sites(text, random.Random(0), options)
        return apply_sites(text, [site for site in sites if site.family == family]).text

    return edited
