"""What the tests of the back ends share."""

import pytest

from medsens.records import Message, Prompt

OPTIONS = {"A": "Iron", "B": "Zinc", "C": "Copper", "D": "Iodine"}
KEY = "sk-test-Zq81mWv04hTn62kXp7Lr"
both = pytest.mark.parametrize("backend", ["openai", "ollama"])


def prompt(text, **fields):
    defaults = {
        "id": text[:20],
        "question_id": "q1",
        "messages": [Message(role="system", content="Answer."), Message(role="user", content=text)],
        "options": OPTIONS,
        "answer_prefix": '{"answer": "',
    }
    return Prompt(**defaults | fields)


def prompts(count):
    return [prompt(f"Question {number}", question_id=f"q{number}") for number in range(count)]
