"""The meaning check: whether a rewritten text says what its original says."""

from medsens.records import Verdict
from medsens.validate.reasons import REASONS
from medsens.validate.validator import Validator

__all__ = ["REASONS", "Validator", "Verdict"]
