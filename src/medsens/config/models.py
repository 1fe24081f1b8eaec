"""One model's definition: what every model has. Its back end checks the other settings."""

import os
import re
import uuid
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)

from medsens.config.base import Settings

SYSTEM_PROMPT = "You answer multiple-choice medical questions."
# Settings that change how fast replies come, or what the model is called, but never a reply.
OPERATIONAL = {
    *("batch_size", "device", "engine", "resources", "shards"),
    *("api_key_env", "headers", "concurrency", "timeout", "retries", "serve_timeout"),
}
DESCRIPTIVE = {"label", "domain", "paper_name"}
_CARRIER = "MEDSENS_HEADER_"
_GRES = r"\w+(:[\w.]+)?(:\d+[TGM]?)?|gpu:[\w.-]+:\d+"


class Price(Settings):
    """Money for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat


class _Header(SecretStr):
    """Snakemake pickles a job's params into a file, so the value travels in the environment."""

    def __init__(self, value: str) -> None:
        super().__init__(value)
        known = (k for k, v in os.environ.items() if k.startswith(_CARRIER) and v == value)
        self._variable = next(known, _CARRIER + uuid.uuid4().hex)
        os.environ[self._variable] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherited_header, (self._variable,)


def _inherited_header(variable: str) -> _Header:
    return _Header(os.environ[variable])


class ModelSpec(BaseModel):
    model_config = Settings.model_config | ConfigDict(extra="allow", hide_input_in_errors=True)

    id: str = Field(min_length=1)  # a Hub id, a folder, the server's name for it, or a file
    backend: str = "transformers"  # a key of models.backends.BACKENDS, or module:Class
    revision: str | None = None  # for a served model: your name for its weights

    label: str = ""  # the heading in tables; the id's last part by default
    domain: Literal["general", "medical", "unknown"] = "unknown"
    paper_name: str | None = None  # the column of the paper's Table 4 that this model matches

    system_prompt: str = SYSTEM_PROMPT  # null or "" sends no system message
    examples: int = Field(0, ge=0, le=1)  # worked examples before the question
    max_new_tokens: PositiveInt = 256
    temperature: NonNegativeFloat = 0.0

    headers: dict[str, SecretStr] = {}  # a value may hold ${VARIABLE}
    price: Price | None = None
    resources: dict[str, int | str] = {}
    shards: PositiveInt = 1  # the jobs that share this model's prompts

    @field_validator("system_prompt", mode="before")
    @classmethod
    def _null_is_blank(cls, text: Any) -> Any:
        return "" if text is None else text

    @field_validator("headers", mode="wrap")
    @classmethod
    def _check_headers(cls, given: Any, parse: Any) -> dict[str, SecretStr]:
        if isinstance(given, dict):
            given = {
                k: str(v) if isinstance(v, int | float | date) else v for k, v in given.items()
            }
        headers = parse(given)
        if not all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in headers):
            raise ValueError("must hold `Name: value` lines, with no space or colon in a name")
        return {name: _Header(value.get_secret_value()) for name, value in headers.items()}

    @field_validator("resources")
    @classmethod
    def _check_resources(cls, resources: dict[str, int | str]) -> dict[str, int | str]:
        if "gpus" in resources:
            raise ValueError("SLURM's executor ignores 'gpus'; write 'gpu'")
        counts = {}
        for name in sorted({"gpu", "mem_mb", "runtime", "threads"} & set(resources)):
            value = str(resources[name])
            if not re.fullmatch("[0-9]+", value) or (int(value) == 0 and name != "gpu"):
                unit = " of minutes" if name == "runtime" else ""
                raise ValueError(f"{name} must be a whole number{unit}; got '{value}'")
            counts[name] = int(value)
        # The executor hangs on a name that it does not like.
        for name in sorted({"gpu_model", "gres"} & set(resources)):
            if not re.fullmatch(r"[\w.-]+" if name != "gres" else _GRES, str(resources[name])):
                raise ValueError(f"{name} must be a name that SLURM knows; got '{resources[name]}'")
        return resources | counts

    @property
    def title(self) -> str:
        return self.label or Path(self.id).name

    def deciding_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=OPERATIONAL | DESCRIPTIVE)


def spec_from_name(name: str) -> ModelSpec | None:
    """The model behind `ollama:NAME`, `openai:NAME`, a folder or a Hub id; else None."""
    backend, _, served_name = name.partition(":")
    if backend in ("ollama", "openai") and served_name:
        return ModelSpec(backend=backend, id=served_name)
    if (Path(name).expanduser() / "config.json").is_file():
        return ModelSpec(id=str(Path(name).expanduser()))
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return ModelSpec(id=name)
    return None
