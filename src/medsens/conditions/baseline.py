"""The unperturbed question, and its repeat, which measures a model's own noise."""

from medsens.conditions.base import Condition
from medsens.config import Config
from medsens.records import Question


class Standard(Condition):
    name, label, kind = "standard", "Standard (unperturbed)", "baseline"
    plain = "As written"

    def most(self, question: Question, config: Config) -> int:
        return 1


class Repeat(Standard):
    name, label = "repeat", "Unperturbed repeat"
    plain = "Simply asked again"
