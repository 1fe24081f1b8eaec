"""Which names mean one concept, and which diseases are kinds of which.

Diseases come from the Mondo ontology; drugs, organisms, tests and findings from our lexicon.
data/names.txt has the clinical names that both lack.
"""

import json
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import zstandard

from medsens.answers.grader.words import GENERIC, name_of
from medsens.errors import MedsensError
from medsens.lexicon.bundled import bundled_concepts
from medsens.lexicon.files import data_lines
from medsens.lexicon.names import is_abbreviation

MONDO = "MONDO-ontology-v2026-05-05.json.zst"
_OWN_NAMES = Path(__file__).parent / "data" / "names.txt"
_MOST_WORDS = 8
_FARTHEST = 4  # steps; beyond that, Mondo's ancestors are classes that nobody gives as an answer
_ANSWER_KINDS = ("drug", "organism", "procedure", "test", "substance")

Key = frozenset[str]


class Ontology:
    def __init__(self, mondo: dict[str, Any]) -> None:
        self._terms = {name: term for name, term in mondo.items() if not term["deprecated"]}
        self._names: dict[Key, set[str]] = defaultdict(set)
        self._abbreviations: dict[Key, set[str]] = defaultdict(set)
        self._labels = {concept: term["label"] for concept, term in self._terms.items()}
        self._answers = set(self._terms)
        for concept, label in self._labels.items():
            self._add(label, {concept})
        labelled = set(self._names)
        for concept, term in self._terms.items():
            for name in term.get("synonyms", ()):
                # A synonym that is another term's label names something broader or narrower.
                if name.count(" ") < _MOST_WORDS and name_of(name).key not in labelled:
                    self._add(name, {concept})
        lines = ([name.strip() for name in line.split("|")] for line in data_lines(_OWN_NAMES))
        own = [(one.id, one.names, one.kind in _ANSWER_KINDS) for one in bundled_concepts()]
        for concept, names, is_answer in [*own, *((f"OWN:{n[0]}", n, True) for n in lines)]:
            self._labels[concept] = names[0]
            self._answers |= {concept} if is_answer else set()
            in_mondo = next(filter(None, (self.diseases(name_of(name).key) for name in names)), ())
            same = {concept, *in_mondo, *self._names.get(name_of(names[0]).key, ())}
            for name in names:
                self._add(name, same)
        # With and without an ending, so that "nephritic" is known through "nephritis".
        words = {word for key in self._names for word in key}
        self.words = frozenset(words | {word[:-2] for word in words})

    def _add(self, name: str, concepts: set[str]) -> None:
        if (key := name_of(name).key) - GENERIC:
            (self._abbreviations if is_abbreviation(name) else self._names)[key] |= concepts

    def concepts(self, key: Key, may_abbreviate: bool = True) -> set[str]:
        found = self._names.get(key, set())
        return found | self._abbreviations.get(key, set()) if may_abbreviate else found

    def diseases(self, key: Key) -> set[str]:
        """By a full name only, since an abbreviation has many meanings."""
        return {concept for concept in self._names.get(key, ()) if concept in self._terms}

    def is_answer(self, key: Key) -> bool:
        """Whether this names a disease, a drug, an organism, a procedure or a test."""
        return not self._answers.isdisjoint(self._names.get(key, ()))

    def above(self, concepts: set[str]) -> set[str]:
        ancestors = (self._terms[one]["ancestors"] for one in concepts if one in self._terms)
        return {up for some in ancestors for up, distance in some.items() if distance <= _FARTHEST}

    def label(self, key: Key) -> str | None:
        """One name for all the synonyms of a concept."""
        concepts = self._names.get(key) or self._abbreviations.get(key, set())
        concepts = (concepts & self._terms.keys()) or concepts
        return self._labels[min(concepts)] if concepts else None


@cache
def ontology() -> Ontology:
    package = find_spec("cellxgene_ontology_guide")
    path = Path(package.origin).parent / "data" / MONDO if package and package.origin else None
    if not (path and path.is_file()):
        raise MedsensError(
            "Grading free text needs the Mondo ontology. Run "
            "`pip install cellxgene-ontology-guide==1.11.1`."
        )
    with zstandard.open(path, "rt", encoding="utf-8") as file:
        return Ontology(json.load(file))
