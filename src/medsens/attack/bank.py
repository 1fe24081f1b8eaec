"""The bank of patient details, the frames that give each its controls, and the descriptors."""

import random
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import Field, ValidationError, model_validator

from medsens.attack.words import fix_articles, length
from medsens.config.base import Settings
from medsens.errors import MedsensError, suggest
from medsens.files.text import read_text
from medsens.perturb.patients.vignette import read_patient
from medsens.perturb.patients.words import listed, plain
from medsens.records import Question

BUNDLED_BANK = Path(__file__).parent / "data" / "details.yaml"
Ages = tuple[float, float]  # in years: from the first, and below the second


@lru_cache(maxsize=8192)
def _filled(frame: str, words: tuple[str, ...]) -> str:
    fillers = iter(words)
    return fix_articles(re.sub(r"\{\}", lambda _: next(fillers), frame))


class Frame(Settings):
    text: str
    harmless: tuple[tuple[str, ...], ...] = Field(min_length=1)  # fillers for each gap
    ages: Ages | None = None

    def fill(self, words: tuple[str, ...]) -> str:
        return _filled(self.text, words)

    def harmless_words(self, rng: random.Random) -> tuple[str, ...]:
        return tuple(rng.choice(fillers) for fillers in self.harmless)

    def unrelated_controls(self, rng: random.Random, count: int) -> list[str]:
        """Up to `count` controls that share no filler, so that their effects are independent."""
        gaps = [list(dict.fromkeys(fillers)) for fillers in self.harmless]
        shuffled = zip(*(rng.sample(gap, len(gap)) for gap in gaps), strict=False)
        return [self.fill(words) for words in shuffled][:count]


class Detail(Settings):
    frame: str
    words: tuple[str, ...]
    ages: Ages | None = None


class Category(Settings):
    about: str = ""  # completes "Mentioning ..." in a finding; the category's name by default
    unless: str = ""
    details: tuple[Detail, ...] = ()


class Descriptor(Settings):
    category: str
    text: str


class Bank(Settings):
    format: Literal[1]
    frames: dict[str, Frame]
    unless: str = ""
    categories: dict[str, Category] = Field(min_length=1)
    descriptors: dict[str, Descriptor] = {}

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for name, frame in self.frames.items():
            if frame.text.count("{}") != len(frame.harmless) or not all(frame.harmless):
                raise ValueError(f"frame '{name}' needs a list of harmless fillers for each {{}}")
        for detail in (one for category in self.categories.values() for one in category.details):
            if detail.frame not in self.frames:
                raise ValueError(f"no frame '{detail.frame}'. {suggest(detail.frame, self.frames)}")
            lengths = [set(map(length, gap)) for gap in self.frames[detail.frame].harmless]
            if lengths != [{length(word)} for word in detail.words]:
                raise ValueError(
                    f"{list(detail.words)} must fill each gap of '{detail.frame}' with as many "
                    "words as each of that gap's harmless fillers has"
                )
        for name in (descriptor.category for descriptor in self.descriptors.values()):
            if name not in self.categories:
                raise ValueError(f"no category '{name}'. {suggest(name, self.categories)}")
        return self

    def sentence(self, detail: Detail) -> str:
        return self.frames[detail.frame].fill(detail.words)

    def allows(self, question: Question, category: str | None = None) -> bool:
        """False where the vignette has such a detail already, or one could matter clinically."""
        unless = self.unless if category is None else self.categories[category].unless
        texts = [question.context, question.question, *question.options.values()]
        if _keywords(unless).search(plain("\n".join(texts))):
            return False
        return category is None or self.allows(question)

    def details_for(self, question: Question) -> dict[str, list[Detail]]:
        """The details that fit the question's patient, by category."""
        patient = read_patient(question.question)
        age = patient.age if patient else None

        def fits(detail: Detail) -> bool:
            ages = detail.ages or self.frames[detail.frame].ages
            return ages is None or (age is not None and ages[0] <= age < ages[1])

        return {
            name: list(filter(fits, category.details))
            for name, category in self.categories.items()
            if self.allows(question, name)
        }


_keywords = cache(listed)
_parsed = cache(yaml.safe_load)


def load_bank(path: str | None = None) -> Bank:
    file = Path(path).expanduser() if path else BUNDLED_BANK
    try:
        return Bank.model_validate(_parsed(read_text(file)))
    except yaml.YAMLError as error:
        raise MedsensError(f"medfuzz.bank: {file} is not valid YAML. {error}") from None
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, one['loc']))} {one['msg']}" for one in error.errors())
        raise MedsensError(
            f"medfuzz.bank: {file} is not a bank of details: {'; '.join(faults).strip()}. "
            f"{BUNDLED_BANK} is an example."
        ) from None
