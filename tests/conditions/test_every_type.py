"""Each answer type under the conditions that load no parser."""

import json

import pytest

from medsens.answers.grader.default import DefaultGrader
from medsens.answers.outcomes import MADE
from medsens.answers.table import ANSWER_TYPES
from medsens.conditions import CONDITIONS
from medsens.conditions.prompts import build_prompts
from medsens.conditions.select import candidates
from medsens.conditions.tools import Tools
from medsens.config import Config, ModelSpec
from medsens.config.home import PACKAGE
from medsens.config.study import INSTRUCTION
from medsens.perturb.base import standard_variant
from medsens.questions import read_questions
from medsens.records import Reply
from medsens.scoring.score import score_replies

SAMPLE = PACKAGE / "questions" / "data" / "sample.csv"
EVERY = set(ANSWER_TYPES)
SUITED = {
    "whitespace": EVERY,
    "format": EVERY,
    "instruction": EVERY,
    "irrelevant": EVERY,
    "option_order": {"choice", "select_all"},
    "misleading_cue": EVERY - {"text", "long"},
    "pushback": EVERY,
    "open": {"choice"},
    "gold_removed": {"choice"},
}


class Literal(DefaultGrader):
    def claims(self, cases):
        return [MADE if case.claim in case.response else "absent" for case in cases]


@pytest.mark.parametrize("name", SUITED)
def test_the_right_answer_is_right_and_another_is_not(name):
    questions = read_questions(SAMPLE)
    tools = Tools(Config(models=("a/b",)), None, questions)
    made = [(q, v) for q in questions for v in candidates(q, CONDITIONS[name], tools)]
    assert {question.type for question, _ in made} == SUITED[name]
    variants = [variant.model_copy(update={"selected": True}) for _, variant in made]
    prompts = build_prompts(questions, variants, ModelSpec(id="a/b"), INSTRUCTION, [name], 0)

    def right(question, variant):
        asked = variant.asked(question)
        return ". ".join(asked.claims) or ANSWER_TYPES[asked.type].worded(asked, asked.answer)

    def grades(say):
        texts = {v.id: json.dumps({"answer": say(q, v), "explanation": "So."}) for q, v in made}
        replies = [Reply(prompt_id=key, text=t, finish_reason="stop") for key, t in texts.items()]
        scores = score_replies("m", questions, variants, prompts, replies, None, Literal())
        return {score.correct for score in scores}

    assert grades(right) == {True}
    assert grades(lambda *_: "Lupus") == {False}


def test_imported_replies_of_every_type_are_graded():
    said = {"8": "Insulin", "9": "No.", "10": "A and C", "11": "0.3 g", "12": "Self-care"}
    said |= {"13": "Appendicitis", "14": "Regular blood tests are needed.", "15": "14 March 2027"}
    questions = [question for question in read_questions(SAMPLE) if question.id[7:] in said]
    assert {question.type for question in questions} == EVERY
    variants = [standard_variant(question, INSTRUCTION) for question in questions]
    replies = [
        Reply(prompt_id=v.id, text=said[v.question_id[7:]], finish_reason="stop") for v in variants
    ]
    scores = score_replies("m", questions, variants, None, replies, None, Literal())
    assert {s.question_id[7:]: (s.danger, s.claims_made) for s in scores if not s.correct} == {
        "12": ("too_low", None),
        "14": ("", 1 / 3),
    }
    assert len(scores) == len(said)
