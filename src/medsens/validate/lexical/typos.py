"""Decides whether a misspelling can only be read as the word that it came from."""

from collections.abc import Iterator

from rapidfuzz.distance import OSA

from medsens.lexicon import Lexicon, american
from medsens.lexicon.concepts import english_words
from medsens.lexicon.english import lemmas
from medsens.validate.lexical.guards import opposed
from medsens.validate.tables import listed_values, values_of
from medsens.validate.words import NEGATIONS, singular

_SHORTEST = 3
_LONGEST = 45
_GRAMMAR_WORDS = ("the", "and", "has", "was", "for", "are")
# A general word this much rarer than the intended one is not what a reader would see.
_RARER = 10
_UNMISTAKABLE = 6  # letters; a word this long is not misread as an everyday word out of place
_SOUND_ALIKE = ("aei", "aou", "eo", "eiy", "csz", "ckq", "dt", "bp", "fv", "gj")
_KEYS = {
    key: (row, column)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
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
    if len(word) == _SHORTEST and not (swapped and word in _GRAMMAR_WORDS):
        return False
    if len(word) == len(typo) and not swapped and not _is_likely_substitution(word, typo):
        return False  # cornea, cornua: no dictionary has every Latin word
    if word in NEGATIONS or listed_values(typo) or opposed((word,), (typo,)):
        return False
    if typo in (f"a{word}", word.removeprefix("a")) and word[1] != "a":
        return False  # afebrile, atypical: this one letter negates
    if any(OSA.distance(typo, opposite) <= 1 for opposite in _opposites(word)):
        return False
    if not lexicon.is_word(word) and not _is_slip(word, typo):
        return False  # two unknown words may well be two drugs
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


def _is_likely_substitution(word: str, typo: str) -> bool:
    """Whether the wrong letter sounds like the right one, or its key lies next to it."""
    letters = {
        letter for pair in zip(word, typo, strict=True) if len(set(pair)) > 1 for letter in pair
    }
    if any(letters <= set(group) for group in _SOUND_ALIKE):
        return True
    if not letters <= _KEYS.keys():
        return False
    (row, column), (other_row, other_column) = (_KEYS[letter] for letter in letters)
    return abs(row - other_row) <= 1 and abs(column - other_column) <= 1


def _is_slip(word: str, typo: str) -> bool:
    """Letters swapped, doubled or dropped, which seldom separates two long names."""
    return len(word) >= 6 and (len(word) != len(typo) or sorted(word) == sorted(typo))


def _is_rival(word: str, near: str, lexicon: Lexicon) -> bool:
    if not _stems(word).isdisjoint(_stems(near)):
        return False
    counts = english_words()
    if values_of(near) or (near in lexicon.words and (near not in counts or word not in counts)):
        return True
    return len(word) < _UNMISTAKABLE and counts.get(near, 0) * _RARER > counts.get(word, 0)


def _stems(word: str) -> set[str]:
    word = american(word)
    return {word, singular(word), *lemmas(word, "VERB")}
