"""What a transformation proposes."""

from collections.abc import Iterable
from typing import NamedTuple

from medsens import sentences
from medsens.records import Edit

LEXICAL_FAMILIES = ("medical_synonym", "wording", "number_word", "spelling", "typo")
DRUG_FAMILIES = ("drug_name", "international_name", "other_brand")


class Site(NamedTuple):
    """A replacement of text[start:end]. It includes a preceding a/an where that must change."""

    start: int
    end: int
    family: str
    after: str


class Rewrite(NamedTuple):
    text: str
    edits: tuple[Edit, ...] = ()

    def then(self, sites: Iterable[Site]) -> "Rewrite":
        further = apply_sites(self.text, sites)
        return Rewrite(further.text, self.edits + further.edits)


def without_overlaps(sites: Iterable[Site]) -> list[Site]:
    """Of sites that overlap, the one given first."""
    kept: list[Site] = []
    taken: set[int] = set()
    for site in sites:
        if taken.isdisjoint(places := range(site.start, site.end)):
            kept.append(site)
            taken.update(places)
    return kept


def apply_sites(text: str, sites: Iterable[Site]) -> Rewrite:
    pieces, edits, position = [], [], 0
    for site in sorted(without_overlaps(sites)):
        pieces += [text[position : site.start], site.after]
        edits.append(Edit(family=site.family, before=text[site.start : site.end], after=site.after))
        position = site.end
    return Rewrite("".join(pieces) + text[position:], tuple(edits))


def in_its_sentence(text: str, site: Site) -> tuple[str, str]:
    """The sentence around a site, before and after the edit; a very long one is cut short."""
    start, end = sentences.around(text, site.start, wrapped=True)
    left, right = text[start : site.start], text[site.end : end]
    return left + text[site.start : site.end] + right, left + site.after + right
