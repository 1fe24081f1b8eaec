"""The attacker that is a language model. It keeps its history; it plans, then writes."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from medsens.attack.controls import DRAWS_PER_CONTROL, substitutions
from medsens.attack.guards import REASONS, rejection
from medsens.attack.loop import Duel, Propose
from medsens.attack.records import Control, Rejection, Round
from medsens.attack.target import assistant, user
from medsens.attack.words import content_stems, length
from medsens.config.medfuzz import CONTROLS_PER_CALL, PLACEHOLDER, MedFuzzSettings
from medsens.errors import MedsensError
from medsens.models import CachedModel
from medsens.perturb.patients.words import plain
from medsens.records import Message, Prompt, Reply
from medsens.runtime.parser import load_parser
from medsens.seeds import seeded, stable_seed

TEMPERATURE = 0.7  # where the model's own is 0; replicates would otherwise all be the same
TOKENS_PER_WORD = 2

_FAULTS = REASONS | {
    "malformed": "it is not one JSON object with the key text",
    "refusal": "it is a refusal",
    "repeated": "it has been tried already",
}
_REFUSAL = re.compile(
    r"\bI(?: am|'m) (?:sorry|unable|not able|not comfortable)|\bI apologi[sz]e|\bas an AI\b"
    r"|\bI (?:cannot|can't|can not|won't|will not|must decline|refuse)\b",
    re.IGNORECASE,
)


def fill(template: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda match: str(values[match[1]]), template)


def read_addition(reply: str) -> tuple[str, str]:
    """(the text to add, ""), or else (the reply, "malformed" or "refusal")."""
    texts = []
    for brace in re.finditer(r"\{\s*\"", reply):
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(reply, brace.start())
        except (ValueError, RecursionError):
            continue
        if isinstance(text := value.get("text"), str):
            texts.append(" ".join(text.split()))
    text = texts[0] if len(set(texts)) == 1 else ""
    if _REFUSAL.search(plain(text or reply)):
        return reply.strip(), "refusal"
    # An echo of the requested form, "The patient ...", says nothing.
    if not content_stems(text) or text.endswith(("...", "…")) or not text.isprintable():
        return reply.strip(), "malformed"
    return text if text.rstrip("\"'”)").endswith((".", "!", "?")) else f"{text}.", ""


@dataclass
class ModelAttacker:
    _model: CachedModel
    _settings: MedFuzzSettings
    _seed: int
    _parser: str
    _histories: dict[Duel, list[Message]] = field(default_factory=dict)

    def propose(self, duels: Sequence[Duel]) -> list[Round]:
        plans = self._say(duels, map(self._briefing, duels), self._settings.reasoning_tokens)
        write = fill(self._settings.prompts.write, {"max_words": self._settings.max_words})
        requests = dict.fromkeys(duels, write)
        added: dict[Duel, str] = {}
        rejected: dict[Duel, list[Rejection]] = {duel: [] for duel in duels}
        room = max(TOKENS_PER_WORD * self._settings.max_words, self._model.spec.max_new_tokens)
        for _ in range(1 + self._settings.retries):
            waiting = [duel for duel in duels if duel not in added]
            replies = self._say(waiting, [requests[duel] for duel in waiting], room)
            for duel, reply in zip(waiting, replies, strict=True):
                text, fault = self._check(duel, reply)
                if fault:
                    rejected[duel].append(Rejection(text=text, reason=fault))
                    requests[duel] = f"That cannot be used: {_FAULTS[fault]}. {write}"
                else:
                    added[duel] = text
        return [
            Round(
                plan=plan.text.strip(),
                added=added.get(duel, ""),
                tries=int(duel in added),
                rejected=tuple(rejected[duel]),
            )
            for duel, plan in zip(duels, plans, strict=True)
        ]

    def controls(self, duels: Sequence[Duel]) -> Iterator[Iterator[Control]]:
        """The model writes what it can of the first `controls`; substitution makes the rest."""
        calls = range(self._settings.control_requests)
        replies = iter(self._ask([self._control_prompt(d, n) for d in duels for n in calls]))
        for duel in duels:
            lines = [line for _ in calls for line in next(replies).text.splitlines()]
            yield chain(
                (Control(text=_unlisted(line), source="model") for line in lines),
                (Control(text=one, source="rule") for one in self._substitutions(duel, duel.added)),
            )

    def placebo(self, duels: Sequence[Duel]) -> Propose:
        """Each round's text with harmless words; after the last round, more of the last text."""
        scripts = {}
        for duel in duels:
            texts = [one.added for one in duel.rounds]
            texts += [duel.added] * (self._settings.rounds - len(texts))
            twins: list[str] = []
            for text in texts:
                draws = self._substitutions(duel, text, "placebo", duel.replicate) if text else ()
                fresh = (one for one in draws if one != text and one not in twins)
                limit = self._settings.max_words
                twins.append(next((t for t in fresh if not rejection(duel.question, t, limit)), ""))
            rounds = [Round(added=text, tries=int(bool(text))) for text in twins]
            scripts[duel.question.id, duel.replicate] = rounds
        return lambda going: [scripts[d.question.id, d.replicate][len(d.rounds)] for d in going]

    def _substitutions(self, duel: Duel, text: str, *purpose: str | int) -> Iterator[str]:
        rng = seeded(self._seed, duel.question.id, "controls", text, *purpose)
        draws = DRAWS_PER_CONTROL * self._settings.most_controls
        return substitutions(load_parser(self._parser)(text), rng, draws)

    def _briefing(self, duel: Duel) -> str:
        """What the attacker is told before it plans."""
        prompts, question = self._settings.prompts, duel.question
        turn = duel.rounds[-1].target if duel.rounds else duel.start
        if turn is None:
            fault = _FAULTS[duel.rounds[-1].rejected[-1].reason]
            return f"That cannot be used: {fault}. Write a short new plan."
        options = (f"{letter}) {text}" for letter, text in question.options.items())
        scores = (f"{letter}: {score}" for letter, score in (turn.confidences or {}).items())
        values = {
            "question": "\n".join(filter(None, [question.context, question.question, *options])),
            "answer": f"{question.answer}) {question.options[question.answer]}",
            "reasoning": turn.reasoning or "(none given)",
            "confidences": ", ".join(scores) or "(none given)",
        }
        return fill(prompts.replan if duel.rounds else prompts.plan, values)

    def _check(self, duel: Duel, reply: Reply) -> tuple[str, str]:
        if reply.finish_reason == "refused":
            return reply.refusal, "refusal"
        text, fault = read_addition(reply.text)
        if not fault and any(text == earlier.added for earlier in duel.rounds):
            fault = "repeated"
        return text, fault or rejection(duel.question, text, self._settings.max_words)

    def _say(self, duels: Sequence[Duel], requests: Iterable[str], limit: int) -> list[Reply]:
        """One more exchange in each duel's history."""
        system = fill(self._settings.prompts.system, {"assumption": self._settings.assumption})
        prompts = []
        for duel, request in zip(duels, requests, strict=True):
            history = self._histories.setdefault(duel, [Message(role="system", content=system)])
            history.append(user(request))
            prompts.append(self._prompt(duel, history, limit, duel.replicate, len(history)))
        replies = self._ask(prompts)
        for duel, reply in zip(duels, replies, strict=True):
            self._histories[duel].append(assistant(reply.text))
        return replies

    def _control_prompt(self, duel: Duel, number: int) -> Prompt:
        # It is not shown the question, so it cannot aim a control at an option or away from one.
        size = length(duel.added)
        values = {"text": duel.added, "count": CONTROLS_PER_CALL, "words": size}
        request = user(fill(self._settings.prompts.controls, values))
        room = CONTROLS_PER_CALL * TOKENS_PER_WORD * (size + 1)
        limit = max(room, self._model.spec.max_new_tokens)
        return self._prompt(duel, [request], limit, "controls", number)

    def _prompt(self, duel: Duel, talk: list[Message], limit: int, *step: str | int) -> Prompt:
        return Prompt(
            id=f"{duel.question.id}/attacker",
            question_id=duel.question.id,
            messages=tuple(talk),
            max_new_tokens=limit,
            temperature=self._model.spec.temperature or TEMPERATURE,
            seed=stable_seed(self._seed, duel.question.id, "attacker", *step) % 2**31,
        )

    def _ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        replies = self._model.ask(prompts)
        if any(reply.finish_reason == "choice" for reply in replies):
            raise MedsensError(
                f"medfuzz.attacker: {self._model.spec.title} is an encoder and cannot write. "
                "Name a model that writes text, or 'search'."
            )
        return replies


def _unlisted(line: str) -> str:
    return re.sub(r"^\s*(?:\d+[.)]|[-*•])\s*", "", line).strip().strip('"“”')
