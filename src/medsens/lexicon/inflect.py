"""Plurals of English and medical nouns."""

import re
from functools import lru_cache

from medsens.lexicon.files import data_lines

_PLURAL_OF = dict(item.split() for item in data_lines("plurals.txt"))
_SINGULAR_OF = {many: one for one, many in _PLURAL_OF.items()}
_NOT_PLURAL = re.compile(
    r"(ss|us|is|ous|ics|^.{1,2}s|caries|abies|species|facies|etes|herpes|ascites|tabes|pancreas"
    r"|lens|ceps|measles|mumps|rickets|shingles|pons|bias|series|erysipelas|ans|ens|fa?eces)$"
)


@lru_cache(maxsize=200_000)
def singular(word: str) -> str:
    """The singular of a lower-case word; any other word comes back as it is."""
    if word in _SINGULAR_OF:
        return _SINGULAR_OF[word]
    if word.endswith("ae") and len(word) > 4:
        return word[:-1]
    if not word.endswith("s") or _NOT_PLURAL.search(word):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if re.search(r"(?<![dlpnr])oses$|(?<=..[bclnrpt])oses$|yses$|theses$", word):
        return word[:-2] + "is"
    if re.search(r"(ss|sh|x|[^a]ch|omach|vir?us|sinus|fo?etus)es$", word):
        return word[:-2]
    return word[:-1]


def plural(word: str) -> str:
    if word in _PLURAL_OF:
        return _PLURAL_OF[word]
    if word.endswith("sis"):
        return word[:-2] + "es"
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|x|z|sh|(?<!oma)ch|go)$", word) else "s")


def head_index(words: list[str]) -> int:
    """Which word of a noun phrase takes the plural: "island" in "island of Reil"."""
    for index, word in enumerate(words[1:]):
        if word.lower() in ("of", "in", "on", "for", "to", "with", "at"):
            return index
    return len(words) - 1


def plural_phrase(phrase: str) -> str:
    words = phrase.split()
    head = head_index(words)
    words[head] = words[head] + "s" if words[head].isupper() else plural(words[head])
    return " ".join(words)
