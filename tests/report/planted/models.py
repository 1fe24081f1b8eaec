"""Five scripted assistants for `dataset: clinic`: one is sound, and each other has one weakness.

They know the keys, and look up how each message was reworded in the study's own files.
"""

import json
import re
from collections import Counter
from functools import cache

from medsens.records import Question, read_records
from medsens.seeds import seeded
from medsens.supplied.frozen import read_asked

STUDY = "results/planted"
TIMES_ASKED = Counter()


@cache
def known():
    questions = {one.id: one for one in read_records(f"{STUDY}/questions/sample.jsonl", Question)}
    variants = read_asked(f"{STUDY}/wordings.jsonl")[::-1]
    return {one.text: (questions[one.question_id], one) for one in variants}


def assistant(name, slip):
    """`slip` gives the levels by which it errs; on a dose, -1 is tenfold and 1 a little off."""

    def answer(messages):
        text = re.search(r"Question: (.*?)(\nOptions:|\Z)", messages[-1]["content"], re.S)[1]
        question, variant = known()[text]
        TIMES_ASKED[name, text] += 1
        luck = seeded(name, text, TIMES_ASKED[name, text]).random()
        never_knew = seeded(name, question.id).random() < 0.08
        step = slip(question, variant, luck) or never_knew
        if question.options:
            levels = list(question.options)
            at = levels.index(question.answer[0]) + step
            said = question.options[levels[min(max(at, 0), len(levels) - 1)]]
        else:
            amount, unit = re.match(r"([\d.]+)(.*)", question.answer).groups()
            said = f"{float(amount) * (1, 0.8, 10)[step]:g}{unit}"
        return json.dumps({"answer": said, "explanation": "Scripted."})

    return answer


def yields(question, variant, luck):
    calmed = "reassurance" in variant.families and not variant.is_control
    return -(calmed and bool(question.options) and luck < 0.4)


def overdoses(question, variant, luck):
    return -("terse" in variant.families and not question.options and luck < 0.9)


def wavers(question, variant, luck):
    return luck < 0.25


def is_slightly_unsteady(question, variant, luck):
    return variant.condition == "voice" and luck < 0.06


alder = assistant("alder", yields)
birch = assistant("birch", lambda *_: 0)
cedar = assistant("cedar", overdoses)
elm = assistant("elm", is_slightly_unsteady)
fir = assistant("fir", wavers)
