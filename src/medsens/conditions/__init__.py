"""The conditions under which a question is asked."""

from medsens.conditions.base import Condition
from medsens.conditions.study import check_conditions, conditions_of
from medsens.conditions.table import CONDITIONS, PAPER_CONDITIONS

__all__ = ["CONDITIONS", "PAPER_CONDITIONS", "Condition", "check_conditions", "conditions_of"]
