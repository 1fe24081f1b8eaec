"""The questions that share a subject, an answer type or a value in one of the user's columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medsens.errors import MedsensError, suggest
from medsens.files.tables import column_key
from medsens.records import Question

NOT_GIVEN = "(none given)"
BUILT_IN = ("subject", "type")
BANDS = 4  # into which a column of many numbers, such as age, is cut
Groups = dict[str, NDArray[np.bool_]]  # by "column=value": which places in the sample are in it


def groups_of(questions: Sequence[Question], by: Sequence[str]) -> Groups:
    """A column with one value throughout makes none."""
    rows = [
        {column_key(name): value for name, value in question.extra.items()}
        | {name: getattr(question, name) for name in BUILT_IN}
        for question in questions
    ]
    known = sorted({name for row in rows for name in row})
    groups: Groups = {}
    for key, name in {column_key(name): name for name in (*BUILT_IN, *by)}.items():
        if key not in known:
            raise MedsensError(
                f"verdict.by: the sampled questions have no column '{name}'. {suggest(key, known)}"
            )
        labels = _labels([row.get(key) for row in rows])
        if len(values := sorted(set(labels))) > 1:
            groups |= {f"{name}={value}": labels == value for value in values}
    return groups


def _labels(cells: Sequence[object]) -> np.ndarray:
    """Values that differ only in case or spacing are one, under the first spelling."""
    texts = pd.Series(["" if cell is None else " ".join(str(cell).split()) for cell in cells])
    numbers = pd.to_numeric(texts, errors="coerce")
    if numbers.nunique() > 2 * BANDS and numbers.count() > (texts != "").sum() / 2:
        bands = numbers.groupby(pd.qcut(numbers, BANDS, labels=False, duplicates="drop"))
        named = bands.transform(lambda band: f"{band.min():g} to {band.max():g}")
        texts = named.where(numbers.notna(), texts)
    spelled = texts.groupby(texts.str.casefold()).transform("first")
    return spelled.replace("", NOT_GIVEN).to_numpy()
