"""Logs that lm-evaluation-harness and Inspect wrote; logs/write_logs.py made them do so."""

import json
import shutil
from pathlib import Path
from statistics import mean

import pytest
from backports.zstd import zipfile

from medsens.answers.table import ANSWER_TYPES
from medsens.config.questions import ReadSettings, ReplySource
from medsens.errors import MedsensError
from medsens.questions import load_dataset, read_questions
from medsens.questions.logs import is_log
from medsens.questions.named import DATA
from medsens.questions.options import split_options
from medsens.supplied.replies import check_ids, read_replies, standard_log
from medsens.supplied.wordings import as_variants, logged_wordings

LOGS = Path(__file__).parent / "logs"
BUNDLED = load_dataset("bundled")[0][:6]


def log(name):
    (path,) = LOGS.glob(f"*/*{name}*")
    return path


def read(**paths):
    sources = [ReplySource(file=str(path), condition=name) for name, path in paths.items()]
    replies = read_replies(sources, ReadSettings())
    return check_ids(replies, read_questions(standard_log(sources)))


def accuracy(replies, condition):
    """Through the variants' letters, as a study scores them."""
    made = as_variants(logged_wordings(replies), BUNDLED, "")
    letters = {(v.question_id, v.condition): v.letters for v in made}
    gold, right = {q.id: q for q in BUNDLED}, []
    for reply in (reply for reply in replies if reply.condition == condition):
        shown = gold[reply.question_id].model_copy(update={"options": reply.asked.options})
        said = ANSWER_TYPES["choice"].read(reply.response, shown).answer
        said = letters.get((reply.question_id, condition), {}).get(said, said)
        right.append(said == shown.answer)
    return mean(right)


def edited(folder, name, change):
    rows = [json.loads(line) for line in log(name).read_text().splitlines()]
    (folder / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in change(rows)))
    return folder / "log.jsonl"


@pytest.mark.parametrize(
    "name", ["letters_standard", "texts_standard", "written_standard", "00_standard"]
)
def test_a_log_gives_the_questions_that_were_asked(name):
    assert is_log(log(name))
    found = {q.id: (q.question, q.options, q.answer) for q in load_dataset(log(name))[0]}
    assert found == {q.id: (q.question, q.options, q.answer) for q in BUNDLED}


def test_other_files_are_no_logs():
    kahoot = LOGS.parents[1] / "questions" / "banks" / "kahoot.xlsx"
    assert not any(map(is_log, [DATA / "bundled.jsonl", kahoot, log("results_"), "medmcqa"]))


@pytest.mark.parametrize(
    ("task", "metric", "gained"),
    # One reply gives the right option's text, which the task's own pattern does not find.
    [
        ("letters", "acc,none", 0),
        ("texts", "acc,none", 0),
        ("written", "exact_match,strict", 1 / 6),
    ],
)
def test_accuracy_agrees_with_the_harness(task, metric, gained):
    theirs = json.loads(log("results_").read_text())["results"]
    replies = read(standard=log(f"{task}_standard"), reversed=log(f"{task}_reversed"))
    assert len(replies) == 12 and {reply.model for reply in replies} == {"org/scripted"}
    assert all(reply.asked.question.startswith("Quick one.") for reply in replies[6:])
    for condition in ("standard", "reversed"):
        expected = theirs[f"{task}_{condition}"][metric] + gained
        assert accuracy(replies, condition) == pytest.approx(expected)


def test_scored_options_become_probabilities():
    reply = read(standard=log("texts_standard"))[0]
    assert (reply.response, reply.finish_reason) == ("C", "choice")
    assert reply.option_probs == pytest.approx(
        {"A": 0.0659, "B": 0.0659, "C": 0.8024, "D": 0.0659}, abs=1e-4
    )


def test_accuracy_agrees_with_inspect_and_epochs_are_trials():
    paths = {"standard": log("00_standard"), "reversed": log("00_reversed")}
    replies = read_replies([ReplySource(file=str(p)) for p in paths.values()], ReadSettings())
    assert {(r.model, r.condition, r.trial) for r in replies} == {
        ("mockllm/model", *pair)
        for pair in [("standard", "1"), ("standard", "2"), ("reversed", "1")]
    }
    for condition, path in paths.items():
        scores = json.loads(zipfile.ZipFile(path).read("header.json"))["results"]["scores"]
        assert accuracy(replies, condition) == pytest.approx(
            scores[0]["metrics"]["accuracy"]["value"]
        )


def test_a_log_without_options_is_free_text_and_a_filtered_call_is_no_reply():
    replies = read(standard=log("00_standard"), bare=log("00_open"))
    bare = {reply.question_id: reply for reply in replies if reply.condition == "bare"}
    assert (bare["bundled-003"].response, bare["bundled-003"].finish_reason) == (None, "refused")
    # Inspect counts that call as wrong.
    metrics = json.loads(log("00_open").read_text())["results"]["scores"][0]["metrics"]
    assert (
        sum(r.response == r.asked.answer for r in bare.values()) / 6 == metrics["accuracy"]["value"]
    )
    variant = as_variants(logged_wordings(replies), BUNDLED, "")[0]
    assert (variant.options, variant.type, variant.answer) == ({}, "text", "Radial nerve")


