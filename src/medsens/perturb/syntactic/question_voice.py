"""Active to passive and back, in a question or a stem."""

import re
from collections.abc import Iterator

from medsens.lexicon.english import word_set
from medsens.perturb.syntactic.grammar import (
    FOLLOWING,
    count_verbs,
    has_any,
    head_word,
    inflect,
    is_negated,
    is_noun_phrase,
    is_plural,
    is_plural_word,
    join,
    split_adverbs,
    with_ranked_article,
    words_of,
)
from medsens.perturb.syntactic.open_stems import open_clause
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.stems import ALL, EXCEPT
from medsens.perturb.syntactic.words import (
    AGENTIVE_VERBS,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    QUANTIFIERS,
)

_LONGEST_SIDE = 12  # words
_WITH_A_DOER = AGENTIVE_VERBS - {"contain"} | word_set(
    "affect influence prevent increase decrease reduce relieve potentiate antagonize"
)
_WHICH = r"which(?: one)?(?: (?:of|among) (?:the following|these|following))?"
_CHANGE = r"(?:an? |the )?(?:\w+(?:ion|ency|ence)|lack|loss|excess|damage|injury) (?:of|to)"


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
        if not _is_plain(sentence, second) or has_any(second, PREPOSITIONS - movable):
            return
        # The slip in "which of the following drug" stands out at the end of a question.
        kind = first.partition("following ")[2]
        if kind and not is_plural_word(head_word(kind)):
            return
        subject, other, plural = second, _filled(first), is_plural(second)
    elif _is_asked(sentence, second) and _is_plain(sentence, first):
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
    noun = (found[1] or "").strip() if found else ""
    if not found or not noun:
        return bool(found)
    is_short = len(words_of(noun)) <= 5 and not has_any(noun, PREPOSITIONS - {"of"})
    return is_short and not count_verbs(sentence, noun) and _is_plain(sentence, noun)


def _filled(asked: str) -> str:
    """A bare "which" or "all" reads badly once it has moved."""
    asked = re.sub(r"^(which|all)\b", lambda word: word[0].lower(), asked, flags=re.I)
    return f"{asked} of the following" if asked in ("which", "which one", "all") else asked


def _is_plain(sentence: Sentence, phrase: str) -> bool:
    """No pronoun to lose its antecedent, and no quantifier or negation to change its reach."""
    bound = (PRONOUNS | QUANTIFIERS | word_set("following which be to")) - {"i"}
    return (
        is_noun_phrase(sentence, phrase)
        and not has_any(phrase, bound)
        and head_word(phrase) not in PEOPLE
        and not (is_negated(phrase) or split_adverbs(phrase)[1])
        and len(words_of(phrase)) <= _LONGEST_SIDE
    )
