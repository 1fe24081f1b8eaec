"""How alike two texts are, by BERTScore and by a sentence encoder."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from medsens.config.scoring import ScoringSettings
from medsens.errors import MedsensError
from medsens.runtime import embeddings, hub
from medsens.scoring.similarity_cache import SimilarityCache

_VERSION = 2  # raise this when a change alters a score

Pair = tuple[str, str]


class Similarities(NamedTuple):
    bertscore: float  # F1, without IDF weights
    bertscore_rescaled: float | None  # None where bert-score has no baseline for the model
    use: float  # the sentence encoder's cosine


class Similarity:
    """Models load only when a score is not in the cache."""

    def __init__(self, settings: ScoringSettings, cache_dir: Path | None = None) -> None:
        self.settings = settings
        self._cache_dir = cache_dir
        if problem := settings.tensorflow_problem():
            raise MedsensError(problem)

    def score(self, candidates: Sequence[str], references: Sequence[str]) -> list[Similarities]:
        """One result for each candidate and its reference. A pair with an empty text scores 0."""
        pairs = [(_clean(c), _clean(r)) for c, r in zip(candidates, references, strict=True)]
        if not pairs:
            return []
        distinct = [pair for pair in dict.fromkeys(pairs) if all(pair)]
        scores = self._score_distinct(distinct)
        rescaled = next(iter(scores.values()))[1] if scores else self._bertscore.baseline
        empty = Similarities(0.0, None if rescaled is None else 0.0, 0.0)
        return [scores.get(pair, empty) for pair in pairs]

    def _score_distinct(self, pairs: list[Pair]) -> dict[Pair, Similarities]:
        scores = {}
        for pair in pairs:
            if known := self._cache.scores(pair):
                scores[pair] = Similarities(*known)
        if missing := [pair for pair in pairs if pair not in scores]:
            f1s = self._bertscore.f1(missing)
            baseline = self._bertscore.baseline
            for pair, f1, cosine in zip(missing, f1s, self._cosines(missing), strict=True):
                rescaled = None if baseline is None else (f1 - baseline) / (1 - baseline)
                scores[pair] = Similarities(f1, rescaled, cosine)
            self._cache.save_scores({pair: scores[pair] for pair in missing})
        return scores

    def _cosines(self, pairs: list[Pair]) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        vectors = dict(zip(texts, self._embed(texts), strict=True))
        return [float(np.clip(vectors[c] @ vectors[r], -1, 1)) for c, r in pairs]

    def _embed(self, texts: list[str]) -> NDArray[np.float32]:
        if not self.settings.uses_tensorflow:
            return embeddings.embed(self.settings.sentence_encoder, texts)
        parts = [self._google_use(texts[at : at + 64]) for at in range(0, len(texts), 64)]
        vectors = np.concatenate([np.asarray(part, dtype=np.float32) for part in parts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @cached_property
    def _google_use(self) -> Callable[[list[str]], Any]:
        name = self.settings.sentence_encoder
        if "://" in name:
            import tensorflow_hub

            return tensorflow_hub.load(name)
        import tensorflow

        return tensorflow.saved_model.load(str(Path(name).expanduser()))

    @cached_property
    def _bertscore(self) -> Any:
        from medsens.scoring.bertscore import BertScore

        return BertScore(self.settings.bertscore_model, self.settings.bertscore_layers)

    @cached_property
    def _cache(self) -> SimilarityCache:
        if self._cache_dir is None:
            return SimilarityCache(None)
        names = (self.settings.bertscore_model, self.settings.sentence_encoder)
        revisions = [name if "://" in name else hub.revision_of(name) for name in names]
        decisive = json.dumps([_VERSION, self.settings.model_dump(), revisions], sort_keys=True)
        name = hashlib.sha256(decisive.encode()).hexdigest()[:16]
        return SimilarityCache(Path(self._cache_dir) / "similarity-v2" / name)


def _clean(text: str) -> str:
    """A JSON reply can escape half of a character ("\\ud83d"), which no tokenizer takes."""
    return text.encode(errors="replace").decode().strip()
