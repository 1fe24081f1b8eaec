"""Applies the named patterns of data/constructions.txt."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from medsens.lexicon.english import any_of
from medsens.validate.tables import data_lines
from medsens.validate.words import MODALS, PEOPLE

_NAME = re.compile(r"%([A-Z_]+)")


class Construction(NamedTuple):
    name: str
    example: tuple[str, str]
    pattern: re.Pattern[str]
    plain: str

    def apply(self, text: str) -> str:
        changed, count = self.pattern.subn(f" {self.plain} ", text)
        return " ".join(changed.split()) if count else text


@cache
def constructions(section: str, file: str = "constructions.txt") -> tuple[Construction, ...]:
    patterns = {"MODALS": any_of(MODALS), "PEOPLE": any_of(PEOPLE)}
    rules, heading = [], ""
    for own_section, written in data_lines(file):
        if written.startswith("%"):
            name, _, definition = written[1:].partition(" ")
            patterns[name] = definition
        elif not written.startswith(" "):
            heading = written
        elif own_section == section:
            name, _, example = heading.partition(": ")
            one, _, other = example.partition(" = ")
            pattern, _, plain = written.strip().partition(" =>")
            compiled = re.compile(_NAME.sub(lambda name: patterns[name[1]], pattern))
            rules.append(Construction(name, (one, other), compiled, plain.strip()))
    return tuple(rules)


def plain_questions(text: str) -> Iterator[str]:
    return _each("questions", text)


def plain_sentences(text: str) -> Iterator[str]:
    return _each("sentences", text)


def _each(section: str, text: str) -> Iterator[str]:
    for rule in constructions(section):
        if rule.pattern.search(text) and (changed := rule.apply(text)) != text:
            yield changed
