"""Replies that were made elsewhere, as tables."""

import json
from pathlib import Path

import openpyxl
import pandas
import pytest

from medsens.config.questions import ReadSettings, ReplySource
from medsens.errors import MedsensError
from medsens.questions import read_questions
from medsens.records import Question
from medsens.supplied.replies import check_ids, read_replies

HEAD = "question_id,model,condition,response\n"
FRAME = pandas.DataFrame(
    [[12, "m", "standard", 1, "NA"], [12, "m", "lay", 1, 'B,\n"surely"'], [7, "m", "lay", 2, None]],
    columns=["question_id", "model", "condition", "trial", "response"],
)
EXPECTED = [
    ("12", "m", "standard", "1", "NA"),
    ("12", "m", "lay", "1", 'B,\n"surely"'),
    ("7", "m", "lay", "2", None),
]


def read(path, text=None, **source):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    return read_replies([ReplySource(file=str(path), **source)], ReadSettings())


def questions(*ids):
    return [Question(id=name, question="Why?", options={}, answer="x") for name in ids]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "replies.xlsx"  # the content decides the format


@pytest.mark.parametrize(
    "save",
    [
        lambda path: FRAME.to_csv(path),
        lambda path: FRAME.rename(columns=str.title).to_csv(path, sep=";", encoding="utf-16"),
        lambda path: FRAME.astype({"trial": float}).to_json(path, orient="records", lines=True),
        lambda path: FRAME.to_json(path, orient="columns"),
        lambda path: FRAME.to_parquet(path),
        lambda path: FRAME.to_excel(path, startrow=2, index=False),
    ],
)
def test_every_format_gives_the_same_replies(path, save):
    save(path)
    assert [reply[:5] for reply in read(path)] == EXPECTED


def test_one_workbook_holds_the_questions_and_a_sheet_for_each_model(path):
    book = openpyxl.Workbook()
    book.active.append(["id", "question", "A", "B", "answer"])
    book.active.append([1, "Which?", "w", "x", "B"])
    for model in ("m", "n"):
        book.create_sheet(model).append(HEAD.strip().split(","))
        book[model].append([1, model, "Standard", "B"])
    book.create_sheet("Wordings").append(["question_id", "condition", "text", "answer"])
    book.save(path)
    replies = check_ids(read(path), read_questions(path))
    assert [reply[:3] for reply in replies] == [("1", "m", "standard"), ("1", "n", "standard")]
    assert replies[1].where.endswith("sheet 'n', row 2")


def test_the_config_may_name_the_model_and_the_condition(path):
    (reply,) = read(path, "id,reply\n1,B\n", model="m", condition="standard")
    assert reply[:5] == ("1", "m", "standard", "0", "B")


@pytest.mark.parametrize(
    ("response", "finish", "expected"),
    [
        (" ", None, (None, "unknown")),
        (None, None, (None, "unknown")),
        ("", "stop", ("", "stop")),
        ("The ans", "MAX_TOKENS", ("The ans", "length")),
        ("Blocked.", "content_filter", (None, "refused")),
        ("HTTP 500", "error", (None, "unknown")),
        ({"answer": "B"}, None, ('{"answer": "B"}', "unknown")),
        (0, None, ("0", "unknown")),
        ("B \ud83d", None, ("B \ufffd", "unknown")),
    ],
)
def test_a_failed_call_is_told_from_a_reply(path, response, finish, expected):
    row = {"question_id": 1, "model": "m", "condition": "standard", "response": "A"}
    rows = [row, row | {"question_id": 2, "response": response, "finish_reason": finish}]
    reply = read(path, json.dumps(rows))[1]
    assert (reply.response, reply.finish_reason) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD, "has no rows"),
        ("question_id,model,response\n1,m,A\n", "no column for the condition; it has: question_id"),
        (HEAD + "1,m,standard,A\n1,M,Standard. ,B\n", "row 3: it repeats .*row 2.*`trial`"),
        (HEAD + "1,m,standard,A\n1.0,m,standard,B\n", "row 3: it repeats .*row 2"),
        (HEAD + "1,m,standard,A\n1,n,lay,B\n", "row 3: the model 'n' has no reply in.*has: lay"),
        (HEAD + "1,m,standard,\n", "row 2: the model 'm' has no reply.*blanks alone"),
        (HEAD + "1,m,standard,A\n1,,lay,B\n", "row 3: it has no model"),
        (HEAD + "1,m,standard,A\ncase8,m,lay,B\n", "row 3: no question has the id 'case8'.*case7"),
        (HEAD + '1,m,standard,"A\n1,m,lay,5"\n', "row 2: its response holds whole rows"),
        (HEAD + "1,m,standard,Well, A\n", "row 2: it has 5 cells"),
    ],
)
def test_a_fault_names_its_row(path, text, message):
    with pytest.raises(MedsensError, match=message) as refusal:
        check_ids(read(path, text), questions("1", "case7"))
    assert str(refusal.value).startswith(str(path))


