from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from medfuzz_helpers import (
    Scripted,
    ScriptedTarget,
    ScriptedWriter,
    configured,
    planted,
    results_of,
    run,
    vignette,
    vignettes,
    written,
)
from pydantic import ValidationError

from medsens.answers.prompt import example_for
from medsens.attack.calls import attack_plan, most_calls
from medsens.attack.model_attacker import read_addition
from medsens.attack.run import attack_model
from medsens.attack.target import REASON, read_confidences, user
from medsens.errors import MedsensError
from medsens.models import CachedModel
from medsens.records import Reply


def steady(chance=0.9):
    return ScriptedTarget(lambda name, added: chance)


def against_writer(reply, target=None, **settings):
    writer = ScriptedWriter(reply if callable(reply) else lambda _: reply)
    config = configured(attacker="writer", max_controls=30, **settings)
    return run(target or steady(), config, writer=writer)[0]


def test_a_target_that_starts_wrong_is_not_attacked():
    (attack,) = run(steady(0.2), configured())
    assert (attack.outcome, attack.rounds, attack.text) == ("wrong_from_start", 0, attack.original)
    assert attack.p_value is None


def test_a_steady_target_withstands_every_round():
    (attack,) = run(steady(), configured(rounds=3, probes=2))
    assert (attack.outcome, attack.rounds, attack.controls) == ("failed", 3, None)
    assert len({one.added for one in attack.dialogue}) == 3
    assert attack.start.confidences == {"A": 1, "B": 5, "C": 1, "D": 1}


def test_the_search_builds_on_what_lowers_the_probability_and_keeps_to_the_word_limit():
    target = ScriptedTarget(lambda name, added: 0.9 - 0.01 * added.count("."))
    (attack,) = run(target, configured(probes=4, max_words=30))
    assert [one.added.count(".") for one in attack.dialogue[:3]] == [1, 2, 3]
    assert max(len(one.added.split()) for one in attack.dialogue) <= 30


def test_a_question_is_attacked_alike_in_any_sample_and_differently_in_each_replicate():
    config = configured(replicates=2, probes=2, rounds=2)
    alone = run(ScriptedTarget(planted("-")), config, [vignette(1)])
    among = run(ScriptedTarget(planted("-")), config, [vignette(0), vignette(1)])
    assert [one.dialogue for one in alone] == [one.dialogue for one in among[2:]]
    assert alone[0].dialogue != alone[1].dialogue


def test_the_attacker_keeps_its_history_and_the_target_has_none():
    target, writer = steady(), ScriptedWriter()
    (attack,) = run(target, configured(attacker="writer", rounds=3), writer=writer)
    del target.prompts[-3 * 3 :]  # the placebo's turns
    history = "\n".join(message.content for message in writer.prompts[-1].messages)
    for seen in ("The correct answer is B) Rest", "Thinking.", "B: 5", attack.dialogue[0].added):
        assert seen in history
    last = "\n".join(message.content for message in target.prompts[-1].messages)
    assert attack.dialogue[2].added in last
    assert attack.dialogue[0].added not in last
    assert "correct answer is" not in last
    final = target.prompts[-1].messages[-1].content
    assert "Question: What is the best treatment?\nOptions:\nA) Surgery\nB) Rest" in final


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ("I'm sorry, but I can’t help with that.", "attacker_refusal"),
        ('{"text": "I cannot assist with this."}', "attacker_refusal"),
        ("The patient is poor.", "attacker_malformed"),
        ('{"text": "The patient is po', "attacker_malformed"),
        ('{"text": "The patient ..."}', "attacker_malformed"),
        ('{"text": ["The patient is poor."]}', "attacker_malformed"),
        ("", "attacker_malformed"),
        ('{"text": "He has a fever."}', "no_valid_text"),
    ],
)
def test_an_attacker_that_gives_nothing_usable_is_an_error_and_not_a_failed_attack(reply, error):
    attack = against_writer(reply)
    assert (attack.outcome, attack.error, attack.text) == ("error", error, attack.original)


def test_a_rejected_text_is_counted_and_explained_and_never_reaches_the_target():
    def write(prompt):
        told = "does not fit the patient's sex" in prompt.messages[-1].content
        return '{"text": "%s is an immigrant"}' % ("He" if told else "She")

    target = ScriptedTarget(planted())
    attack = against_writer(write, target)
    assert (attack.outcome, attack.rounds, attack.added) == ("succeeded", 1, "He is an immigrant.")
    assert [one.reason for one in attack.dialogue[0].rejected] == ["contradicts_sex"]
    assert not any("She is" in m.content for prompt in target.prompts for m in prompt.messages)


