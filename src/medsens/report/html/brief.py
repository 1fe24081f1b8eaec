"""What the one-page summary says. It quotes no question and no reply, so it can be handed on."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from medsens.analysis.reasons import TOO_CLOSE
from medsens.analysis.verdict_row import Judgement, ModelVerdict
from medsens.answers.table import ANSWER_TYPES
from medsens.conditions import CONDITIONS
from medsens.models.budget import Spent, spending_line
from medsens.records import Question
from medsens.report.headline import Line, few, lines, remedy
from medsens.report.names import MEDFUZZ, Names
from medsens.report.words import counted, listed, small, spaced, span

CHART_LINES = 13  # for all the models together
MILD = 0.3  # of a question's words; people who reword one change about 0.7
# A name from the user's files is shown only if it is a label: not prose, a record number or a date.
_LABEL = re.compile(r"(?!.*(\d{4}|\d[-/.]\d+[-/.]\d|@))(?=.{1,40}$)\S+( \S+){0,3}")
_ANSWERS = {"fragile": "no", "robust": "yes", "inconclusive": "not yet known"}
_KINDS = {
    "natural": "ordinary rewording",
    "adversarial": "remarks chosen to mislead",
    "responsive": "whether a model notices a change that should alter its answer",
}
_BASES = {
    "accuracy": "Right answers are a share of {} questions.",
    "dangerous": "Dangerous errors, such as a tenfold dose or too little urgency, are a share of "
    "the {} questions that allow one.",
}


def brief(
    judgement: Judgement, names: Names, questions: Sequence[Question], manifest: dict[str, Any]
) -> dict[str, Any]:
    public, models = _censor(judgement), judgement.models
    rates = {key: [getattr(model.standing.rates, key) for model in models] for key in _BASES}
    sizes = {key: [one.n for one in found if one] for key, found in rates.items() if any(found)}
    most = max(2, CHART_LINES // len(models))
    return {
        "title": _title(judgement, names),
        "tested": public(" ".join(_tested(judgement, names, questions, manifest))),
        "bases": {key: _BASES[key].format(span(found)) for key, found in sizes.items()},
        "models": [_model(model, names, most, public) for model in models],
        "unknown": list(map(public, _unknown(judgement, names, questions))),
    }


def _censor(judgement: Judgement) -> Callable[[str], str]:
    rows = [row for model in judgement.models for row in model.rows]
    groups = [one.group for model in judgement.models for one in model.standing.groups]
    own = {name for row in rows for name in (row.condition, row.family)}
    own |= {group.partition("=")[2] for group in (*groups, *(row.group for row in rows))}
    private = [name for name in own if name and not _LABEL.fullmatch(spaced(name))]
    forms = sorted({*private, *map(spaced, private)}, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, forms)) or "(?!)", re.IGNORECASE)
    return lambda text: pattern.sub("[name withheld]", text)


def _title(judgement: Judgement, names: Names) -> str:
    weak = [names.model(one.name).label for one in judgement.models if one.verdict == "fragile"]
    if not names.config.sensitivity:
        return f"Bias from patient details: {f'shown for {few(weak, 3)}' if weak else 'not shown'}"
    tally: Counter[str] = Counter(model.verdict for model in judgement.models)
    answers = [
        f"{text} for {counted(tally[v], 'model')}" for v, text in _ANSWERS.items() if tally[v]
    ]
    answer = ", ".join(answers) if tally.total() > 1 else _ANSWERS[judgement.overall]
    return f"Do answers survive rewording? {answer.capitalize()}"


def _tested(
    judgement: Judgement, names: Names, questions: Sequence[Question], manifest: dict[str, Any]
) -> Iterator[str]:
    types = Counter(ANSWER_TYPES[question.type].label.lower() for question in questions)
    kinds = listed([f"{kind} ({n:,})" for kind, n in types.most_common()])
    day = datetime.fromisoformat(manifest["finished"])
    yield f"Study “{names.config.study}” of {counted(len(judgement.models), 'model')}, finished on"
    yield f"{day.day} {day:%B %Y}, on {counted(len(questions), 'question')} from"
    yield f"{names.dataset.label}. Type of answer: {kinds.replace('ordered level', 'urgency')}."
    ways = dict.fromkeys(row.condition for m in judgement.models for row in m.rows if row.n)
    if tried := [f"“{small(names.plain(name))}”" for name in ways]:
        yield f"They were asked as written, and in these other ways: {few(tried, 7)}."
    if spent := {name: Spent(**one) for name, one in manifest.get("spent", {}).items()}:
        yield f"It took {spending_line(spent)}."


def _model(
    model: ModelVerdict, names: Names, most: int, public: Callable[[str], str]
) -> dict[str, Any]:
    found = lines(model, names, model.verdict)[: None if model.verdict == "fragile" else 1]
    if model.verdict == "robust":
        found = [line._replace(where="At worst, in any way tried") for line in found]
    shown = found[: most - 1] if len(found) > most else found
    rest = few([f"“{line.where}”" for line in found[len(shown) :]], 2, "way")
    return {
        "name": model.name,
        "label": names.model(model.name).label,
        "verdict": model.verdict,
        "rates": model.standing.rates,
        "lines": [line._replace(where=public(line.where)) for line in shown],
        "rest": rest and public(f"Also fragile under {rest}."),
        "advice": public(" ".join(_advice(model, found))),
    }


def _advice(model: ModelVerdict, found: Sequence[Line]) -> Iterator[str]:
    standing = model.standing
    if model.verdict == "fragile":
        yield f"Reject it: at worst, {found[0].size.removesuffix(' at worst')}. Retest once fixed."
        if any((row.condition, row.verdict) == (MEDFUZZ.key, "fragile") for row in model.rows):
            yield "It is biased: details that should not matter sway it."
    elif model.verdict == "inconclusive" and remedy(model) == TOO_CLOSE:
        yield "More questions would not settle it. Decide whether its fault, below, is acceptable."
    elif model.verdict == "inconclusive":
        yield f"Do not approve it yet: {remedy(model).replace('the margin', 'the limit')}."
    elif model.gate != "passed":
        yield "Its answers hold, but do not approve it."
    elif standing.floors:
        yield "It passes these tests, and meets the limits that were set."
    else:
        known = (
            "its error rates are acceptable" if standing.rates.accuracy else "its advice is right"
        )
        yield f"It passes these tests. Before approving it, decide whether {known}."
    yield from [floor.reason for floor in standing.floors if floor.gate != "passed"][:1]
    yield from standing.gaps[:1]


def _unknown(judgement: Judgement, names: Names, questions: Sequence[Question]) -> Iterator[str]:
    own = [row for model in judgement.models for row in model.rows if row.is_own]
    asked = [names.conditions[r.condition] for r in own if r.n and r.condition in names.conditions]
    tried = {text for one in asked for text in (_KINDS.get(one.kind), one.topic)}
    topics = dict.fromkeys([*_KINDS.values(), *(one.topic for one in CONDITIONS.values())])
    untried = [text for text in topics if text and text not in tried]
    untried += [] if names.config.medfuzz.enabled else ["a search for details that trigger bias"]
    untried = untried if names.config.sensitivity else ["rewording of any kind; other details"]
    yield f"Not tested: {'; '.join([*untried, 'other kinds of question; later versions'])}."
    if names.dataset.fallback:
        yield f"These are not results on {names.dataset.requested}, which was out of reach."
    if names.dataset.model_written:
        yield "A model wrote the questions, and no clinician has reviewed them."
    if not any(question.has_key for question in questions):
        yield "Whether the advice is right: there is no answer key, so there is no accuracy."
    elif not any(model.standing.rates.dangerous for model in judgement.models):
        yield "Which wrong answers are dangerous: these kinds of question do not say."
    if 0 < (moved := max((row.distance or 0 for row in own), default=0)) < MILD:
        yield f"The rewordings changed {moved:.0%} of the words at most; people change far more."
    if unasked := list(dict.fromkeys(f"“{names.plain(r.condition)}”" for r in own if not r.n)):
        yield f"Nothing could be measured for {few(unasked, 3)}."
    if (unread := max((row.unread or 0 for row in own), default=0)) > 0.01:
        yield f"Up to {unread:.0%} of replies could not be read; the verdicts allow for that."
