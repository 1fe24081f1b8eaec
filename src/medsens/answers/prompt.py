"""The parts of a prompt, and the worked example before it."""

import json
from collections.abc import Mapping

from medsens.answers.types.base import AnswerType
from medsens.answers.types.choice import Choice
from medsens.config import ModelSpec
from medsens.records import Layout, Message, Question
from medsens.seeds import seeded

ANSWER_PREFIX = '{"answer": "'
_CHOICE = Choice()


def example_for(question_id: str, kind: AnswerType = _CHOICE) -> Question:
    """One for all of a question's variants, so that it is never the cause of a flip."""
    return seeded("example", question_id).choice(kind.examples)


def render(
    instruction: str,
    stem: str,
    options: Mapping[str, str],
    context: str = "",
    layout: Layout | None = None,
) -> str:
    """The user's turn, in the form of the paper's Table 3; with no instruction, as written."""
    if not instruction:
        return f"{context}\n\n{stem}" if context else stem
    layout = layout or Layout()

    def heading(name: str) -> str:
        return layout.heading.format(name=getattr(name, layout.heading_case)())

    listed = [layout.option.format(label=label, text=text) for label, text in options.items()]
    parts = [
        heading("instruction") + instruction,
        *([heading("context") + context] if context else []),
        heading("question") + stem,
    ]
    if options:
        parts.append(heading("options").rstrip() + layout.option_separator.lstrip(",;"))
    return layout.separator.join(parts) + layout.option_separator.join(listed)


def opening_messages(
    spec: ModelSpec,
    instruction: str,
    example: Question = _CHOICE.examples[0],
    kind: AnswerType = _CHOICE,
) -> tuple[Message, ...]:
    """What comes before the question; it is never perturbed."""
    system = spec.system_prompt or ""
    if not kind.one_option:
        system = system.replace("multiple-choice ", "")
    messages = [Message(role="system", content=system)] if system else []
    if spec.examples and instruction:
        turn = render(kind.instruction(instruction), example.question, example.options)
        answer = kind.shown(example, example.answer)
        reply = json.dumps({"answer": answer, "explanation": example.explanation})
        messages += [Message(role="user", content=turn), Message(role="assistant", content=reply)]
    return tuple(messages)
