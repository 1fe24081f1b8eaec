"""What all sections of the config share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from medsens.errors import suggest

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"  # safe in a path and on a command line


def _split_names(value: Any) -> Any:
    """`--config models=a,b` arrives as one string."""
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            faults = [
                f"unknown key '{key}'. {suggest(str(key), cls.model_fields)}"
                for key in data
                if key not in cls.model_fields
            ]
            if faults:
                raise ValueError(" ".join(faults))
        return data
