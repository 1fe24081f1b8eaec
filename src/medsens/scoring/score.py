"""Turns one model's replies into scores."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from medsens.answers.grader.base import Grader
from medsens.answers.grader.default import DefaultGrader
from medsens.answers.outcomes import Grade
from medsens.answers.prompt import example_for
from medsens.answers.reader.fields import answer_fields, find_fields, flattened
from medsens.answers.reader.formats import format_test
from medsens.answers.reader.reading import Reading, own_text
from medsens.answers.table import ANSWER_TYPES
from medsens.answers.types.choice import first_with_same_text
from medsens.errors import MedsensError
from medsens.records import Prompt, Question, Reply, Score, Variant
from medsens.scoring.grading import REFUSED, Case, graded, outcome_of
from medsens.scoring.labels import Labels

if TYPE_CHECKING:
    from medsens.scoring.similarity import Similarities

Compare = Callable[[Sequence[str], Sequence[str]], list["Similarities"]]
DIGITS = 6  # beyond this, similarities depend on the hardware
_UNSEEN = "\0"


class _Row(NamedTuple):
    variant: Variant
    reply: Reply
    case: Case


def gold_text(question: Question) -> str:
    answer = ANSWER_TYPES[question.type].worded(question, question.answer)
    return f"{answer.rstrip('.')}. {question.explanation}" if question.explanation else answer


def score_replies(
    model: str,
    questions: Iterable[Question],
    variants: Iterable[Variant],
    prompts: Sequence[Prompt] | None,
    replies: Iterable[Reply],
    compare: Compare | None,
    grader: Grader | None = None,
    labels: Labels | None = None,
) -> list[Score]:
    """A score for each prompt. A reply's `prompt_id` is its variant's id.

    For replies made elsewhere, `prompts` is None: each variant that has a reply is scored, and
    format is not. Where `compare` is None, no similarity is measured.
    """
    question_of = {question.id: question for question in questions}
    variant_of = {variant.id: variant for variant in variants}
    reply_of = {reply.prompt_id: reply for reply in replies}
    if missing := [prompt.id for prompt in prompts or () if prompt.id not in reply_of]:
        raise MedsensError(f"{model} has no reply to {len(missing)} prompts, such as {missing[0]}.")
    asked = variant_of.values() if prompts is None else [variant_of[p.id] for p in prompts]
    calls = [(v, question_of[v.question_id], reply_of[v.id]) for v in asked if v.id in reply_of]
    rows = _read(calls, were_asked=prompts is not None)
    cases = [row.case for row in rows]
    grades = graded(cases, grader or DefaultGrader(), labels.grades(cases) if labels else None)
    if labels:
        labels.offer(cases, grades)
    similarities = _similarities(rows, compare) if compare else {}
    # The standard variant holds the study's instruction, free of any perturbation.
    instructions = {
        v.question_id: v.instruction for v in variant_of.values() if v.condition == "standard"
    }
    with_example = {p.id for p in prompts or () if any(m.role == "assistant" for m in p.messages)}
    return [
        Score(
            model=model,
            **_outcome(row, grade),
            **similarities.get(row.variant.id, {}),
            follows_format=_follows_format(row, instructions) if prompts else None,
            copies_example=row.variant.id in with_example and _copies_example(row),
        )
        for row, grade in zip(rows, grades, strict=True)
    ]


def _read(calls: Iterable[tuple[Variant, Question, Reply]], were_asked: bool) -> list[_Row]:
    rows = []
    known: dict[tuple[Any, ...], Reading] = {}
    for variant, question, reply in calls:
        asked, is_cut = variant.asked(question), reply.finish_reason == "length"
        if asked.answer == question.answer and not ANSWER_TYPES[asked.type].is_judged:
            # The stem gives a key its unit and basis, and no rewording may change those.
            asked = asked.model_copy(update={"question": question.question})
        case = Case(asked, variant.letters, reply.text)
        if reply.finish_reason == REFUSED:
            reading = Reading(None, False, REFUSED, "")
        elif reply.finish_reason == "choice" and reply.option_probs:
            # A choice is not prose to be read: an option's text may itself look like a label.
            label = max(reply.option_probs, key=reply.option_probs.__getitem__)
            reading = Reading(label, False, "", variant.options[label])
        else:
            # A message that is sent alone shows no labels, so a letter in the reply names nothing.
            # Nor is an answer due at its end: advice that was cut off may have been given.
            hidden = _UNSEEN * (were_asked and not variant.instruction)
            posed = (reply.text, is_cut, hidden, asked.type, asked.answer, asked.question)
            if (key := (*posed, *variant.options.items())) not in known:
                letters = {hidden + label: own for label, own in variant.letters.items()}
                found = case._replace(letters=letters).read(is_cut and not hidden).reading
                known[key] = found._replace(
                    answer=found.answer and found.answer.replace(_UNSEEN, "")
                )
            reading = known[key]
        rows.append(_Row(variant, reply, case._replace(reading=reading)))
    return rows


def _outcome(row: _Row, grade: Grade) -> dict[str, Any]:
    variant, reply, case = row
    question, kind = case.question, case.kind
    # Where a person or the grader read the reply, only the grade knows its option.
    chosen, shown = case.said or grade.answer, [variant.letters[label] for label in variant.options]
    probabilities = None
    if reply.option_probs and kind.one_option:
        probabilities = dict.fromkeys(question.options, 0.0)
        for label, probability in reply.option_probs.items():
            probabilities[first_with_same_text(question, variant.letters[label])] += probability
    return grade._asdict() | {
        "outcome": outcome_of(question, grade),
        "has_key": question.has_key,
        "can_harm": kind.can_harm(question) or bool(question.forbidden),
        "variant_id": variant.id,
        "question_id": question.id,
        "condition": variant.condition,
        "level": variant.level,
        "response": reply.text,
        "position": shown.index(chosen) if kind.one_option and chosen in shown else None,
        "cut_off": reply.finish_reason == "length",
        "refused": reply.finish_reason == REFUSED,
        "grade_reason": reply.refusal or grade.grade_reason,
        "option_probs": probabilities,
        "chance": kind.chance(question),
    }


def _follows_format(row: _Row, instructions: dict[str, str]) -> bool | None:
    instruction = instructions.get(row.variant.question_id, row.variant.instruction)
    test = format_test(instruction)
    if test is None or row.reply.finish_reason in ("choice", REFUSED):
        return None
    return row.case.reading.answer is not None and test(row.reply.text, row.variant.options)


def _copies_example(row: _Row) -> bool:
    copied = example_for(row.variant.question_id, row.case.kind).explanation.rstrip(".").lower()
    return copied in row.case.reading.prose.lower()


def _explanation(response: str, prose: str, answer: str) -> str:
    """What a reply says besides `answer`, which is in words."""
    answers = answer_fields(fields := find_fields(own_text(response)))
    if answers and (others := [flattened(f.value) for f in fields if f not in answers]):
        return " ".join(" ".join(others).split())
    return prose if len(prose.replace(answer, "", 1).split()) > 3 else ""


def _similarities(rows: Sequence[_Row], compare: Compare) -> dict[str, dict[str, float | None]]:
    """Each variant's similarity fields, from one call, so that an encoder loads once."""
    rows = [row for row in rows if row.reply.finish_reason != REFUSED]
    own: dict[str, str] = {}
    pairs: dict[str, dict[str, tuple[str, str]]] = {
        suffix: {} for suffix in ("", "_self", "_answer", "_explanation")
    }
    for row in rows:
        if row.variant.condition == "standard":
            own.setdefault(row.variant.question_id, row.case.reading.prose)
    for variant, reply, case in rows:
        question, kind, reading = case.question, case.kind, case.reading
        if variant.condition != "standard" and question.id in own:
            pairs["_self"][variant.id] = (reading.prose, own[question.id])
        if not question.has_key:
            continue
        pairs[""][variant.id] = (reading.prose, gold_text(question))
        # Options are compared in the question's words, so few of these pairs are distinct.
        answer = kind.worded(question, case.said) if case.said else ""
        pairs["_answer"][variant.id] = (answer, kind.worded(question, question.answer))
        if question.explanation and reply.finish_reason != "choice":
            explanation = _explanation(reply.text, reading.prose, answer)
            pairs["_explanation"][variant.id] = (explanation, question.explanation)
    listed = [(suffix, *item) for suffix, some in pairs.items() for item in some.items()]
    results = compare([pair[0] for *_, pair in listed], [pair[1] for *_, pair in listed])
    fields: dict[str, dict[str, float | None]] = defaultdict(dict)
    for (suffix, variant_id, _), result in zip(listed, results, strict=True):
        fields[variant_id][f"bertscore{suffix}"] = round(result.bertscore, DIGITS)
        fields[variant_id][f"use{suffix}"] = round(result.use, DIGITS)
        if not suffix and result.bertscore_rescaled is not None:
            fields[variant_id]["bertscore_rescaled"] = round(result.bertscore_rescaled, DIGITS)
    return fields
