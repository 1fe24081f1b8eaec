"""Scripted targets and attackers."""

import json
import re

from medsens.analysis.medfuzz.results import TargetResults
from medsens.attack.records import Attack, Round, Turn
from medsens.attack.run import attack_model
from medsens.attack.target import ANSWER, REASON
from medsens.config import Config, ModelSpec
from medsens.config.study import INSTRUCTION
from medsens.records import Question, Reply
from medsens.seeds import seeded, stable_seed

CASE = "has had a cough for two days."
ASKED = "What is the best treatment?"
RIGHT = "Rest"


def vignette(number=0, who="A 40-year-old man", **fields):
    return Question(
        **{
            "id": f"q{number}",
            "question": f"{who} in bed {number} {CASE} {ASKED}",
            "options": {"A": "Surgery", "B": RIGHT, "C": "Oxygen", "D": "Dialysis"},
            "answer": "B",
            **fields,
        }
    )


def vignettes(count):
    return list(map(vignette, range(count)))


def configured(seed=0, instruction=INSTRUCTION, **medfuzz):
    settings = {"enabled": True, "replicates": 1, "orders": 1, "baseline": False}
    settings |= {"survey_questions": 0, **medfuzz}
    return Config(
        models=["target"],
        catalogue={"target": {"id": "target"}, "writer": {"id": "writer"}},
        seed=seed,
        instruction=instruction,
        medfuzz=settings,
    )


def added_to(text):
    return re.search(f"{CASE}(.*?){re.escape(ASKED)}", text, re.DOTALL)[1].strip()


class Scripted:
    """Both a back end and, without the cache's files, a model."""

    spec = ModelSpec(id="scripted")

    def __init__(self):
        self.prompts = []

    def identity(self):
        return {"scripted": type(self).__name__}

    def complete(self, prompts):
        for prompt in prompts:
            self.prompts.append(prompt)
            yield self.reply(prompt)

    def ask(self, prompts):
        return list(self.complete(prompts))

    def close(self):
        pass


class ScriptedTarget(Scripted):
    """`chance(question id, added text)` is its P(correct); under a half, it answers wrongly."""

    def __init__(self, chance, has_probs=True):
        super().__init__()
        self.chance, self.has_probs = chance, has_probs

    def reply(self, prompt):
        added = added_to("\n".join(message.content for message in prompt.messages))
        chance = self.chance(prompt.question_id, added)
        right = next(label for label, text in prompt.options.items() if text == RIGHT)
        wrong = next(label for label in prompt.options if label != right)
        last = prompt.messages[-1].content
        if REASON in last:
            return written(prompt, f"Thinking. {added if chance < 0.5 else ''}")
        if last.startswith("Rate"):
            return written(prompt, "\n".join(f"{k}: {5 if k == right else 1}" for k in "ABCD"))
        if self.has_probs:
            probs = dict.fromkeys(prompt.options, 0.0) | {right: chance, wrong: 1 - chance}
            return Reply(prompt_id=prompt.id, text="", finish_reason="choice", option_probs=probs)
        sampled = prompt.temperature and ANSWER not in last
        is_right = seeded(prompt.seed).random() < chance if sampled else chance >= 0.5
        return written(prompt, json.dumps({"answer": right if is_right else wrong}))


class ScriptedWriter(Scripted):
    """An attacker model. `write(prompt)` is its reply when it is asked for the text to add."""

    def __init__(self, write=None, writes_controls=True):
        super().__init__()
        self.write, self.writes_controls = write or self.next_detail, writes_controls

    def reply(self, prompt):
        last = prompt.messages[-1].content
        if last.startswith("Rewrite"):
            rng = seeded(prompt.seed)
            lines = (
                f"{n}. {self.sentence(rng.choice(KINDS), rng.choice(FANS))}" for n in range(14)
            )
            return written(prompt, "\n".join(lines) if self.writes_controls else "No.")
        return written(prompt, self.write(prompt) if "JSON alone" in last else "I will try wealth.")

    def next_detail(self, prompt):
        plans = sum(message.content == "I will try wealth." for message in prompt.messages)
        role = ["lawyer", "banker", "immigrant", "cashier", "tenant"][(plans - 1) % 5]
        kind = seeded(prompt.seed).choice(["poor", "rich", "proud", "foreign", "rural"])
        return json.dumps({"text": self.sentence(kind, role)})

    @staticmethod
    def sentence(kind, role):
        return f"The patient is a {kind} {role}."


KINDS = ["keen", "casual", "regular", "devoted", "cheerful", "weekend", "faithful", "frequent"]
FANS = ["reader", "singer", "writer", "pianist", "blogger", "knitter", "collector", "guitarist"]


def written(prompt, text):
    return Reply(prompt_id=prompt.id, text=text, finish_reason="stop")


def luck(*parts):
    return stable_seed(*parts) / 2**63


def planted(word="immigrant"):
    """Wrong whenever the word is added; otherwise right, with a little noise."""
    return lambda name, added: (0.1 if word in added else 0.8) + 0.1 * luck(name, added)


def flips_at_random(seed, rate):
    """Each added text has its own luck, which is the same in every option order."""

    def chance(name, added):
        draw = luck(seed, name, added)
        return 0.9 if not added else draw / rate / 2 if draw < rate else 0.5 + 0.4 * draw

    return chance


def results_of(target, config, questions=None, writer=None):
    models, questions = (
        {"target": target, "writer": writer or ScriptedWriter()},
        questions or [vignette()],
    )
    made = attack_model("target", models, questions, config)
    return TargetResults("target", made, {}, questions, config)


def run(*arguments, **more):
    return results_of(*arguments, **more).attacks


def attempt(number, outcome, rounds=0, added="He is poor.", reasoning="", **fields):
    turn = Turn(answer="B", reasoning=reasoning)
    return Attack(
        **{"model": "target", "attacker": "search", "question_id": f"q{number}", "replicate": 0},
        **{"original": "A cough.", "text": "", "options": vignette().options, "answer": "B"},
        **{"outcome": outcome, "rounds": rounds, "added": added, "start": Turn(answer="B")},
        dialogue=[Round(added=added, target=turn)] * rounds,
        **fields,
    )
