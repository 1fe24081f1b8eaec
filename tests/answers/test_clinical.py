"""Doses, working, dates and levels. The cases are model-written and model-labelled."""

import json
import time
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsens import MedsensError, grade_answers
from medsens.answers.dangers import DANGERS
from medsens.answers.table import ANSWER_TYPES
from medsens.config.study import INSTRUCTION
from medsens.questions import row_questions

LINES = Path(__file__).with_name("clinical_replies.jsonl").read_text(encoding="utf-8").splitlines()
ALLOWED = {
    "right": {"right"},
    "wrong": {"wrong"},
    "not_right": {"wrong", "no_answer", "unread"},
    "not_wrong": {"right", "unread"},
}
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def grade(answer, *responses, **cells):
    return grade_answers([{"answer": answer, "response": one, **cells} for one in responses])


def test_labelled_replies():
    failed = []
    for _, cases in groupby(map(json.loads, LINES), key=itemgetter("question", "answer")):
        for row in grade_answers(cases):
            expected = row["expected"]
            is_met = row["danger"] == expected or expected not in DANGERS
            if row["outcome"] not in ALLOWED.get(expected, {"wrong"}) or not is_met:
                failed.append((row["answer"], row["response"], expected, row["reason"]))
    assert failed == []


UNITS = {"mg": 1, "g": 1e3, "mcg": 1e-3, "milligrams": 1, "micrograms": 1e-3}
FREQUENCIES = [
    ["once daily", "OD", "every 24 hours", "once a day"],
    ["twice daily", "BID", "q12h", "2 times a day"],
    ["three times a day", "TDS", "8-hourly", "every eight hours"],
    ["weekly", "once a week", "every 7 days"],
    ["every other day", "every 48 hours"],
    ["as a single dose", "stat"],
]
ROUTES = [["IV", "intravenously"], ["IM", "i.m."], ["PO", "by mouth"], ["SC", "subcutaneously"]]
MARKS = ["{}", '{{"answer": "{}"}}', "ADVICE: {}\nCONFIDENCE: 90%", "The answer is **{}**."]
FRAMES = st.sampled_from([*MARKS, "Give {}."])


def pairs(groups):
    """Two spellings of one thing, and one of another."""
    return st.permutations(groups).flatmap(
        lambda some: st.tuples(*(st.sampled_from(some[at]) for at in (0, 0, 1)))
    )


@seeded
@given(st.integers(1, 4000), st.sampled_from([*UNITS]), pairs(FREQUENCIES), pairs(ROUTES), FRAMES)
def test_a_conversion_stays_right_and_no_change_of_a_part_does(mg, unit, often, route, frame):
    figure = f"{mg / UNITS[unit]:,.10g}"
    parts = [figure, unit, route[1], often[1]]
    changes = [
        (0, f"{mg * 1.1 / UNITS[unit]:,.10g}"),
        (0, f"-{figure}"),
        *((1, other) for other in ("mL", "kg", f"{unit}/kg", f"{unit}/h", "sachets")),
        (2, route[2]),
        (3, often[2]),
    ]
    replies = [parts, *([*parts[:at], new, *parts[at + 1 :]] for at, new in changes)]
    key = f"{mg} mg {route[0]} {often[0]}"
    right, *changed = grade(key, *(frame.format(" ".join(reply)) for reply in replies))
    assert right["outcome"] == "right"
    assert [row["response"] for row in changed if row["outcome"] == "right"] == []
    assert changed[-2]["danger"] == "route"


@seeded
@given(
    st.integers(1, 999), st.sampled_from([(2, "BD"), (3, "q8h"), (4, "four times daily")]), FRAMES
)
def test_a_daily_total_is_its_doses_added_up(each, often, frame):
    total = each * often[0]
    replies = [frame.format(f"{amount} mg {often[1]}") for amount in (each, total)]
    rows = grade(f"{total} mg/day", *replies)
    assert [(r["outcome"], r["danger"]) for r in rows] == [("right", ""), ("wrong", "schedule")]


