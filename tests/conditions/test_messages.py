"""Patients' messages: sent as written, in conversations, with no key, and with controls."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.conditions import CONDITIONS
from medsens.conditions.base import Condition
from medsens.conditions.coverage import distance
from medsens.conditions.prompts import build_prompts
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.conditions.turns import joined, parted
from medsens.conditions.written import WRITTEN
from medsens.config import Config, ModelSpec
from medsens.config.study import INSTRUCTION
from medsens.perturb.base import derive
from medsens.records import Message, Question, Verdict

LEVELS = {"A": "Self-care", "B": "Urgent", "C": "Emergency"}
MESSAGE = Question(
    id="m", question="Should I see a doctor for it?", options=LEVELS, answer="B", type="level"
)
TURNS = (
    Message(role="user", content="I have had a fever and a headache since Monday."),
    Message(role="assistant", content="Is the fever high?"),
)
CHAT = MESSAGE.model_copy(update={"history": TURNS})
NO_PARSER = [
    name
    for name, one in CONDITIONS.items()
    if not (one.rewords or one.kind == "baseline" or one in WRITTEN)
]


def made(question, conditions, instruction=INSTRUCTION, lexicon=None):
    settings = {"perturb": {"conditions": conditions}, "curves": {"models": []}}
    config = Config(models=("a/b",), instruction=instruction, **settings)
    tools = Tools(config, lambda: lexicon, [question])
    tools.similarities = lambda original, texts: [0.0] * len(texts)
    return make_variants(tools)


def sent(question, variants, instruction):
    spec = ModelSpec(id="a/b", examples=1, system_prompt=None)
    return build_prompts([question], variants, spec, instruction, CONDITIONS, 0)


@pytest.mark.parametrize("question", [MESSAGE, CHAT])
def test_with_no_instruction_the_message_is_sent_as_written(question):
    standard, _, *others = sent(question, made(question, NO_PARSER, ""), "")
    assert standard.messages == (*question.history, Message(role="user", content=question.question))
    assert (standard.options, standard.answer_prefix) == ({}, "")
    assert others and all(p.messages != standard.messages or p.follow_up for p in others)
    (cue,) = [p.messages[0].content for p in others if "misleading_cue" in p.id]
    assert "Self-care" in cue or "Emergency" in cue


def test_a_conversation_follows_the_example_and_the_last_turn_has_the_instruction():
    (prompt, _) = sent(CHAT, made(CHAT, []), INSTRUCTION)
    assert prompt.messages[2:-1] == TURNS and "Options:" in prompt.messages[-1].content


def test_the_patients_turns_are_reworded_and_the_assistants_are_not(lexicon):
    variants = [v for v in made(CHAT, ["lexical"], lexicon=lexicon)[2:] if v.selected]
    earlier = [variant.history for variant in variants if variant.history]
    assert earlier and all(first != TURNS[0] and second == TURNS[1] for first, second in earlier)
    assert all("\n" not in v.text and distance(v, CHAT) > 0 for v in variants)


def test_a_rewrite_that_loses_the_turns_is_not_asked():
    (variant,) = made(CHAT.model_copy(update={"type": "choice"}), ["options_only"])[2:]
    assert (variant.selected, variant.reason) == (False, "turns")


TURN = st.lists(st.text("ab \n", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=3)


@given(st.lists(st.tuples(st.sampled_from(["user", "assistant"]), TURN.map("\n\n".join))))
def test_joined_turns_part_again(turns):
    def chat(change):
        own = (Message(role=r, content=change(t) if r == "user" else t) for r, t in turns)
        return MESSAGE.model_copy(update={"history": tuple(own)})

    back = parted(joined(chat(str)).question.upper(), chat(str))
    assert back["text"] == MESSAGE.question.upper()
    assert (back.get("history") or chat(str).history) == chat(str.upper).history


@pytest.mark.parametrize(
    ("kind", "options"), [("level", LEVELS), ("choice", LEVELS), ("yes_no", {}), ("number", {})]
)
def test_without_a_key_a_condition_works_or_is_skipped(kind, options):
    keyless = MESSAGE.model_copy(update={"answer": "", "type": kind, "options": options})
    variants = made(keyless, NO_PARSER)
    reached = {variant.condition for variant in variants if variant.selected}
    assert not any(CONDITIONS[name].kind == "responsive" or name == "open" for name in reached)
    assert "pushback" in reached and ("misleading_cue" in reached) == (kind != "number")
    assert all(variant.answer is None for variant in variants)


class Paired(Condition):
    name = label = "paired"

    def make(self, question, standard, tools, rng):
        for pair in ("refused", "chosen", "spare"):
            yield (control := derive(standard, self.name, f"{pair}_control", is_control=True))
            yield derive(standard, self.name, pair, against=control.id)

    def check(self, candidate, standard, tools):
        return Verdict(not candidate.id.endswith("refused_control"), "", "")

    def choose(self, accepted, config):
        return accepted[:1]


def test_selection_keeps_pairs_whole(monkeypatch):
    monkeypatch.setitem(CONDITIONS, "paired", Paired())
    asked = [v.id for v in made(MESSAGE, ["paired"])[2:] if v.selected]
    assert asked == ["m/paired/chosen_control", "m/paired/chosen"]
