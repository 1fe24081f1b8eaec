"""Makes a replacement fit its place: capitals, and a or an."""

import re

from medsens.lexicon.names import is_abbreviation
from medsens.perturb.edits import Site
from medsens.perturb.lexical.passage import Passage

_CONSONANT_SOUND = re.compile(r"eu|ewe|one\b|once|u[bcfklrstv][aeiou]|uni(?!mp|nt|nf|nv|de|mm)")
_SAID_AS_WORDS = ("NICU", "NSAID", "NSAIDs", "SARS", "LASIK", "SPECT", "FISH", "RAST")
_ARTICLE = re.compile(r"(?<![\w'’/-])(?<!vitamin )(?<!hepatitis )(an?)\s+$", re.I)
_VOWEL_SOUND = re.compile(r"[aeiou8]|hour|honest|hono|heir|1[18]\b|x\b")


def article_for(phrase: str) -> str:
    first = re.split(r"[\s-]", phrase)[0]
    spelled_out = len(first) == 1 or (is_abbreviation(first) and first not in _SAID_AS_WORDS)
    if spelled_out and first[0].isalpha():
        return "an" if first[0].upper() in "AEFHILMNORSX" else "a"
    phrase = phrase.lower()
    return "an" if _VOWEL_SOUND.match(phrase) and not _CONSONANT_SOUND.match(phrase) else "a"


def _article_before(passage: Passage, start: int) -> re.Match[str] | None:
    found = _ARTICLE.search(passage.text, max(0, start - 12), start)
    is_label = found and found[1] == "A" and not passage.starts_sentence(found.start())
    return None if is_label else found


def fitted_site(
    passage: Passage, start: int, end: int, family: str, after: str, listed_as: str = ""
) -> Site:
    """`listed_as` is the old name as the lexicon writes it; its own capitals do not carry over."""
    is_stray = passage.text[start].isupper() and not passage.starts_sentence(start)
    if not (family == "medical_synonym" and is_stray and not passage.text[start:end].isupper()):
        after = _in_case_of(passage, start, end, after, listed_as)
    article = _article_before(passage, start)
    if article and article[1].lower() != (needed := article_for(after)):
        needed = needed.capitalize() if article[1][0].isupper() else needed
        return Site(article.start(), end, family, needed + article[0][len(article[1]) :] + after)
    return Site(start, end, family, after)


def _in_case_of(passage: Passage, start: int, end: int, after: str, listed_as: str) -> str:
    before = passage.text[start:end]
    if before.isupper() and len(before) > 2 and not is_abbreviation(listed_as.split(" ")[0]):
        return after.upper()
    if is_abbreviation(after.split()[0]) and after[0].islower():
        return after  # mRNA
    if re.match(r"[A-Z]\W", before):
        listed_as = before  # the capital of "X-ray" is its own
    own_capital = listed_as != listed_as.lower() and (
        listed_as[0].isupper() or " " not in listed_as
    )
    if passage.starts_sentence(start) if own_capital else before[0].isupper():
        return after[0].upper() + after[1:]
    return after
