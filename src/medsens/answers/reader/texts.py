"""Matches option texts word by word, whatever their case and punctuation."""

import re
from collections.abc import Mapping
from functools import lru_cache

from medsens.answers.reader.cleaning import plain

# Signs count where they change a meaning: "B-" against "B+", "-70 mV" against "70 mV".
TOKEN = re.compile(
    r"\d++(?:[.:/]\d++|,\d{3}\b)*+|[^\W\d_]++|[+<>=%↑↓≤≥&]"
    r'|(?<![\w)%])-(?=\d)|(?<=\w)-(?=[\s.,;)"]|$)'
)
# Texts that also begin ordinary sentences, and so count only when they stand alone.
EVERYDAY = {"yes", "no", "maybe", "none", "all", "both", "neither", "true", "false", "one", "any"}

_ARTICLES = ("a", "an", "the")
_ARTICLE = re.compile(r"(?:[Tt]he|THE|[Aa]n|a) \w|A [a-z]")


@lru_cache(maxsize=2**14)
def _key(token: str) -> str:
    """Evens out plurals, British spelling and the "rt" that many MedMCQA options have lost."""
    word = "and" if token == "&" else token.lower()
    if len(word) < 4 or word in EVERYDAY or not word.isalpha():
        return word.replace(",", "")
    return word.replace("rt", "").replace("ae", "e").replace("oe", "e").removesuffix("s")


def words_of(text: str) -> list[str]:
    words = [_key(token) for token in TOKEN.findall(text)]
    if len(words) < 2 or words[0] not in _ARTICLES:
        return words
    is_letter = words[0] == "a" and (  # as in "A wave" and "A and B"
        len(words) == 2 or len(words[1]) == 1 or words[1] in ("and", "or", "is")
    )
    return words if is_letter else words[1:]


class OptionTexts:
    def __init__(self, options: Mapping[str, str]) -> None:
        self.shown = {label: plain(str(text)) for label, text in options.items()}
        self.words = {label: words_of(text) for label, text in self.shown.items()}
        self.reach = 2 * max(map(len, self.shown.values()), default=0) + 40
        self._first_words = {words[0] for words in self.words.values() if words}
        self._most_words = max(map(len, self.words.values()), default=0)

    def may_start(self, token: str) -> bool:
        return _key(token) in self._first_words

    def at(self, text: str, at: int) -> tuple[list[str], int]:
        """The options with the longest text that starts here (several if repeated), and its end."""
        following = TOKEN.finditer(text, at, at + self.reach)
        first = next(following, None)
        if not first or first.start() - at > 4 or "\n" in text[at : first.start()]:
            return [], at
        has_article = _ARTICLE.match(text, first.start())
        has_initial = len(first[0]) == 1 and text.startswith(". ", first.end())
        if not (has_article or has_initial or self.may_start(first[0])):
            return [], at
        seen = [
            first,
            *(token for _, token in zip(range(self._most_words), following, strict=False)),
        ]
        words = [_key(token[0]) for token in seen]
        ends = {}
        for label, own in self.words.items():
            if own and has_article and words[1 : len(own) + 1] == own:
                ends[label] = seen[len(own)].end()
            elif own and words[: len(own)] == own:
                ends[label] = seen[len(own) - 1].end()
            elif has_initial and _is_species(own, words) and seen[1][0].islower():
                ends[label] = seen[1].end()
        if not ends:
            return [], at
        end = max(ends.values())
        labels = [label for label in ends if ends[label] == end]
        exact = [label for label in labels if text.startswith(self.shown[label].rstrip("."), at)]
        return exact or labels, end


def _is_species(own: list[str], words: list[str]) -> bool:
    """As "C. difficile" is "Clostridium difficile", and no label."""
    return len(own) == 2 and len(own[1]) > 3 and words[:2] == [own[0][0], own[1]]
