"""Active to passive and back, and clefts: each moves a plain noun phrase past its verb."""

import re
from collections.abc import Iterator

from medsens.lexicon.english import any_of, word_set
from medsens.perturb.syntactic.grammar import (
    FOLLOWING,
    Clause,
    has_any,
    head_word,
    inflect,
    is_negated,
    is_noun_phrase,
    is_plural,
    is_plural_word,
    join,
    lemma,
    split_adverbs,
    split_clause,
    with_ranked_article,
    words_of,
)
from medsens.perturb.syntactic.open_stems import open_clause
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.stems import ALL, EXCEPT
from medsens.perturb.syntactic.words import (
    AGENTIVE_VERBS,
    AUXILIARIES,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    QUANTIFIERS,
    SHOWING_VERBS,
)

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
_LONGEST_SIDE = 12  # words
_BOUND = (PRONOUNS | QUANTIFIERS | word_set("following which be to")) - {"i"}
_WITH_A_DOER = AGENTIVE_VERBS - {"contain"} | word_set(
    "affect influence prevent increase decrease reduce relieve potentiate antagonize"
)
_WHICH = r"which(?: one)?(?: (?:of|among) (?:the following|these|following))?"
_CHANGE = r"(?:an? |the )?(?:\w+(?:ion|ency|ence)|lack|loss|excess|damage|injury) (?:of|to)"


def _transitive_clause(sentence: Sentence) -> Clause | None:
    """A statement that is a subject, one verb and an object, and nothing else."""
    clause = sentence.is_statement and split_clause(sentence, sentence.core)
    if not clause or clause.verb.lower() in AUXILIARIES or lemma(clause.verb) in _NO_PASSIVE:
        return None
    subject, verb, target = clause
    if sentence.has_participle_lead or not _is_plain(sentence, subject):
        return None
    if re.search(r"\b(?:ago|earlier|later|today)\b", subject):
        return None
    if not _is_plain(sentence, target) or has_any(target, {"that"}):
        return None
    if lemma(verb) in SHOWING_VERBS:
        return None  # nobody writes "a cyst is shown by the scan"
    # Any phrase but "of ..." may belong to the verb: "tied the artery with silk".
    if has_any(target, PREPOSITIONS - {"of"}):
        return None
    word = sentence.tokens(clause.predicate)[0]
    objects = [child for child in word.children if child.dep_ in ("dobj", "obj")]
    whole = {token.i for token in sentence.tokens(target)}
    return clause if objects and whole <= {token.i for token in objects[0].subtree} else None


def passive_statement(sentence: Sentence) -> Iterator[str]:
    """The liver makes albumin. -> Albumin is made by the liver."""
    clause = _transitive_clause(sentence)
    if not clause or clause.rest[0].isdigit():
        return
    # Nobody writes "daycare is attended by the boy", or "by doctor".
    if head_word(clause.subject) in PEOPLE - _STAFF or clause.subject.lower() in PEOPLE:
        return
    if (plural := is_plural(clause.rest)) is not None:
        is_past = clause.verb != lemma(clause.verb) and not clause.verb.endswith("s")
        copula = ("were" if plural else "was") if is_past else ("are" if plural else "is")
        verb = inflect(lemma(clause.verb), "VBN")
        yield f"{sentence.lead}{clause.rest} {copula} {verb} by {clause.subject}."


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
    clause = _transitive_clause(sentence)
    if clause and re.match(r"(?:the|this) ", clause.subject) and is_plural(clause.subject) is False:
        pronoun = "who" if head_word(clause.subject).removesuffix("s") in PEOPLE else "that"
        copula = "is" if clause.verb.endswith("s") else "was"
        yield f"{sentence.lead}it {copula} {clause.subject} {pronoun} {clause.predicate}."


def passive_question(sentence: Sentence) -> Iterator[str]:
    """Which drug causes gout? -> Gout is caused by which drug?"""
    for verb in _verbs_in(sentence, _WITH_A_DOER - {"form"}):
        helped = f"(?:(?:does|do|(?P<modal>can|may))(?P<not> not)? )?{verb}"
        active = f"(?:{helped}|{inflect(verb, 'VBZ')})"
        yield from _turn(sentence, active, f"be {inflect(verb, 'VBN')} by", {"of", "in"})


