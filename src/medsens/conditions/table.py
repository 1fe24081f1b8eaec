"""Every built-in condition, in the order that tables show them."""

from medsens.conditions import presentation
from medsens.conditions.base import Condition
from medsens.conditions.baseline import Repeat, Standard
from medsens.conditions.challenge import CHALLENGES
from medsens.conditions.open_ended import Open
from medsens.conditions.patients import PATIENTS
from medsens.conditions.registers import REGISTERS
from medsens.conditions.rewording import REWORDINGS
from medsens.conditions.written import WRITTEN

_MEMBERS: tuple[Condition, ...] = (
    Standard(),
    Repeat(),
    *REWORDINGS,
    *REGISTERS,
    *WRITTEN,
    *PATIENTS,
    presentation.Whitespace(),
    presentation.OptionOrder(),
    presentation.Format(),
    presentation.Instruction(),
    presentation.Irrelevant(),
    Open(),
    presentation.MisleadingCue(),
    *CHALLENGES,
)
CONDITIONS = {condition.name: condition for condition in _MEMBERS}
PAPER_CONDITIONS = ("standard", "lexical", "syntactic")
