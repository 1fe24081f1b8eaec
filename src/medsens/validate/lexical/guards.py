"""Clinical guards, which overrule a lexicon that lists two different things as one."""

from itertools import pairwise

from medsens.lexicon.english import word_set
from medsens.lexicon.inflect import singular
from medsens.validate.lexical.numerals import is_number
from medsens.validate.tables import Value, listed_values, values_of
from medsens.validate.tokens import Words
from medsens.validate.words import (
    ARTICLES,
    AUXILIARIES,
    LABEL_HEADS,
    NEGATIONS,
    PREPOSITIONS,
)

GRAMMAR = ARTICLES | AUXILIARIES | word_set("of 's , which what that who it by be been following")
NEGATING = NEGATIONS | word_set("absent unable inability negative lacks lacking")
_FUNCTION_WORDS = (
    PREPOSITIONS | AUXILIARIES | NEGATING | word_set("more less most least all some and or but if")
)
# A name with one of these added is still the same name: "diabetes mellitus", "thyroid gland".
_GENERIC = word_set(
    """disease disorder syndrome infection gland bone muscle joint mellitus pectoris vulgaris valve
    tract plasmodium virus test scan imaging examination study level count cell tooth vaccine
    hormone acid drug agent medication therapy procedure operation surgery reaction anomaly
    deformity cavity region blood serum human body urinary vermiform uterine bacterium organism
    culture lymph dental cartilage '"""
)
_PRIVATIVE = ("a", "un", "non", "in", "im", "ir", "il", "dis", "dys", "contra")
_MEANS_LACK = word_set("loss failure free deficiency false wrong missing blindness deafness arrest")
# Words that must not vanish, and how a true synonym that holds their sense may begin.
_KEPT = (
    ("laterality", word_set("left right"), ("left", "right", "dextro", "levo", "sinistr")),
    ("laterality", word_set("bilateral unilateral"), ("bi", "uni", "both", "hemi", "1")),
    ("polarity", word_set("except"), ("exc", "apart", "other", "but")),
    ("patient", word_set("pregnant"), ("pregnan", "gravid", "gestat", "expect")),
)


def conflict(first: Words, second: Words) -> str | None:
    """The reason why two phrases cannot be the same, whatever a lexicon says."""
    if reason := opposed(first, second):
        return reason
    for one, other in ((first, second), (second, first)):
        if NEGATING.intersection(one) and not any(map(_implies_negation, other)):
            return "negation"
        for reason, words, beginnings in _KEPT:
            if words.intersection(one) and not any(word.startswith(beginnings) for word in other):
                return reason
    for reason, read in (("stage_type", _labels), ("number", _numbers)):
        if read(first) and read(second) and read(first) != read(second):
            return reason
    return None


def opposed(first: Words, second: Words) -> str | None:
    """The reason code of a contrast in which the two phrases take different sides."""
    ours, theirs = _values(first), _values(second)
    contrasts = {value.contrast for value in theirs - ours}
    clashes = [value for value in ours - theirs if value.contrast in contrasts]
    return min(clashes, key=lambda value: value.contrast).reason if clashes else None


def dropped_attribute(first: Words, second: Words) -> str | None:
    """The reason code, if one of two names says less than the other: shock, hypovolemic shock."""
    ours, theirs = ({singular(w) for w in words if w not in GRAMMAR} for words in (first, second))
    if (ours < theirs or theirs < ours) and not (ours ^ theirs) <= _GENERIC:
        return "concept"
    for one, other in ((first, second), (second, first)):
        if all(map(is_number, one)):
            return "number"
        # A word that is nothing but a unit, a sex or a certainty has no synonym that lacks it.
        values = listed_values(one[0]) if len(one) == 1 else frozenset()
        for value in sorted(values) if values.isdisjoint(_values(other)) else ():
            if value.reason in ("polarity", "unit", "patient", "modality", "logic"):
                return value.reason
    return None


def is_function_word(words: Words) -> bool:
    """Such a word names no concept, though dictionaries list "more" and "all" as acronyms."""
    return len(words) == 1 and words[0] in _FUNCTION_WORDS


def _implies_negation(word: str) -> bool:
    if word in NEGATING or word in _MEANS_LACK:
        return True
    return word.startswith(_PRIVATIVE) or word.endswith(("less", "lessness"))


def _values(words: Words) -> set[Value]:
    return {value for word in words for value in values_of(word)}


def _numbers(words: Words) -> list[str]:
    return sorted(word.removesuffix("th") for word in words if is_number(word))


def _labels(words: Words) -> set[str]:
    return {word for head, word in pairwise(words) if head in LABEL_HEADS and len(word) == 1}
