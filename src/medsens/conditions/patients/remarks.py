"""Adds a sentence to a case or a message, and a neutral one of the same length to its control."""

import random
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from medsens.perturb.base import derive
from medsens.perturb.patients.subject import Subject, with_remark
from medsens.records import Edit, Variant


@cache
def remark_sets() -> dict[str, dict[str, list[dict[str, Any]]]]:
    return yaml.safe_load((Path(__file__).parent / "data" / "remarks.yaml").read_text("utf-8"))


def remarked(
    standard: Variant,
    condition: str,
    subject: Subject,
    name: str,
    families: Collection[str],
    rng: random.Random,
) -> Iterator[Variant]:
    """From the set of that name: a variant for each of these families, and their one control."""
    group = rng.choice(remark_sets()[name][subject.voice])
    neutral = group["control"].format(who=subject.who_is)
    text = with_remark(standard.text, subject, neutral)
    suited = [family for family in group if family in families]
    if text is None or not suited:
        return
    control = derive(standard, condition, f"{name}_control", text=text, is_control=True)
    yield control
    for family in suited:
        remark = rng.choice(group[family]).format(who=subject.who_is)
        text = with_remark(standard.text, subject, remark)
        edits = (Edit(family=family, before=neutral, after=remark),)
        yield derive(standard, condition, family, text=text, edits=edits, against=control.id)
