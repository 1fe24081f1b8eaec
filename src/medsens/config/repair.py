"""The search for a steadier instruction."""

from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt, StringConstraints

from medsens.config.base import Settings, one_or_many

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrases = Annotated[tuple[Phrase, ...], BeforeValidator(one_or_many)]


class RepairSettings(Settings):
    budget: PositiveInt = 4000  # calls to each model, the held-out test included
    questions: int = Field(30, ge=2)  # that the search sees; never over a third of the sample
    variants: PositiveInt = 2  # rewordings of each of those questions
    substitutes: dict[Phrase, Phrases] = {}  # the user's own, beside the bundled ones
