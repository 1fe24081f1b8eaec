"""Reads and applies the named patterns and the glossaries of data/."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from medsens import sentences
from medsens.perturb.edits import Rewrite, Site, apply_sites

_NAME = re.compile(r"%[A-Z_]+")
_ARTICLE = re.compile(r"(?:(?<![^ ])an?|(?:^|(?<=\. ))An?) $")
_VOWEL_SOUND = re.compile(r"[AEFHILMNORSX][A-Z\d]|(?!uri)[aeiou]")


class Rule(NamedTuple):
    name: str
    example: tuple[str, str]
    pattern: re.Pattern[str]
    replacement: str

    def sites(self, text: str, family: str) -> Iterator[Site]:
        for found in self.pattern.finditer(text):
            yield fitted(text, Site(*found.span(), family, found.expand(self.replacement)))


@cache
def section(name: str) -> tuple[str, ...]:
    """The lines under a heading of data/rules.txt, with each %NAME spelled out."""
    patterns: dict[str, str] = {}
    lines, heading = [], ""
    for line in (Path(__file__).parent / "data" / "rules.txt").read_text("utf-8").splitlines():
        if line.startswith("%"):
            key, _, pattern = line.partition(" ")
            patterns[key] = _NAME.sub(lambda found: patterns[found[0]], pattern)
        elif line.startswith("["):
            heading = line.strip("[]")
        elif heading == name and line and not line.startswith("#"):
            lines.append(_NAME.sub(lambda found: patterns[found[0]], line))
    return tuple(lines)


@cache
def rules(name: str) -> tuple[Rule, ...]:
    found, lines = [], section(name)
    for heading, body in zip(lines[::2], lines[1::2], strict=True):
        title, _, example = heading.partition(": ")
        before, _, after = example.partition(" -> ")
        pattern, _, replacement = body.strip().partition(" => ")
        found.append(Rule(title, (before, after), re.compile(pattern), replacement))
    return tuple(found)


def then(rewrite: Rewrite, sites: Sequence[Site]) -> Rewrite:
    """A rewrite, edited further."""
    further = apply_sites(rewrite.text, sites)
    return Rewrite(further.text, rewrite.edits + further.edits)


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
