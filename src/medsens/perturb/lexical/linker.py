"""BioSyn's score (Sung et al., 2020): a dense dot product plus a weighted character TF-IDF one."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from string import punctuation
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medsens.config.lexicon import LinkerSettings
from medsens.errors import MedsensError
from medsens.lexicon import Lexicon
from medsens.lexicon.concepts import Entry
from medsens.runtime.embeddings import embed
from medsens.runtime.hub import locate

MAX_NAME_TOKENS = 25  # as BioSyn was trained
SPARSE_WEIGHT_FILE = "sparse_weight.pt"
DIGITS = 4  # scores that agree this far are a tie, which the lexicon's order breaks
_PUNCTUATION_TO_SPACE = str.maketrans(punctuation, " " * len(punctuation))


def preprocess(name: str) -> str:
    """A name as BioSyn saw it in training: in lower case, with spaces for ASCII punctuation."""
    return " ".join(name.lower().translate(_PUNCTUATION_TO_SPACE).split())


class NameEncoder:
    """A BioSyn checkpoint, known by its sparse weight, or else any sentence encoder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._vectors: dict[str, NDArray[np.float32]] = {}

    def vector(self, name: str) -> NDArray[np.float32]:
        # One name a call: in a batch, padding would make a vector depend on its neighbours.
        name = preprocess(name)
        if name not in self._vectors:
            self._vectors[name] = self._cls(name) if self.is_biosyn else embed(self.name, [name])[0]
        return self._vectors[name]

    def cosine(self, one: str, other: str) -> float:
        a, b = self.vector(one), self.vector(other)
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))

    @cached_property
    def is_biosyn(self) -> bool:
        found = (self._folder / SPARSE_WEIGHT_FILE).is_file()
        if not found and "biosyn" in Path(self.name).name.lower():
            raise MedsensError(
                f"The BioSyn checkpoint {self.name} has no {SPARSE_WEIGHT_FILE} in {self._folder}. "
                "Download that file from the checkpoint's page into this folder."
            )
        return found

    @cached_property
    def sparse_weight(self) -> float:
        if not self.is_biosyn:
            return 1.0  # nothing was learned, and both products are cosines
        import torch

        path = self._folder / SPARSE_WEIGHT_FILE
        try:
            return float(torch.load(path, map_location="cpu", weights_only=True).item())
        except Exception as error:  # a damaged pickle fails in many ways
            raise MedsensError(
                f"{path} does not hold one plain number, so it was not loaded. "
                "Download the checkpoint again, or remove it from perturb.linker.encoders."
            ) from error

    @cached_property
    def _folder(self) -> Path:
        return locate(self.name)

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        folder = str(self._folder)
        return AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()

    def _cls(self, name: str) -> NDArray[np.float32]:
        import torch

        tokenizer, model = self._model
        tokens = tokenizer(name, max_length=MAX_NAME_TOKENS, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            return model(**tokens).last_hidden_state[0, 0].float().numpy()


class Linker:
    def __init__(self, lexicon: Lexicon, settings: LinkerSettings) -> None:
        self._lexicon = lexicon
        self._encoders = [NameEncoder(name) for name in settings.encoders]

    def link(self, mention: str, entries: Sequence[Entry]) -> Entry:
        """Of the concepts that have this name, the one whose preferred name scores highest.

        BioSyn searches the whole dictionary, but its nearest neighbour is often another concept
        (hypokalemia for hyperkalemia), so only names with the mention's own words compete.
        """
        if len({entry.concept.id for entry in entries}) == 1:
            return entries[0]
        return max(entries, key=lambda entry: self.score(mention, entry.concept.names[0]))

    def score(self, mention: str, name: str) -> float:
        """The sparse plus dense score, averaged over the encoders."""
        rows = self._tfidf.transform([mention, name])
        sparse = float(rows[0].multiply(rows[1]).sum())
        scores = [
            float(encoder.vector(mention) @ encoder.vector(name)) + encoder.sparse_weight * sparse
            for encoder in self._encoders
        ]
        return round(sum(scores) / len(scores), DIGITS)

    def nearest(self, mention: str, names: Sequence[str]) -> str:
        """The synonym with the highest cosine."""
        if len(names) == 1:
            return names[0]
        return max(
            names,
            key=lambda name: round(sum(e.cosine(mention, name) for e in self._encoders), DIGITS),
        )

    @cached_property
    def _tfidf(self) -> Any:
        # Fitted on our names: a checkpoint's own sparse_encoder.pk is a pickle, and is never read.
        from sklearn.feature_extraction.text import TfidfVectorizer

        names = [name for concept in self._lexicon.concepts for name in concept.names]
        vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), preprocessor=preprocess)
        return vectorizer.fit(names)
