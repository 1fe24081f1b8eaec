"""General wording that means the same; data/README.md describes the notation."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from medsens.lexicon.english import VERB_TAGS, forms
from medsens.lexicon.files import data_lines, headed_lines
from medsens.lexicon.inflect import plural_phrase
from medsens.lexicon.spelling import american


class WordingRule(NamedTuple):
    before: str
    after: str
    part_of_speech: str  # any, noun, verb, adj, adv, preposition, determiner or relative
    tags: frozenset[str]  # for a verb, the forms that this pair of strings stands for
    left: str  # what must end the text before it, or with "!" must not
    right: str  # the same for the start of the text after it


def phrase_key(phrase: str) -> str:
    return " ".join(american(word) for word in re.split(r"[\s-]+", phrase.strip()))


def is_stilted(before: str, replacement: str, after: str) -> bool:
    """Whether a phrase of stilted.txt comes about by writing `replacement` between two texts."""
    new = " ".join(map(american, replacement.lower().split()))
    found = _stilted().finditer(f"{before} {new} {after}")
    return any(m.start() <= len(before) + len(new) and m.end() > len(before) + 1 for m in found)


@cache
def _stilted() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(data_lines('stilted.txt'))})\b")


@cache
def wording_rules() -> tuple[WordingRule, ...]:
    rules = []
    for part_of_speech, line in headed_lines("wording.txt"):
        changes, _, context = line.partition(" / ")
        left, _, right = map(str.strip, context.partition("_"))
        for before, after in _changes(changes):
            for (old, new), tags in _inflected(before, after, part_of_speech).items():
                rules.append(WordingRule(old, new, part_of_speech, tags, left, right))
    return tuple(rules)


def _changes(text: str) -> Iterator[tuple[str, str]]:
    befores, sign, afters = re.split(r" ([=>]) ", text)
    for before, after in product(befores.split(", "), afters.split(", ")):
        yield before, after
        if sign == "=":
            yield after, before


def _inflected(
    before: str, after: str, part_of_speech: str
) -> dict[tuple[str, str], frozenset[str]]:
    if part_of_speech == "noun":
        return dict.fromkeys(
            [(before, after), (plural_phrase(before), plural_phrase(after))], frozenset()
        )
    if part_of_speech != "verb":
        return {(before, after): frozenset()}
    pairs = {tag: (_verb(before, tag), _verb(after, tag)) for tag in VERB_TAGS}
    return {pair: frozenset(t for t in pairs if pairs[t] == pair) for pair in pairs.values()}


def _verb(phrase: str, tag: str) -> str:
    verb, space, rest = phrase.partition(" ")
    return forms(verb, tag)[0] + space + rest
