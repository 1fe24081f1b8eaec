"""What a variant is compared with: the unperturbed question, its repeat, or a control."""

from collections.abc import Sequence

from medsens.conditions.base import Condition
from medsens.config import Config
from medsens.perturb.base import derive
from medsens.records import Variant


class Standard(Condition):
    name, label, kind = "standard", "Standard (unperturbed)", "baseline"
    plain = "As written"
    at_most = 1


class Repeat(Standard):
    """It measures a model's own noise."""

    name, label = "repeat", "Unperturbed repeat"
    plain = "Simply asked again"


BASELINES = (Standard.name, Repeat.name)


def unperturbed(standard: Variant, config: Config) -> list[Variant]:
    asked = standard.model_copy(update={"accepted": True, "selected": True})
    return [asked, derive(asked, Repeat.name, 1)] if config.repeat else [asked]


def is_sent(variant: Variant, standard: Variant) -> bool:
    """With no instruction, a prompt has no options or layout, so a change to them tests nothing."""
    same = (variant.options, variant.layout) == (standard.options, standard.layout)
    return same or bool(standard.instruction)


def whole_pairs(variants: Sequence[Variant]) -> list[Variant]:
    """Neither a variant whose control is not asked, nor a control that none needs, is selected."""
    asked = {variant.id for variant in variants if variant.selected}
    needed = {variant.against for variant in variants if variant.selected}
    halves = {
        v.id
        for v in variants
        if v.selected
        and ((v.against and v.against not in asked) or (v.is_control and v.id not in needed))
    }
    rest = [v.model_copy(update={"selected": False}) if v.id in halves else v for v in variants]
    return whole_pairs(rest) if halves else rest
