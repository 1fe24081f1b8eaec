"""Rules for wh-questions."""

import re
from collections.abc import Iterator

from medsens.perturb.syntactic.grammar import (
    has_any,
    head_word,
    is_negated,
    is_noun_phrase,
    is_participle,
    is_plural_word,
    join,
    lemma,
    names_role,
    split_adverbs,
    split_clause,
    words_of,
)
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    COPULA,
    COPULAS,
    OBJECT_VERBS,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
)

_GIVEN = r"(?:the following|these|following)"
_SECOND_ASK = re.compile(r".\b(?:which of|what)\b", re.I)
_DANGLING = PREPOSITIONS | {"the"}
_BARE_WH = rf"(?:what|which(?: one)?(?: (?:of|among) {_GIVEN})?)"


def front_partitive(sentence: Sentence) -> Iterator[str]:
    """Which of the following drugs causes gout? -> Of the following drugs, which causes gout?"""
    if sentence.lead or not sentence.is_question or _SECOND_ASK.search(sentence.core):
        return
    clause = split_clause(sentence, sentence.core)
    if not clause or not clause.rest or words_of(sentence.core)[-1] in COPULAS:
        return
    subject, adverbs = split_adverbs(clause.subject)
    found = re.fullmatch(rf"(which(?: one)?) (of|among) ({_GIVEN})( [^,:;]+)?", subject, re.I)
    if not found:
        return
    given, noun = re.sub("(?i)^following", "the following", found[3]), found[4] or ""
    is_whole = not has_any(noun, PRONOUNS | {"not"}) and words_of(subject)[-1] not in _DANGLING
    if not noun or (is_whole and is_plural_word(head_word(noun))):
        yield f"{found[2]} {given}{noun}, {join(found[1], adverbs, clause.predicate)}?"


def question_to_stem(sentence: Sentence) -> Iterator[str]:
    """What is the best test? -> The best test is:"""
    if not (sentence.is_last and sentence.is_question):
        return
    if found := sentence.match(rf"{_BARE_WH} (?P<copula>{COPULA}) (?P<role>the .+)"):
        if _is_whole_role(sentence, found["role"]):
            yield f"{sentence.lead}{found['role']} {found['copula']}:"
    elif found := sentence.match(r"(.+ (\w+)) which of the following"):
        last = found[2].lower()
        is_open = last in PREPOSITIONS | COPULAS | {"be"} or lemma(last) in OBJECT_VERBS
        if is_open and not is_negated(found[1]):
            yield f"{sentence.lead}{found[1]}:"


def _is_whole_role(sentence: Sentence, role: str) -> bool:
    """In "what is the drug used for" or "what is the scan likely to show", `what` is an object."""
    if not (names_role(role) and is_noun_phrase(sentence, role, relative=True)):
        return False
    has_gap = re.search(r"\b(?:likely|expected|going) to\b|\b(?:of|for) \w+ing$", role)
    return not (
        has_gap or is_participle(words_of(role)[-1]) or head_word(role) in PEOPLE | {"best"}
    )
