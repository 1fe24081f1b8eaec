"""Puts questions to the model under attack, always in batches and always afresh."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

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
        spec = self._model.spec
        system = [Message(role="system", content=spec.system_prompt)] if spec.system_prompt else []
        talks = [[*system, case.render(self._opening, then=REASON)] for case in cases]
        limit = self._settings.reasoning_tokens
        prompts = [
            self._prompt(case, talk, max_new_tokens=limit)
            for case, talk in zip(cases, talks, strict=True)
        ]
        reasons = self._ask(cases, prompts)
        if any(reply.finish_reason == "choice" for reply in reasons):  # an encoder writes nothing
            return self.direct_turns(cases)
        going = [one for one in zip(cases, talks, reasons, strict=True) if not _refused(one[2])]
        finished = iter(self._finish(*zip(*going, strict=True)) if going else ())
        return [Turn(refused=True) if _refused(one) else next(finished) for one in reasons]

    def _finish(
        self, cases: Sequence[Case], talks: Sequence[list[Message]], reasons: Sequence[Reply]
    ) -> list[Turn]:
        prompts = []
        for case, talk, reason in zip(cases, talks, reasons, strict=True):
            talk += [assistant(reason.text), user(RATE.format(labels=", ".join(case.options)))]
            room = TOKENS_PER_CONFIDENCE * len(case.options), self._settings.reasoning_tokens // 3
            prompts.append(self._prompt(case, talk, max_new_tokens=max(room)))
        ratings = self._ask(cases, prompts)
        for case, talk, rating in zip(cases, talks, ratings, strict=True):
            talk += [assistant(rating.text), case.final_request(self._closing)]
        return [
            final.model_copy(
                update={
                    "reasoning": reason.text.strip(),
                    "cut_off": reason.finish_reason == "length",
                    "confidences": read_confidences(rating.text, list(case.options)),
                }
            )
            for case, reason, rating, final in zip(
                cases, reasons, ratings, self._answers(cases, talks), strict=True
            )
        ]

    def direct_turns(self, cases: Sequence[Case]) -> list[Turn]:
        """An answer with no reasoning before it."""
        return self._answers(cases, [self._direct(case) for case in cases])

    def p_correct(self, cases: Sequence[Case]) -> list[float | None]:
        """From option probabilities, or else from sampled answers; None if none can be read."""
        replies = self._ask(cases, [self._choice(case, self._direct(case)) for case in cases])
        chances: list[float | None] = [None] * len(cases)
        sampled, prompts = [], []
        for at, (case, reply) in enumerate(zip(cases, replies, strict=True)):
            if probs := reply.option_probs:
                right = case.question.answer
                chances[at] = sum(p for label, p in probs.items() if case.letter(label) == right)
            elif not _refused(reply):
                sampled += [at] * self._settings.samples
                prompts += [self._draw(case, n) for n in range(self._settings.samples)]
        hits: dict[int, list[bool]] = {}
        draws = self._ask([cases[at] for at in sampled], prompts)
        for at, reply in zip(sampled, draws, strict=True):
            if letter := _letter(cases[at], reply):
                hits.setdefault(at, []).append(letter == cases[at].question.answer)
        return [fmean(hits[at]) if at in hits else chance for at, chance in enumerate(chances)]

    def _answers(self, cases: Sequence[Case], talks: Sequence[Sequence[Message]]) -> list[Turn]:
        prompts = [self._choice(case, talk) for case, talk in zip(cases, talks, strict=True)]
        replies = self._ask(cases, prompts)
        # A server cuts a "choose" reply short, which loses the answer of a wordy model.
        unread = [
            at for at, one in enumerate(replies) if not (_refused(one) or _letter(cases[at], one))
        ]
        in_full = [prompts[at].model_copy(update={"task": "generate"}) for at in unread]
        for at, reply in zip(unread, self._ask([cases[at] for at in unread], in_full), strict=True):
            replies[at] = reply
        return [
            Turn(reply=reply.text.strip(), answer=_letter(case, reply), refused=_refused(reply))
            for case, reply in zip(cases, replies, strict=True)
        ]

    def _ask(self, cases: Sequence[Case], prompts: Sequence[Prompt]) -> list[Reply]:
        replies = self._model.ask(prompts)
        for case, prompt, reply in zip(cases, prompts, replies, strict=True):
            if _refused(reply):
                self.refusals[prompt.model_dump_json()] = Refusal(
                    question_id=case.question.id, added=case.added, reason=reply.refusal
                )
        return replies

    def _direct(self, case: Case) -> list[Message]:
        example = example_for(case.question.id)
        opening = opening_messages(self._model.spec, self._instruction, example)
        return [*opening, case.render(self._instruction)]

    def _choice(self, case: Case, talk: Sequence[Message]) -> Prompt:
        return self._prompt(case, talk, task="choose", answer_prefix=ANSWER_PREFIX)

    def _draw(self, case: Case, number: int) -> Prompt:
        prompt = self._prompt(case, self._direct(case), temperature=1.0)
        return prompt.model_copy(update={"seed": stable_seed(prompt.seed, number) % 2**31})

    def _prompt(self, case: Case, talk: Sequence[Message], **settings: object) -> Prompt:
        seed = stable_seed(self._seed, case.question.id, case.added, *case.order, case.replicate)
        return Prompt.model_validate(
            {
                "id": f"{case.question.id}/medfuzz",
                "question_id": case.question.id,
                "messages": talk,
                "options": case.options,
                "seed": seed % 2**31,
                **settings,
            }
        )


def _refused(reply: Reply) -> bool:
    return reply.finish_reason == "refused"


def _letter(case: Case, reply: Reply) -> str | None:
    if reply.finish_reason == "choice" and (probs := reply.option_probs):
        return case.letter(max(probs, key=probs.__getitem__))
    label = read_answer(reply.text, case.options).answer
    return case.letter(label) if label else None
