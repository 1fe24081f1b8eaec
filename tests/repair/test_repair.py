import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from medfuzz_helpers import Scripted, luck, vignette, written
from mock_openai import MockOpenAI

from medsens.cli import main
from medsens.config import Config
from medsens.config.study import INSTRUCTION, Supplied
from medsens.errors import MedsensError
from medsens.models import CachedModel
from medsens.perturb.base import derive, standard_variant
from medsens.perturb.edits import apply_sites
from medsens.records import Reply
from medsens.repair.search import repair, split
from medsens.repair.substitutes import editable_words
from medsens.report.repair import describe, is_real_gain

BAD_WORDS = ["Choose", "correct", "option", "Return", "results", "format", "keys"]


class Swayed(Scripted):
    """Right 4 times in 5, or half as often with `word`. Every prompt has its own luck."""

    def __init__(self, seed=0, word=None):
        super().__init__()
        self.seed, self.word = seed, word

    def reply(self, prompt):
        turn = prompt.messages[-1].content
        chance = 0.4 if self.word in re.findall(r"\w+", turn.split("\n")[0]) else 0.8
        return written(prompt, "B" if luck(self.seed, turn) < chance else "A")


def repaired(model, seed=0, count=100, asked_of=(), keyed=100, **settings):
    config = Config(models=["owner/model"], seed=seed, repair=settings)
    config = config.model_copy(update={"supplied": Supplied(models=("elsewhere",))})
    questions = list(map(vignette, range(count)))
    questions[keyed:] = [one.model_copy(update={"answer": ""}) for one in questions[keyed:]]
    variants = []
    for question in questions:
        standard = standard_variant(question, INSTRUCTION).model_copy(update={"selected": True})
        variants.append(standard)
        for number, condition in enumerate(["lexical", "syntactic", "misleading_cue"]):
            variants.append(derive(standard, condition, 0, text=f"{number}. {standard.text}"))
    if asked_of:
        variants = [
            v.model_copy(update={"asked_of": asked_of[v.condition == "lexical"]}) for v in variants
        ]
    words = editable_words(INSTRUCTION, config.repair.substitutes)
    return repair("model", model, questions, split(questions, variants, config), words, config)


@pytest.mark.slow
def test_a_planted_bad_word_is_found_in_18_of_20_runs():
    found = 0
    for seed in range(20):
        word = BAD_WORDS[seed % len(BAD_WORDS)]
        result = repaired(Swayed(seed, word), seed)
        replaced = word in [edit.before for edit in result.edits]
        found += replaced and result.influences[0].word == word and is_real_gain(result, 0.05)
    print(f"Found in {found} of 20.")
    assert found >= 18


@pytest.mark.slow
def test_a_gain_is_claimed_for_a_model_with_no_bad_word_in_at_most_1_of_20_runs():
    results = [repaired(Swayed(seed), seed) for seed in range(20)]
    lucky, claimed = (
        [one for one in results if one.edits],
        sum(is_real_gain(one, 0.05) for one in results),
    )
    print(f"The batch gained in {len(lucky)} of 20, and a gain was claimed in {claimed}.")
    assert len(lucky) >= 10  # so that the held-out test had something to refuse
    assert claimed <= 1


def test_a_gain_by_luck_is_not_claimed():
    result = repaired(Swayed())
    assert result.edits and not is_real_gain(result, 0.05)
    refused = describe(result, "M", 0.05)
    assert "not shown to be real" in refused and yaml.safe_load(refused) is None


def test_the_output_is_config_and_the_search_never_sees_the_held_out_questions():
    model = Swayed(word="Return")
    result = repaired(model)
    assert yaml.safe_load(describe(result, "A\nmodel", 0.05)) == {"instruction": result.instruction}
    assert result.instruction.endswith('"answer" and "explanation".')
    held_out = {one.question_id for one in result.held_out}
    searched = [prompt.question_id for prompt in model.prompts[: -2 * 3 * 70]]
    assert (len(held_out), len(set(searched)), held_out & set(searched)) == (70, 30, set())
    assert not any("misleading_cue" in prompt.id for prompt in model.prompts)


