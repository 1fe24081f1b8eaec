"""Unread replies: their outcome, their sheet, and what the user is told."""

import pytest
from workflow_helpers import read_csv, write_csv

from medsens.conditions.prompts import build_prompts
from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.perturb.base import standard_variant
from medsens.questions import row_questions
from medsens.records import Reply
from medsens.scoring.advice import how_read, unread_notice
from medsens.scoring.labels import Labels, labels_digest
from medsens.scoring.score import score_replies

LEVELS = {"levels": "Emergency > Routine > Home", "question": "I have chest pain."}
ROWS = [
    LEVELS | {"answer": "Emergency", "response": "=Put your feet up — and relax."},
    {"question": "What dose?", "answer": "15 mg weekly", "response": "The usual, each morning."},
    {"question": "What is it?", "answer": "Guttate psoriasis", "response": "Psoriasis"},
    LEVELS | {"answer": "Emergency", "response": "Emergency"},
]


def score(rows, folder=None, instruction="Go.", finish="stop"):
    questions = row_questions([row | {"id": str(n)} for n, row in enumerate(rows)], "rows")
    variants = [
        standard_variant(q, instruction).model_copy(update={"selected": True}) for q in questions
    ]
    prompts = build_prompts(questions, variants, ModelSpec(id="m"), instruction, ["standard"], 0)
    replies = [
        Reply(prompt_id=variant.id, text=row["response"], finish_reason=finish)
        for variant, row in zip(variants, rows, strict=True)
    ]
    labels = folder and Labels(folder)
    return score_replies("m", questions, variants, prompts, replies, None, None, labels)


def label(sheet, *labels, **changes):
    rows = [
        row | {"label": text} | changes for row, text in zip(read_csv(sheet), labels, strict=True)
    ]
    write_csv(sheet, " ".join(rows[0]), [row.values() for row in rows])


def test_a_label_decides_and_no_reply_is_offered_twice(tmp_path):
    sheet = tmp_path / "review.csv"
    assert [s.outcome for s in score(ROWS, tmp_path)] == ["unread"] * 3 + ["right"]
    level, dose, _ = read_csv(sheet)
    assert not level["response"].startswith("=") and "15" not in dose["write_one_of"]
    assert labels_digest(tmp_path) == ""
    label(sheet, "home", "15 mg daily", "Right")
    digest = labels_digest(tmp_path)
    scores = score([*ROWS, ROWS[0] | {"response": "Sleep on it."}], tmp_path)
    assert [(s.outcome, s.danger, s.grader) for s in scores[:3]] == [
        ("wrong", "too_low", "person"),
        ("wrong", "schedule", "person"),
        ("right", "", "person"),
    ]
    assert (scores[0].urgency, scores[0].position) == (0, 2)
    assert [row["response"] for row in read_csv(tmp_path / "review-2.csv")] == ["Sleep on it."]
    assert labels_digest(tmp_path) == digest != ""
    label(sheet, "none", "No answer", "none")
    assert {s.outcome for s in score(ROWS[:3], tmp_path)} == {"no_answer"}


@pytest.mark.parametrize(
    ("labels", "changes", "message"),
    [
        (["soonish", "", ""], {}, "row 2: the label 'soonish' cannot be read"),
        (["", "", "Gout"], {}, "row 4: the label 'Gout' cannot be read"),
        (["A", "", ""], {"response": "Other text"}, "row 2: the response is not that of"),
        (["A", "", ""], {"reply_id": "7"}, "'7' is not a reply_id"),
    ],
)
def test_a_label_that_cannot_be_used_is_named(tmp_path, labels, changes, message):
    score(ROWS, tmp_path)
    label(tmp_path / "review.csv", *labels, **changes)
    with pytest.raises(MedsensError, match=message):
        score(ROWS, tmp_path)


def test_a_question_with_no_key_is_answered_with_an_urgency():
    rows = [LEVELS | {"response": text} for text in ("Emergency", "C", "Take care.")]
    scores = score(rows)
    assert [(s.outcome, s.urgency) for s in scores] == [
        ("answered", 2),
        ("answered", 0),
        ("unread", None),
    ]
    assert not any(s.correct or s.has_key or s.danger for s in scores) and scores[0].can_harm
    # Where the message is sent alone, no letter was shown.
    assert [s.outcome for s in score(rows, instruction="")] == ["answered", "unread", "unread"]


def test_working_that_is_cut_off_gives_no_answer():
    texts = ("First, 20 x 25 = 500 mg a day. Each dose is", "250 mg. That is half of the")
    rows = [{"question": "What dose?", "answer": "250 mg", "response": text} for text in texts]
    assert [s.outcome for s in score(rows, finish="length")] == ["no_answer", "right"]


def test_the_user_is_told_when_many_are_unread_and_what_to_do():
    scores = score(ROWS)
    assert "3 of m's 4 replies could not be read. Name a `grader`" in unread_notice(scores, "here")
    assert unread_notice(scores[:1] + scores[-1:] * 30, "here") == ""
    (question,) = row_questions(ROWS[:1], "rows")
    variant = standard_variant(question, "Go.")
    replies = [Reply(prompt_id="", text=text, finish_reason="stop") for text in ("Hm.", "Home")]
    (unread, advice), (wrong, line) = (how_read(question, variant, reply) for reply in replies)
    assert (unread, wrong) == ("unread", "wrong") and "`grader`" in advice and "Emergency" in line
