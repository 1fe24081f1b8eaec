"""Undoes passives, clefts and fronting. Each is marked by its own words, so no parse is needed."""

import re
from collections.abc import Iterator

from medsens.lexicon.english import any_of, forms, word_set
from medsens.validate.words import (
    AUXILIARIES,
    BE,
    CONJUNCTIONS,
    MODALS,
    NEGATIONS,
    PREPOSITIONS,
    QUANTIFIERS,
    RELATIVES,
    SUBORDINATORS,
    TIME_WORDS,
    may_be_verb,
    participle_of,
)

_BE = any_of(BE)
_PASSIVE = re.compile(
    rf"(?P<lead>.+ , )?(?P<target>[^,]+?)"
    rf" (?:(?P<be>{_BE})(?P<not> not)?|(?P<modal>{any_of(MODALS)}) be)"
    r" (?P<verb>\w+) by(?: (?P<doer>(?!except$)[^,]+?))?(?P<except> except)?"
)
_OF_A_CLAUSE = AUXILIARIES | SUBORDINATORS | RELATIVES - {"which"} | {"but", "not", "never"}
_OPENERS = (PREPOSITIONS - {"of", "with", "without"}) | SUBORDINATORS
# A phrase at the front covers a whole sentence. At the end, it would cover what follows these.
_WALLS = CONJUNCTIONS | SUBORDINATORS | RELATIVES | NEGATIONS - {"not"} | word_set("but then ; , .")


def active_voice(text: str) -> Iterator[str]:
    """Albumin is made by the liver. = The liver makes albumin."""
    if not (found := _PASSIVE.fullmatch(text)):
        return
    target, doer = found["target"].split(), (found["doer"] or "which").split()
    # "No drug cures every patient" is not "every patient is cured by no drug".
    if _OF_A_CLAUSE.intersection(target + doer) or {target[0], doer[0]} <= QUANTIFIERS:
        return
    for verb in participle_of(found["verb"]):
        is_past = found["be"] in ("was", "were")
        if found["modal"]:
            verbs = [f"{found['modal']} {verb}"]
        elif found["not"]:
            verbs = [f"{do} not {verb}" for do in (["did"] if is_past else ["do", "does"])]
        else:
            verbs = [*forms(verb, "VBD")] if is_past else [verb, *forms(verb, "VBZ")]
        for form in verbs:
            yield f"{found['lead'] or ''}{' '.join([*doer, form, *target])}{found['except'] or ''}"


def unfronted(text: str) -> Iterator[str]:
    """In gout, the toe is red. = The toe is red in gout."""
    found = re.fullmatch(
        rf"([^,]+) , (.+?)( except| {_BE}| {any_of(MODALS)} be| with keys .+)?", text
    )
    if not found:
        return
    phrase, clause = found[1].split(), found[2].split()
    is_time = phrase[-1] in TIME_WORDS or phrase == ["immediately"]
    if (phrase[0] in _OPENERS or is_time) and _WALLS.isdisjoint(clause[1:]):
        yield f"{found[2]} {found[1]}{found[3] or ''}"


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
