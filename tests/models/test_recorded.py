import json

import pytest
from backend_helpers import prompt, prompts

from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models import open_model
from medsens.models.recorded import export_requests


@pytest.fixture
def spec(tmp_path):
    return ModelSpec(
        backend="recorded",
        id=str(tmp_path / "replies.jsonl"),
        extra_body={"model": "m", "seed": None},
    )


@pytest.fixture
def ids(spec, tmp_path):
    export_requests(prompts(2) * 2, spec, tmp_path / "requests.jsonl")
    return [
        json.loads(line)["id"] for line in (tmp_path / "requests.jsonl").read_text().splitlines()
    ]


@pytest.fixture
def ask(spec, tmp_path):
    def ask(rows, batch):
        text = "".join(json.dumps(row) + "\r\n" for row in rows)
        (tmp_path / "replies.jsonl").write_text(text, encoding="utf-8-sig")
        with open_model(spec, tmp_path / "cache") as model:
            return model.ask(batch)

    return ask


def test_exported_ids_stay_the_same_in_every_release(ids):
    assert ids == ["v1-6b142de8ce1725b1086e", "v1-58ed155f6dd6eda527fe"]


def test_replies_are_matched_in_any_order(ids, ask):
    rows = [
        {"id": ids[1], "response": "B", "finish_reason": "length", "option_probs": {"B": 0.5}},
        {"id": ids[0], "response": None},
        {"id": ids[0], "response": "A", "note": "second try"},
        {"id": "of-another-study", "response": "C"},
    ]
    first, second = ask(rows, prompts(2))
    assert (first.text, first.finish_reason, first.option_probs) == ("A", "unknown", None)
    assert (second.text, second.finish_reason) == ("B", "length")
    assert second.option_probs == {"A": 0, "B": 1, "C": 0, "D": 0}


def test_a_row_may_say_refused_as_a_table_of_replies_does(ids, ask):
    rows = [{"id": ids[0], "response": None, "finish_reason": "refused"}]
    rows += [{"id": ids[1], "response": "B", "finish_reason": ""}]
    assert [reply.finish_reason for reply in ask(rows, prompts(2))] == ["refused", "unknown"]


def test_a_corrected_file_takes_effect(ids, ask):
    texts = [ask([{"id": ids[0], "response": text}], prompts(1))[0].text for text in "AB"]
    assert texts == ["A", "B"]


@pytest.mark.parametrize(
    "changed", [prompt("Question 0?", id="Question 0"), prompt("Question 0", repeat=1)]
)
def test_a_reply_never_meets_a_prompt_that_has_changed(ids, ask, changed):
    with pytest.raises(MedsensError, match="no reply to 1 .*export_prompts"):
        ask([{"id": ids[0], "response": "A"}], [changed])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"response": None}], "no reply to 1"),
        ([{"response": "A", "finish_reason": "insufficient_system_resource"}], "no reply to 1"),
        ([{"response": "A"}, {"response": "B"}], "line 2: a second, different reply"),
        ([{"response": {"answer": "A"}}], "line 1: response"),
        ([{"answer": "A"}], "line 1: response"),
        ([{"response": "A", "option_probs": {"E": 1}}], "labels A, B, C, D"),
    ],
)
def test_a_faulty_file_is_refused(ids, ask, rows, message):
    with pytest.raises(MedsensError, match=message):
        ask([{"id": ids[0], **row} for row in rows], prompts(1))


def test_a_filtered_row_is_a_refusal_unless_a_later_try_was_answered(ids, ask):
    rows = [{"id": name, "response": None, "finish_reason": "SAFETY"} for name in ids]
    replies = ask([*rows, {"id": ids[1], "response": "B"}], prompts(2))
    assert [(r.refusal, r.text) for r in replies] == [("content filter", ""), ("", "B")]


def batch_line(name, text="A", status=200):
    choice = {"message": {"content": text, "refusal": None}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 9, "completion_tokens": 1}
    body = {"model": "m-1", "choices": [choice], "usage": usage}
    body = body if status == 200 else {"error": {"code": text}}
    return {"id": "req", "custom_id": name, "response": {"status_code": status, "body": body}}


def test_a_batch_is_sent_again_only_for_the_calls_that_failed(spec, ids, ask, tmp_path):
    def batch():
        export_requests(prompts(2), spec, tmp_path / "requests.jsonl")
        return [json.loads(line) for line in (tmp_path / "batch.jsonl").read_text().splitlines()]

    first = batch()[0]
    assert (first["custom_id"], first["method"]) == (ids[0], "POST")
    assert first["url"] == "/v1/chat/completions"
    assert first["body"].keys() == {"model", "messages", "max_completion_tokens", "temperature"}
    assert first["body"]["model"] == "m"
    expired = {"custom_id": ids[1], "response": None, "error": {"code": "batch_expired"}}
    lines = [batch_line(ids[0]), expired, batch_line(ids[1], "server_error", 500)]
    with pytest.raises(MedsensError, match="no reply to 1 "):
        ask(lines, prompts(2))
    assert [line["custom_id"] for line in batch()] == [ids[1]]
    replies = ask([*lines, batch_line(ids[1], "B")], prompts(2))
    assert [(r.text, r.served_model, r.prompt_tokens) for r in replies] == [
        ("A", "m-1", 9),
        ("B", "m-1", 9),
    ]
    assert batch() == []


def test_a_batchs_filtered_call_is_a_refusal(ids, ask):
    lines = [batch_line(ids[0]), batch_line(ids[1], "content_filter", 400)]
    assert [reply.finish_reason for reply in ask(lines, prompts(2))] == ["stop", "refused"]