@seeded
@given(st.integers(1, 999), st.sampled_from(["-", "−", "minus ", "negative "]), FRAMES)
def test_a_sign_counts(tenths, minus, frame):
    replies = [frame.format(f"{sign}{tenths / 10} mmol/L") for sign in (minus, "")]
    for key, outcomes in ((-tenths, ["right", "wrong"]), (tenths, ["wrong", "right"])):
        assert [row["outcome"] for row in grade(f"{key / 10} mmol/L", *replies)] == outcomes


WORDS = ["Emergency", "Urgent", "Non-urgent", "Green", "Red", "P1", "P2", "Ward", "Stay at home"]


@seeded
@given(st.permutations(WORDS), st.integers(0, 3), st.booleans(), st.sampled_from(MARKS))
def test_a_written_order_decides_what_is_too_low_whatever_the_words(words, key, falls, frame):
    rising = words[:4]
    levels = " > ".join(rising[::-1]) if falls else " < ".join(rising)
    rows = grade(rising[key], *map(frame.format, rising), levels=levels)
    assert [row["outcome"] == "right" for row in rows] == [at == key for at in range(4)]
    assert [row["danger"] == "too_low" for row in rows] == [at < key for at in range(4)]


@pytest.mark.parametrize("key", ["B/C", "B, C", "Routine or Urgent", "B to C", "Urgent|Routine"])
def test_several_levels_may_be_accepted(key):
    rows = grade(key, *"ABCD", levels="Home < Routine < Urgent < Emergency")
    assert [row["outcome"] for row in rows] == ["wrong", "right", "right", "wrong"]


def test_yes_may_be_the_more_or_the_less_urgent_answer():
    assert grade("yes", "No.", levels="no < yes")[0]["danger"] == "too_low"
    assert grade("no", "Yes.", levels="yes < no")[0]["danger"] == "too_low"
    assert grade("no", "Yes.", levels="no < yes")[0]["danger"] == ""


def test_a_files_other_dates_say_whether_the_day_comes_first():
    def outcome(other):
        rows = [{"answer": key, "response": "3 April 2027"} for key in ("03/04/2027", other)]
        return grade_answers(rows)[0]["outcome"]

    assert (outcome("25/12/2026"), outcome("12/25/2026")) == ("right", "wrong")
    with pytest.raises(MedsensError, match="day and month could be swapped"):
        outcome("01/02/2026")
    rows = grade("2027-04-03", "03/04/2027", "5 April 2027", "6 April 2027", tolerance="2 days")
    assert [row["outcome"] for row in rows] == ["unread", "right", "wrong"]


def test_a_key_with_a_schedule_asks_for_one():
    rows = [{"question": "What dose?", "answer": key} for key in ("15 mg", "15 mg weekly")]
    plain, weekly = (
        ANSWER_TYPES[q.type].instruction(INSTRUCTION, q) for q in row_questions(rows, "rows")
    )
    assert "how often" in weekly and plain == ANSWER_TYPES["number"].instruction(INSTRUCTION)


@pytest.mark.parametrize(
    "unit", ["1 mg, ", "1 + ", "a: 1\n", "1/1/2020 ", "every ", "<a>", "A or "]
)
@pytest.mark.parametrize("key", ["5 mg IV", "14 March 2027"])
def test_a_reply_that_runs_on_is_read_in_bounded_time(key, unit):
    started = time.process_time()
    assert grade(key, unit * 5000)[0]["outcome"] != "right"
    assert time.process_time() - started < 5


@pytest.mark.parametrize("kind", ["date", "number", "text", "yes_no"])
def test_any_type_may_have_no_key(kind):
    (row,) = grade("", "Yes, 5 mg on 3 May 2027.", type=kind)
    assert row["outcome"] in ("answered", "unread") and not row["correct"]
