"""The ways to ask: a stem that the options complete, or a question. "Except" never turns "not"."""

import re
from collections.abc import Iterator

from medsens.lexicon.english import word_set
from medsens.perturb.syntactic.grammar import (
    FOLLOWING,
    has_any,
    head_word,
    head_words,
    is_negated,
    is_noun_phrase,
    is_participle,
    is_plural_word,
    join,
    lemma,
    names_role,
    split_adverbs,
    split_clause,
    with_article,
    with_ranked_article,
    words_of,
)
from medsens.perturb.syntactic.open_stems import open_clause
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    COPULA,
    COPULAS,
    OBJECT_VERBS,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    ROLE_NOUNS,
    VERDICT,
    VERDICTS,
)

ALL = r"all(?: (?:of )?(?:the following|these|following))?"
EXCEPT = r",? (?P<except>except)"
_TRUE_ABOUT = rf"{VERDICT} (?:about|regarding|concerning|for|of|in|with (?:respect|regard) to)"
_GIVEN = r"(?:the following|these|following)"
_SECOND_ASK = re.compile(r".\b(?:which of|what)\b", re.I)
_DANGLING = PREPOSITIONS | {"the"}
_BARE_WH = rf"(?:what|which(?: one)?(?: (?:of|among) {_GIVEN})?)"


def ask_in_place(sentence: Sentence) -> Iterator[str]:
    """Gout is caused by: -> Gout is caused by which of the following?"""
    if (text := open_clause(sentence)) and not has_any(text, word_set("because that")):
        found = re.fullmatch(rf"(.+?)( {COPULA}\b(.*))", text)
        if found and is_noun_phrase(sentence, subject := found[1]):
            # A question is a full sentence, so it needs the article that the stem dropped.
            is_role = not found[3] and _is_askable(sentence, subject)
            text = (with_article if is_role else with_ranked_article)(subject) + found[2]
        yield f"{sentence.lead}{text} {FOLLOWING}?"


def ask_for_role(sentence: Sentence) -> Iterator[str]:
    """Commonest site of gout: -> What is the commonest site of gout?"""
    found = sentence.match(rf"(?P<role>.+?)(?:,? (?P<copula>{COPULA}))?")
    if not found or not sentence.is_stem or not _is_askable(sentence, role := found["role"]):
        return
    if copula := (found["copula"] or "").lower():
        # "Can be" asks for one among several.
        fits = open_clause(sentence) and copula not in ("can be", "may be")
    else:
        copula, last = "are" if is_plural_word(head_word(role)) else "is", words_of(role)[-1]
        is_verb = is_participle(last) or lemma(last) in OBJECT_VERBS - ROLE_NOUNS - {"control"}
        # After "if the load falls," the options are what the subject does, and not names for it.
        fits = not is_verb and not re.match(r"(?:if|when|as)\b", sentence.lead)
    if fits:
        for wh in ("what", FOLLOWING):
            yield f"{sentence.lead}{wh} {copula} {with_article(role)}?"


def _is_askable(sentence: Sentence, role: str) -> bool:
    return (
        names_role(role)
        and is_noun_phrase(sentence, role, relative=True)
        and not has_any(role, word_set("all except true false these"))
        and not role.endswith("following")
        and not split_adverbs(role)[1]
    )


def invert_all(sentence: Sentence) -> Iterator[str]:
    """Signs of gout are all except: -> All of the following are signs of gout except:"""
    if not sentence.is_stem:
        return
    if found := sentence.match(rf"(?P<kind>.+?),? (?:are|is|includes?) {ALL}{EXCEPT}"):
        kind = found["kind"]
        if re.match(rf"{_TRUE_ABOUT} ", kind, re.I) or (
            _is_class(sentence, kind) and (names_role(kind) or " include" not in sentence.core)
        ):
            yield f"{sentence.lead}all of the following are {kind} {found['except']}:"
    elif found := sentence.match(rf"(?P<all>{ALL}) are (?P<kind>.+?){EXCEPT}"):
        kind = found["kind"]
        if _is_class(sentence, kind):
            yield f"{sentence.lead}{kind} include all of the following {found['except']}:"


def _is_class(sentence: Sentence, phrase: str) -> bool:
    """A plural noun phrase, which can stand on either side of "are"."""
    head = head_words(phrase)
    return (
        is_noun_phrase(sentence, phrase)
        and not is_negated(phrase)
        and is_plural_word(head[-1])
        and not is_participle(head[0])
        and not head[0].endswith("ing")
        and head[0] not in VERDICTS
    )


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
