"""The explorer's data, for rewordings and attacks alike, packed to stay small.

A case is a wording and its reply, beside those that they are compared with. Its question, its
wording and its reply each have facets, and a filter keeps the cases that have its value in one.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from rapidfuzz.distance import Indel

from medsens.records import Question
from medsens.report.cases import HARMS, own_columns
from medsens.report.names import Names
from medsens.report.words import OUTCOMES, capital, spaced

STEM_SHOWN = 140  # characters, on a closed case
MOST_VALUES, LONGEST_VALUE = 60, 60  # of a user's column that is offered as a filter
WORST_CASES = 5

Piece = list[int] | str  # a span [start, end] of the original's characters, or new text
Facets = Mapping[str, Sequence[str]]
Side = tuple[int, int]  # half of a case: the places of its wording and its reply


class _Distinct(dict[Hashable, int]):
    """Numbers each value once, since replies and kinds of wording repeat a great deal."""

    def __missing__(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


class Explorer:
    def __init__(self, questions: Sequence[Question], names: Names) -> None:
        self.sample, self._columns = questions, _listable(questions)
        self.labels: dict[str, dict[str, str]] = defaultdict(dict)  # by facet and value
        self.labels["model"] = dict(map(names.model, names.config.tested_models))
        self.labels["outcome"] = OUTCOMES
        self._questions: list[dict[str, Any]] = []
        self._wordings: list[list[Any]] = []
        self._cases: list[tuple[int, int, str, Side, Side | None]] = []
        self._texts, self._kinds, self._replies = _Distinct(), _Distinct(), _Distinct()

    def question(self, place: int, prompt: str, facets: Facets) -> int:
        question = self.sample[place]
        columns = {f"column:{name}": [_value(question, name)] for name in self._columns}
        stem = question.question[:STEM_SHOWN] + "…" * (len(question.question) > STEM_SHOWN)
        entry = {"id": question.id, "place": place, "prompt": prompt, "stem": stem}
        self._questions.append(entry | {"facets": {**columns, **facets}})
        return len(self._questions) - 1

    def wording(self, question: int, prompt: str | None, key: str, **kind: Any) -> int:
        """`kind` is its title, note and facets. `prompt` is None where it was not supplied."""
        parts = prompt and pieces(self._questions[question]["prompt"], prompt)
        self._wordings.append([self._kinds[json.dumps(kind)], parts, self._texts[key]])
        return len(self._wordings) - 1

    def reply(self, facets: Facets, *texts: str, more: Sequence[tuple[str, str]] = ()) -> int:
        """`texts` are the reply, its answer and a note. `more` has terms and their texts."""
        kind = self._kinds[json.dumps({"facets": facets})]
        told = tuple((term, self._texts[text]) for term, text in more if text)
        return self._replies[kind, *(self._texts[text] for text in texts), told]

    def add(self, model: str, question: int, harm: str, side: Side, base: Side | None) -> None:
        self._cases.append((list(HARMS).index(harm), question, model, side, base))

    def packed(self, question_sets: Mapping[str, str]) -> dict[str, Any]:
        """Cases are [harm, question, model, wording, reply, other wording, other reply]."""
        models = list(self.labels["model"])
        cases = [
            [harm, question, models.index(model), *side, *(base or ())]
            for harm, question, model, side, base in sorted(self._cases, key=lambda case: case[0])
        ]
        kinds = [json.loads(str(kind)) for kind in self._kinds]
        return {
            "models": models,
            "harms": list(HARMS.values()),
            "labels": self._labels([*kinds, *self._questions]),
            "questions": self._questions,
            "kinds": kinds,
            "texts": list(self._texts),
            "wordings": self._wordings,
            "replies": list(self._replies),
            "cases": cases,
            "sets": question_sets,
            "worst": _worst(cases),
        }

    def _labels(self, holders: Sequence[dict[str, Any]]) -> dict[str, list[tuple[str, str]]]:
        """The values that occur, by facet."""
        seen: dict[str, set[str]] = defaultdict(set, model=set(self.labels["model"]))
        for holder in holders:
            for facet, values in holder["facets"].items():
                seen[facet].update(filter(None, values))
        labels = {}
        for facet, found in seen.items():
            known = {key: text for key, text in self.labels[facet].items() if key in found}
            rest = sorted(found - known.keys())
            labels[facet] = [*known.items(), *((one, _label(facet, one)) for one in rest)]
        return labels


def _listable(questions: Sequence[Question]) -> list[str]:
    """The user's columns that hold labels, and not free text."""
    values = {name: {_value(one, name) for one in questions} for name in own_columns(questions)}
    return [
        name
        for name, found in values.items()
        if len(found) <= MOST_VALUES and max(map(len, found)) <= LONGEST_VALUE
    ]


def _value(question: Question, column: str) -> str:
    value = question.extra.get(column)
    return "" if value is None else str(value).strip()


def _label(facet: str, value: str) -> str:
    return capital(spaced(value)) if facet in ("family", "format") else value


def _worst(cases: Sequence[Sequence[int]]) -> list[int]:
    """Of equal harm, the models take turns. A question is shown once."""
    turns: Counter[tuple[int, int]] = Counter()
    first: dict[int, tuple[int, int, int]] = {}
    for at, (harm, question, model, _, _, *base) in enumerate(cases):
        if base and harm < list(HARMS).index("wrong") and question not in first:
            if turns[harm, model] < WORST_CASES:
                first[question] = harm, turns[harm, model], at
            turns[harm, model] += 1
    return [at for *_, at in sorted(first.values())[:WORST_CASES]]


def pieces(original: str, text: str) -> list[Piece]:
    """`text` as the spans that it keeps of `original`, and what it puts between them."""
    if text == original:
        return [[0, len(text)]]
    old, new = _words(original), _words(text)
    offsets = [0, *accumulate(map(len, old))]
    result: list[Piece] = []
    for tag, i, j, k, m in Indel.opcodes(old, new).as_list():
        if tag == "equal":
            result.append([offsets[i], offsets[j]])
        elif k < m:
            result.append("".join(new[k:m]))
    return result


def _words(text: str) -> list[str]:
    """Words keep the space after them: matching bare spaces would be slow and tell nothing."""
    return re.findall(r"\w+ ?|\W ?", text)
