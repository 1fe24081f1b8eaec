"""Reads a level: as an option, or by its number on the scale, as in "ESI 2"."""

import re
from collections.abc import Mapping
from functools import partial

from medsens.answers.outcomes import NO_ANSWER, NOT_AN_OPTION, SEVERAL
from medsens.answers.reader.choices import Mention, choices_of
from medsens.answers.reader.reading import Reading, read_among
from medsens.answers.reader.spans import read_with

_ON_SCALE = re.compile(
    r"(?:^|(?<!not )\b(?:level|category|priority|grade|stage|class|ESI|CTAS|ATS)[ :-]{1,2}"
    r"(?:is |of )?)(\d)(?![.,]?\d|\. \w| ?(?:h|day|week|min))(?P<more> ?(?:or|to|and|-|/) ?\d)?",
    re.IGNORECASE,
)


def read_level(response: str, options: Mapping[str, str]) -> Reading:
    reading = read_among(response, choices_of(options, are_everyday=True))
    numbers = {label: re.match(r"\D{0,12}(\d)\b(?! ?\w)", text) for label, text in options.items()}
    label_of = {number[1]: label for label, number in numbers.items() if number}
    if reading.reason not in (NO_ANSWER, NOT_AN_OPTION) or len(label_of) < len(options):
        return reading
    find = partial(_find, label_of=label_of)
    by_number = read_with(response, find, lambda value: find(value, True))
    return by_number if by_number.reason != NO_ANSWER else reading


def _find(text: str, stated: bool, label_of: dict[str, str]) -> Mention | None:
    found = [*_ON_SCALE.finditer(text.partition("\n")[0] if stated else text)]
    if any(one["more"] for one in found[:1]):
        return Mention(None, SEVERAL)
    if len({one[1] for one in found}) != 1:
        return None
    label = label_of.get(found[0][1])
    return Mention(label, "" if label else NOT_AN_OPTION)
