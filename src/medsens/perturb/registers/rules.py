"""Applies the named patterns and the glossaries of data/, and knows the words for people."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from medsens import sentences
from medsens.lexicon.english import any_of, word_set
from medsens.lexicon.files import Pattern
from medsens.perturb.edits import Site

RULES = Path(__file__).parent / "data" / "rules.txt"
_ARTICLE = re.compile(r"(?:(?<![^ ])an?|(?:^|(?<=\. ))An?) $")
_VOWEL_SOUND = re.compile(r"[AEFHILMNORSX][A-Z\d]|(?!uri)[aeiou]")
_OTHERS = word_set(
    """mother father parent wife husband partner spouse son daughter brother sister sibling twin
    aunt uncle cousin grandmother grandfather grandson granddaughter niece friend girlfriend
    boyfriend roommate neighbor coworker colleague caregiver teacher boss baby infant newborn
    neonate fetus child children donor nurse resident student doctor physician surgeon dentist
    pediatrician gynecologist obstetrician psychiatrist man woman boy girl
    mom dad someone another"""
)
SOMEONE = re.compile(rf"\b{any_of(_OTHERS)}s?\b", re.I)


def rule_sites(rule: Pattern, text: str, family: str) -> list[Site]:
    found = rule.pattern.finditer(text)
    return [fitted(text, Site(*one.span(), family, one.expand(rule.replacement))) for one in found]


def fitted(text: str, site: Site) -> Site:
    """With a capital where it opens a sentence, and with the a or an that it needs."""
    before = text[max(0, site.start - 6) : site.start]
    if article := _ARTICLE.search(before):
        needed = article[0][0] + ("n " if _VOWEL_SOUND.match(site.after) else " ")
        return site._replace(start=site.start - len(article[0]), after=needed + site.after)
    if text[site.start].isupper() and sentences.around(text, site.start)[0] == site.start:
        return site._replace(after=site.after[0].upper() + site.after[1:])
    return site


def term_sites(
    text: str, old: str, new: str, options: Sequence[str], family: str
) -> Iterator[Site]:
    """None where the new term is there already: it may be defined, or be the answer."""
    if old.lower() not in text.lower() or any(map(_term(new).search, (text, *options))):
        return
    for found in _term(old).finditer(text):
        if text[found.start() - 1 : found.end() + 1] != f"({found[0]})":
            yield fitted(text, Site(*found.span(), family, new))


@cache
def _term(term: str) -> re.Pattern[str]:
    """An abbreviation counts in its own case alone: "SOB", not "sob"."""
    is_abbreviation = any(map(str.isupper, term[1:]))
    return re.compile(rf"(?<![\w/-]){re.escape(term)}(?![\w/-])", 0 if is_abbreviation else re.I)
