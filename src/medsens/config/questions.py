"""How the question set is read and sampled."""

import codecs
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from medsens.config.base import Settings, one_or_many
from medsens.errors import suggest

_ONE_COLUMN = (
    *("id", "answer", "subject", "levels"),
    *("type", "unit", "tolerance", "range", "min", "max"),
)
FIELDS = (
    *_ONE_COLUMN,
    *("question", "options", "explanation", "context", "note", "history"),
    *("forbidden", "unused", "alternatives", "claims"),
)


def _base(value: Any) -> Any:
    """`--config` gives nested values as strings."""
    return int(value) if value in ("0", "1") else value


def _as_text(value: Any) -> Any:
    """YAML reads yes, no and 1 as other things."""
    if isinstance(value, list | tuple):
        return [_as_text(part) for part in value]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value


Texts = Annotated[tuple[str, ...], BeforeValidator(one_or_many), BeforeValidator(_as_text)]


class ReadSettings(Settings):
    columns: dict[str, str | list[str]] = {}  # a Question field to the file's column(s)
    # The possible answers of rows that list none, such as "Routine < Urgent" or "no < yes".
    levels: Annotated[str | tuple[str, ...], BeforeValidator(_as_text)] = ""
    # What a numeric answer counts from; None settles it from the whole file.
    answer_base: Annotated[Literal[0, 1] | None, BeforeValidator(_base)] = None
    sheet: str | None = None  # needed only where several sheets hold questions
    encoding: str | None = None  # of text files that are not Unicode; None takes Windows-1252

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'. Try mac_roman, cp1251 or gbk.") from None

    @field_validator("columns")
    @classmethod
    def _check_fields(cls, columns: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        for field, names in columns.items():
            if field not in FIELDS:
                raise ValueError(f"unknown field '{field}'. {suggest(field, FIELDS)}")
            if not names:
                raise ValueError(f"'{field}' needs the name of a column")
            if isinstance(names, list) and len(names) > 1 and field in _ONE_COLUMN:
                raise ValueError(f"'{field}' takes one column, not {len(names)}")
        return columns


class ReplySource(Settings):
    """A table of replies, or a log. A name given here holds for every reply in the file."""

    file: str = Field(min_length=1)
    condition: str | None = Field(None, min_length=1)
    model: str | None = Field(None, min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: Any) -> Any:
        return {"file": str(data)} if isinstance(data, str | PurePath) else data


class SampleSettings(Settings):
    subjects: Texts = ()  # empty keeps all
    where: dict[str, Texts] = {}  # a column of the file, to the values that are kept
    stratify: bool = False
