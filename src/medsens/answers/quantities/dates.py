"""Finds the dates in a text."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from dateutil import parser

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?<![\w/.])(?:\d{4}[-/]\d\d?[-/]\d\d?"
    r"|(?P<one>\d\d?)(?P<by>[-/.])(?P<two>\d\d?)(?P=by)(?:\d{4}|(?<=/)\d\d)"
    rf"|{_DAY}(?: of |[ -]){_MONTH},?[ -]\d{{4}}|{_MONTH} (?:the )?{_DAY},? \d{{4}})(?!\d)",
    re.IGNORECASE,
)
_FORMAT = re.compile(r"(?i)\b(?:(dd?|day)[-/.](?:mm?|month)|(?:mm?|month)[-/.](?:dd?|day))[-/.]y")


class Found(NamedTuple):
    day: date | None  # None where day and month could be swapped, or there is no such day
    start: int
    end: int


def dates_in(text: str, day_first: bool | None) -> Iterator[Found]:
    for found in _DATE.finditer(text):
        one, two = int(found["one"] or 0), int(found["two"] or 0)
        is_open = day_first is None and one != two and max(one, two) <= 12
        try:
            day = parser.parse(found[0].replace("the ", ""), dayfirst=bool(day_first and one))
            yield Found(None if is_open else day.date(), *found.span())
        except ValueError:
            yield Found(None, *found.span())


def is_day_first(texts: Iterable[str]) -> bool | None:
    """By a format that the texts name, or else by their dates. None unless all agree."""
    text = "\n".join(texts)
    figures = [(int(d["one"]), int(d["two"])) for d in _DATE.finditer(text) if d["one"]]
    named = {bool(form[1]) for form in _FORMAT.finditer(text)}
    orders = named or {one > 12 for one, two in figures if max(one, two) > 12}
    return orders.pop() if len(orders) == 1 else None
