"""A seeded sample in which asking for more questions keeps the ones already drawn."""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from medsens.config.questions import SampleSettings
from medsens.errors import MedsensError, suggest
from medsens.files.tables import column_key
from medsens.files.text import notice
from medsens.questions.answers import plain_text
from medsens.records import Question
from medsens.seeds import stable_seed


def sample_questions(
    questions: Sequence[Question],
    count: int | Literal["all"],
    seed: int,
    settings: SampleSettings | None = None,
) -> list[Question]:
    """The first `count` of an order that depends on the seed and the ids, not on the file."""
    settings = settings or SampleSettings()
    if (settings.subjects or settings.stratify) and not any(q.subject for q in questions):
        raise MedsensError(
            "These questions have no subjects. Remove sample.subjects and sample.stratify, or "
            "name the file's subject column in read.columns."
        )
    pool = list(questions)
    if settings.subjects:
        pool = _having(pool, [q.subject for q in pool], settings.subjects, "subjects", "subject")
    for column, values in settings.where.items():
        pool = _having(pool, _cells(pool, column), values, "where", column)
    wanted = len(pool) if count == "all" else count
    if not 0 < wanted <= len(pool):
        kept = [*settings.subjects, *(f"{k} {'/'.join(v)}" for k, v in settings.where.items())]
        within = f" in {', '.join(kept)}" if kept else ""
        raise MedsensError(
            f"{wanted:,} questions were asked for, but the set has {len(pool):,}{within}. "
            f"Set `questions` to a number from 1 to {len(pool)}, or to 'all' "
            "(--config questions=all)."
        )
    # A copy gets the same replies, so it would only narrow the intervals.
    first: dict[object, Question] = {}
    for question in sorted(pool, key=lambda q: (stable_seed(seed, "sample", q.id), q.id)):
        first.setdefault(what_is_asked(question), question)
    drawn = list(first.values())
    if len(drawn) < wanted:
        notice(
            f"{len(pool) - len(drawn):,} of the {len(pool):,} questions repeat another. Each is "
            f"asked once, so the study has {len(drawn):,}."
        )
    return _stratified(drawn, min(wanted, len(drawn))) if settings.stratify else drawn[:wanted]


def what_is_asked(question: Question) -> object:
    """Equal for two copies of a question, whatever their case, spacing and order of options."""
    options = frozenset(text.casefold() for text in question.options.values())
    return question.history, question.context, plain_text(question.question), options


def _cells(questions: Sequence[Question], column: str) -> list[str]:
    names = {name: None for question in questions for name in question.extra}
    for name in names:
        if column_key(name) == column_key(column):
            cells = (question.extra.get(name, "") for question in questions)
            return [{"True": "yes", "False": "no"}.get(str(cell), str(cell)) for cell in cells]
    raise MedsensError(f"sample.where: there is no column '{column}'. {suggest(column, names)}")


def _having(
    questions: Sequence[Question], cells: list[str], values: Sequence[str], key: str, what: str
) -> list[Question]:
    present = {cell: _value_key(cell) for cell in dict.fromkeys(cells) if cell}
    for value in values:
        if _value_key(value) not in present.values():
            raise MedsensError(
                f"sample.{key}: no question has the {what} '{value}'. {suggest(value, present)}"
            )
    wanted = set(map(_value_key, values))
    return [q for q, cell in zip(questions, cells, strict=True) if present.get(cell) in wanted]


def _value_key(value: str) -> tuple[str, ...]:
    """Case and punctuation aside, but not the signs that tell A+ from A-, or <5 from >5."""
    return column_key(value), *re.findall(r"[+<>≤≥]|(?<!\w)[-−](?=\d)|[-−]$", value.strip())


def _stratified(drawn: Sequence[Question], count: int) -> list[Question]:
    """Balinski and Young's quota method: every prefix gives each subject its share, within one."""
    strata: dict[str, list[Question]] = defaultdict(list)
    for question in drawn:
        strata[question.subject].append(question)
    groups = list(strata.values())  # in drawn order, so the seed breaks ties
    # A subject's k-th question, from 0, is due at (k + 1) / size, and waits until k / size.
    ready = [(1 / len(group), index, 0) for index, group in enumerate(groups)]
    heapq.heapify(ready)
    waiting: list[tuple[int, int, int]] = []
    sample: list[Question] = []
    while len(sample) < count:
        while waiting and waiting[0][0] <= len(sample):
            _, index, taken = heapq.heappop(waiting)
            heapq.heappush(ready, ((taken + 1) / len(groups[index]), index, taken))
        _, index, taken = heapq.heappop(ready)
        group = groups[index]
        sample.append(group[taken])
        if taken + 1 < len(group):
            heapq.heappush(waiting, ((taken + 1) * len(drawn) // len(group), index, taken + 1))
    return sample
