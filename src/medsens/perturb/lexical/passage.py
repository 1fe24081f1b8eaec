"""A parsed text, and what all families must know about it."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from medsens import sentences
from medsens.lexicon.files import data_lines
from medsens.lexicon.names import ORDINALS, WORD, name_key, word_key
from medsens.lexicon.roots import clues, root

# Quotations are someone's words or a JSON key; braces and brackets hold templates and code.
_VERBATIM = re.compile(
    r'"[^"]{1,200}"|“[^”]{1,200}”|(?<!\w)[\'‘][^\'’\n]{1,60}[\'’](?!\w)|`[^`\n]+`|\{[^{}]*\}'
    r"|\bJSON\b|https?://\S+|\S+@\S+|<[^<>\s]+>"
)
_SENTENCE_START = re.compile(r"(^|[.?!:]|\n)[\s\"'(\d.)]*$")
_REACH = 300  # characters; looking no further keeps the work linear in the text's length
POLARITY = frozenset(data_lines("polarity.txt"))
_SAYS_NOTHING = ("a", "an", "the", "of", "in", "on", "at", "to", "for", "by", "and", "or", "with")
# "The seventh cranial nerve" points at an option "CN VII".
_NUMBER_OF = {
    word: str(number)
    for words in ("i ii iii iv v vi vii viii ix x xi xii", ORDINALS)
    for number, word in enumerate(words.split(), 1)
}
_ASKS_ABOUT_A_NAME = re.compile(
    r"\b(also|otherwise|commonly|popularly|previously|formerly) (known|called|termed|referred)"
    r"|\b(an)?other (name|term)\b|\bsynonym|\bstands? for\b|\bfull form\b|\babbreviat|\bacronym"
    r"|\bmnemonic|\bcoined\b|\bmisnomer|\bnamed (after|for)\b|\bthe (term|word|name) (?!of\b|for\b)"
    r"|\b(brand|trade|generic|chemical|scientific|common) name\b|\bspel(l|t)|\ba\.?k\.?a\b"
    r"|\b(means|refers to|is defined as)\W*$|\b(meant by|meaning of|definition of)\b",
    re.I,
)


class Passage:
    def __init__(self, text: str, parse: Callable[[], Any], options: Sequence[str]) -> None:
        self.text = text
        self._parse = parse
        self.words = list(WORD.finditer(text))
        self.keys = [word_key(word[0]) for word in self.words]
        self._options = [f" {name_key(option)} " for option in options]
        self._key = f" {name_key(text)} "
        self._roots = [_roots_of(each) for each in (text, *options)]
        self.with_options = " ".join((text, *options)).lower()
        self.verbatim = {at for match in _VERBATIM.finditer(text) for at in range(*match.span())}

    def is_verbatim(self, start: int, end: int) -> bool:
        return not self.verbatim.isdisjoint(range(start, end))

    def is_option(self, phrase: str) -> bool:
        return f" {name_key(phrase)} " in self._options

    def in_options(self, phrase: str) -> bool:
        key = f" {name_key(phrase)} "
        return any(key in option for option in self._options)

    def gives_away(self, phrase: str) -> bool:
        """Whether it is there already, or brings in a word or topic that only some options have."""
        own, *options = self._roots
        shares = (sum(new in option for option in options) for new in _roots_of(phrase) - own)
        is_there = self.in_options(phrase) or f" {name_key(phrase)} " in self._key
        return is_there or any(0 < count < len(options) for count in shares)

    def asks_about_name(self, start: int) -> bool:
        """Whether the sentence at `start` is about what something is called."""
        sentence = self.text[slice(*sentences.around(self.text, start, wrapped=True))]
        return bool(_ASKS_ABOUT_A_NAME.search(sentence))

    def is_asked_about(self, start: int) -> bool:
        """Whether what starts here is introduced as a word: "the term onset"."""
        return bool(re.search(r"\b(the (term|word|phrase)|meant by)$", self.before(start)))

    def is_joined(self, start: int, end: int) -> bool:
        """Whether the span is only part of a word such as "anti-tumor" or "mg/day"."""
        return bool(
            re.search(
                r"\w[-‐–/'’!]$|[_\\/]$|\b(non|anti|pre|post)[- ]+$",
                self.text[max(0, start - 8) : start],
                re.I,
            )
            or re.match(r"(?:[-‐–/!'’]| -)\w|[_\\]", self.text[end : end + 3])
        )

    def tokens(self, start: int, end: int) -> Any:
        return self.doc.char_span(start, end, alignment_mode="expand")

    def before(self, start: int) -> str:
        """The text that leads up to a place, in lower case and with single spaces."""
        return " ".join(self.text[max(0, start - 80) : start].lower().split())

    def after(self, end: int) -> str:
        return " ".join(self.text[end : end + 80].lower().split())

    def starts_sentence(self, start: int) -> bool:
        return bool(_SENTENCE_START.search(self.text, max(0, start - _REACH), start))

    @cached_property
    def doc(self) -> Any:
        return self._parse()


def _roots_of(text: str) -> set[str]:
    words = [_NUMBER_OF.get(word, word) for word in name_key(text).split()]
    roots = {root(word) for word in words if word not in _SAYS_NOTHING and word.isalnum()}
    return roots.union(*map(clues, words))
