"""A condition whose wordings or replies exist already."""

from typing import cast

from medsens.conditions.base import Condition, Kind
from medsens.records import Question, Score, Variant

_DESCRIPTION = "The wordings, or the replies to them, were supplied with the study."


class Supplied(Condition):
    """Under a built-in name, it is judged as that condition is."""

    at_most = 0  # the file's rows are counted, not bounded

    def __init__(self, name: str, kind: str, like: Condition | None, from_user: bool) -> None:
        self.paraphrases = like.paraphrases if like else True
        self._like = like = like or Condition()
        self.name, self.label, self.from_user = name, getattr(like, "label", name), from_user
        self.description = _DESCRIPTION if from_user else like.description
        self.kind = cast(Kind, kind) or like.kind
        self.combine, self.tested_on, self.when = like.combine, like.tested_on, like.when
        self.counts_flips, self.plain, self.topic = like.counts_flips, like.plain, like.topic

    def as_supplied(self, question: Question, standard: Variant) -> Variant | None:
        return None if self.kind == "responsive" else self._like.as_supplied(question, standard)

    def keeps_old_answer(self, score: Score, question: Question) -> bool:
        return self._like.keeps_old_answer(score, question)
