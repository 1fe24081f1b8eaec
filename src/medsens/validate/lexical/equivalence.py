"""Knows which words and phrases are the same: synonyms, wording, spelling and typos."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from medsens.lexicon import Lexicon
from medsens.lexicon.english import word_set
from medsens.lexicon.inflect import singular
from medsens.lexicon.names import plain_word
from medsens.validate.lexical import guards
from medsens.validate.lexical.numerals import is_number, quantity
from medsens.validate.lexical.senses import Context, is_verb_here, loses_shared_noun, other_sense
from medsens.validate.lexical.typos import is_harmless_typo
from medsens.validate.tables import equivalents, fixed_phrases
from medsens.validate.tokens import Sentence, Words
from medsens.validate.words import (
    ARTICLES,
    AUXILIARIES,
    LABEL_HEADS,
    PEOPLE,
    PREPOSITIONS,
    is_only_a_noun,
)

LONGEST_PHRASE = 9
_CACHED = 200_000
# Inside a word, "ae" and "oe" are British whether or not the lexicon lists that word.
_LIGATURE = re.compile(r"[ao]e(?=[a-z]{3})")
# Terms that mean something else in a compound: stroke volume, ST depression.
_BOUND_IN_COMPOUNDS = word_set(
    """stroke depression shock block fatigue appendix stool gum plaque calculus labor cold
    expiration extraction sterilization cervical thyroid arrest tension stress"""
)
_BEFORE_A_NOUN = ARTICLES | word_set("his their its 's left right")
_DETERMINERS = _BEFORE_A_NOUN | word_set("my your her this which each")
_HAVING = {("has",), ("have",), ("had",), ("diagnosed", "with"), ("history", "of")}
_NAMED_AFTER = {(word,) for word in word_set("fever cough itch ulcer boil sore palsy tumor rash")}

Sense = tuple[str, object]  # where the knowledge comes from, and its id there


class Phrase(NamedTuple):
    sentence: Sentence
    start: int
    end: int
    senses: frozenset[Sense]

    @property
    def words(self) -> Words:
        return self.sentence.words[self.start : self.end]

    @property
    def written(self) -> str:
        return self.sentence.written(self.start, self.end)

    @property
    def context(self) -> Context:
        words = self.sentence.words
        return Context(words[: self.start], words[self.end :], self.sentence.passage)


class Objection(NamedTuple):
    reason: str
    rule: str  # a rejection cites it


class Equivalence:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._own = {respelled(words): senses for words, senses in equivalents().items()}
        self._senses = lru_cache(_CACHED)(self._look_up)
        self._is_typo = lru_cache(_CACHED)(lambda word, typo: is_harmless_typo(word, typo, lexicon))
        self._is_fixed = lru_cache(_CACHED)(lexicon.is_fixed)

    def is_term(self, words: Words) -> bool:
        name = " ".join(words)
        return bool(self._lexicon.entries(name)) or self._is_fixed(name)

    def same_word(self, first: Sentence, i: int, second: Sentence, j: int) -> bool:
        """Whether the second's word is the first's in another spelling, or with a typo."""
        word, other = first.words[i], second.words[j]
        if respelled((word,)) == respelled((other,)):
            return True
        if first.written(i, i + 1).isupper() and len(word) < 6:
            return False  # an acronym with one letter changed is another acronym
        return self._is_typo(word, other)

    def phrases(self, sentence: Sentence, start: int) -> Iterator[Phrase]:
        """The phrases that start at this word and have a known sense."""
        words = sentence.words
        before = words[start - 1] if start else ""
        counted = is_number(before) or before in ("/", "per", "a", "every")
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            if senses := self._senses(words[start:end], sentence.written(start, end), counted):
                yield Phrase(sentence, start, end, senses)

    def objection(self, ours: Phrase, theirs: Phrase) -> Objection | None:
        """Why two phrases that share a sense cannot replace each other here, if they cannot."""
        sources = {source for source, _ in ours.senses & theirs.senses}
        sources -= _out_of_place(ours) | _out_of_place(theirs)
        old, new = respelled(ours.words), respelled(theirs.words)
        if "letters" in sources or old == new:
            return None
        if self._inside_fixed_name(ours) or self._inside_fixed_name(theirs) or _is_named(ours):
            return Objection("fixed_name", "a fixed name stays whole")
        if _is_bound(ours):
            return Objection("concept", "a compound has its own sense")
        if not sources:
            return Objection("concept", "a word keeps its part of speech")
        if rule := other_sense(old, new, ours.context):
            return Objection("concept", rule)
        if loses_shared_noun(old, new, ours.context):
            return Objection("concept", "a shared noun stays")
        if self._may_be_a_disorder(ours, theirs):
            return Objection("concept", "a part is not its disorder")
        return _doubt_of_lexicon(old, new, ours.context) if sources == {"concept"} else None

    def _may_be_a_disorder(self, ours: Phrase, theirs: Phrase) -> bool:
        """People name an illness by its organ, without an article: "I have TMJ"."""
        is_part = any(
            entry.concept.kind == "anatomy" and entry.term.form == "count"
            for entry in self._lexicon.entries(ours.written)
        )
        before, after, _ = ours.context
        if not is_part or is_only_a_noun("".join(after[:1])) or ours.written.endswith("s"):
            return False
        if ours.written.isupper() or theirs.written.isupper():
            return ours.words[0] not in ARTICLES and _DETERMINERS.isdisjoint(before[-2:])
        return before[-1:] in _HAVING or before[-2:] in _HAVING

    def _look_up(self, words: Words, written: str, counted: bool) -> frozenset[Sense]:
        plain = respelled(words)
        senses: set[Sense] = {s for s in self._own.get(plain, ()) if counted or s[0] != "units"}
        # The lexicon reads "X of Y" as "Y X", so a loose "of" would vanish into a name.
        bare = [word for word in words if word not in ARTICLES] or ["of"]
        whole = "of" not in (bare[0], bare[-1]) and words[-1] not in ARTICLES
        if whole and written[0].isalnum() and not guards.is_function_word(words):
            senses |= {("concept", concept) for concept in self._lexicon.concepts_of(written)}
        if letters := _letters(plain, written):
            senses.add(("letters", letters))
        if len(words) == 2 and (amount := quantity(*plain)):
            senses.add(("quantity", amount))
        return frozenset(senses)

    def _inside_fixed_name(self, phrase: Phrase) -> bool:
        sentence, words = phrase.sentence, phrase.sentence.words
        return any(
            words[start:end] in fixed_phrases() or self._is_fixed(sentence.written(start, end))
            for start in range(max(0, phrase.start - 4), phrase.start + 1)
            for end in range(phrase.end, min(len(words), phrase.end + 4) + 1)
            if (start, end) != (phrase.start, phrase.end)
            and ARTICLES.isdisjoint((words[start], words[end - 1]))
        )


@lru_cache(_CACHED)
def respelled(words: Words) -> Words:
    """In American spelling, without accents."""
    return tuple(
        _LIGATURE.sub("e", plain_word(word)).replace("sulph", "sulf")
        if word.islower() and len(word) > 3
        else word
        for word in words
    )


def _doubt_of_lexicon(old: Words, new: Words, context: Context) -> Objection | None:
    """For a change that only the lexicon vouches for, since a lexicon can be wrong."""
    if reason := guards.conflict(old, new):
        return Objection(reason, "a contrast overrules the lexicon")
    if list(map(singular, old)) == list(map(singular, new)):
        return Objection("number", "one is not several")
    if is_verb_here(old, new, context):
        return Objection("concept", "a verb is not a name")
    reason = guards.dropped_attribute(old, new)
    return Objection(reason, "a qualifier stays") if reason else None


def _out_of_place(phrase: Phrase) -> set[str]:
    """The sections of the table whose sense the words around this phrase rule out."""
    words = phrase.sentence.words
    before = words[phrase.start - 1] if phrase.start else ""
    sections = set()
    if before in _BEFORE_A_NOUN and not phrase.words[0].endswith(("ed", "ing", "en")):
        sections.add("verbs")  # "a fall", "the lower limb"
    if not any(map(is_number, words[phrase.end : phrase.end + 3])):
        sections.add("comparisons")  # "above the diaphragm"
    after = (*words, "")[phrase.end]
    is_adjective = phrase.words[-1].endswith(("al", "ac", "ic", "ar", "ary", "ous"))
    if is_adjective and (not after.isalnum() or after in AUXILIARIES | PREPOSITIONS):
        sections.add("modifiers")  # "black lung" is no "black pulmonary"
    if before in LABEL_HEADS and len(phrase.words) == 1 and len(phrase.words[0]) == 1:
        sections |= {"phrases", "concept"}  # "vitamin K" is no potassium
    return sections


def _is_named(phrase: Phrase) -> bool:
    """Whether this is the head of a proper name that no list has, such as "Oroya fever"."""
    sentence, at = phrase.sentence, phrase.start - 1
    if phrase.words not in _NAMED_AFTER or at < 0:
        return False
    at -= at > 0 and sentence.words[at] == "'s"
    word = sentence.words[at]
    return sentence.written(at, at + 1).istitle() and is_only_a_noun(word) and word not in PEOPLE


def _is_bound(phrase: Phrase) -> bool:
    if len(phrase.words) > 1 or phrase.words[0] not in _BOUND_IN_COMPOUNDS:
        return False
    padded = ("", *phrase.sentence.words, "")
    return is_only_a_noun(padded[phrase.start]) or is_only_a_noun(padded[phrase.end + 1])


def _letters(words: Words, written: str) -> str:
    """The same for "non-steroidal" and "nonsteroidal", or "Crohn's disease" and "Crohn disease"."""
    possessive = len(words) == 3 and words[1] in ("'s", "'")
    if possessive and (written[0].isupper() or words[2] in ("disease", "syndrome", "sign")):
        words = (words[0], words[2])
    if len(words) > 3 or not all(word.isalpha() for word in words):
        return ""
    # A space makes "a febrile" and "in sufficient" other words than "afebrile" and "insufficient".
    return "" if " " in written and {"a", "the", "in", "no"}.intersection(words) else "".join(words)
