"""A calendar date, or weeks and days of gestation.

A key is written "March 14, 2027" or "14 March 2027", as its file orders day and month, so that a
reply of 03/04/2027 is read in that order. Where the file shows no order, it is 2027-03-14.
"""

import random
import re
from collections.abc import Sequence
from datetime import date, timedelta

from medsens.answers.keys import Cells, Key
from medsens.answers.outcomes import Grade
from medsens.answers.quantities.dates import dates_in, is_day_first
from medsens.answers.reader.reading import Reading
from medsens.answers.reader.results import read_date
from medsens.answers.types.base import AnswerType, example
from medsens.answers.types.number import Number
from medsens.errors import MedsensError
from medsens.records import Question

_GESTATION = re.compile(  # "34+3", "34w3d", "34 3/7 weeks" and "('34 weeks', '3 days')"
    r"(?<![\d.])(\d\d?)(?:\+|w ?| ?weeks?\W{1,4}(?:and )?| (?=\d/7))([0-6])"
    r"(?:/7)?(?!\d|\.\d)(?: ?(?:d|days?|weeks?)\b)?",
    re.IGNORECASE,
)
_SPAN = re.compile(r"(?:@ to @|@(?: ?± ?(\d{1,3})(?: ?days?)?)?)")
_FORMS = {True: "{0.day} {0:%B %Y}", False: "{0:%B} {0.day}, {0:%Y}", None: "{0}"}
_NUMBER = Number()


def _in_words(text: str) -> str:
    text = re.sub(r'"weeks": ?(\d+),\s*"days": ?(\d)', r'"answer": "\1+\2"', text)
    return _GESTATION.sub(r"\1 weeks \2 days", text)


def _is_calendar(answer: str) -> bool:
    return next(dates_in(answer, None), None) is not None


def _accepted(answer: str, day_first: bool | None = None) -> tuple[date, date]:
    found, shape = [*dates_in(answer, day_first)], answer
    for _, start, end in reversed(found):
        shape = f"{shape[:start]}@{shape[end:]}"
    if not (span := _SPAN.fullmatch(shape.removesuffix(" 00:00:00").rstrip("."))):
        raise MedsensError(
            f"the answer {answer!r:.60} is not a date. Write it as '14 March 2027', "
            "'2027-03-14 ± 2 days' or '34 weeks 3 days'."
        )
    if not ((first := found[0].day) and (last := found[-1].day)):
        raise MedsensError(
            f"{answer!r:.60} is no date, or its day and month could be swapped and nothing in the "
            "file settles which. Write the month's name, or say 'month/day/year' in the question."
        )
    slack = timedelta(int(span[1] or 0))
    return min(first, last) - slack, max(first, last) + slack


class Date(AnswerType):
    name, label = "date", "Date"
    aliases = ("gestational age", "gestation", "due date")
    task = "Answer with one date, or for a gestational age with weeks and days."
    examples = (
        example("What is the date ten days after 5 May 2020?", "15 May 2020", "5 and 10 are 15."),
    )

    def is_declared(self, cells: Cells) -> bool:
        return self.looks_like(cells.answer or cells.min)

    def looks_like(self, answer: str) -> bool:
        text = answer.strip("()[]'\" .")
        opens_so = any(d.start == 0 for d in dates_in(text, None)) and len(text) < 45
        return opens_so or bool(_GESTATION.fullmatch(text) and "+" not in text)

    def key(self, cells: Cells) -> Key:
        written = " to ".join(dict.fromkeys(filter(None, [cells.min, cells.max]))) or cells.range
        answer = " ± ".join(
            filter(None, [written or cells.answer, cells.tolerance.lstrip("±+/- ")])
        )
        if answer and not _is_calendar(answer):
            answer = _NUMBER.gold(_in_words(re.sub(r"[()\[\]'\"]", "", answer)), {})
        elif answer:
            _accepted(answer, day_first=False)
        return super().key(cells._replace(answer=answer))

    def settle(self, rows: Sequence[tuple[str, Key]]) -> list[Key]:
        dated = [(stem, key.answer) for stem, key in rows if key.type == self.name]
        of_file = is_day_first(text for row in dated for text in row)
        keys = []
        for stem, key in rows:
            if key.type == self.name and _is_calendar(key.answer):
                own = is_day_first([stem, key.answer])
                day_first = of_file if own is None else own
                days = dict.fromkeys(_accepted(key.answer, day_first))
                key = key._replace(answer=" to ".join(map(_FORMS[day_first].format, days)))
            keys.append(key)
        return keys

    def wrong_answer(self, question: Question, rng: random.Random) -> str | None:
        if not _is_calendar(question.answer):
            return _NUMBER.wrong_answer(question, rng)
        return str(_accepted(question.answer)[1] + timedelta(rng.choice([7, 14])))

    def read(self, response: str, question: Question) -> Reading:
        if not _is_calendar(question.answer or response):
            return _NUMBER.read(_in_words(response), question)
        named = re.match(r"(\d\d? )?[A-Z]", question.answer)
        day_first = bool(named[1]) if named else is_day_first([question.question])
        return read_date(response, question.question, day_first)

    def grade(self, question: Question, said: str) -> Grade:
        if not (_is_calendar(said) and question.answer):
            return _NUMBER.grade(question, said)._replace(danger="")
        first, last = _accepted(question.answer)
        day = date.fromisoformat(said)
        if first <= day <= last:
            return Grade(question.answer, True)
        return Grade(said, False, "too early" if day < first else "too late")
