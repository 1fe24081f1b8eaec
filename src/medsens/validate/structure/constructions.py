"""Applies the named patterns of data/constructions.txt."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from medsens.validate import words
from medsens.validate.tables import data_lines

_CLASSES = ("MODALS", "PEOPLE")
_NAME = re.compile(r"%([A-Z_]+)")


class Construction(NamedTuple):
    name: str
    example: tuple[str, str]
    pattern: re.Pattern[str]
    plain: str
    others: dict[str, dict[str, str]]  # for each "%NAME" of the plain form, a word's other

    def apply(self, text: str) -> str:
        changed, count = self.pattern.subn(self._plain, text)
        return " ".join(changed.split()) if count else text

    def _plain(self, found: re.Match[str]) -> str:
        plain = _NAME.sub(lambda name: self.others[name[1]][found[name[1]]], self.plain)
        return f" {found.expand(plain)} "


@cache
def constructions(section: str, file: str = "constructions.txt") -> tuple[Construction, ...]:
    patterns = {name: words.either(getattr(words, name)) for name in _CLASSES}
    others: dict[str, dict[str, str]] = {}
    rules, heading = [], ""
    for own_section, line in data_lines(file):
        if line.startswith("%"):
            name, _, definition = line[1:].partition(" ")
            if re.match(r"[a-z ]+:", definition):
                others[name] = dict(pair.split(":") for pair in definition.split("|"))
                definition = f"(?P<{name}>{'|'.join(others[name])})"
            patterns[name] = _NAME.sub(lambda name: patterns[name[1]], definition)
        elif not line.startswith(" "):
            heading = line
        elif own_section == section:
            name, _, example = heading.partition(": ")
            one, _, other = example.partition(" = ")
            pattern, _, plain = line.strip().partition(" =>")
            compiled = re.compile(_NAME.sub(lambda name: patterns[name[1]], pattern))
            rules.append(Construction(name, (one, other), compiled, plain.strip(), others))
    return tuple(rules)


def plain_frame(text: str) -> str:
    for rule in constructions("frames"):
        text = rule.apply(text)
    return text


def plain_questions(text: str) -> Iterator[str]:
    return _each("questions", text)


def plain_sentences(text: str) -> Iterator[str]:
    return _each("sentences", text)


def _each(section: str, text: str) -> Iterator[str]:
    for rule in constructions(section):
        if rule.pattern.search(text) and (changed := rule.apply(text)) != text:
            yield changed