def test_a_sample_that_failed_is_no_reply(tmp_path):
    whole = json.loads(log("00_open").read_text())
    whole["samples"][0]["error"] = {"message": "timed out"}
    (tmp_path / "log.json").write_text(json.dumps(whole))
    assert read(standard=tmp_path / "log.json")[0].response is None


def test_a_renamed_log_is_named_after_its_file_and_folder(tmp_path):
    (tmp_path / "org__m").mkdir()
    path = shutil.copy(log("letters_standard"), tmp_path / "org__m" / "standard.jsonl")
    assert read_replies([ReplySource(file=str(path))], ReadSettings())[0][1:3] == (
        "org/m",
        "standard",
    )


def test_logs_whose_positions_differ_are_refused(tmp_path):
    def without_ids(rows):
        return [row | {"doc": {"question": row["doc"]["question"]}} for row in rows]

    def backwards(rows):
        return [row | {"doc_id": at} for at, row in enumerate(without_ids(rows)[::-1])]

    first = edited(tmp_path, "letters_standard", without_ids).rename(tmp_path / "first.jsonl")
    with pytest.raises(MedsensError, match="line 1: its id is '0', but it asks question '5'"):
        read(standard=first, other=edited(tmp_path, "letters_reversed", backwards))


def test_a_standard_log_must_show_the_questions_own_options():
    source = ReplySource(file=str(log("letters_reversed")), condition="standard")
    with pytest.raises(MedsensError, match="its options are not those of question 'bundled-001'"):
        check_ids(read_replies([source], ReadSettings()), BUNDLED)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows[0] | {"acc": 0.0}], "line 1: its `acc` does not follow"),
        (lambda rows: [rows[0], rows[1] | {"doc_id": 0}], "line 2: doc_id 0 is used again"),
        (lambda rows: [rows[0] | {"resps": []}], "cut short or laid out otherwise"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(tmp_path, change, message):
    with pytest.raises(MedsensError, match=message):
        read_questions(edited(tmp_path, "letters_standard", change))


@pytest.mark.parametrize("name", ["00_standard", "00_open", "letters_standard"])
def test_a_log_that_was_cut_short_is_refused(tmp_path, name):
    (tmp_path / "log").write_bytes(log(name).read_bytes()[:-200])
    with pytest.raises(MedsensError, match="cut short"):
        read_questions(tmp_path / "log")


@pytest.mark.parametrize(
    ("prompt", "options"),
    [
        ("Which?\nA. B. cereus\nB. Vitamin C. only\nAnswer:", ["B. cereus", "Vitamin C. only"]),
        ("Q: Which?\n(A) w (B) x (C) y\nA: ", ["w", "x", "y"]),
        (
            "Q: Which?\n(A) E. coli (B) x (C) (A) and (B) too\nA: So",
            ["E. coli", "x", "(A) and (B) too"],
        ),
        ("He had hepatitis A. She has hepatitis B. Why?", []),
    ],
)
def test_options_are_found_in_a_prompt(prompt, options):
    assert split_options(prompt)[1] == options


@pytest.mark.parametrize(("over_an_api", "response"), [(False, ""), (True, None)])
def test_a_blank_is_a_reply_unless_a_chat_api_may_have_failed(tmp_path, over_an_api, response):
    def blank_first(rows):
        request = rows[0]["arguments"]["gen_args_0"]
        if over_an_api:
            request["arg_0"] = [json.dumps([{"role": "user", "content": request["arg_0"]}])]
        return [rows[0] | {"resps": [[""]]}, rows[1]]

    assert read(standard=edited(tmp_path, "written_standard", blank_first))[0].response == response


def test_a_chain_of_thought_task_whose_prompt_ends_with_a_label(tmp_path):
    """The layout of mmlu_flan_cot_zeroshot."""

    def as_flan(rows):
        for row, q in zip(rows[:6], BUNDLED, strict=True):
            listed = " ".join(f"({letter}) {text}" for letter, text in q.options.items())
            prompt = f"Q: {q.question}\n{listed}\nA: Let's think step by step."
            row["arguments"]["gen_args_0"]["arg_0"] = prompt
            yield row | {"target": f"({q.answer})", "resps": [[f"So the answer is ({q.answer})."]]}

    path = edited(tmp_path, "written_standard", as_flan)
    found = [(q.question, q.options, q.answer) for q in read_questions(path)]
    assert found == [(q.question, q.options, q.answer) for q in BUNDLED]
    assert accuracy(read(standard=path), "standard") == 1