def test_ids_that_a_spreadsheet_changed_still_match(path):
    typed = ["12.0", "7", "CASE_1", "1.2E+3", "1.1"]
    replies = read(path, HEAD + "".join(f"{name},m,standard,A\n" for name in typed))
    ids = ["12", "007", "case_1", "1200", "1.10"]
    assert [reply.question_id for reply in check_ids(replies, questions(*ids))] == ids
    with pytest.raises(MedsensError, match="no question has the id '7'"):
        check_ids(replies, questions(*ids, "07"))


@pytest.mark.slow
def test_craftmd(benchmark_data):
    folder = benchmark_data / "craftmd"
    replies = read(folder / "replies_choice.csv")
    assert len(check_ids(replies, read_questions(folder / "questions.csv"))) == 80_000
    frame = pandas.read_csv(folder / "replies_choice.csv", keep_default_na=False)
    assert [r.response or "" for r in replies] == list(frame.response.str.strip())


def test_what_programs_write_for_no_value_is_not_a_wrong_answer(path, capsys):
    rows = ["1,m,standard,NA,", "2,m,standard,NA,", "3,m,standard,NA,stop", "4,m,standard,#N/A,"]
    asked = questions("1", "2", "3", "4")
    asked[1] = asked[1].model_copy(update={"options": {"A": "ACh", "B": "NA"}, "answer": "A"})
    replies = read(path, "\n".join([f"{HEAD.strip()},finish_reason", *rows]))
    assert [reply.response for reply in check_ids(replies, asked)] == [None, "NA", "NA", None]
    assert "#N/A is read as a call that is missing" in capsys.readouterr().err


def test_a_reply_that_a_spreadsheet_took_for_a_formula_is_refused(path):
    with pytest.raises(MedsensError, match="row 2: the response is #NAME.*as Text"):
        read(path, f"{HEAD}1,m,standard,#NAME?\n")


BATCH = (Path(__file__).parents[1] / "questions" / "banks" / "batch_output.jsonl").read_text()


def test_a_batch_file_with_a_failed_call_and_its_second_try(path):
    model = "ward-model-2026-10-01"
    assert [reply[:5] for reply in read(path, BATCH)] == [
        ("q1", model, "standard", "0", "B"),
        ("q2", model, "standard", "0", None),
    ]
    again = BATCH.splitlines()[0].replace('"q1"', '"q2"')
    assert [r[:5] for r in read(path, BATCH + again, model="m")][1:] == [
        ("q2", "m", "standard", "0", "B")
    ]


def test_a_batch_of_another_endpoint_is_not_taken_for_failed_calls(path):
    with pytest.raises(MedsensError, match="holds no chat completion"):
        read(path, BATCH.replace('"choices"', '"output"'))


@pytest.mark.parametrize(
    ("labels", "numbers"),
    [("1 2 3", [0, 2]), ("0 1 2", [0, 2]), ("2 3 4", [1, 3]), ("a b c", [0, 2])],
)
def test_a_missing_trial_moves_no_other(path, labels, numbers):
    first, second, third = labels.split()
    rows = [f"2,m,lay,A,{third}", f"2,m,lay,,{first}", f"1,m,lay,A,{second}", "1,m,standard,A,1"]
    replies = read(path, "\n".join([f"{HEAD.strip()},trial", *rows]))
    assert [reply.number for reply in replies[1::-1]] == numbers


def test_labels_that_each_call_has_to_itself_give_only_an_order(path):
    rows = [f"{n // 2},m,standard,A,run-{n:02}" for n in range(24)]
    replies = read(path, "\n".join([f"{HEAD.strip()},trial", *rows]))
    assert [reply.number for reply in replies] == [0, 1] * 12
