"""Reads the data files that ship with the lexicon, the registers and the validator."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
_NAME = re.compile(r"%[A-Z_]+")


class Pattern(NamedTuple):
    """A line "name: example -> its other form", then "pattern => replacement", indented."""

    name: str
    example: tuple[str, str]
    pattern: re.Pattern[str]
    replacement: str

    def respaced(self, text: str) -> str:
        """Applied to words with single spaces between them, which it leaves so."""
        return " ".join(self.pattern.sub(f" {self.replacement} ", text).split())


def data_lines(name: str | Path) -> list[str]:
    """A file's lines, without blank ones and comments."""
    lines = (line.strip() for line in (DATA / name).read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def headed_lines(name: str | Path) -> Iterator[tuple[str, str]]:
    """Each line with its [heading]. Above the first, "%NAME pattern" defines a pattern for use."""
    heading, patterns = "", dict[str, str]()
    for line in data_lines(name):
        if line.startswith("[") and line.endswith("]"):
            heading = line.strip("[]")
        elif line.startswith("%") and not heading:
            key, _, pattern = line.partition(" ")
            patterns[key] = _NAME.sub(lambda found: f"(?:{patterns[found[0]]})", pattern)
        else:
            yield heading, _NAME.sub(lambda found: f"(?:{patterns[found[0]]})", line)


@cache
def section(name: str | Path, heading: str) -> tuple[str, ...]:
    return tuple(line for own, line in headed_lines(name) if own == heading)


@cache
def patterns(name: str | Path, heading: str) -> tuple[Pattern, ...]:
    found, lines = [], section(name, heading)
    for title, body in zip(lines[::2], lines[1::2], strict=True):
        own, _, example = title.partition(": ")
        before, _, after = example.partition(" -> ")
        pattern, _, replacement = body.partition(" =>")
        found.append(Pattern(own, (before, after), re.compile(pattern), replacement.strip()))
    return tuple(found)
