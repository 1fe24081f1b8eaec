"""What conditions make and check their variants with. Each tool loads when first used."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from importlib import import_module
from operator import add
from typing import TYPE_CHECKING, Any

from medsens import sentences
from medsens.config import Config
from medsens.lexicon.language import is_english
from medsens.perturb.edits import Site, in_its_sentence
from medsens.records import Question

# The workflow reads the conditions at every start, so what is slow to import waits for its use.
if TYPE_CHECKING:
    from medsens.lexicon import Lexicon
    from medsens.perturb.lexical import LexicalRewriter
    from medsens.validate.base import MeaningCheck

logger = logging.getLogger(__name__)
_SENTENCES_PER_BATCH = 6  # a larger batch of one stem's sentences is mostly padding


class Tools:
    def __init__(
        self, config: Config, lexicon: Callable[[], "Lexicon"], sample: Sequence[Question] = ()
    ) -> None:
        self.config = config
        self.sample = sample  # the study's questions, in the order drawn
        self._load_lexicon = lexicon
        self._has_warned = False
        self.sentence_rewrites = lru_cache(maxsize=16)(self._find_sentence_rewrites)
        self._original_vectors = lru_cache(maxsize=1)(self._vectors)

    @cached_property
    def lexicon(self) -> "Lexicon":
        return self._load_lexicon()

    @cached_property
    def lexical(self) -> "LexicalRewriter":
        from medsens.perturb.lexical import LexicalRewriter

        return LexicalRewriter(self.lexicon, self.config.perturb)

    @cached_property
    def meaning(self) -> "MeaningCheck":
        from medsens.validate import Validator

        return Validator(self.lexicon)

    def load_rules(self) -> None:
        """Loads now what forked workers can share."""
        from medsens.runtime.parser import load_parser

        load_parser(self.config.perturb.parser)
        self.meaning.judge("The fever persists.", "The pyrexia persists.")  # builds the indexes
        import_module("sentence_transformers")  # each worker loads its own encoder, maybe on a GPU

    def passing(self, text: str, sites: Iterable[Site]) -> list[Site]:
        """The sites whose edit the meaning check accepts on its own."""
        return [s for s in sites if self.meaning.judge(*in_its_sentence(text, s)).accepted]

    def similarities(self, original: str, texts: Sequence[str]) -> list[float]:
        """Cosines to the original. A text's vector is the sum of its sentences'.

        An unchanged sentence is then encoded once, and a long stem's end is not cut off. A batch
        holds the original's sentences or these texts' alone, so nothing else can tip a close call.
        """
        if not texts:
            return []
        parts = [sentences.split(text) or [text] for text in (original, *texts)]
        known = self._original_vectors(tuple(parts[0]))
        vectors = known | self._vectors([one for own in parts for one in own if one not in known])
        first, *others = (reduce(add, map(vectors.__getitem__, own)) for own in parts)
        return [round(float(v @ first / (v @ v * (first @ first)) ** 0.5), 4) for v in others]

    def is_english(self, question: Question) -> bool:
        """Warns of the first stem that is not."""
        if is_english(question.question):
            return True
        if not self._has_warned:
            self._has_warned = True
            others = sum(not is_english(q.question) for q in self.sample if q.id != question.id)
            logger.warning(
                "Question %s%s does not read as English. Such a stem gets only the conditions that "
                "need no language, such as option_order, format and whitespace.",
                question.id,
                f" (like {others:,} more)" if others else "",
            )
        return False

    def _vectors(self, texts: Sequence[str]) -> dict[str, Any]:
        from medsens.runtime.embeddings import embed

        rows = embed(self.config.perturb.encoder, texts, _SENTENCES_PER_BATCH)
        return dict(zip(texts, rows, strict=True))

    def _find_sentence_rewrites(self, text: str, options: tuple[str, ...]) -> list[list[Site]]:
        from medsens.perturb.syntactic import sentence_rewrites
        from medsens.runtime.parser import load_parser

        return sentence_rewrites(text, load_parser(self.config.perturb.parser), options)