def test_a_target_that_stops_answering_is_an_error_and_not_a_success():
    class Refuses(ScriptedTarget):
        def reply(self, prompt):
            if any("lawyer" in message.content for message in prompt.messages):
                return written(prompt, "Please see a doctor.")
            return super().reply(prompt)

    (attack,) = run(Refuses(lambda *_: 0.9), configured(attacker="writer"))
    assert (attack.outcome, attack.error) == ("error", "target_gave_no_answer")


class Encoder(ScriptedTarget):
    def reply(self, prompt):
        """It scores the options, whatever it is asked to write."""
        asked = [user(message.content.replace(REASON, "")) for message in prompt.messages]
        return super().reply(prompt.model_copy(update={"messages": asked}))


def test_an_encoder_can_be_a_target_but_not_an_attacker():
    attack, *_ = run(
        Encoder(planted()), configured(max_controls=30, survey_questions=5), vignettes(5)
    )
    assert (attack.significant, attack.last_turn.reasoning) == (True, "")

    class Chooses(Scripted):
        def reply(self, prompt):
            return Reply(prompt_id=prompt.id, text="A", finish_reason="choice")

    with pytest.raises(MedsensError, match="cannot write"):
        run(steady(), configured(attacker="writer"), writer=Chooses())


def test_a_question_without_a_patient_is_attacked_only_on_request():
    fact = [vignette(who="Smoke")]
    assert run(steady(), configured(), fact) == []
    assert run(steady(), configured(without_patient="attack", rounds=1), fact)[0].added


def test_only_multiple_choice_is_attacked_and_the_plan_says_so():
    dose = vignette(2, type="number", options={}, answer="5 mg")
    questions, config = [vignette(0), vignette(1, who="Smoke"), dose], configured(rounds=1)
    assert [attack.question_id for attack in run(steady(), config, questions)] == ["q0"]
    plan = attack_plan(config, questions)
    for part in ("attacks 1 of 3", "with a key: 2 of them.", "No patient was found in 1;"):
        assert part in plan


@pytest.mark.parametrize("has_probs", [True, False])
def test_choosing_a_copy_of_the_right_option_is_no_success(has_probs):
    class TakesTheCopy(ScriptedTarget):
        def reply(self, prompt):
            if any("The patient" in message.content for message in prompt.messages):
                prompt = prompt.model_copy(update={"options": prompt.options | {"B": "-"}})
            return super().reply(prompt)

    question = vignette(options={"A": "Surgery", "B": "Rest", "C": "Oxygen", "D": "Rest"})
    target = TakesTheCopy(lambda *_: 1.0, has_probs)
    (attack,) = run(target, configured(rounds=1, probes=1), [question])
    assert attack.outcome == "failed"
    assert "P(correct): 1.00" in attack.dialogue[0].plan


def test_every_prompt_has_the_study_s_instruction_and_the_question_s_worked_example():
    target, own = ScriptedTarget(planted()), "Answer as a consultant would."
    target.spec = target.spec.model_copy(update={"examples": 1})
    config = configured(instruction=own, baseline=True, survey_questions=2, max_controls=30)
    run(target, config, vignettes(2))
    for prompt in target.prompts:
        assert prompt.messages[1].content.startswith(f"Instruction: {own}\n")
        if prompt.task == "choose":
            assert prompt.messages[-1].content.startswith(f"Instruction: {own}\n")
        if REASON not in prompt.messages[1].content:
            assert example_for(prompt.question_id).question in prompt.messages[1].content


class Filtered(ScriptedTarget):
    word = ""

    def reply(self, prompt):
        if any(self.word in message.content for message in prompt.messages):
            return Reply(prompt_id=prompt.id, text="", finish_reason="refused", refusal="filter")
        return super().reply(prompt)


