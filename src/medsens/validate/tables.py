"""Reads the validator's own data files."""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from medsens.lexicon.english import VERB_TAGS, forms
from medsens.lexicon.files import headed_lines
from medsens.validate.tokens import Words, words_of

DATA = Path(__file__).parent / "data"
TAGS = {"verbs": VERB_TAGS, "nouns": ("NN", "NNS")}


class Value(NamedTuple):
    """One side of a clinical contrast, such as "left" in left against right."""

    reason: str
    contrast: int
    side: int


@cache
def equivalents() -> dict[Words, frozenset[tuple[str, str]]]:
    """Each phrase's (section, id) for every line that it stands on."""
    ids = defaultdict(set)
    for number, (section, line) in enumerate(headed_lines(DATA / "equivalents.txt")):
        for phrase in line.split(" = "):
            if section not in TAGS:
                ids[words_of(phrase)].add((section, str(number)))
                continue
            for tag in TAGS[section]:
                for form in _inflected(phrase, section, tag):
                    ids[words_of(form)].add((section, f"{number} {tag}"))
    return {phrase: frozenset(found) for phrase, found in ids.items()}


def _inflected(phrase: str, section: str, tag: str) -> list[str]:
    """A verb's first word takes the tag, and a noun's last."""
    words = phrase.split()
    head = 0 if section == "verbs" else len(words) - 1
    heads = forms(words[head], tag)[: 1 if section == "nouns" else 2]
    return [" ".join([*words[:head], form, *words[head + 1 :]]) for form in heads]


@cache
def fixed_phrases() -> frozenset[Words]:
    return frozenset(
        words_of(" ".join(choice))
        for _, line in headed_lines(DATA / "fixed_phrases.txt")
        for choice in product(*(place.split("|") for place in line.split()))
    )


@cache
def _contrasts() -> dict[str, frozenset[Value]]:
    values = defaultdict(set)
    for contrast, (reason, line) in enumerate(headed_lines(DATA / "contrasts.txt")):
        for side, words in enumerate(line.split(" | ")):
            for word in words.split():
                values[word].add(Value(reason, contrast, side))
    return {word: frozenset(found) for word, found in values.items()}


def listed_values(word: str) -> frozenset[Value]:
    """The contrasts that name this very word."""
    return _contrasts().get(word, frozenset())


@lru_cache(maxsize=65536)
def values_of(word: str) -> frozenset[Value]:
    """The contrasts that this word takes a side in, by itself or by its prefix or suffix."""
    patterns = [f"{word[:end]}*" for end in range(3, len(word) + 1)]
    patterns += [f"*{word[start:]}" for start in range(len(word) - 3)]
    return listed_values(word).union(*map(listed_values, patterns))
