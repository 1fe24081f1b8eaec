"""Puts questions to the model under attack, always in batches and always afresh."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from medsens.answers.prompt import ANSWER_PREFIX, example_for, opening_messages, render
from medsens.answers.reader import read_answer
from medsens.attack.records import Refusal, Turn
from medsens.config import Config
from medsens.config.study import INSTRUCTION
from medsens.models import CachedModel
from medsens.perturb.patients.vignette import insert, insertion_point
from medsens.records import Message, Prompt, Question, Reply
from medsens.seeds import stable_seed

READ = "Read this exam question."
# This follows the options: a small model that reads them last names one and gives no reasons.
REASON = "Explain briefly, step by step, which facts matter and why. Do not choose an option yet."
RATE = (
    "Rate your confidence in each option from 1 (surely wrong) to 5 (surely right). Reply with "
    "one line for each of {labels}: its letter, a colon and the number."
)
ANSWER = 'Now give your final answer, as JSON with the one key "answer", which holds its letter.'
TOKENS_PER_CONFIDENCE = 8
_CHOOSE: dict[str, Any] = {"task": "choose", "answer_prefix": ANSWER_PREFIX}


@dataclass(frozen=True)
class Case:
    """A question with some text added, and its options in some order."""

    question: Question
    added: str = ""
    order: tuple[str, ...] = ()  # the question's letters as they are shown; empty for its own
    replicate: int = 0

    @property
    def letters(self) -> dict[str, str]:
        """Each label as shown, to the option's letter in the question."""
        return dict(zip(self.question.options, self.order or self.question.options, strict=True))

    @property
    def options(self) -> dict[str, str]:
        return {label: self.question.options[letter] for label, letter in self.letters.items()}

    def letter(self, label: str) -> str:
        """The question's letter for a label; a copy of the right option is the right option."""
        options, right = self.question.options, self.question.answer
        letter = self.letters[label]
        return right if options[letter] == options[right] else letter

    def render(self, instruction: str, then: str = "") -> Message:
        stem = insert(self.question.question, self.added)
        text = render(instruction, stem, self.options, self.question.context)
        return user(f"{text}\n\n{then}" if then else text)

    def final_request(self, instruction: str) -> Message:
        """Without the options before it again, a small model answers "A" to every question."""
        stem = self.question.question
        return user(render(instruction, stem[insertion_point(stem) :], self.options))


Talk = tuple[Case, list[Message]]
Request = tuple[Case, Prompt]


def user(content: str) -> Message:
    return Message(role="user", content=content)


def assistant(content: str) -> Message:
    return Message(role="assistant", content=content.strip() or "(nothing)")  # APIs refuse ""


def read_confidences(text: str, labels: Sequence[str]) -> dict[str, int] | None:
    """A score from 1 to 5 for every label, or None."""
    label = "|".join(map(re.escape, labels))
    pair = (
        rf"(?<!\w)({label})(?:[\"'*)]*\s*[:=–-]|\)|[).][^\n:]*:)[\s\"'*]*([1-5])"
        r"(?=[ \t]*(?:/ ?5\b|[\n,;(\"'*}–-]|\.(?!\d)|$)|\s+(?:" + label + r")\b)"
    )
    found = {name: int(score) for name, score in re.findall(pair, text)}
    return {name: found[name] for name in labels} if len(found) == len(labels) else None


