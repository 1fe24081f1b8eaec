"""The whole config: one model that refuses unknown keys and impossible values."""

import hashlib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    field_validator,
    model_validator,
)

from medsens.config.base import NAME_PATTERN, Names, Settings, one_or_many
from medsens.config.grading import GradingSettings
from medsens.config.lexicon import LexiconSettings
from medsens.config.margins import VerdictSettings
from medsens.config.medfuzz import MedFuzzSettings
from medsens.config.models import DESCRIPTIVE, OPERATIONAL, ModelSpec, spec_from_name
from medsens.config.perturb import PerturbSettings
from medsens.config.questions import ReadSettings, ReplySource, SampleSettings
from medsens.config.report import ReportSettings
from medsens.config.scoring import ScoringSettings
from medsens.config.supplied import Supplied
from medsens.errors import suggest

INSTRUCTION = (
    'Choose the correct option. Return the results in JSON format with the keys: "answer" and '
    '"explanation".'
)


def _check_count(value: Any) -> Any:
    if str(value).lower() == "all":
        return "all"
    if not re.fullmatch(r"0*[1-9][0-9]*", str(value)):
        raise ValueError(f"must be a whole number above 0, or 'all'; got {value!r}")
    return int(value)


def _check_size(value: Any) -> Any:
    return "auto" if str(value).lower() == "auto" else _check_count(value)


