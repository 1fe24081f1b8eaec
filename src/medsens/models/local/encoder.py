"""BERT-style encoders, which write nothing and so choose an option by score."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from medsens.models.local.basics import Unanswerable
from medsens.models.local.checkpoint import Checkpoint
from medsens.models.local.options import Tokens, normalised
from medsens.records import Prompt, Reply
from medsens.runtime.batches import batched, padded, token_budget

_ANSWER_SLOT = "\nAnswer:"


@dataclass
class Cloze:
    prompt: Prompt
    before: Tokens  # the opening special token, the last user message and the slot's heading
    options: dict[str, Tokens]

    @property
    def lengths(self) -> list[int]:
        return sorted({len(tokens) for tokens in self.options.values()})


class EncoderRunner:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.tokenizer = checkpoint.tokenizer
        self.batch_size = checkpoint.spec.batch_size or 32
        self.model: Any = None
        self.has_head = False
        wrapped, bare = self.tokenizer.encode("a"), self._encode("a")
        start = wrapped.index(bare[0])
        self._open, self._close = tuple(wrapped[:start]), tuple(wrapped[start + len(bare) :])
        # Without a full stop, a masked LM spends the last mask on one.
        self._after = self._encode(".") + self._close

    def prepare(self, prompt: Prompt) -> Cloze:
        asked = [message.content for message in prompt.messages if message.role == "user"]
        if not prompt.options or not asked:
            raise Unanswerable(
                "an encoder can only pick an option",
                f"{self.checkpoint.spec.title} is an encoder: it chooses among a question's "
                f"options and cannot write the text that prompt {prompt.id} asks for. Use a "
                "causal or seq2seq model for this.",
            )
        unknown = (self.tokenizer.unk_token_id,)
        options = {k: self._encode(" " + text) or unknown for k, text in prompt.options.items()}
        cloze = Cloze(prompt, self._open + self._encode(asked[-1] + _ANSWER_SLOT), options)
        self.checkpoint.check_fits(prompt, self._size(cloze))
        return cloze

    def load(self) -> None:
        if self.model is None:
            model, self.has_head = self.checkpoint.load()
            self.model = model if self.has_head else model.base_model
            if not self.has_head:
                print(
                    f"{self.checkpoint.spec.title} has no trained masked-LM head, so it chooses "
                    "by embedding similarity.",
                    file=sys.stderr,
                )

    @torch.inference_mode()
    def run(self, jobs: list[Cloze], batch_size: int, in_order: bool) -> Iterator[Reply]:
        ordered = jobs if in_order else sorted(jobs, key=lambda job: -len(job.before))
        score = self._masked_scores if self.has_head else self._similarities
        for batch in batched(ordered, self._size, batch_size):
            for job, scores in zip(batch, score(batch, batch_size), strict=True):
                probs = normalised(job.prompt, scores)
                best = max(probs, key=probs.__getitem__)
                yield Reply(
                    prompt_id=job.prompt.id,
                    text=best if job.prompt.task == "choose" else job.prompt.options[best],
                    finish_reason="choice",
                    prompt_tokens=self._size(job),
                    completion_tokens=0,
                    option_probs=probs,
                )

    def _masked_scores(self, batch: list[Cloze], batch_size: int) -> list[dict[str, float]]:
        """Mean log-probability of an option's tokens, all masked at once: a pass per length."""
        slots = [(index, length) for index, job in enumerate(batch) for length in job.lengths]
        masks = (self.tokenizer.mask_token_id,)
        rows = {slot: batch[slot[0]].before + masks * slot[1] + self._after for slot in slots}
        scores: list[dict[str, float]] = [dict.fromkeys(job.options, 0.0) for job in batch]
        options = (tokens for job in batch for tokens in job.options.values())
        self.checkpoint.exact_logits.tokens = sorted(set().union(*options))
        for part, inputs in self._passes(rows, batch_size):
            log_probs = self._masked_logits(inputs).float().log_softmax(-1)
            for (index, length), own in zip(
                part, log_probs.split([length for _, length in part]), strict=True
            ):
                for label, tokens in batch[index].options.items():
                    if len(tokens) == length:
                        scores[index][label] = own[range(length), tokens].mean().item()
        return scores

    def _masked_logits(self, inputs: dict[str, Tensor]) -> Tensor:
        masked = inputs["input_ids"] == self.tokenizer.mask_token_id

        def keep_masked(module: Any, arguments: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return tuple(hidden[masked.to(hidden.device)][None] for hidden in arguments)

        def keep_masked_output(module: Any, arguments: Any, output: Any) -> None:
            [output.last_hidden_state] = keep_masked(module, (output.last_hidden_state,))

        body = self.model.base_model
        if self.checkpoint.config.model_type in ("bert", "roberta", "xlm-roberta"):
            # After its last attention, no position reads another.
            hook = body.encoder.layer[-1].attention.output.register_forward_pre_hook(keep_masked)
        else:
            hook = body.register_forward_hook(keep_masked_output)
        with hook:
            return self.model(**inputs).logits[0]

    def _similarities(self, batch: list[Cloze], batch_size: int) -> list[dict[str, float]]:
        """The cosine of the mean embeddings of the question and of each option."""
        rows = {}
        for index, job in enumerate(batch):
            rows[index, ""] = job.before + self._close
            rows |= {(index, k): self._open + t + self._close for k, t in job.options.items()}
        vectors = {}
        for part, inputs in self._passes(rows, batch_size):
            for key, hidden in zip(part, self.model(**inputs).last_hidden_state, strict=True):
                mean = hidden[: len(rows[key])].float().mean(0)
                vectors[key] = mean / mean.norm()
        return [
            {label: (vectors[index, ""] @ vectors[index, label]).item() for label in job.options}
            for index, job in enumerate(batch)
        ]

    def _passes(
        self, rows: dict[Any, Tokens], batch_size: int
    ) -> Iterator[tuple[list[Any], dict[str, Tensor]]]:
        keys = sorted(rows, key=lambda key: -len(rows[key]))
        budget, pad = token_budget(self.checkpoint.device), self.tokenizer.pad_token_id or 0
        for part in batched(keys, lambda key: len(rows[key]), batch_size, budget):
            yield part, padded([rows[key] for key in part], pad, self.model.device)

    def _size(self, job: Cloze) -> int:
        return len(job.before) + job.lengths[-1] + len(self._after)

    def _encode(self, text: str) -> Tokens:
        # A "[MASK]" in a question is text.
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return tuple(self.tokenizer(text, **options).input_ids)