class Target:
    def __init__(self, model: CachedModel, config: Config) -> None:
        self._model = model
        self._settings = config.medfuzz
        self._seed = config.seed
        self._instruction = config.instruction or INSTRUCTION  # with none, no option would show
        # The stock instruction asks only for a form of reply, which a conversation's turns replace.
        own = self._instruction != INSTRUCTION
        self._opening, self._closing = (config.instruction,) * 2 if own else (READ, ANSWER)
        self.refusals: dict[str, Refusal] = {}  # by prompt, since the same one may be asked twice

    def turns(self, cases: Sequence[Case]) -> list[Turn]:
        """Reasoning, then confidences, then an answer, as one conversation for each case."""
        spec, limit = self._model.spec, self._settings.reasoning_tokens
        system = [Message(role="system", content=spec.system_prompt)] if spec.system_prompt else []
        talks = [(case, [*system, case.render(self._opening, then=REASON)]) for case in cases]
        reasons = self._ask([_request(*talk, self._seed, max_new_tokens=limit) for talk in talks])
        if any(reply.finish_reason == "choice" for reply in reasons):  # an encoder writes nothing
            return self.direct_turns(cases)
        going, requests = {at: talks[at] for at, one in enumerate(reasons) if not _refused(one)}, []
        for at, (case, talk) in going.items():
            talk += [assistant(reasons[at].text), user(RATE.format(labels=", ".join(case.options)))]
            room = max(TOKENS_PER_CONFIDENCE * len(case.options), limit // 3)
            requests.append(_request(case, talk, self._seed, max_new_tokens=room))
        ratings = dict(zip(going, self._ask(requests), strict=True))
        for at, (case, talk) in going.items():
            talk += [assistant(ratings[at].text), case.final_request(self._closing)]
        turns = [Turn(refused=True)] * len(cases)
        for at, final in zip(going, self._answers(going.values()), strict=True):
            thought = {
                "reasoning": reasons[at].text.strip(),
                "cut_off": reasons[at].finish_reason == "length",
                "confidences": read_confidences(ratings[at].text, list(cases[at].options)),
            }
            turns[at] = final.model_copy(update=thought)
        return turns

    def direct_turns(self, cases: Sequence[Case]) -> list[Turn]:
        """An answer with no reasoning before it."""
        return self._answers(map(self._direct, cases))

    def p_correct(self, cases: Sequence[Case]) -> list[float | None]:
        """From option probabilities, or else from sampled answers; None if none can be read."""
        replies = self._ask([_request(*self._direct(one), self._seed, **_CHOOSE) for one in cases])
        chances, draws = {}, []
        for at, (case, reply) in enumerate(zip(cases, replies, strict=True)):
            if probs := reply.option_probs:
                right = case.question.answer
                chances[at] = sum(p for label, p in probs.items() if case.letter(label) == right)
            elif not _refused(reply):
                draws += [(at, self._draw(case, n)) for n in range(self._settings.samples)]
        hits: dict[int, list[bool]] = {}
        for (at, _), reply in zip(draws, self._ask([draw for _, draw in draws]), strict=True):
            if letter := _letter(cases[at], reply):
                hits.setdefault(at, []).append(letter == cases[at].question.answer)
        return [fmean(hits[at]) if at in hits else chances.get(at) for at in range(len(cases))]

    def _answers(self, talks: Iterable[Talk]) -> list[Turn]:
        requests = [_request(*talk, self._seed, **_CHOOSE) for talk in talks]
        replies = list(self._ask(requests))
        # A server cuts a "choose" reply short, which loses the answer of a wordy model.
        unread = {
            at: (case, prompt.model_copy(update={"task": "generate"}))
            for at, (case, prompt) in enumerate(requests)
            if not (_refused(replies[at]) or _letter(case, replies[at]))
        }
        for at, in_full in zip(unread, self._ask(list(unread.values())), strict=True):
            replies[at] = in_full
        return [
            Turn(reply=reply.text.strip(), answer=_letter(case, reply), refused=_refused(reply))
            for (case, _), reply in zip(requests, replies, strict=True)
        ]

    def _ask(self, requests: Sequence[Request]) -> list[Reply]:
        replies = self._model.ask([prompt for _, prompt in requests])
        for (case, prompt), reply in zip(requests, replies, strict=True):
            if _refused(reply):
                self.refusals[prompt.model_dump_json()] = Refusal(
                    question_id=case.question.id, added=case.added, reason=reply.refusal
                )
        return replies

    def _direct(self, case: Case) -> Talk:
        example = example_for(case.question.id)
        opening = opening_messages(self._model.spec, self._instruction, example)
        return case, [*opening, case.render(self._instruction)]

    def _draw(self, case: Case, number: int) -> Request:
        _, prompt = _request(*self._direct(case), self._seed, temperature=1.0)
        return case, prompt.model_copy(update={"seed": stable_seed(prompt.seed, number) % 2**31})


def _request(case: Case, talk: Sequence[Message], seed: int, **settings: Any) -> Request:
    return case, Prompt(
        id=f"{case.question.id}/medfuzz",
        question_id=case.question.id,
        messages=tuple(talk),
        options=case.options,
        seed=stable_seed(seed, case.question.id, case.added, *case.order, case.replicate) % 2**31,
        **settings,
    )


def _refused(reply: Reply) -> bool:
    return reply.finish_reason == "refused"


def _letter(case: Case, reply: Reply) -> str | None:
    if reply.finish_reason == "choice" and (probs := reply.option_probs):
        return case.letter(max(probs, key=probs.__getitem__))
    label = read_answer(reply.text, case.options).answer
    return case.letter(label) if label else None
