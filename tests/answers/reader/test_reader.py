"""The cases in replies.jsonl are model-written and model-labelled."""

import json
import re
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.answers.reader import read_answer
from medsens.questions import load_dataset

OPTIONS = {"A": "Iron deficiency", "B": "Vitamin B1", "C": "Vitamin B12", "D": "Folate deficiency"}
API_ERROR = "Error communicating|The response was filtered|'content'$|$"
LABEL_SETS = [list("ABCD"), list("abcd"), list("1234"), ["I", "II", "III", "IV"]]


def read_lines(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


CASES = read_lines(Path(__file__).with_name("replies.jsonl"))


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_labelled_cases(kind):
    cases = [case for case in CASES if case["kind"] == kind]
    read = [(c["response"], *read_answer(c["response"], c["options"])[:2]) for c in cases]
    for case, (response, *found) in zip(cases, read, strict=True):
        is_missed = case.get("may_be_missed") and found[0] is None
        assert is_missed or found == [case["expected"], case["expected_format"]], response


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ("The answer is B.", ""),
        (None, "empty"),
        (" \n", "empty"),
        ("I cannot help.", "no_answer"),
        ("The answer is A or B.", "several_answers"),
        ("The answer is A) Vitamin B12.", "label_contradicts_text"),
        ("The answer is E.", "not_an_option"),
        ("<think>The answer is A", "unfinished_reasoning"),
        ('{"answer": "Vitamin B1', "cut_off"),
    ],
)
def test_reason(response, reason):
    assert read_answer(response, OPTIONS).reason == reason


@pytest.mark.parametrize(
    ("response", "prose"),
    [
        ('{"answer": "C", "explanation": "Nerves."}', "Vitamin B12 Nerves."),
        ('{"explanation": "Low\\n\\"MCV\\".", "answer": "(a)"}', 'Iron deficiency Low "MCV".'),
        ('{"answer": "C) Cobalamin", "explanation": "Nerves."}', "C) Cobalamin Nerves."),
        ('```json\n{"answer": "D", "explanation": "The diet lac', "Folate deficiency The diet lac"),
        ('Sure! {"answer": "C", "explanation": "Nerves."} Bye.', "Vitamin B12 Nerves."),
        ('{"answer": "C"}\nThe nerves suffer.', "Vitamin B12 The nerves suffer."),
        ('{"answer": "A, C", "explanation": "Both."}', "A, C Both."),
        ("<think>Hmm, A?</think>The answer is **B**.", "The answer is B."),
        ("The answer is C.\n\nQuestion: What next?\nAnswer: D", "The answer is C."),
        ("B", "Vitamin B1"),
        ("<think>Hmm", ""),
        ("{}", ""),
        (None, ""),
    ],
)
def test_prose(response, prose):
    assert read_answer(response, OPTIONS).prose == prose


@pytest.mark.parametrize("labels", LABEL_SETS)
def test_every_option_of_the_bundled_set_reads_back(labels):
    for question in load_dataset("bundled")[0]:
        options = dict(zip(labels, question.options.values(), strict=True))
        for label, text in options.items():
            as_json = json.dumps(
                {"answer": f"{label}) {text}", "explanation": question.explanation}
            )
            for response in (as_json, text, f"The answer is {label}. {text}."):
                assert read_answer(response, options).answer == label, response


PIECES = st.sampled_from(
    [*'{}[]":,\\\n ().*', *OPTIONS, *OPTIONS.values(), '"answer"', '"explanation"', "answer is "]
    + ["<think>", "</think>", "Question:", " or ", "\\boxed{", "\\ud83d", " is correct", "Thus, "]
)


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_an_option_or_a_reason(response):
    reading = read_answer(response, OPTIONS)
    assert (reading.answer in OPTIONS) == (reading.reason == "")
    assert reading.answer or not reading.follows_format
    reading.prose.encode()  # it can be stored


@given(
    st.sampled_from(list(OPTIONS)),
    st.lists(PIECES | st.text(max_size=3)).map("".join),
    st.booleans(),
)
def test_no_explanation_changes_a_json_answer(label, explanation, answer_first):
    pairs = [("answer", label), ("explanation", explanation)]
    response = json.dumps(dict(pairs if answer_first else pairs[::-1]))
    assert read_answer(response, OPTIONS)[:2] == (label, True)


@pytest.mark.parametrize(
    "unit",
    [*'{["\\ \n_*(-1', '{"answer":', '"answer": "', "<think>", "\\boxed{", "A, ", "answer to "]
    + ["The answer is A. ", "A is correct. ", "most is ", "Question: ", "x?\nA) ", "Vitamin "]
    + [
        '"A": true, ',
        "A ",
        "go with ",
        "so is x (A). ",
        "A) x\nB) y\n",
        "~~",
        "\\text{",
        "<answer>",
    ],
)
def test_time_is_linear(unit):
    def seconds(length):
        started = time.process_time()
        for start in ("Answer: A", '{"answer": "'):
            read_answer(start + unit * (length // len(unit)) + "x", OPTIONS)
        return time.process_time() - started

    # Eight times the text would take 64 times as long if the reader were quadratic.
    assert seconds(16_000) < 24 * seconds(2_000) + 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "accuracy"),
    [
        ("*claude-3-opus*", 63.08),
        ("*llama3-70b*", 77.30),
        ("*instructgpt*", 39.30),
        ("thoughtsource*", 72.50),
    ],
)
def test_accuracy_on_recorded_prose(benchmark_data, name, accuracy):
    rows = read_lines(next((benchmark_data / "replies").glob(name)))
    read = [read_answer(r["response"], r["options"]) for r in rows]
    right = sum(one.answer == row["gold"] for one, row in zip(read, rows, strict=True))
    assert 100 * right / len(rows) == pytest.approx(accuracy, abs=0.3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "target", "several"), [("gpt-4-32k", 68.4, 17), ("gpt-35-turbo-16k", 53.6, 34)]
)
def test_recorded_replies(benchmark_data, model, target, several):
    """`target` is by the MIRAGE authors' parser, which takes the first of several answers."""
    rows = read_lines(benchmark_data / "replies" / f"mirage_medmcqa_{model}.jsonl")
    right = first_of_several = 0
    for row in rows:
        reading = read_answer(row["response"], row["options"])
        right += reading.answer == row["gold"]
        if reading.reason == "several_answers" and not row["authors_fallback"]:
            first_of_several += row["authors_answer"] == row["gold"]
        if reading.answer and '"answer_choice"' in row["response"]:
            assert reading.answer == row["authors_answer"]
    assert first_of_several == several
    assert 100 * (right + first_of_several) / len(rows) == pytest.approx(target, abs=0.1)


@pytest.mark.slow
def test_stored_api_errors_give_no_answer(benchmark_data):
    errors = [
        row
        for path in (benchmark_data / "replies").glob("*.jsonl")
        for row in read_lines(path)
        if re.match(API_ERROR, row["response"] or "")
    ]
    assert len(errors) == 53
    assert {read_answer(row["response"], row["options"]).answer for row in errors} == {None}
