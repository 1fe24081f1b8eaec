"""Causal and seq2seq models. Any architecture runs through transformers' `generate`."""

import math
import sys
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from medsens.models.local.chat import Chat, Job, score_labels
from medsens.models.local.checkpoint import Checkpoint
from medsens.models.local.fast.continuous import ContinuousEngine
from medsens.models.local.fast.llama import Llama
from medsens.models.local.options import overflow
from medsens.records import Prompt, Reply
from medsens.runtime.batches import batched, padded


class GeneratorRunner:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.chat = Chat(checkpoint)
        self.batch_size = checkpoint.spec.batch_size or 0  # else the engine's, once it is loaded
        self.engine: Any = None
        self.engine_name = ""

    def prepare(self, prompt: Prompt) -> Job:
        return self.chat.job(prompt)

    def load(self) -> None:
        if self.engine is None:
            model, _ = self.checkpoint.load()
            on_one_device = len({parameter.device for parameter in model.parameters()}) == 1
            if self.checkpoint.suits_own_loop and on_one_device:
                llama = Llama(model, self.checkpoint.dtype)
                self.checkpoint.exact_logits.attach(model.lm_head, llama.head, llama.dtype)
                self.engine = ContinuousEngine(llama, self.chat)
                self.engine_name = "medsens's decode loop"
            else:
                self.engine = StockEngine(model, self.chat)
                self.engine_name = "transformers' generate"
            self.batch_size = self.batch_size or self.engine.batch_size
            print(f"{self.checkpoint.spec.title} runs in {self.engine_name}.", file=sys.stderr)

    @torch.inference_mode()
    def run(self, jobs: list[Job], batch_size: int, in_order: bool) -> Iterator[Reply]:
        fresh = [replace(job, written=[], log_probs={}) for job in jobs]  # this may be a retry
        labels = (label for job in jobs for label in job.labels.values())
        self.checkpoint.exact_logits.tokens = sorted(set().union(*labels))
        for job in self.engine.run(fresh, batch_size, in_order):
            yield self.chat.reply(job)


def _shareable_length(config: Any) -> float:
    """Beyond this many tokens, a row would change the replies of the others in its batch."""
    if getattr(config, "is_causal", True) is False:  # every token would read the padding
        return 0
    stated = getattr(config, "rope_parameters", None) or {}
    ropes = [stated] if "rope_type" in stated else list(filter(None, stated.values()))
    # These kinds of rotary embedding are chosen by the batch's longest row.
    changing = (rope for rope in ropes if rope["rope_type"] in ("longrope", "dynamic"))
    key = "original_max_position_embeddings"
    return min((r.get(key, config.max_position_embeddings) for r in changing), default=math.inf)


class StockEngine:
    def __init__(self, model: Any, chat: Chat) -> None:
        self.model, self.chat = model, chat
        self.batch_size = 16 if model.device.type == "cpu" else 32
        self._shareable = _shareable_length(model.config.get_text_config())
        # Without the checkpoint's defaults for sampling, beams and penalties.
        model.generation_config = GenerationConfig(
            pad_token_id=chat.pad,
            decoder_start_token_id=getattr(model.config, "decoder_start_token_id", None),
        )

    def run(self, jobs: list[Job], batch_size: int, in_order: bool) -> Iterator[Job]:
        for limit in sorted({job.limit for job in jobs}):
            alike = [job for job in jobs if job.limit == limit]
            if not in_order:
                alike.sort(key=lambda job: -len(job.tokens))
            alone = [[job] for job in alike if not self._may_share(job)]
            alike = list(filter(self._may_share, alike))
            for batch in (*alone, *batched(alike, lambda job: len(job.tokens), batch_size)):
                inputs = self._inputs(batch)
                if limit:
                    self._write(batch, inputs)
                self._score_labels(batch, inputs)
                yield from batch

    def _may_share(self, job: Job) -> bool:
        longest_label = max(map(len, job.labels.values()), default=0)
        return max(len(job.tokens) + job.limit, len(job.stem) + longest_label) <= self._shareable

    def _inputs(self, batch: list[Job]) -> dict[str, Any]:
        side = "left" if self.chat.causal else "right"
        inputs = padded([job.tokens for job in batch], self.chat.pad, self.model.device, side)
        if self.chat.causal:
            return inputs
        encoder = self.model.get_encoder()  # it runs once, for the labels and the reply
        if self.model.device.type == "cpu":  # one prompt already keeps a CPU busy
            rows = [encoder(input_ids=torch.tensor([job.tokens]))[0][0] for job in batch]
            encoded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
        else:
            encoded = encoder(**inputs)[0]
        mask = inputs["attention_mask"]
        return {"attention_mask": mask, "encoder_outputs": BaseModelOutput(encoded)}

    def _score_labels(self, batch: list[Job], inputs: dict[str, Any]) -> None:
        rows = [(i, row) for i, job in enumerate(batch) if not job.log_probs for row in job.reads()]
        for part in batched(rows, lambda row: len(row[1]), len(batch)):
            ids = padded([row for _, row in part], self.chat.pad, self.model.device)["input_ids"]
            first = min(len(batch[index].stem) for index, _ in part) - 1
            logits = self._logits([index for index, _ in part], ids, first, inputs)
            width = logits.shape[1]
            read = [(batch[i], row, n * width - first) for n, (i, row) in enumerate(part)]
            score_labels(read, logits.flatten(0, 1))

    def _logits(self, rows: list[int], ids: Tensor, first: int, inputs: dict[str, Any]) -> Tensor:
        """Logits from position `first` on. Padding is on the right, where nothing reads it."""
        if self.chat.causal:
            kept = ids.shape[1] - first
            option = {"logits_to_keep": kept} if self.model._supports_logits_to_keep() else {}
            return self.model(input_ids=ids, use_cache=False, **option).logits[:, -kept:]
        return self.model(
            encoder_outputs=BaseModelOutput(inputs["encoder_outputs"][0][rows]),
            attention_mask=inputs["attention_mask"][rows],
            decoder_input_ids=ids,
            use_cache=False,
        ).logits[:, first:]

    def _read(self, job: Job, logits: Tensor) -> None:
        """Take the labels' scores from this step, if the reply has got to where a label is due."""
        if not logits.max().isfinite():
            raise overflow(job.prompt)
        start = job.tokens if self.chat.causal else job.stem[:1]
        if job.stem == (*start, *job.written) and all(len(t) == 1 for t in job.labels.values()):
            score_labels([(job, job.stem, 1 - len(job.stem))], logits[None])

    def _write(self, batch: list[Job], inputs: dict[str, Any]) -> None:
        done = [False] * len(batch)

        def add_noise(ids: Tensor, logits: Tensor) -> Tensor:
            for job, row, finished in zip(batch, logits, done, strict=True):
                if not finished:
                    self._read(job, row)
            return torch.stack([j.with_noise(row) for j, row in zip(batch, logits, strict=True)])

        def record(ids: Tensor, logits: Tensor, **_: Any) -> Tensor:
            for row, token in enumerate(ids[:, -1].tolist()):
                if not done[row]:
                    batch[row].written.append(token)
                    done[row] = self.chat.is_done(batch[row])
            return torch.tensor(done, device=ids.device)

        self.model.generate(
            **{name: copy(value) for name, value in inputs.items()},  # it may alter them
            max_new_tokens=batch[0].limit,
            do_sample=False,
            logits_processor=[add_noise],
            stopping_criteria=[record],
        )
