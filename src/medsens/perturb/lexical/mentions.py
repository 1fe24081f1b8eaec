"""Finds the lexicon's names in a text, longest first, and links each to one concept."""

import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from medsens.lexicon import Lexicon
from medsens.lexicon.concepts import Entry
from medsens.lexicon.names import name_key
from medsens.perturb.edits import Site
from medsens.perturb.lexical.passage import Passage

_WITHIN_A_NAME = re.compile(r"\s*[-‐‑–]?\s*")


class Mention(NamedTuple):
    start: int
    end: int
    entries: tuple[Entry, ...]  # none for a fixed name that has no synonym


def find_mentions(passage: Passage, lexicon: Lexicon) -> list[Mention]:
    """Names that do not overlap. One that crosses a fixed name gives way to it."""
    found = list(_listed(passage, lexicon))
    fixed = {m for m in found if lexicon.is_fixed(passage.text[m.start : m.end])}
    inside_fixed = {at for m in fixed for at in range(m.start + 1, m.end)}
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(found, key=lambda m: (m.start - m.end, -m.start)):
        crosses = mention.start in inside_fixed or mention.end in inside_fixed
        if (mention in fixed or not crosses) and taken.isdisjoint(places(mention)):
            kept.append(mention)
            taken |= places(mention)
    return sorted(kept)


def places(*spans: Mention | Site) -> set[int]:
    """The characters that they cover."""
    return {at for span in spans for at in range(span.start, span.end)}


def defined_abbreviations(passage: Passage) -> list[tuple[int, int]]:
    """Where the text defines or uses an abbreviation of its own, as in "mitral stenosis (MS)"."""
    if not re.search(r"\(\s*[^()]*[A-Z][^()]*\)|[A-Z]\s*\(", passage.text):
        return []
    from scispacy.abbreviation import AbbreviationDetector
    from spacy.language import Language

    doc = passage.doc.copy()
    doc.user_data = {}
    detector = AbbreviationDetector(Language(doc.vocab))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\[W036\]")  # brackets that define nothing
        shorts = detector(doc)._.abbreviations
    return [(s.start_char, s.end_char) for short in shorts for s in (short, short._.long_form)]


def _listed(passage: Passage, lexicon: Lexicon) -> Iterator[Mention]:
    text, words = passage.text, passage.words
    for first, word in enumerate(words):
        for last in range(first, len(words)):
            if last > first:
                if not _WITHIN_A_NAME.fullmatch(text, words[last - 1].end(), words[last].start()):
                    break
                if passage.keys[last] == "the":
                    continue
            name = text[word.start() : words[last].end()]
            entries = lexicon.entries(name)
            if entries or lexicon.is_fixed(name):
                yield Mention(word.start(), words[last].end(), tuple(entries))
            if not lexicon.starts_name(name_key(name)):
                break