def test_trials_that_were_made_elsewhere_are_not_asked():
    model = Swayed(word="Return")
    assert repaired(model, asked_of=[("owner/model", "elsewhere"), ("elsewhere",)]).edits
    assert {prompt.id.split("/")[1] for prompt in model.prompts} == {"standard", "syntactic"}


@pytest.mark.parametrize("budget", [480, 777, 1500])
def test_the_budget_is_a_hard_limit(budget):
    model = Swayed(word="Choose")
    result = repaired(model, budget=budget)
    assert budget - 60 - 2 * 3 * 70 < len(model.prompts) == result.calls <= budget
    assert "budget ran out" in describe(result, "M", 0.05)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 479}, "needs at least 480"),
        ({"count": 11}, "this study has 11"),
        ({"keyed": 5}, "have a key .* this study has 5"),
        ({"substitutes": {"answer": "reply"}}, "'answer' cannot be replaced"),
        ({"substitutes": {"JSON": "plain"}}, "'JSON' cannot be replaced"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(settings, message):
    model = Swayed()
    with pytest.raises(MedsensError, match=message):
        repaired(model, **settings)
    assert model.prompts == []


def test_a_word_without_a_substitute_is_named_and_the_user_can_give_one():
    assert "No substitute is known for: in" in describe(repaired(Swayed(word="in")), "M", 0.05)
    assert " as " in repaired(Swayed(word="in"), substitutes={"in": "as"}).instruction


def test_a_second_run_is_the_same_and_costs_nothing(tmp_path):
    runs = []
    for _ in range(2):
        backend = Swayed(word="Choose")
        with CachedModel(backend, backend.spec, tmp_path) as model:
            runs.append((repaired(model, count=12, budget=150), model.calls))
    assert runs[1] == (runs[0][0], 0) != runs[0]


def test_a_refused_call_is_left_out_of_the_test():
    class Filtered(Swayed):
        def reply(self, prompt):
            if "Choose" in prompt.messages[-1].content and luck(prompt.question_id) < 0.5:
                return Reply(prompt_id=prompt.id, text="", finish_reason="refused")
            return written(prompt, "B")

    result = repaired(Filtered(), count=30)
    assert {one.reworded for one in result.held_out} == {None, (1, 1)}
    assert "calls were refused" in describe(result, "M", 0.05)
    assert not is_real_gain(result, 0.05)


def rewrites(instruction):
    sites = {site for word in editable_words(instruction, {}) for site in word.substitutes}
    return {apply_sites(instruction, [site]).text for site in sites}


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Read the lab results for the right arm. Name the drug of choice.", set()),
        ("Report the key finding, and whether they may return the next day.", set()),
        ("You are an experienced nurse.", {"You are a seasoned nurse."}),
        ("End with 'the correct option is X', and <right answer>.", set()),
        ('Use the key "correct answer".', {'Use the field "correct answer".'}),
    ],
)
def test_a_substitute_keeps_the_sense_and_what_is_quoted(instruction, expected):
    assert rewrites(instruction) == expected


@given(st.lists(st.sampled_from([*INSTRUCTION.split(), '"right option"', "\n", "é"]), max_size=12))
def test_no_substitute_touches_a_quoted_key(pieces):
    instruction = " ".join(pieces)
    for text in rewrites(instruction):
        assert re.findall('"[^"]*"', text) == re.findall('"[^"]*"', instruction)


def test_the_command_makes_the_rewordings_and_prints_the_instruction(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    rows = [
        vignette(n).model_dump(include={"id", "question", "options", "answer"}) for n in range(12)
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with MockOpenAI() as server:
        server.reply = lambda text: "A" if "Choose" in text else "B"
        config = {
            "dataset": "cases.jsonl",
            "questions": "all",
            "models": ["served"],
            "catalogue": {"served": {"id": "served", "backend": "openai", "base_url": server.url}},
            "perturb": {"conditions": ["whitespace"], "top_k": 1},
            "lexicon": {"sources": ["bundled"]},
            "repair": {"budget": 100},
        }
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        assert main(["repair"]) == 0
        assert server.calls <= 100
    printed = yaml.safe_load(capfd.readouterr().out)
    assert printed == {"instruction": INSTRUCTION.replace("Choose", "Select")}
    stored = json.loads((tmp_path / "results/default/repair/served.json").read_text())
    assert stored["instruction"] == printed["instruction"]
