"""Reads the date that a reply gives."""

import operator
from functools import partial

from medsens.answers.outcomes import UNCLEAR
from medsens.answers.quantities.dates import dates_in
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.reading import Reading
from medsens.answers.reader.results import Figure, is_aside, result_of, statements
from medsens.answers.reader.spans import read_with


def read_date(response: str, stem: str, day_first: bool | None) -> Reading:
    """The answer is in ISO form. `day_first` is None where the order is not known."""
    find = partial(_find, stem=stem, day_first=day_first)
    return read_with(response, find, lambda value: find(value, True) if len(value) < 30 else None)


def _find(text: str, stated: bool, stem: str, day_first: bool | None) -> Mention | None:
    given = {found.day for found in dates_in(stem, day_first)} - {None}
    figures = [
        Figure(day, sentence[:start], number, len(sentence) < end - start + 3)
        for number, sentence in enumerate(statements(text)[: 1 if stated else None])
        for day, start, end in dates_in(sentence, day_first)
        if not is_aside(sentence[:start], sentence[end:])
    ]
    if not (
        figures := [one for one in figures if one.value not in given]
        or figures[: stated or len(text) < 30]
    ):
        return None
    mention, day = result_of(figures, stem, operator.eq)
    if day is None:
        return mention._replace(reason=mention.reason or UNCLEAR)
    return mention._replace(label=day.isoformat())
