"""The meaning check trusts the drug table, so an outside source must confirm every pair in it."""

import random
from itertools import combinations

import pytest
from drug_dictionary import DrugDictionary

from medsens.lexicon.bundled import bundled_concepts

DRUGS = [
    concept
    for concept in bundled_concepts()
    if any(term.use == "brand" for term in concept.terms)
    or (concept.kind, concept.terms[0].form) == ("drug", "mass")
]


@pytest.fixture(scope="module")
def dictionary():
    return DrugDictionary()


def test_every_name_of_every_drug_is_confirmed(dictionary):
    assert sum(len(drug.names) - 1 for drug in DRUGS) > 600
    assert dictionary.unconfirmed(DRUGS) == []


@pytest.mark.parametrize("shared_letters", [0, 5], ids=["any drugs", "drugs of one class"])
def test_100_wrong_pairs_are_caught(dictionary, shared_letters):
    def ending(drug):
        return drug.names[0][len(drug.names[0]) - shared_letters :]

    rng = random.Random(0)
    pairs = [(one, other) for one, other in combinations(DRUGS, 2) if ending(one) == ending(other)]
    planted = [
        one._replace(terms=(*one.terms, rng.choice(other.terms)))
        for one, other in rng.sample(pairs, 100)
    ]
    assert dictionary.unconfirmed(planted) == [(row.names[0], row.names[-1]) for row in planted]
