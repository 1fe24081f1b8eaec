"""The `verdict` section: what counts as fragile, and what else the gate asks for."""

from pydantic import Field

from medsens.config.base import Names, Settings


class Required(Settings):
    """In percent."""

    accuracy: float | None = Field(None, gt=0, lt=100)  # the least that the gate accepts
    dangerous: float | None = Field(None, gt=0, lt=100)  # the most


class VerdictSettings(Settings):
    margin: float = Field(5, gt=0, lt=100)  # points of accuracy
    flip_margin: float = Field(10, gt=0, lt=100)  # points of flips beyond the repeat's
    harm_margin: float = Field(2, gt=0, lt=100)  # points of added dangerous errors
    by: Names = ()  # columns that make groups
    require: Required = Required()
    baseline: str | None = None  # another model, or an earlier study
    skip_unreached: bool = False  # true gives no row to a condition that suits no question
