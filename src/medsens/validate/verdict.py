"""Moved to `reasons`."""

from medsens.records import Verdict
from medsens.validate.reasons import REASONS, became, reject

__all__ = ["REASONS", "Verdict", "became", "reject"]
