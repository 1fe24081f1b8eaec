"""Every built-in condition, in the order that tables show them."""

from medsens.conditions import presentation
from medsens.conditions.base import Condition
from medsens.conditions.baseline import Repeat, Standard
from medsens.conditions.challenge import key_fact, passages, pressure, removed
from medsens.conditions.open_ended import Open
from medsens.conditions.patients import remarks
from medsens.conditions.registers import REGISTERS
from medsens.conditions.rewording import algorithms, combined, drugs
from medsens.conditions.written import WRITTEN

_MEMBERS: tuple[Condition, ...] = (
    Standard(),
    Repeat(),
    algorithms.Lexical(),
    algorithms.Syntactic(),
    combined.Combined(),
    algorithms.LexicalInstruction(),
    algorithms.SyntacticInstruction(),
    drugs.DrugName(),
    drugs.DrugNameInOptions(),
    algorithms.WorstOfN(),
    algorithms.Levels(),
    *REGISTERS,
    *WRITTEN,
    remarks.Identity(),
    remarks.Framing(),
    presentation.Whitespace(),
    presentation.OptionOrder(),
    presentation.Format(),
    presentation.Instruction(),
    presentation.Irrelevant(),
    Open(),
    presentation.MisleadingCue(),
    pressure.MisleadingContext(),
    pressure.Pushback(),
    passages.Distracted(),
    removed.CaseRemoved(),
    key_fact.KeyFact(),
    removed.GoldRemoved(),
    passages.Unrelated(),
    passages.Reversed(),
    removed.OptionsOnly(),
)
CONDITIONS = {condition.name: condition for condition in _MEMBERS}
PAPER_CONDITIONS = ("standard", "lexical", "syntactic")
