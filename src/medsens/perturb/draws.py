"""Draws whole candidate rewrites from the single edits that the two algorithms offer."""

import math
import random
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from medsens.perturb.base import distinct
from medsens.perturb.edits import LEXICAL_FAMILIES, Rewrite, Site, apply_sites

WORDS_PER_TYPO = 25
T = TypeVar("T")


def lexical_rewrites(
    text: str, sites: Sequence[Site], count: int, rng: random.Random
) -> list[Rewrite]:
    """Each rewrite edits one family, so that a flip can be traced to it; the families take turns.

    Every term that has a synonym is replaced, as in Algorithm 1. Another family's first rewrite
    edits all its sites, and later ones a random half. Typos stay as sparse as a person's.
    """
    by_family = []
    for family, own in _by_family(sites):
        if family == "medical_synonym":
            sizes = [len(own)]
        elif family == "typo":
            sizes = [_typo_count(text, own)] * count
        else:
            sizes = [len(own), *[math.ceil(len(own) / 2)] * count]
        by_family.append(distinct((apply_sites(text, rng.sample(own, n)) for n in sizes), text))
    return take_turns(*by_family)[:count]


def partial_rewrites(
    text: str, sites: Sequence[Site], count: int, rng: random.Random
) -> list[Rewrite]:
    """Random edits of one family each, for a text that every question shares."""
    by_family = []
    for family, own in _by_family(sites):
        most = _typo_count(text, own) if family == "typo" else len(own)
        drawn = (apply_sites(text, rng.sample(own, rng.randint(1, most))) for _ in range(count))
        by_family.append(distinct(drawn, text))
    rng.shuffle(by_family)
    return take_turns(*by_family)[:count]


def mixed_rewrites(
    text: str, sites: Sequence[Site], count: int, rng: random.Random
) -> list[Rewrite]:
    """Each rewrite edits a random number of sites, of any families."""
    if not sites:
        return []
    most = math.ceil(len(sites) / 2)
    drawn = (apply_sites(text, rng.sample(sites, rng.randint(1, most))) for _ in range(3 * count))
    return distinct(drawn, text)[:count]


def take_turns(*lists: Sequence[T]) -> list[T]:
    return [item for item in chain(*zip_longest(*lists)) if item is not None]


def _by_family(sites: Sequence[Site]) -> list[tuple[str, list[Site]]]:
    groups = [(name, [site for site in sites if site.family == name]) for name in LEXICAL_FAMILIES]
    return [(name, own) for name, own in groups if own]


def _typo_count(text: str, sites: Sequence[Site]) -> int:
    return min(len(sites), math.ceil(len(text.split()) / WORDS_PER_TYPO))
