"""Who is asking, and how: conditions whose variants are compared with a control of like kind."""

from medsens.conditions.patients.framing import Framing
from medsens.conditions.patients.identity import Identity

PATIENTS = (Identity(), Framing())
