"""Undoes passives and clefts. Both are marked by their own words, so no parse is needed."""

import re
from collections.abc import Iterator

from medsens.validate.words import (
    AUXILIARIES,
    BE,
    CONJUNCTIONS,
    DO,
    MODALS,
    PREPOSITIONS,
    QUANTIFIERS,
    RELATIVES,
    SUBORDINATORS,
    TIME_WORDS,
    either,
    finite_forms,
    is_adverb,
    may_be_verb,
    participle_of,
)

_BE = either(BE)
_OBJECT_FORM = {"he": "him", "she": "her", "they": "them", "we": "us", "i": "me"}
_SUBJECT_FORM = {other: subject for subject, other in _OBJECT_FORM.items()}
_GIVEN = ("given", "prescribed", "offered", "administered", "told")  # these take two objects
_OF_A_VERB = AUXILIARIES | {"not", "never"}
_CLAUSE_OPENERS = SUBORDINATORS | {",", ";", ":", ".", "and", "but", "that"}
# "With" and "of" describe the noun before them, so they cannot be left behind by it.
_AFTER_AGENT = (
    PREPOSITIONS | SUBORDINATORS | TIME_WORDS | {",", ";", ".", "but", "and", "except"}
) - {"of", "with", "without"}


def active_voice(text: str) -> Iterator[str]:
    """Albumin is made by the liver. = The liver makes albumin."""
    words = text.split()
    for verb, word in enumerate(words):
        if "by" not in words[verb + 1 :] or not participle_of(word):
            continue
        group = verb
        while group and (
            words[group - 1] in AUXILIARIES | {"be", "been", "being"} or is_adverb(words[group - 1])
        ):
            group -= 1
        by = words.index("by", verb + 1)
        between = words[verb + 1 : by]
        if between and not (between[0] in PREPOSITIONS or is_adverb(between[0]) or word in _GIVEN):
            continue
        if (
            AUXILIARIES.intersection(between)
            or not group
            or words[group - 1] in RELATIVES - {"which"}
        ):
            continue
        for predicate in _active_predicates(words[group:verb], word):
            for start in _subject_starts(words, group):
                patient = _recase(words[start:group], _OBJECT_FORM)
                for end in _agent_ends(words, by):
                    agent = _recase(words[by + 1 : end], _SUBJECT_FORM) or ["which"]
                    # "By which does not" must not lend its last words to the verb.
                    if _trade_scope(patient, agent) or agent[-1] in _OF_A_VERB:
                        continue
                    yield " ".join(
                        words[:start] + agent + predicate + patient + between + words[end:]
                    )


def _trade_scope(patient: list[str], agent: list[str]) -> bool:
    """Unlike: "no drug cures every patient" and "every patient is cured by no drug"."""
    return patient[0] != agent[0] and {patient[0], agent[0]} <= QUANTIFIERS - {"most"}


def _recase(phrase: list[str], forms: dict[str, str]) -> list[str]:
    return [forms.get(phrase[0], phrase[0])] if len(phrase) == 1 else phrase


def _subject_starts(words: list[str], end: int) -> Iterator[int]:
    for start in range(end - 1, -1, -1):
        if words[start] in AUXILIARIES and not RELATIVES.intersection(words[:start]):
            return
        if start == 0 or words[start - 1] in _CLAUSE_OPENERS:
            # Before "and" there must be a clause, or half of the subject would stay behind.
            if start and words[start - 1] == "and" and not any(map(may_be_verb, words[1:start])):
                continue
            yield start


def _agent_ends(words: list[str], by: int) -> Iterator[int]:
    for end in range(by + 1, len(words)):
        if words[end] in AUXILIARIES and not RELATIVES.intersection(words[by:end]):
            return
        if words[end] in CONJUNCTIONS and not any(map(may_be_verb, words[end + 2 :])):
            continue
        if words[end] in _AFTER_AGENT or (
            end > by + 1 and (words[end][0].isdigit() or is_adverb(words[end]))
        ):
            yield end
    yield len(words)


def _active_predicates(group: list[str], participle: str) -> Iterator[list[str]]:
    adverbs = [word for word in group if is_adverb(word)]
    helpers = [word for word in group if not is_adverb(word)] or ["is"]  # "Gout caused by:"
    first, rest = helpers[0], helpers[1:]
    past = first in ("was", "were", "had")
    for verb in participle_of(participle):
        if first in BE and not rest and "not" in adverbs:
            yield from ([do, *adverbs, verb] for do in (DO & {"did"} if past else DO - {"did"}))
        elif first in BE and not rest:
            yield from ([*adverbs, form] for form in finite_forms(verb, past))
        elif first in MODALS and rest == ["be"]:
            yield [first, *adverbs, verb]


def imperative(text: str) -> Iterator[str]:
    """The dose is to be halved. = Halve the dose."""
    pattern = r"(.+ , )?(.+?) (?:(?:is|are) (not )?to|should( not)?) be (\S+)(.*)"
    if found := re.fullmatch(pattern, text):
        negation = "do not " if found[3] or found[4] else ""
        for verb in participle_of(found[5]):
            yield f"{found[1] or ''}{negation}{verb} {found[2]}{found[6]}"


def without_it_cleft(text: str) -> Iterator[str]:
    """It was the surgeon who tied it. = The surgeon tied it."""
    found = re.fullmatch(rf"(.+ , )?it {_BE} (?!not )(.+?) (?:that|who) (\S+)(.*)", text)
    if found and (may_be_verb(found[3]) or participle_of(found[3])):
        yield f"{found[1] or ''}{found[2]} {found[3]}{found[4]}"
