"""Passives and clefts of a statement or an instruction."""

import re
from collections.abc import Iterator

from medsens.lexicon.english import any_of, word_set
from medsens.perturb.syntactic.grammar import (
    Clause,
    agrees,
    has_any,
    head_word,
    inflect,
    is_negated,
    is_noun_phrase,
    is_plural,
    join,
    lemma,
    split_adverbs,
    split_clause,
    words_of,
)
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    AUXILIARIES,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    QUANTIFIERS,
    SHOWING_VERBS,
)

MAX_OBJECT_WORDS = 10
# These take an object, but have no passive, or one that reads as something else.
_NO_PASSIVE = word_set(
    """be become begin comprise consist contain cost deny develop do drink endorse enter equal
    experience feel fit get grow have include involve lack last leave like mean measure need present
    reach remain resemble say seem smoke start state suffer take turn undergo visit want weigh
    admit describe mention note notice recall report"""
)
_STAFF = word_set(
    """dentist doctor investigator nurse pediatrician physician researcher resident scientist
    surgeon"""
)
_COMMANDS = word_set("choose select pick return give provide write report state explain format")


def transitive_clause(sentence: Sentence) -> Clause | None:
    """A statement that is a subject, one verb and an object, and nothing else."""
    clause = sentence.is_statement and split_clause(sentence, sentence.core)
    if not clause or clause.verb.lower() in AUXILIARIES or lemma(clause.verb) in _NO_PASSIVE:
        return None
    subject, verb, target = clause
    if sentence.has_participle_lead:
        return None
    if not _is_plain(sentence, subject) or split_adverbs(subject)[1] or is_negated(subject):
        return None
    if not agrees(subject, verb) or re.search(r"\b(?:ago|earlier|later|today)\b", subject):
        return None
    if not is_noun_phrase(sentence, target) or has_any(target, word_set("that to following")):
        return None
    if lemma(verb) in SHOWING_VERBS:
        return None  # nobody writes "a cyst is shown by the scan"
    # Any phrase but "of ..." may belong to the verb: "tied the artery with silk".
    if has_any(target, PREPOSITIONS - {"of"}) or split_adverbs(target)[1]:
        return None
    word = sentence.tokens(clause.predicate)[0]
    objects = [child for child in word.children if child.dep_ in ("dobj", "obj")]
    whole = {token.i for token in sentence.tokens(target)}
    return clause if objects and whole <= {token.i for token in objects[0].subtree} else None


def _is_plain(sentence: Sentence, phrase: str) -> bool:
    """A noun phrase with no pronoun to lose its antecedent, and no quantifier to change scope."""
    return (
        is_noun_phrase(sentence, phrase)
        and not has_any(phrase, PRONOUNS | QUANTIFIERS)
        and len(words_of(phrase)) <= MAX_OBJECT_WORDS
    )


def _passive(verb: str, subject: str) -> str | None:
    """ "is caused", agreeing with the new subject."""
    plural = is_plural(subject)
    if plural is None:
        return None
    is_past = verb != lemma(verb) and not verb.endswith("s")
    copula = ("were" if plural else "was") if is_past else ("are" if plural else "is")
    return f"{copula} {inflect(lemma(verb), 'VBN')}"


def passive_statement(sentence: Sentence) -> Iterator[str]:
    """The liver makes albumin. -> Albumin is made by the liver."""
    clause = transitive_clause(sentence)
    if not clause or not _is_plain(sentence, clause.rest) or clause.rest[0].isdigit():
        return
    # Nobody writes "daycare is attended by the boy", or "by doctor".
    if head_word(clause.subject) in PEOPLE - _STAFF or clause.subject.lower() in PEOPLE:
        return
    if is_negated(clause.rest.removeprefix("no ")) or re.match(r"no .*\b(?:and|or)\b", clause.rest):
        return
    if verb := _passive(clause.verb, clause.rest):
        yield f"{sentence.lead}{clause.rest} {verb} by {clause.subject}."


def passive_instruction(sentence: Sentence) -> Iterator[str]:
    """Choose the correct option. -> The correct option is to be chosen."""
    found = sentence.match(
        rf"(?P<verb>{any_of(_COMMANDS)}) (?P<target>(?:the|your|an?) [\w -]+?)"
        r"(?P<rest> (?:in|as|from|with|using) .+)?"
    )
    if not found or sentence.ending != "." or not is_noun_phrase(sentence, found["target"]):
        return
    if re.search(r"\b(?:and|or|then)\b", re.sub(r'" (?:and|or) "', "", sentence.core)):
        return
    if (plural := is_plural(found["target"])) is not None:
        verb = f"{'are' if plural else 'is'} to be {inflect(found['verb'].lower(), 'VBN')}"
        yield f"{sentence.lead}{join(found['target'], verb, found['rest'])}."


def it_cleft_statement(sentence: Sentence) -> Iterator[str]:
    """The nurse gave the dose. -> It was the nurse who gave the dose."""
    clause = transitive_clause(sentence)
    if not clause or is_negated(clause.rest):
        return
    if re.match(r"(?:the|this) ", clause.subject) and is_plural(clause.subject) is False:
        pronoun = "who" if head_word(clause.subject).removesuffix("s") in PEOPLE else "that"
        copula = "is" if clause.verb.endswith("s") else "was"
        yield f"{sentence.lead}it {copula} {clause.subject} {pronoun} {clause.predicate}."
