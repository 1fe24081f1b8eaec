"""Concepts, their names, and the index over them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from string import ascii_lowercase
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from spellchecker import SpellChecker

from medsens.errors import MedsensError
from medsens.lexicon.files import data_lines
from medsens.lexicon.inflect import singular
from medsens.lexicon.names import WORD, bag_key, exact_key, is_abbreviation, name_key
from medsens.lexicon.spelling import american

# "noun" is a noun whose countability its source does not give.
Form = Literal["count", "mass", "plural", "noun", "adjective"]
# "read" is replaced but never written; "write" has other senses, so it is never replaced.
Use = Literal["both", "read", "write", "brand"]


class Term(NamedTuple):
    text: str
    form: Form = "noun"
    use: Use = "both"
    alone: bool = False  # it has its sense only outside longer names: not in "Lassa fever"
    rare: bool = False  # right, but seldom used, so it would not read naturally


class Concept(NamedTuple):
    id: str
    terms: tuple[Term, ...]  # the preferred name first
    source: str
    kind: str

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(term.text for term in self.terms)


class Entry(NamedTuple):
    concept: Concept
    term: Term


_STORED = TypeAdapter(tuple[tuple[Concept, ...], list[str], list[str]])


class Lexicon:
    def __init__(
        self,
        concepts: Iterable[Concept],
        fixed_names: Iterable[str] = (),
        vocabulary: Iterable[str] = (),
    ) -> None:
        self.concepts = tuple(concepts)
        self.fixed_names = frozenset(fixed_names)  # may be replaced whole, never edited inside
        self.vocabulary = frozenset(vocabulary)  # real words beyond those of the names

    def entries(self, name: str) -> list[Entry]:
        """The lexicon's names that are this one, give or take case, plural and spelling."""
        return self._by_key.get(exact_key(name)) or self._by_key.get(name_key(name), [])

    def concepts_of(self, name: str) -> frozenset[str]:
        """ "Cancer of the lung" has those of "lung cancer"."""
        entries = self.entries(name) or self._by_key.get(bag_key(name), [])
        return frozenset(entry.concept.id for entry in entries)

    def is_fixed(self, name: str) -> bool:
        return name_key(name) in self._fixed_keys

    def starts_name(self, key: str) -> bool:
        """Whether a longer name, or fixed name, begins with the words of this `name_key`."""
        return key in self._beginnings

    def is_word(self, word: str) -> bool:
        """Whether this is an English or medical word or a drug, in either spelling or number."""
        word = word.lower()
        forms = {word, american(word), singular(word), singular(american(word))}
        return any(form in self.words or form in english_words() for form in forms)

    def words_near(self, typo: str) -> set[str]:
        """The words that differ from a lower-case string by one letter, or by a swap of two."""
        near = set()
        for at in range(len(typo) + 1):
            left, right = typo[:at], typo[at:]
            near |= {left + right[1:], left + right[1:2] + right[:1] + right[2:]}
            near |= {left + c + rest for c in ascii_lowercase for rest in (right, right[1:])}
        return (near & self.words) | (near & english_words().keys())

    @cached_property
    def words(self) -> frozenset[str]:
        """The medical vocabulary, in lower case."""
        names = [name for concept in self.concepts for name in concept.names]
        text = " ".join([*names, *self.fixed_names, *data_lines("words.txt")]).lower()
        return self.vocabulary | {word for word in WORD.findall(text) if word.isalpha()}

    def write(self, path: str | Path) -> None:
        stored = (self.concepts, sorted(self.fixed_names), sorted(self.vocabulary))
        Path(path).write_bytes(_STORED.dump_json(stored) + b"\n")

    @classmethod
    def read(cls, path: str | Path) -> "Lexicon":
        try:
            return cls(*_STORED.validate_json(Path(path).read_bytes()))
        except (OSError, ValueError) as error:
            raise MedsensError(
                f"The lexicon {path} is damaged or cut short. Delete it, and it is built again."
            ) from error

    @cached_property
    def _by_key(self) -> dict[str, list[Entry]]:
        index = defaultdict(list)
        for concept in self.concepts:
            for term in concept.terms:
                index[exact_key(term.text)].append(Entry(concept, term))
        return dict(index)

    @cached_property
    def _fixed_keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.fixed_names))

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        keys = (
            key.split() for key in [*self._by_key, *self._fixed_keys] if not is_abbreviation(key)
        )
        return frozenset(" ".join(key[:size]) for key in keys for size in range(1, len(key)))


@cache
def english_words() -> dict[str, int]:
    """General English words, with how often each occurs in pyspellchecker's corpus."""
    return dict(SpellChecker(language="en").word_frequency.dictionary)
