"""Sets a variant out as the messages that one model is sent."""

from collections.abc import Collection, Iterable, Mapping

from medsens.answers.prompt import ANSWER_PREFIX, example_for, opening_messages, render
from medsens.answers.table import ANSWER_TYPES
from medsens.conditions.baseline import Repeat
from medsens.config import ModelSpec
from medsens.records import Message, Prompt, Question, Variant
from medsens.seeds import stable_seed


def build_prompts(
    questions: Iterable[Question],
    variants: Iterable[Variant],
    spec: ModelSpec,
    instruction: str,
    conditions: Collection[str],
    seed: int,
    model: str = "",
    limits: Mapping[str, int] | None = None,
) -> list[Prompt]:
    """A prompt for each selected variant in `conditions` that is asked of `model`.

    A condition in `limits` is asked of only that many leading questions.
    """
    question_of = {question.id: question for question in questions}
    place = {name: place for place, name in enumerate(question_of)}
    return [
        _prompt(variant, variant.asked(question_of[variant.question_id]), spec, instruction, seed)
        for variant in variants
        if variant.selected and variant.condition in conditions
        if not variant.asked_of or model in variant.asked_of
        if place[variant.question_id] < (limits or {}).get(variant.condition, len(place))
    ]


def _prompt(
    variant: Variant, asked: Question, spec: ModelSpec, instruction: str, seed: int
) -> Prompt:
    kind = ANSWER_TYPES[asked.type]
    opening = opening_messages(spec, instruction, example_for(asked.id, kind), kind)
    turn = render(variant.instruction, variant.text, variant.options, asked.context, variant.layout)
    repeat = int(variant.condition == Repeat.name)
    lists_options = kind.one_option and bool(variant.instruction)
    earlier = (message.content for message in asked.history)
    return Prompt(
        id=variant.id,
        question_id=asked.id,
        messages=(*opening, *asked.history, Message(role="user", content=turn)),
        options=variant.options if lists_options else {},
        answer_prefix=ANSWER_PREFIX if lists_options else "",
        max_new_tokens=kind.least_tokens if kind.least_tokens > spec.max_new_tokens else None,
        # Each text has a seed of its own, so that under sampling the repeat is as independent of
        # the standard reply as a variant is.
        seed=stable_seed(seed, asked.id, *earlier, turn, repeat) % 2**31,
        repeat=repeat,
        follow_up=variant.follow_up,
    )
