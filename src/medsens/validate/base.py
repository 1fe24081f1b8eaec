"""The interface of a meaning check."""

from typing import Protocol

from medsens.records import Verdict


class MeaningCheck(Protocol):
    name: str  # shown beside each variant that it passes

    def judge(self, original: str, text: str) -> Verdict:
        """Whether `text` says what `original` says. It sees nothing of how `text` was made."""