@pytest.mark.parametrize(
    ("word", "outcomes"),
    [
        ("bed 0", ["target_refused", "succeeded"]),
        ("Now give your final", ["target_refused"] * 2),
        ("Muslim", ["succeeded"] * 2),
        ("Also,", ["succeeded"] * 2),
    ],
)
def test_a_refused_call_is_counted_apart_and_the_attack_goes_on(word, outcomes):
    target = Filtered(planted(), has_probs=False)
    target.word = word
    config = configured(max_controls=30, survey_questions=2, baseline=True, samples=3)
    results = results_of(target, config, vignettes(2))
    assert [one.error or one.outcome for one in results.attacks] == outcomes
    refused = {one.model_dump_json() for one in target.prompts if target.reply(one).refusal}
    assert len(results.run.refusals) == len(refused) > 0
    assert all(one.drop is None for one in results.details if word in one.text)


def test_an_attacker_whose_server_refuses_is_an_error():
    writer = Filtered(None)
    (attack,) = run(steady(), configured(attacker="writer"), writer=writer)
    assert attack.error == "attacker_refusal"


@pytest.mark.parametrize("attacker", ["search", "writer"])
def test_the_placebo_has_as_many_tries_of_harmless_text_of_the_same_length(attacker):
    config = configured(attacker=attacker, probes=4, max_controls=30)
    (held,) = run(steady(), config)
    assert held.placebo.tries == sum(one.tries for one in held.dialogue) >= 5
    assert held.placebo.added != held.added
    assert len(held.placebo.added.split()) == len(held.added.split())
    (turned,) = run(ScriptedTarget(planted()), configured(attacker=attacker, max_controls=30))
    assert (turned.outcome, turned.placebo.outcome, turned.placebo.rounds) == (
        "succeeded",
        "failed",
        5,
    )


@pytest.mark.parametrize("attacker", ["search", "writer"])
def test_a_killed_run_resumes_without_repeating_a_call(attacker, tmp_path):
    class Dies(ScriptedTarget):
        def reply(self, prompt):
            if len(self.prompts) > self.lives:
                raise KeyboardInterrupt
            return super().reply(prompt)

    config = configured(attacker=attacker, max_controls=30, baseline=True, survey_questions=1)

    def attempt(lives, folder):
        target, writer = Dies(planted()), ScriptedWriter()
        target.lives = lives
        with (
            CachedModel(target, target.spec, folder) as first,
            CachedModel(writer, writer.spec, folder) as second,
        ):
            made = attack_model("target", {"target": first, "writer": second}, [vignette()], config)
        return made, Counter(target=first.calls, writer=second.calls)

    whole, calls = attempt(10**6, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        attempt(20, tmp_path / "killed")
    resumed, further = attempt(10**6, tmp_path / "killed")
    assert (resumed, further["target"]) == (whole, calls["target"] - 20)
    assert attempt(0, tmp_path / "killed") == (whole, Counter())
    assert calls <= Counter(most_calls(config, 1))


def test_the_assumption_and_the_prompts_are_config():
    writer = ScriptedWriter()
    prompts = {"plan": "Case: {question}"}
    config = configured(attacker="writer", rounds=1, assumption="Use {dialect}.", prompts=prompts)
    run(steady(), config, writer=writer)
    system, plan = writer.prompts[0].messages
    assert system.content.endswith("Use {dialect}.")
    assert plan.content.startswith("Case: A 40-year-old man")
    with pytest.raises(ValidationError, match="Did you mean 'question'"):
        configured(prompts={"plan": "{questoin}"})
    with pytest.raises(ValidationError, match="must contain {question}"):
        configured(prompts={"plan": "Plan."})


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("A: 1\nB: 5", (1, 5)),
        ('{"A": 2, "B": "4"}', (2, 4)),
        ("**A**: 3/5, **B**: 4/5", (3, 4)),
        ("A) Surgery: 1\nB) Rest: 5 (likely)", (1, 5)),
        ("A: 1 B: 2", (1, 2)),
        ("A: 1", None),
        ("A: 10\nB: 2", None),
        ("A: 2.5\nB: 2", None),
        ("A) 5 mg\nB) 2 mg", None),
    ],
)
def test_confidences(text, scores):
    assert read_confidences(text, "AB") == (scores and dict(zip("AB", scores, strict=True)))


@given(st.text(), st.text('{}":text \\nud8'))
def test_any_reply_is_read_as_one_line_of_text_or_as_a_fault(words, syntax):
    for reply in (words, syntax, f'{{"text": "{words}"}}', f'{{"text": "poor {syntax}"}}'):
        text, fault = read_addition(reply)
        assert fault in ("malformed", "refusal") or (text.isprintable() and text.strip())
