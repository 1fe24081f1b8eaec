"""Rules for wh-questions."""

import re
from collections.abc import Iterator

from medsens.perturb.syntactic.grammar import (
    Clause,
    agrees,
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
    words_of,
)
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    COPULA,
    COPULAS,
    GOAL_VERBS,
    PEOPLE,
    PREPOSITIONS,
    ROLE_NOUNS,
    word_set,
)

_GIVEN = r"(?:the following|these|following)"
_BARE_WH = rf"(?:what|which(?: one)?(?: (?:of|among) {_GIVEN})?)"


def wh_subject(sentence: Sentence) -> Clause | None:
    """The clause of a question that opens with "which ...". Adverbs go with the verb."""
    if not sentence.is_question or not sentence.match(r"which\b(?!.*\b(?:which of|what)\b).*"):
        return None
    clause = split_clause(sentence, sentence.core)
    if not clause or not clause.rest or re.search(r"[,:;]", clause.subject):
        return None
    subject, adverbs = split_adverbs(clause.subject)
    if has_any(subject, word_set("you we he she it they not")) or subject.endswith(" the"):
        return None
    if words_of(subject)[-1] in PREPOSITIONS or words_of(sentence.core)[-1] in COPULAS:
        return None
    # In "he has pain, which may be due to", `which` is a relative pronoun.
    is_cut_off = words_of(sentence.core)[-1] in PREPOSITIONS or sentence.lead.count(",") > 1
    if subject.lower() == "which" and is_cut_off:
        return None
    return Clause(subject, join(adverbs, clause.verb), clause.rest)


def front_partitive(sentence: Sentence) -> Iterator[str]:
    """Which of the following drugs causes gout? -> Of the following drugs, which causes gout?"""
    clause = wh_subject(sentence)
    if not clause or sentence.lead:
        return
    found = re.fullmatch(rf"(which(?: one)?) (of|among) ({_GIVEN})( .+)?", clause.subject, re.I)
    if not found:
        return
    wh, group, noun = found[1], f"{found[2]} {_with_the(found[3])}", found[4] or ""
    if not noun or is_plural_word(head_word(noun)):
        yield f"{group}{noun}, {wh} {clause.predicate}?"
    elif wh == "which" and _is_kind(sentence, noun.strip()) and agrees(noun, clause.verb):
        yield f"{group}, which{noun} {clause.predicate}?"


def _with_the(given: str) -> str:
    return "the following" if given.lower() == "following" else given


def _is_kind(sentence: Sentence, noun: str) -> bool:
    """A short common noun phrase, such as "facial bone" or "type of bias"."""
    words = words_of(noun)
    return (
        0 < len(words) <= 5
        and is_noun_phrase(sentence, noun)
        and not has_any(noun, PREPOSITIONS - {"of"} | word_set("following one these the a an"))
        and bool(lemma(head_word(noun), "NOUN"))
    )


def question_to_stem(sentence: Sentence) -> Iterator[str]:
    """What is the best test? -> The best test is:"""
    if not sentence.is_last:
        return
    if found := identity(sentence):
        yield f"{sentence.lead}{_definite(found['role'])} {found['copula']}:"
    elif (found := sentence.match(r"(.+ (\w+)) which of the following")) and not is_negated(
        found[1]
    ):
        last = found[2].lower()
        if last in PREPOSITIONS | COPULAS | {"be"} or lemma(last) in GOAL_VERBS:
            yield f"{sentence.lead}{found[1]}:"


def _definite(role: str) -> str:
    return role if role.startswith("this ") else with_article(role)


def identity(sentence: Sentence) -> re.Match[str] | None:
    """A question that asks what something is."""
    found = sentence.match(rf"(?P<wh>{_BARE_WH}) (?P<copula>{COPULA}) (?P<role>.+)")
    if not found or not sentence.is_question or not words_of(found["role"]):
        return None
    role = found["role"]
    words, head = words_of(role), head_words(role)
    # In "what is the drug used for" or "what is the scan likely to show", `what` is an object.
    has_gap = (
        is_participle(words[-1])
        or re.search(r"\b(?:likely|expected|going) to\b", role)
        or not PEOPLE.isdisjoint(head)
        or re.search(r"\b(?:of|for) \w+ing$", role)
        and lemma(words[-1]) in GOAL_VERBS
    )
    if (
        has_gap
        or not head
        or head[-1] == "best"
        or not is_noun_phrase(sentence, role, relative=True)
    ):
        return None
    if not re.match(r"the |this \w+['’]s ", role, re.I):
        # "Which is cause of gout" may ask for one cause among several.
        is_unique = found["wh"].lower() == "what" and not is_participle(words[0])
        return found if is_unique and names_role(role) and lemma(head[-1], "NOUN") else None
    is_plain = not any(is_participle(word) or word[-3:] == "ing" for word in head)
    is_named = is_plain and len(head) > 1 and (head[-1] in ROLE_NOUNS or lemma(head[-1], "NOUN"))
    return found if names_role(role) or is_named else None
