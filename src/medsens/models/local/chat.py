"""Turns a prompt into a generator's tokens, and its tokens into a reply."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from os.path import commonprefix
from typing import Any, Literal

import torch
from jinja2 import TemplateError
from torch import Tensor

from medsens.errors import MedsensError
from medsens.models.local import thoughts
from medsens.models.local.basics import TEMPLATE_DATE
from medsens.models.local.checkpoint import Checkpoint
from medsens.models.local.options import Tokens, exclusive, normalised
from medsens.records import Message, Prompt, Reply
from medsens.seeds import stable_seed

# For a causal model without a chat template. Its turn ends where it starts the user's next one.
PLAIN_TEMPLATE = (
    "{% for m in messages %}{% if m.role != 'system' %}{{ m.role | capitalize }}: {% endif %}"
    "{{ m.content }}\n\n{% endfor %}{% if add_generation_prompt %}Assistant:{% endif %}"
)
_PLAIN_STOP = "\nUser:"
_SEQ2SEQ_TEMPLATE = "{{ messages | map(attribute='content') | join('\n\n') }}"
# Checkpoints often leave their end-of-turn token out of eos_token_id.
_END_OF_TURN = (
    *("<|eot_id|>", "<|eom_id|>", "<|end_of_text|>", "<|im_end|>", "<|endoftext|>"),
    *("<end_of_turn>", "<|end|>"),
)
# A macro that hides transformers' own `strftime_now`, since a template can be given no function.
_DATE_CODES = [f"%{flag}{letter}" for letter in "aAbBdeFHIjmMpSyY" for flag in ("", "-")]
_FIXED_DATE = (
    "{% macro strftime_now(form) %}{{ form"
    + "".join(f" | replace('{code}', '{TEMPLATE_DATE.strftime(code)}')" for code in _DATE_CODES)
    + " }}{% endmacro %}\n"  # the engine drops a line end that follows a tag
)
_LABEL_SLOT = "\ue000"  # a private-use character, which no template rewrites


@dataclass
class Job:
    """A prompt on its way through a generator."""

    prompt: Prompt
    tokens: Tokens
    limit: int  # tokens to write; 0 for a choice
    stem: Tokens = ()  # what the decoder has read when a label is due
    labels: dict[str, Tokens] = field(default_factory=dict)  # each follows the stem
    opening: Tokens = ()  # the first tokens, which many jobs have in common
    log_probs: dict[str, float] = field(default_factory=dict)
    written: list[int] = field(default_factory=list)

    def reads(self, draft: Tokens = ()) -> dict[Tokens, int]:
        """The sequences that score its labels, after any draft of its reply.

        Each has the first position that needs logits. Labels of one token each share a sequence.
        """
        reads = {draft: len(self.tokens) - 1} if draft else {}
        for tokens in self.labels.values():
            wanted = self.stem + tokens[:-1]
            within = next((own for own in reads if own[: len(wanted)] == wanted), wanted)
            reads[within] = min(len(self.stem) - 1, reads.get(within, len(wanted)))
        return reads

    def with_noise(self, logits: Tensor) -> Tensor:
        """Scores whose maximum is the next token: a sample if the temperature is above 0.

        The Gumbel noise is seeded by this prompt and this step alone, so batching cannot move it.
        """
        prompt = self.prompt
        if not prompt.temperature:
            return logits
        seed = stable_seed(prompt.seed, prompt.repeat, len(self.written), *self.tokens)
        generator = torch.Generator(logits.device).manual_seed(seed)
        uniform = torch.rand(logits.shape, generator=generator, device=logits.device)
        return logits.float() / prompt.temperature - (-uniform.log()).log()


def score_labels(read: list[tuple[Job, Tokens, int]], logits: Tensor) -> None:
    """From sequences that were read, each with what to add to a position to find its logits.

    All at once, since each result that is fetched from a GPU waits for it.
    """
    due = []
    for job, sequence, offset in read:
        for label, tokens in job.labels.items():
            wanted = job.stem + tokens[:-1]
            if label not in job.log_probs and sequence[: len(wanted)] == wanted:
                start, job.log_probs[label] = offset + len(job.stem) - 1, 0.0
                due += [(job, label, row, token) for row, token in enumerate(tokens, start)]
    if due:
        rows, chosen = torch.tensor([own[2:] for own in due], device=logits.device).T
        distinct, rows = rows.unique(return_inverse=True)
        log_probs = logits[distinct].float().log_softmax(-1)[rows, chosen].tolist()
        for (job, label, _, _), log_prob in zip(due, log_probs, strict=True):
            job.log_probs[label] += log_prob


class Chat:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.tokenizer = tokenizer = checkpoint.tokenizer
        self.causal = checkpoint.kind == "causal"
        self.template = checkpoint.spec.chat_template
        if not self.template and not tokenizer.chat_template:
            self.template = PLAIN_TEMPLATE if self.causal else _SEQ2SEQ_TEMPLATE
        self.stop_text = _PLAIN_STOP if self.template == PLAIN_TEMPLATE else None
        self.end_tokens = _end_tokens(checkpoint)
        self._has_channels = thoughts.CHANNEL in tokenizer.get_added_vocab()
        marked = tokenizer.added_tokens_decoder.items()
        self._unwritten = {
            number
            for number, token in marked
            if token.special and not (self._has_channels or thoughts.MARKER.fullmatch(str(token)))
        }
        self._controls = [str(t) for n, t in marked if n in self._unwritten or n in self.end_tokens]
        self.pad = next(t for t in (tokenizer.pad_token_id, *self.end_tokens, 0) if t is not None)
        self._adds_bos = tokenizer.encode("a")[0] == tokenizer.bos_token_id

    @cached_property
    def opened_thought(self) -> str:
        """The tag with which the template itself begins each reply's thought, or ""."""
        turn = {"role": "user", "content": "?"}
        return thoughts.left_open(self._render([turn], add_generation_prompt=True))

    def job(self, prompt: Prompt) -> Job:
        spec = self.checkpoint.spec
        if prompt.task == "choose" and not prompt.options:
            raise MedsensError(f"Prompt {prompt.id} asks for a choice but has no options.")
        turns = list(map(self._turn, prompt.messages))
        text = self._render(turns, add_generation_prompt=True)
        limit = 0 if prompt.task == "choose" else prompt.max_new_tokens or spec.max_new_tokens
        words = re.findall(r"[A-Za-z]+", turns[-1]["content"])
        if not text.strip() or any(word not in text for word in words):
            raise MedsensError(
                f"{spec.title}'s chat template leaves the question out of prompt {prompt.id}. "
                "chat_template takes Jinja text that writes out `messages`, not a name or a path."
            )
        job = Job(prompt, self._encode([text])[0], limit)
        if prompt.options:
            answers = self._answers(prompt, turns, text)
            shared = min(len(commonprefix(answers)), min(map(len, answers)) - 1)
            job.stem = answers[0][:shared]
            job.labels = {k: a[shared:] for k, a in zip(prompt.options, answers, strict=True)}
            if len(set(answers)) < len(answers):
                raise MedsensError(
                    f"{spec.title}'s tokenizer cannot tell the labels {', '.join(prompt.options)} "
                    f"of question {prompt.question_id} apart. Use other labels."
                )
        if self.causal:
            answered = len(job.stem) + max(map(len, job.labels.values()), default=0)
            self.checkpoint.check_fits(prompt, len(job.tokens), limit)
            self.checkpoint.check_fits(prompt, answered)
        else:
            self.checkpoint.check_fits(prompt, len(job.tokens))
        return job

    def is_done(self, job: Job) -> bool:
        return len(job.written) >= job.limit or self._has_stopped(job.written)

    def reply(self, job: Job) -> Reply:
        reason: Literal["choice", "stop", "length"]
        probs = exclusive(normalised(job.prompt, job.log_probs), job.labels) if job.labels else None
        if probs and not job.limit:
            text, reason = max(probs, key=probs.__getitem__), "choice"
        else:
            reason = "stop" if self._has_stopped(job.written) else "length"
            text = self._decode([token for token in job.written if token not in self.end_tokens])
            text = text.partition(self.stop_text)[0] if self.stop_text else text
            text = (
                thoughts.from_channels(text) if self._has_channels else self.opened_thought + text
            )
        return Reply(
            prompt_id=job.prompt.id,
            text=text.strip(),
            finish_reason=reason,
            prompt_tokens=len(job.tokens),
            completion_tokens=len(job.written),
            option_probs=probs,
        )

    def _turn(self, message: Message) -> dict[str, str]:
        """A "</s>" in a question, or in a reply to be graded, is text: a space takes it apart."""
        text = message.content
        for token in self._controls if message.role != "system" else ():
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return {"role": message.role, "content": text}

    def _has_stopped(self, written: list[int]) -> bool:
        if written and written[-1] in self.end_tokens:
            return True
        return bool(self.stop_text and self.stop_text in self._decode(written[-8:]))

    def _decode(self, tokens: list[int]) -> str:
        """Without special tokens, but for those that mark a thought."""
        kept = [token for token in tokens if token not in self._unwritten]
        return self.tokenizer.decode(kept, clean_up_tokenization_spaces=False)

    def _render(self, turns: list[dict[str, str]], **options: Any) -> str:
        try:
            template = _FIXED_DATE + self.tokenizer.get_chat_template(self.template)
            given = self.checkpoint.spec.template_args | options
            return self.tokenizer.apply_chat_template(
                turns, chat_template=template, tokenize=False, **given
            )
        except TemplateError as error:
            if [turn["role"] for turn in turns[:2]] == ["system", "user"]:  # it has no such role
                merged = f"{turns[0]['content']}\n\n{turns[1]['content']}"
                return self._render([{"role": "user", "content": merged}, *turns[2:]], **options)
            raise MedsensError(
                f"{self.checkpoint.spec.title}'s chat template failed: {error}. Correct the "
                "model's chat_template setting, or give it one."
            ) from error

    def _encode(self, texts: list[str]) -> list[Tokens]:
        rows = self.tokenizer(texts, add_special_tokens=not self.causal, verbose=False).input_ids
        bos = self.tokenizer.bos_token_id
        if self.causal and self._adds_bos:  # exactly one, whether or not the template writes it
            return [(bos, *row[row[:1] == [bos] :]) for row in rows]
        return [tuple(row) for row in rows]

    def _answers(self, prompt: Prompt, turns: list[dict[str, str]], text: str) -> list[Tokens]:
        """All that the decoder reads, up to and with each label, tokenised as one text."""
        if not self.causal:
            # T5 has no braces, so it cannot begin a JSON reply: it writes the label first.
            prefix = prompt.answer_prefix
            if self.tokenizer.unk_token_id in self.tokenizer.encode(prefix):
                prefix = ""
            texts = [prefix + label for label in prompt.options]
            start = self.checkpoint.config.decoder_start_token_id
            rows = self.tokenizer(texts, add_special_tokens=False).input_ids
            return [(start, *row) for row in rows]
        # The template knows what comes between the turn's heading and its text, such as a space.
        begun = self._render([*turns, {"role": "assistant", "content": _LABEL_SLOT}])
        lead, found, _ = begun.rpartition(_LABEL_SLOT)
        if not (found and lead.startswith(text)):
            lead = text
        lead = thoughts.closed(lead)
        return self._encode([lead + prompt.answer_prefix + label for label in prompt.options])


def _end_tokens(checkpoint: Checkpoint) -> set[int]:
    tokenizer = checkpoint.tokenizer
    added = tokenizer.get_added_vocab()
    names = set(_END_OF_TURN)
    if thoughts.CHANNEL in added:
        names = names - {thoughts.MESSAGE_END} | set(thoughts.REPLY_ENDS)
    configs = (checkpoint.config, checkpoint.config.get_text_config())
    stated = [getattr(source, "eos_token_id", None) for source in (tokenizer, *configs)]
    stated += [added.get(name) for name in names]
    if (path := checkpoint.folder / "generation_config.json").exists():
        stated.append(json.loads(path.read_text(encoding="utf-8")).get("eos_token_id"))
    lists = [entry if isinstance(entry, list) else [entry] for entry in stated if entry is not None]
    return {token for entry in lists for token in entry}
