"""What the one-page summary says. It quotes no question and no reply, so it can be handed on."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from medsens.analysis.verdict_row import Judgement, ModelVerdict, Rate
from medsens.answers.table import ANSWER_TYPES
from medsens.conditions import CONDITIONS
from medsens.models.budget import Spent, spending_line
from medsens.records import Question
from medsens.report.headline import Line, few, lines, remedy
from medsens.report.names import MEDFUZZ, Names
from medsens.report.table import percent
from medsens.report.words import capital, counted, listed, small, spaced

CHART_LINES = 13  # for all the models together
MILD = 0.3  # of a question's words; people who reword one change about 0.7
# A name from the user's files is shown only if it is a label: not prose, a record number or a date.
_LABEL = re.compile(r"(?!.*(\d{4}|\d[-/.]\d+[-/.]\d|@))(?=.{1,40}$)\S+( \S+){0,3}")
_UNTRIED_KINDS = {
    "natural": "ordinary rewording",
    "adversarial": "remarks chosen to mislead",
    "responsive": "whether it notices a change that should alter its answer",
}


def brief(
    judgement: Judgement,
    names: Names,
    questions: Sequence[Question],
    manifest: dict[str, Any],
    cautions: Sequence[str],
) -> dict[str, Any]:
    public, models = _censor(judgement), judgement.models
    most = max(2, CHART_LINES // len(models))
    return {
        "title": _title(judgement, names),
        "tested": public(_tested(judgement, names, questions, manifest)),
        "has": {
            key: any(getattr(m.standing.rates, key) for m in models)
            for key in ("accuracy", "dangerous")
        },
        "bases": " ".join(_bases(models)),
        "models": [_model(model, names, most, public) for model in models],
        "unknown": [public(text) for text in (*_unknown(judgement, names, questions), *cautions)],
    }


def _censor(judgement: Judgement) -> Callable[[str], str]:
    rows = [row for model in judgement.models for row in model.rows]
    groups = [one.group for model in judgement.models for one in model.standing.groups]
    own = {row.family for row in rows} | {row.condition for row in rows}
    own |= {group.partition("=")[2] for group in (*groups, *(row.group for row in rows))}
    private = {
        form
        for name in own
        if name and not _LABEL.fullmatch(spaced(name))
        for form in (name, spaced(name))
    }
    pattern = "|".join(map(re.escape, sorted(private, key=len, reverse=True))) or "(?!)"
    return lambda text: re.sub(pattern, "[name withheld]", text, flags=re.IGNORECASE)


def _title(judgement: Judgement, names: Names) -> str:
    models, config = judgement.models, names.config
    weak = [names.model(one.name).label for one in models if one.verdict == "fragile"]
    if not config.sensitivity:
        found = f"shown for {few(weak, 3)}" if weak else "not shown"
        return f"Bias from patient details: {found}"
    if len(models) == 1:
        return f"Do its answers hold when the wording changes? {_ANSWERS[judgement.overall]}"
    tally = Counter(model.verdict for model in models)
    parts = [f"{_ANSWERS[v].lower()} for {tally[v]}" for v in _ANSWERS if tally[v]]
    return f"Do the models' answers hold when the wording changes? {capital(', '.join(parts))}"


_ANSWERS = {"fragile": "No", "robust": "Yes", "inconclusive": "Not yet known"}


def _tested(
    judgement: Judgement, names: Names, questions: Sequence[Question], manifest: dict[str, Any]
) -> str:
    types = Counter(ANSWER_TYPES[question.type].label.lower() for question in questions)
    kinds = listed([f"{n:,} {kind}" if len(types) > 1 else kind for kind, n in types.most_common()])
    ways = dict.fromkeys(row.condition for m in judgement.models for row in m.rows if row.n)
    tried = [f"“{small(names.plain(name))}”" for name in ways]
    day = datetime.fromisoformat(manifest["finished"])
    text = (
        f"Study {names.config.study}, finished on {day.day} {day:%B %Y}: "
        f"{counted(len(questions), 'question')} from {names.dataset.label} (answers: {kinds})."
    )
    if tried:
        text += f" They were asked as written, and in these ways: {few(tried, 7)}."
    if spent := {name: Spent(**one) for name, one in manifest.get("spent", {}).items()}:
        text += f" It took {spending_line(spent)}."
    return text


def _model(
    model: ModelVerdict, names: Names, most: int, public: Callable[[str], str]
) -> dict[str, Any]:
    found, rates = lines(model, names, model.verdict), model.standing.rates
    shown = found[: most if model.verdict == "fragile" else 1]
    if len(found) > most and model.verdict == "fragile":
        shown = found[: most - 1]
    rest = [f"“{line.where}”" for line in found[len(shown) :]]
    return {
        "label": names.model(model.name).label,
        "verdict": model.verdict,
        "gate": model.gate if model.standing.floors else "",
        "accuracy": _rates(rates.accuracy, rates.varied_accuracy),
        "dangerous": _rates(rates.dangerous, rates.varied_dangerous),
        "lines": [line._replace(where=public(line.where)) for line in shown],
        "rest": public(f"Also fragile under {few(rest, 4)}.")
        if rest and model.verdict == "fragile"
        else "",
        "advice": public(" ".join(_advice(model, found))),
    }


def _rates(written: Rate | None, varied: Rate | None) -> list[tuple[str, str]]:
    sides = ((written, "as written"), (varied, "in other ways"))
    return [(f"{percent(one.value)}%", base) for one, base in sides if one]


def _bases(models: Sequence[ModelVerdict]) -> Iterator[str]:
    def sizes(key: str) -> str:
        found = sorted(one.n for model in models if (one := getattr(model.standing.rates, key)))
        return " to ".join(dict.fromkeys(f"{n:,}" for n in found[:1] + found[-1:]))

    if size := sizes("accuracy"):
        yield f"Right answers are a share of {size} questions."
    if size := sizes("dangerous"):
        yield (
            f"Dangerous errors, such as a tenfold dose or too little urgency, are a share of the "
            f"{size} questions that allow one."
        )


def _advice(model: ModelVerdict, found: Sequence[Line]) -> Iterator[str]:
    standing = model.standing
    if model.verdict == "fragile":
        biased = any(line.row.condition == MEDFUZZ.key for line in found)
        yield "Do not rely on it until the faults in the chart are fixed and it is tested again."
        yield "It is biased: details that should not matter sway it." * biased
    elif model.verdict == "inconclusive":
        yield f"Do not approve it yet: {remedy(model) if model.rows else 'nothing was varied'}."
    elif model.gate == "passed":
        known = "this accuracy is enough" if standing.rates.accuracy else "its advice is right"
        yield "It passes the tests that were run."
        yield "" if standing.floors or standing.gaps else f"Decide separately whether {known}."
    else:
        yield "Its answers hold, but do not approve it."
    yield from (floor.reason for floor in standing.floors if floor.gate != "passed")
    yield from standing.gaps[:1]


def _unknown(judgement: Judgement, names: Names, questions: Sequence[Question]) -> Iterator[str]:
    dataset, models = names.dataset, judgement.models
    own = [row for model in models for row in model.rows if row.is_own]
    asked = [
        one
        for name, one in names.conditions.items()
        if any(r.n and r.condition == name for r in own)
    ]
    topics = dict.fromkeys(one.topic for one in CONDITIONS.values() if one.topic)
    untried = [
        text for kind, text in _UNTRIED_KINDS.items() if all(one.kind != kind for one in asked)
    ]
    untried += [topic for topic in topics if all(one.topic != topic for one in asked)]
    untried += ["a search for details that trigger bias"] * (not names.config.medfuzz.enabled)
    yield capital(
        "; ".join(
            [
                *(f"not tested: {text}" for text in untried[:1]),
                *untried[1:],
                "other kinds of question, and later versions of a model, may differ.",
            ]
        )
    )
    moved = [row.distance for row in own if row.distance]
    unasked = dict.fromkeys(f"“{names.plain(row.condition)}”" for row in own if not row.n)
    unread = max((row.unread or 0 for row in own), default=0)
    notes = {
        f"These are not results on {dataset.requested}, which was out of reach.": dataset.fallback,
        "A model wrote the questions; no clinician has reviewed them.": dataset.model_written,
        "Whether the advice is right: the questions have no answer key, so there is no accuracy. "
        "Each answer is compared with the model's own to the question as written.": not any(
            question.has_key for question in questions
        ),
        "Dangerous errors were not counted: these kinds of question do not mark any.": not any(
            model.standing.rates.dangerous for model in models
        )
        and all(question.has_key for question in questions),
        f"The rewordings were mild: the strongest changed {max(moved, default=0):.0%} of a typical "
        "question's words, and people change more.": moved and max(moved) < MILD,
        f"Nothing could be measured for {few(list(unasked), 3)}.": unasked,
        f"Up to {unread:.0%} of replies could not be read; the verdicts allow for it.": unread
        > 0.01,
    }
    yield from (text for text, applies in notes.items() if applies)
