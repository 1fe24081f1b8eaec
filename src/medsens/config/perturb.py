"""Which variants are made of each question."""

from typing import Literal

from pydantic import Field, PositiveInt

from medsens.config.base import Settings
from medsens.config.lexicon import LinkerSettings

Family = Literal["medical_synonym", "wording", "number_word", "spelling", "typo"]
_ON_INSTRUCTION = {"lexical": "lexical_instruction", "syntactic": "syntactic_instruction"}
# The models that a condition calls. They are needed below conditions/, which cannot be asked here.
CALLS = dict.fromkeys(("paraphrase", "voice", "translation"), ("paraphraser", "judge")) | {
    "key_fact_written": ("paraphraser",)
}


class CustomPerturbation(Settings):
    function: str = Field(pattern=r"^.+:\w+$")  # "file.py:name" or "module:name"
    kind: Literal["natural", "adversarial"] = "natural"
    validated: bool = True  # false skips the meaning check, for a function that adds text


class PerturbSettings(Settings):
    conditions: tuple[str, ...] = ("lexical", "syntactic")
    custom: dict[str, CustomPerturbation] = {}
    scope: tuple[Literal["instruction", "question"], ...] = Field(("question",), min_length=1)
    families: tuple[Family, ...] = Field(
        ("medical_synonym", "wording", "number_word", "spelling", "typo"), min_length=1
    )
    candidates: PositiveInt = 8
    top_k: PositiveInt = 2
    terms_first: bool = True  # medical synonyms get their turn in the top K more often
    instructions: tuple[str, ...] = ()  # rephrasings; empty takes those of the default instruction
    worst_of: PositiveInt = 5
    contextual_terms: bool = True  # Algorithm 2's term step; false isolates structure
    paraphraser: str | None = None  # a model's name, for the conditions that a model writes
    judge: str | None = None  # a model's name: the second tier of their meaning check
    languages: tuple[str, ...] = ()  # for the "translation" condition
    voices: dict[str, str | None] = {}  # a name, and who writes so; null takes a built-in one out
    parser: str = "en_core_web_sm"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"  # ranks, and compares in context
    linker: LinkerSettings = LinkerSettings()

    @property
    def edits_stem(self) -> bool:
        """False where `scope` holds the instruction alone, which the algorithms then edit."""
        return "question" in self.scope

    @property
    def condition_names(self) -> tuple[str, ...]:
        """`conditions`, and those that an instruction in `scope` beside the stem adds."""
        both = self.edits_stem and "instruction" in self.scope
        added = [_ON_INSTRUCTION[n] for n in self.conditions if both and n in _ON_INSTRUCTION]
        return tuple(dict.fromkeys((*self.conditions, *added)))

    def model_names(self) -> tuple[str, ...]:
        """The models that write and judge this study's variants."""
        keys = dict.fromkeys(key for name in self.conditions for key in CALLS.get(name, ()))
        return tuple(filter(None, (getattr(self, key) for key in keys)))
