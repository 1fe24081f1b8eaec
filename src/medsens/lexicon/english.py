"""Sets of words, and the forms of English words as lemminflect knows them."""

import re
from collections.abc import Iterable
from functools import lru_cache

VERB_TAGS = ("VB", "VBZ", "VBD", "VBN", "VBG")
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety"""
CARDINALS = dict(zip(_NUMBERS.split(), [*range(20), *range(20, 100, 10)], strict=True))


def word_set(text: str) -> frozenset[str]:
    """Words separated by spaces; an underscore joins the words of a phrase."""
    return frozenset(word.replace("_", " ") for word in text.split())


def any_of(words: Iterable[str]) -> str:
    """A regular expression for any of the words, longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda w: (-len(w), w)))) + ")"


@lru_cache(maxsize=65536)
def parts_of_speech(word: str) -> dict[str, tuple[str, ...]]:
    """A word's lemmas under each part of speech that it may have."""
    from lemminflect import getAllLemmas  # it imports spaCy

    return dict(getAllLemmas(word))


def lemmas(word: str, part_of_speech: str) -> tuple[str, ...]:
    return parts_of_speech(word).get(part_of_speech, ())


@lru_cache(maxsize=65536)
def forms(lemma: str, tag: str) -> tuple[str, ...]:
    """The forms of a word under a Penn Treebank tag, the usual one first."""
    from lemminflect import getInflection

    found = tuple(getInflection(lemma, tag))
    return ("shown", *found) if (lemma, tag) == ("show", "VBN") else found
