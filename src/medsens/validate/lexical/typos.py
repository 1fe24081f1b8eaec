"""Decides whether a misspelling can only be read as its word: a letter added, lost or swapped."""

from collections.abc import Iterator

from rapidfuzz.distance import OSA

from medsens.lexicon import Lexicon
from medsens.lexicon.concepts import english_words
from medsens.lexicon.english import lemmas
from medsens.lexicon.inflect import singular
from medsens.lexicon.spelling import american
from medsens.validate.lexical.guards import opposed
from medsens.validate.tables import listed_values, values_of
from medsens.validate.words import NEGATIONS

_SHORTEST = 6  # letters; a shorter word may be misread as an everyday one
_LONGEST = 45
_CONTRASTING_PARTS = [
    parts.split()
    for parts in (
        "hyper hypo",
        "inter intra",
        "micro macro",
        "ante anti",
        "abduct adduct",
        "afferent efferent",
        "ectomy otomy ostomy",
        "phagia phasia plasia",
        "blast clast",
        "ureter urethr",
        "ileo ilio",
    )
]


def is_harmless_typo(word: str, typo: str, lexicon: Lexicon) -> bool:
    if not (word + typo).isalpha() or not _SHORTEST <= len(word) <= _LONGEST:
        return False
    if OSA.distance(word, typo, score_cutoff=1) != 1 or lexicon.is_word(typo):
        return False
    swapped = sorted(word) == sorted(typo)
    if len(word) == len(typo) and not swapped:
        return False  # cornea, cornua: no dictionary has every Latin word
    if word in NEGATIONS or listed_values(typo) or opposed((word,), (typo,)):
        return False
    if typo in (f"a{word}", word.removeprefix("a")) and word[1] != "a":
        return False  # afebrile, atypical: this one letter negates
    if any(OSA.distance(typo, opposite) <= 1 for opposite in _opposites(word)):
        return False
    near = lexicon.words_near(typo)
    if swapped and word in english_words():
        # With all its letters there, an everyday word is not read as one that has other letters.
        near = {other for other in near if sorted(other) == sorted(word)}
    return not any(_is_rival(word, other, lexicon) for other in near)


def _opposites(word: str) -> Iterator[str]:
    """Words of the contrary meaning, whether or not any dictionary lists them."""
    for parts in _CONTRASTING_PARTS:
        for part in parts:
            if part in word:
                yield from (word.replace(part, other) for other in parts if other != part)


def _is_rival(word: str, near: str, lexicon: Lexicon) -> bool:
    if not _stems(word).isdisjoint(_stems(near)):
        return False
    counts = english_words()
    is_medical = near in lexicon.words and (near not in counts or word not in counts)
    return is_medical or bool(values_of(near))


def _stems(word: str) -> set[str]:
    word = american(word)
    return {word, singular(word), *lemmas(word, "VERB")}