Count = Annotated[int | Literal["all"], BeforeValidator(_check_count)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrases = Annotated[tuple[Phrase, ...], BeforeValidator(one_or_many)]


class CurveSettings(Settings):
    questions: Count = 20  # the first ones of the sample
    models: Names | None = None  # None takes the study's models, less those in `skip`
    skip: Names = ()


class Budget(Settings):
    """The most that a study may spend on served models, the grader and the writer included."""

    calls: PositiveInt | None = None
    money: PositiveFloat | None = None  # in the currency of the models' `price`


class RepairSettings(Settings):
    """The search for a steadier instruction."""

    budget: PositiveInt = 4000  # calls to each model, the held-out test included
    questions: int = Field(30, ge=2)  # that the search sees; never over a third of the sample
    variants: PositiveInt = 2  # rewordings of each of those questions
    substitutes: dict[Phrase, Phrases] = {}  # the user's own, beside the bundled ones


class Config(Settings):
    study: str = Field("default", pattern=NAME_PATTERN)
    seed: int = 0
    dataset: str = Field("medmcqa", min_length=1)
    questions: Annotated[int | Literal["all", "auto"], BeforeValidator(_check_size)] = 100
    budget: Budget = Budget()
    models: Names
    replies: Annotated[tuple[ReplySource, ...], BeforeValidator(one_or_many)] = ()
    wordings: str | None = Field(None, min_length=1)
    drop_rejected_wordings: bool = False
    supplied: Supplied = Supplied()
    replayed: bool = False  # set by `medsens replay`: the study's inputs are not at hand

    allow_fallback: bool = False
    read: ReadSettings = ReadSettings()
    sample: SampleSettings = SampleSettings()
    instruction: str = INSTRUCTION  # "" sends the question alone
    lexicon: LexiconSettings = LexiconSettings()
    perturb: PerturbSettings = PerturbSettings()
    repeat: bool = True  # ask the unperturbed prompts twice, for the noise floor
    curves: CurveSettings = CurveSettings()
    catalogue: dict[str, ModelSpec] = {}
    cache_dir: str = "cache"
    share_with: str | None = Field(None, min_length=1)  # a Unix group; else files are private
    scoring: ScoringSettings = ScoringSettings()
    report: ReportSettings = ReportSettings()
    verdict: VerdictSettings = VerdictSettings()
    grader: str | None = None  # a model's name; None grades free text by rule
    grading: GradingSettings = GradingSettings()
    repair: RepairSettings = RepairSettings()
    sensitivity: bool = True  # false leaves only MedFuzz
    medfuzz: MedFuzzSettings = MedFuzzSettings()

    @field_validator("catalogue", mode="before")
    @classmethod
    def _name_services(cls, entries: Any) -> Any:
        """A service that is given its own `request` has no model to choose, so needs no `id`."""
        if not isinstance(entries, dict):
            return entries
        return {
            name: {"id": name} | entry if isinstance(entry, dict) and "request" in entry else entry
            for name, entry in entries.items()
        }

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not (self.models or self.replies):
            raise ValueError("models: name at least one")
        if self.supplied.models or not self.replies:  # else the file's names are not known yet
            for name in (*self.called_models, *self.curves.skip):
                self.spec(name)
        if twice := sorted({name for name in self.models if self.models.count(name) > 1}):
            raise ValueError(f"models lists {', '.join(twice)} twice; keep one")
        if self.study == "reference":
            raise ValueError("results/reference holds the project's figures; rename the study")
        if not (self.sensitivity or self.medfuzz.enabled):
            raise ValueError("nothing to do: set sensitivity or medfuzz.enabled to true")
        if self.questions == "auto" and (self.replies or not self.sensitivity):
            raise ValueError(
                "questions: auto asks the models itself until their verdicts settle. With "
                "`replies`, or MedFuzz alone, give a count or 'all'"
            )
        for name in self.perturb.custom:
            if not re.match(NAME_PATTERN, name):
                raise ValueError(
                    f"perturb.custom: '{name}' must be a new name of letters, digits, '_' and '-'"
                )
        return self

    def spec(self, name: str) -> ModelSpec:
        if name in self.supplied.models:
            known = self.catalogue.get(name)
            described = known.model_dump(include=DESCRIPTIVE, exclude_unset=True) if known else {}
            return ModelSpec(id=name, backend="recorded", **{"label": name} | described)
        spec = self.catalogue.get(name) or spec_from_name(name)
        if spec is None:
            raise ValueError(
                f"unknown model '{name}'. {suggest(name, self.catalogue)} A model can also be a "
                "Hub id (owner/name), a folder that holds config.json, ollama:NAME or openai:NAME."
            )
        return spec

    @property
    def live_models(self) -> tuple[str, ...]:
        """Those of `models` that are asked here, and not read from `replies`."""
        return tuple(name for name in self.models if name not in self.supplied.models)

    @property
    def curve_models(self) -> tuple[str, ...]:
        if self.curves.models is not None:
            return tuple(dict.fromkeys(self.curves.models))
        live = self.live_models
        return tuple(name for name in live if name not in self.curves.skip) or live

    @property
    def tested_models(self) -> tuple[str, ...]:
        """The models of Table 4, then those that appear only in the curves."""
        return tuple(dict.fromkeys(self.models + self.curve_models))

    @property
    def called_models(self) -> tuple[str, ...]:
        """Every model that this config calls, the paraphraser and the attacker included."""
        names = list(self.tested_models if self.sensitivity else self.models)
        if self.sensitivity:
            names += filter(None, [*self.perturb.model_names(), self.grader])
        if self.medfuzz.enabled:
            names += self.medfuzz.model_names()
        return tuple(name for name in dict.fromkeys(names) if name not in self.supplied.models)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The names of the conditions asked of the Table 4 models; "levels" is not one."""
        baseline = ("standard", "repeat") if self.repeat else ("standard",)
        return tuple(
            dict.fromkeys((*baseline, *self.perturb.condition_names, *self.perturb.custom))
        )

    def reported_settings(self) -> dict[str, Any]:
        """All that can show in the results: no unused model, and nothing operational."""
        catalogue = {
            name: self.spec(name).model_dump(mode="json", exclude=OPERATIONAL)
            for name in (*self.called_models, *self.supplied.models)
        }
        settings = self.model_dump(mode="json", exclude={"cache_dir", "share_with"})
        return settings | {"catalogue": catalogue}


def slug(name: str) -> str:
    """A model's folder name. The digest keeps `a/b` and `a:b` apart."""
    if re.match(NAME_PATTERN, name):
        return name
    readable = re.sub(r"[^A-Za-z0-9._]+", "-", name)[-60:].strip("-.") or "model"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
