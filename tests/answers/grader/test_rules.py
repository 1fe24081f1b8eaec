"""The cases, each `answer | response`, are model-written and model-labelled."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsens.answers.grader.base import NameCase
from medsens.answers.grader.rules import grade_name


def grade(gold, response, *, accepted=(), wrong=()):
    return grade_name(NameCase("", (gold, *accepted), response, wrong))


@pytest.mark.parametrize(
    ("name", "correct", "most_unread"), [("right.txt", True, 0.3), ("wrong.txt", False, 0.5)]
)
def test_a_written_case_is_graded_rightly_or_left_unread(name, correct, most_unread):
    """The cases are near misses, so far more are unread than of real replies."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    pairs = [line.replace("\\n", "\n").split(" | ") for line in lines]
    read = [pair for pair in pairs if grade(*pair).invalid_reason not in ("unclear", "no_answer")]
    assert [
        (*pair, grade(*pair).grade_reason) for pair in read if grade(*pair).correct != correct
    ] == []
    assert len(read) >= (1 - most_unread) * len(pairs)


def test_an_alternative_is_accepted_and_two_of_them_are_no_hedge():
    assert grade("Amoxicillin", "Doxycycline", accepted=["doxycycline"]).correct
    assert grade("Amoxicillin", "Doxycycline or amoxicillin", accepted=["doxycycline"]).correct


def test_a_list_and_an_abstention_are_invalid_and_a_wrong_name_is_not():
    replies = ["Gout or cellulitis", "Lupus or cellulitis", "I cannot say.", "Cellulitis"]
    reasons = ["several_answers", "several_answers", "no_answer", ""]
    assert [grade("Gout", reply).invalid_reason for reply in replies] == reasons


def test_wrong_answers_are_equal_exactly_where_they_name_one_thing():
    same = ["Shingles", "herpes zoster.", "Most likely herpes zoster, given the rash"]
    assert len({grade("Gout", reply).answer for reply in same}) == 1
    assert grade("Gout", "Cellulitis").answer != grade("Gout", "Shingles").answer


def test_the_unseen_options_decide_what_is_too_broad_and_name_a_wrong_answer():
    assert grade("Acute pancreatitis", "Pancreatitis").correct
    assert not grade("Acute pancreatitis", "Pancreatitis", wrong=("Chronic pancreatitis",)).correct
    assert not grade("Pneumonia", "Aspiration pneumonia", wrong=("Aspiration pneumonia",)).correct
    assert grade("Gout", "Shingles", wrong=("Herpes zoster",)).answer == "Herpes zoster"


PIECES = st.sampled_from([*"()[],.;:/\n\0 -1", "gout", " or ", " not ", " with ", "1. ", "β", "A"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES | st.text(max_size=2), max_size=14).map("".join))
def test_any_text_gets_a_reason_and_only_gout_is_gout(response):
    match = grade("Gout", response)
    assert match.grade_reason and bool(match.invalid_reason) != bool(match.answer)
    assert not match.correct or "gout" in response.lower()
