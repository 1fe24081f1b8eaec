"""Finds the stems that stop where a noun phrase would follow: "Gout is caused by"."""

import re
from itertools import pairwise

from medsens.lexicon.english import any_of, word_set
from medsens.perturb.syntactic.grammar import (
    count_verbs,
    is_noun_phrase,
    is_participle,
    lemma,
    names_role,
    words_of,
)
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    AUXILIARIES,
    COMMON_VERBS,
    COPULA,
    COPULAS,
    DETERMINERS,
    MODALS,
    OBJECT_VERBS,
    PREPOSITIONS,
    RANKING_WORDS,
    TAKES_TO,
    VERDICTS,
)

# "All" and "the following", but not "pain following surgery".
_POINTS_AT_OPTIONS = re.compile(
    rf"\b(?:all|except)\b|(?:^|, |\b(?:the|is|are|{any_of(PREPOSITIONS)}) )following|following$",
    re.I,
)
# "As" may also mean "because", and "about" may mean "roughly".
_NOT_ALWAYS_PREPOSITIONS = word_set("about above around as below between since until")
_TAKES_AS = word_set(
    """act acts appear appears calculated called classified considered defined described diagnosed
    expressed given graded interpreted known manifests measured named present presents referred
    regarded same seen serves termed to used"""
)


def open_clause(sentence: Sentence) -> str | None:
    """The main clause of such a stem, less any article at its end."""
    if not sentence.is_stem or _POINTS_AT_OPTIONS.search(sentence.body):
        return None
    text = re.sub(r" (?:the|an?|a/an)$", "", sentence.core)
    if len(words_of(text)) < 2 or re.search(r"[^A-Za-z]$|\bwhich\b.*,(?! is$)", text):
        return None
    return text if _is_open(sentence, text) and not _options_continue(sentence, text) else None


def _is_open(sentence: Sentence, text: str) -> bool:
    words = words_of(text)
    before, last = words[-2:]
    if last in COPULAS | {"be", "is/are"}:
        return before not in VERDICTS and words[0] not in VERDICTS | {"not"}
    if last == "to":
        return (before in TAKES_TO or text != sentence.core) and _has_verb(sentence, text)
    if last in PREPOSITIONS | {"called", "termed"}:
        is_link = last not in _NOT_ALWAYS_PREPOSITIONS or (last == "as" and before in _TAKES_AS)
        return is_link and _has_verb(sentence, text)
    return (
        is_noun_phrase(sentence, text.rpartition(" ")[0]) if last == "has" else _ends_in_verb(words)
    )


def _has_verb(sentence: Sentence, text: str) -> bool:
    """Whether a main verb, not just a relative clause's, is there."""
    relatives = len(re.findall(r"\b(?:that|which|who)\b", text))
    return count_verbs(sentence, text) > relatives


def _ends_in_verb(words: list[str]) -> bool:
    before, last = words[-2:]
    if lemma(last) not in OBJECT_VERBS or before in DETERMINERS | PREPOSITIONS | RANKING_WORDS:
        return False
    if last == lemma(last):
        is_helped = any(word in MODALS | {"not"} for word in words[-4:-1])
        return is_helped or last in ("include", "contain", "involve", "require")
    could_be_noun = lemma(last, "NOUN") and (lemma(before, "ADJ") and not lemma(before, "NOUN"))
    is_intransitive = lemma(last) in word_set("increase decrease develop form drain line supply")
    has_verb = not AUXILIARIES.isdisjoint(words)
    return last.endswith("s") and not (could_be_noun or is_intransitive or has_verb)


def _options_continue(sentence: Sentence, text: str) -> bool:
    """Whether the options go on with the sentence, so that they would not answer a question."""
    subject, _, last = text.rpartition(" ")
    if re.fullmatch(COPULA, last) and names_role(subject):
        return False
    if last == "from" and text != sentence.core:
        return True  # "passes from the" wants both ends of a path
    continuing = [option for option in sentence.options if _continues(last, words_of(option))]
    return len(continuing) >= max(1, len(sentence.options) / 2)


def _continues(last: str, option: list[str]) -> bool:
    first, second, *_ = [*option, "", ""]
    if last == "from" and "to" in option and not first[:1].isdigit():
        return True
    if first in PREPOSITIONS | AUXILIARIES | word_set("not when if only it"):
        return True
    if lemma(first) in COMMON_VERBS and not lemma(first, "NOUN") and not first.endswith("ing"):
        return not is_participle(first) or second in PREPOSITIONS
    describes = is_participle(first) or (lemma(first, "ADJ") and not lemma(first, "NOUN"))
    is_predicate = second in PREPOSITIONS | {"and", "but", ""} and last in COPULAS | {"be"}
    has_second_verb = any(a == "and" and _is_verb(b) for a, b in pairwise(option))
    return bool(describes and is_predicate) or (last in COPULAS and has_second_verb)


def _is_verb(word: str) -> bool:
    return word in AUXILIARIES or (word.endswith("s") and bool(lemma(word)))