def active_question(sentence: Sentence) -> Iterator[str]:
    """Scurvy is caused by: -> Which of the following causes scurvy?"""
    be = "(?:is|are|(?P<modal>can|may))(?P<not> not)?(?(modal) be)"
    for verb in _verbs_in(sentence, _WITH_A_DOER | {"characterize", "characterise"}):
        yield from _turn(sentence, f"{be} {inflect(verb, 'VBN')} by", verb, {"of"})


def _verbs_in(sentence: Sentence, verbs: frozenset[str]) -> list[str]:
    body = sentence.body.lower()
    return sorted(verb for verb in verbs if verb[:-1] in body)


def _turn(sentence: Sentence, predicate: str, converse: str, movable: set[str]) -> Iterator[str]:
    """With an adverb there is no match: "mostly caused by" does not mean "mostly causes".

    A phrase after the second side may belong to the verb, unless its preposition is `movable`.
    """
    text, ending = _as_question(sentence)
    found = re.fullmatch(rf"(?P<first>.+?) {predicate} (?P<second>.+)", text, re.I)
    if not found or sentence.has_participle_lead:
        return
    first, second = found["first"], found["second"]
    if _is_asked(sentence, first):
        if not _is_a_thing(sentence, second) or has_any(second, PREPOSITIONS - movable):
            return
        # The slip in "which of the following drug" stands out at the end of a question.
        kind = first.partition("following ")[2]
        if kind and not is_plural_word(head_word(kind)):
            return
        subject, other, plural = second, _filled(first), is_plural(second)
    elif _is_asked(sentence, second) and _is_a_thing(sentence, first):
        subject, other = _filled(second), with_ranked_article(first)
        is_one_of_many = bool(re.match(r"which (?:one )?(?:of|among)", subject, re.I))
        plural = subject.startswith("all") or (
            not is_one_of_many and is_plural_word(head_word(subject))
        )
    else:
        return
    if verb := _conjugated(converse, found["modal"], bool(found["not"]), plural):
        yield f"{sentence.lead}{subject} {verb} {other}{ending}"


def _as_question(sentence: Sentence) -> tuple[str, str]:
    """The clause with "which ..." or "all ..." where the options go, and what must end it."""
    if sentence.is_question:
        return sentence.core, "?"
    if text := open_clause(sentence):
        return f"{text} {FOLLOWING}", "?"
    found = sentence.match(rf"(?P<text>.*\ball\b.*?){EXCEPT}")
    return (found["text"], f" {found['except']}:") if found and sentence.is_stem else ("", "")


def _conjugated(predicate: str, modal: str | None, negated: bool, plural: bool | None) -> str:
    verb, _, rest = predicate.partition(" ")
    negation = "not" if negated else ""
    if modal:
        return "" if negated else join(modal.lower(), predicate)
    if plural is None:
        return ""
    if verb == "be":
        return join("are" if plural else "is", negation, rest)
    if negated:
        return join("do" if plural else "does", negation, predicate)
    return join(verb if plural else inflect(verb, "VBZ"), rest)


def _is_asked(sentence: Sentence, phrase: str) -> bool:
    """Such as "which drug", "all of these" or "a lack of which vitamin"."""
    found = re.fullmatch(rf"(?:{ALL}|(?:{_CHANGE} )?{_WHICH})( .+)?", phrase, re.I)
    if not found or not (noun := (found[1] or "").strip()):
        return bool(found)
    is_short = len(words_of(noun)) <= 5 and not has_any(noun, PREPOSITIONS - {"of"})
    return is_short and _is_a_thing(sentence, noun)


def _filled(asked: str) -> str:
    """A bare "which" or "all" reads badly once it has moved."""
    asked = re.sub(r"^(which|all)\b", lambda word: word[0].lower(), asked, flags=re.I)
    return f"{asked} of the following" if asked in ("which", "which one", "all") else asked


def _is_plain(sentence: Sentence, phrase: str) -> bool:
    """No pronoun to lose its antecedent, and no quantifier or negation to change its reach."""
    return (
        is_noun_phrase(sentence, phrase)
        and not has_any(phrase, _BOUND)
        and not (is_negated(phrase) or split_adverbs(phrase)[1])
        and len(words_of(phrase)) <= _LONGEST_SIDE
    )


def _is_a_thing(sentence: Sentence, phrase: str) -> bool:
    return _is_plain(sentence, phrase) and head_word(phrase) not in PEOPLE
