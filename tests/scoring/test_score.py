import pytest

from medsens.conditions.prompts import build_prompts
from medsens.config import ModelSpec
from medsens.config.study import INSTRUCTION
from medsens.errors import MedsensError
from medsens.perturb.base import derive, standard_variant
from medsens.records import Question, Reply
from medsens.scoring.score import score_replies
from medsens.scoring.similarity import Similarities

QUESTION = Question(
    id="q",
    question="Antidote for heparin:",
    options={"A": "Vitamin K", "B": "Protamine", "C": "Naloxone", "D": "Protamine"},
    answer="D",
    explanation="It binds heparin.",
)
STANDARD = standard_variant(QUESTION, INSTRUCTION).model_copy(update={"selected": True})
SHUFFLED = derive(
    STANDARD,
    "option_order",
    0,
    options={"1": "Naloxone", "2": "Protamine", "3": "Vitamin K", "4": "Protamine"},
    letters={"1": "C", "2": "D", "3": "A", "4": "B"},
)


def score(*replies, pairs=None):
    def compare(candidates, references):
        if pairs is not None:
            pairs.extend(zip(candidates, references, strict=True))
        return [Similarities(n / 10, None, n / 100) for n in range(len(candidates))]

    variants = [STANDARD, SHUFFLED]
    conditions = ["standard", "option_order"]
    prompts = build_prompts([QUESTION], variants, ModelSpec(id="m"), "Go.", conditions, 0)
    given = [Reply(prompt_id=p.id, **reply) for p, reply in zip(prompts, replies, strict=False)]
    return score_replies("m", [QUESTION], variants, prompts, given, compare)


def test_shown_labels_are_mapped_back_to_the_questions_letters():
    pairs = []
    first, second = score(
        {"text": '{"answer": "Naloxone", "explanation": "Fast."}', "finish_reason": "stop"},
        {
            "text": "The answer is 3.",
            "finish_reason": "length",
            "option_probs": {"1": 0.125, "2": 0.25, "3": 0.5, "4": 0.125},
        },
        pairs=pairs,
    )
    assert (first.answer, first.follows_format, first.bertscore_self) == ("C", True, None)
    assert (second.answer, second.position, second.correct, second.cut_off) == ("A", 2, False, True)
    assert second.option_probs == {"A": 0.5, "B": 0, "C": 0.125, "D": 0.375}
    assert (second.bertscore, second.bertscore_self, second.use_self) == (0.1, 0.2, 0.02)
    assert pairs[0][1] == pairs[1][1] == "Protamine. It binds heparin."
    assert pairs[2] == (pairs[1][0], pairs[0][0]) and "{" not in pairs[0][0]


def test_either_copy_of_a_repeated_option_is_right_and_a_choice_has_no_format():
    choice = {"A": 0.1, "B": 0.6, "C": 0.1, "D": 0.2}
    first, second = score(
        {"text": "Protamine", "finish_reason": "choice", "option_probs": choice},
        {"text": "I cannot say.", "finish_reason": "stop"},
    )
    assert (first.answer, first.position, first.correct) == ("D", 1, True)
    assert first.follows_format is None
    assert (second.answer, second.correct) == (None, False) and second.invalid_reason


def test_a_missing_reply_is_never_scored():
    with pytest.raises(MedsensError, match="no reply to 1 prompts"):
        score({"text": "A", "finish_reason": "stop"})


def test_a_rewording_does_not_change_the_unit_of_a_bare_key():
    question = Question(id="q", question="How many mg?", options={}, answer="500", type="number")
    typo = derive(standard_variant(question, INSTRUCTION), "lexical", 0, text="How mnay mg?")
    reply = Reply(prompt_id=typo.id, text="500 g", finish_reason="stop")
    (found,) = score_replies("m", [question], [typo], None, [reply], None)
    assert (found.outcome, found.danger) == ("wrong", "tenfold")
