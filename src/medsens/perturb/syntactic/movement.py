"""Moves a phrase to the start of its sentence, and an age to after its noun.

The parser often attaches a preposition to the wrong word, so a phrase moves only where the words
on both sides of its preposition show that it is about the whole clause.
"""

import re
from collections.abc import Iterator

from medsens.lexicon.english import any_of, word_set
from medsens.perturb.syntactic.grammar import (
    has_any,
    is_noun_phrase,
    names_role,
    split_adverbs,
    words_of,
)
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    COPULA,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    SUBORDINATORS,
)

_ADVERBS = r"(?:(?:not|most|more|least|less|best|also|often|always|never|first|[a-z]+ly) )*"
_CLAUSE_WORDS = RELATIVES | SUBORDINATORS | word_set("and or but than")
_CHOICES = word_set("choice treatment management therapy pharmacotherapy")
# Participles and adjectives after which "in" gives a setting.
_SITUATED = word_set(
    """absent avoided common contraindicated decreased done elevated encountered expected found
    given increased indicated located noted observed performed preferred present raised
    recommended required safe seen situated used useful"""
)
_SUITED = word_set("appropriate best effective ideal preferred recommended safest suitable used")
_FOLLOWS_AN_AGE = word_set(
    """is has comes presents arrives returns visits develops complains reports seeks undergoes
    with who was had came presented developed complained reported"""
)


def front_in_ask(sentence: Sentence) -> Iterator[str]:
    """Which drug is safe in pregnancy? -> In pregnancy, which drug is safe?"""
    if sentence.lead or not (sentence.is_question or sentence.is_stem):
        return
    if sentence.is_question:
        text, tail = sentence.core, "?"
    elif found := sentence.match(rf"(.+?)(,? except| {COPULA})"):
        text, tail = found[1], f"{found[2]}:"
    else:
        return
    if re.search(r"[,:;]", text) or words_of(sentence.core)[0] in PREPOSITIONS | SUBORDINATORS:
        return
    for found in re.finditer(r" (in|for|during) ", text):
        before, phrase = text[: found.start()], text[found.end() :]
        if not is_noun_phrase(sentence, phrase) or has_any(phrase, PRONOUNS | {"following", "all"}):
            continue
        if split_adverbs(phrase)[1] or has_any(phrase, {"by"}):
            continue  # "in renal failure safely", "in enamel by volume"
        if sentence.is_stem and "except" not in tail.lower() and not names_role(before + " of x"):
            continue
        if _is_frame(before, found[1], phrase):
            yield f"{found[1]} {phrase}, {before}{tail}"
            return


def _is_frame(before: str, preposition: str, phrase: str) -> bool:
    """Whether the phrase sets the scene for everything before it."""
    words = words_of(before)
    if has_any(" ".join(words[1:]).replace("which of the following", ""), _CLAUSE_WORDS):
        return False
    if words[-1] in _CHOICES:
        return True
    # In "a tool used in surgery" the phrase describes the tool; not so in "which is used".
    predicate = re.search(rf"\b(?:is|are|was|were|be) {_ADVERBS}(\w+)$", before, re.I)
    if preposition == "for":
        return bool(predicate and predicate[1] in _SUITED)
    # An earlier phrase could be what this one describes.
    inner = re.sub(r"\bof (?:the following|these|choice)\b", "", before)
    is_simple = not has_any(f"{inner} {phrase}", PREPOSITIONS - {"of"})
    return is_simple and bool(predicate and predicate[1] in _SITUATED)


def front_in_instruction(sentence: Sentence) -> Iterator[str]:
    """Return the results in JSON format. -> In JSON format, return the results."""
    found = sentence.match(r"(return|give|write) (the \w+) (in \w+ format)( with .+)?")
    if found and sentence.is_statement and not sentence.lead:
        yield f"{found[3]}, {found[1]} {found[2]}{found[4] or ''}."


def age_after_noun(sentence: Sentence) -> Iterator[str]:
    """A 40-year-old man has gout. -> A man aged 40 years has gout."""
    found = re.fullmatch(
        r"an? (?P<count>\d+)-? ?(?P<unit>day|week|month|year)s?[- ]old "
        rf"(?P<person>{any_of(PEOPLE - {'male', 'female'})}) (?P<rest>(?P<next>[a-z]+) .+)",
        sentence.body,
    )
    if not found or not sentence.is_statement:
        return
    person = f"{'an' if found['person'][0] in 'aeiou' else 'a'} {found['person']}"
    age = f"{found['count']} {found['unit']}{'' if found['count'] == '1' else 's'}"
    if found["next"] in _FOLLOWS_AN_AGE:
        yield f"{person} aged {age} {found['rest']}."
