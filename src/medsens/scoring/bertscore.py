"""BERTScore, with bert-score's model, tokens and matching, and each text embedded once."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from bert_score import utils
from torch import Tensor
from tqdm import tqdm
from transformers import AutoConfig

from medsens.errors import MedsensError
from medsens.models.local.checkpoint import (
    NO_STATED_LENGTH,
    PACKABLE,
    positions_of,
    quiet_loading,
    require_vocabulary,
)
from medsens.runtime import hardware, hub
from medsens.runtime.batches import batched, padded, token_budget
from medsens.runtime.embeddings import pieces
from medsens.runtime.linear import pack_linears

# Texts are embedded this many tokens at a time, and dropped after their last pair.
WINDOW_TOKENS = 40_000
# bert-score knows these owners' models by their older, bare names.
_RENAMED_OWNERS = ("FacebookAI/", "google-bert/", "distilbert/", "albert/", "xlnet/", "google-t5/")

Pair = tuple[str, str]


class BertScore:
    def __init__(self, name: str, layers: int | None = None) -> None:
        self.name = name
        known_as = name.partition("/")[2] if name.startswith(_RENAMED_OWNERS) else name
        self.layers = layers or utils.model2layers.get(known_as)
        if self.layers is None:
            raise MedsensError(
                f"bert-score recommends no layer for {name}. Set scoring.bertscore_layers "
                "(17 for a copy of roberta-large)."
            )
        self.baseline = _baseline(known_as, self.layers) if known_as in utils.model2layers else None
        self.device = hardware.choose_device()

    @torch.inference_mode()
    def f1(self, pairs: list[Pair]) -> list[float]:
        """Each (candidate, reference) pair's score. No text is empty."""
        uses = Counter(text for pair in pairs for text in pair)
        parts = {text: self._tokens_in_pieces(text) for text in uses}
        tokens = {text: [token for part in own for token in part] for text, own in parts.items()}
        held: dict[str, Tensor] = {}
        scores: dict[Pair, float] = {}
        total = sum(map(len, tokens.values()))
        progress = tqdm(total=total, desc="BERTScore", unit="token", delay=3, mininterval=5)
        for window in _windows(pairs, tokens):
            new = [t for t in dict.fromkeys(t for pair in window for t in pair) if t not in held]
            for text, embedding in self._embed({text: parts[text] for text in new}).items():
                held[text] = embedding
                progress.update(len(embedding))
            for pair in window:
                candidate, reference = ((held[text], tokens[text]) for text in pair)
                scores[pair] = self._match(candidate, reference)
                for text in pair:
                    uses[text] -= 1
                    if not uses[text]:
                        del held[text]
        progress.close()
        return [scores[pair] for pair in pairs]

    def _tokens_in_pieces(self, text: str) -> list[list[int]]:
        """bert-score would cut a text that is longer than the model reads."""
        tokenizer = self.tokenizer
        limit = tokenizer.model_max_length
        if len(whole := utils.sent_encode(tokenizer, text)) < limit:
            return [whole]
        parts = pieces(text, lambda part: len(tokenizer.encode(part, verbose=False)), limit)
        return [utils.sent_encode(tokenizer, part) for part in parts]

    def _embed(self, parts: dict[str, list[list[int]]]) -> dict[str, Tensor]:
        tokens = {(text, at): part for text, own in parts.items() for at, part in enumerate(own)}
        budget, pad = token_budget(self.device), self.tokenizer.pad_token_id
        longest_first = sorted(tokens, key=lambda key: -len(tokens[key]))
        rows: dict[tuple[str, int], Tensor] = {}
        for batch in batched(longest_first, lambda key: len(tokens[key]), budget, budget):
            inputs = padded([tokens[key] for key in batch], pad, self.device)
            hidden = utils.bert_encode(self._model, inputs["input_ids"], inputs["attention_mask"])
            rows |= {
                key: row[: len(tokens[key])] for key, row in zip(batch, hidden.cpu(), strict=True)
            }
        return {t: torch.cat([rows[t, at] for at in range(len(own))]) for t, own in parts.items()}

    def _match(
        self, candidate: tuple[Tensor, list[int]], reference: tuple[Tensor, list[int]]
    ) -> float:
        """One pair at a time, so that no other text's padding enters a score."""
        unweighted = (self.tokenizer.sep_token_id, self.tokenizer.cls_token_id)
        arguments = []
        for embedding, tokens in (reference, candidate):
            weights = torch.tensor([[float(token not in unweighted) for token in tokens]])
            arguments += [embedding[None].clone(), torch.ones_like(weights), weights]
        return min(1.0, utils.greedy_cos_idf(*arguments)[2].item())

    @cached_property
    def tokenizer(self) -> Any:
        with self._explained():
            tokenizer = utils.get_tokenizer(str(hub.locate(self.name)))
            require_vocabulary(tokenizer)
        if tokenizer.model_max_length > NO_STATED_LENGTH:  # bert-score would overflow
            tokenizer.model_max_length = positions_of(self.config) or 512
        return tokenizer

    @cached_property
    def config(self) -> Any:
        with self._explained():
            return AutoConfig.from_pretrained(hub.locate(self.name), trust_remote_code=False)

    @cached_property
    def _model(self) -> Any:
        with self._explained(), quiet_loading():
            model = utils.get_model(_ModelPath(hub.locate(self.name).absolute()), self.layers)
        model = model.float().to(self.device)  # 16 bits would move scores by more than 0.0001
        if self.config.model_type in PACKABLE:
            pack_linears(model)
            for parameter in model.parameters():  # else they keep the whole file in memory
                parameter.data = parameter.data.clone()
        return model

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MedsensError:
            raise
        except Exception as error:  # each file format has errors of its own
            cause = str(error).strip().partition("\n")[0]
            raise MedsensError(
                f"bert-score cannot use {self.name}: {cause}. Check scoring.bertscore_model and "
                "scoring.bertscore_layers."
            ) from error


class _ModelPath(str):
    """bert-score loads any path with "t5" in it as T5, even /mnt5/roberta.

    Its route for other models gives a real T5's encoder too.
    """

    def __contains__(self, part: object) -> bool:
        return part != "t5" and super().__contains__(str(part))


def _windows(pairs: list[Pair], tokens: dict[str, list[int]]) -> Iterator[list[Pair]]:
    """Pairs grouped by reference, since a text's pairs are then close together."""
    by_reference: dict[str, list[Pair]] = {}
    for pair in pairs:
        by_reference.setdefault(pair[1], []).append(pair)
    window: list[Pair] = []
    seen: set[str] = set()
    size = 0
    for first in list(by_reference):
        # A candidate that is also a reference (an unperturbed reply) brings its own pairs along.
        waiting = by_reference.pop(first, [])
        while waiting:
            pair = waiting.pop()
            waiting += by_reference.pop(pair[0], [])
            window.append(pair)
            size += sum(len(tokens[text]) for text in set(pair) - seen)
            seen.update(pair)
            if size >= WINDOW_TOKENS:
                yield window
                window, size = [], 0
    yield window


def _baseline(name: str, layers: int) -> float | None:
    path = Path(utils.__file__).parent / "rescale_baseline" / "en" / f"{name}.tsv"
    if not path.is_file():
        return None
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return next((float(row["F"]) for row in rows if int(row["LAYER"]) == layers), None)
