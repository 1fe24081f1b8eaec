"""What a condition is. The defaults suit one that keeps the meaning by construction."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.records import Question, Score, Variant, Verdict

# A "diagnostic" condition is measured and shown, but no behaviour under it is a fault.
Kind = Literal["baseline", "natural", "adversarial", "responsive", "diagnostic"]


class Condition:
    name: str
    label: str
    plain = ""  # a lay phrase for the summary page, where `label` is a term of art
    topic = ""  # what a study without it leaves untested, in lay words; blank for most
    when: Mapping[str, str] = {}  # by family, lay words for a reason: "when someone was reassuring"
    description = ""  # one sentence, for the methods text
    kind: Kind = "natural"  # a sound model changes its answer if "responsive", else keeps it
    combine: Literal["mean", "worst"] = "mean"  # how a question's replies become one value
    rewords = False  # needs the lexicon, the parser and the encoder
    paraphrases = False  # claims to use other words, so it must move the text to clear a model
    checker = ""  # the name of the meaning check that its candidates face, if any
    needs_english = False
    needs_key = False  # as every responsive condition does
    tested_on: Literal["all", "right"] = "all"  # "right": the questions right when unperturbed
    counts_flips = True  # false where replies take another form, so only accuracy can be compared
    brings: tuple[str, ...] = ()  # conditions that are asked whenever this one is
    at_most: int | None = None  # variants of a question, where top_k does not bound them
    relabels = False  # then a reply means nothing without the options as they were shown
    optional = False  # a study in which it suits no question lacks nothing, and has no row for it
    from_user = False  # defined by the user's function or file

    def check_config(self, config: Config) -> None:
        """Raise MedsensError if the study lacks a setting that this condition needs."""

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        """The candidates; none where the condition does not suit the question."""
        return ()

    def check(self, candidate: Variant, standard: Variant, tools: Tools) -> Verdict:
        return Verdict(True, "by_construction", "")

    def contenders(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        """Those that need their `similarity` before `choose` sees them."""
        return ()

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        """Of one question's accepted candidates, those to ask. Their controls come with them."""
        return accepted

    def most(self, question: Question, config: Config) -> int:
        """An upper bound on the variants asked, found without making them."""
        return config.perturb.top_k if self.at_most is None else self.at_most

    def as_supplied(self, question: Question, standard: Variant) -> Variant | None:
        """How to read a reply made elsewhere under this name; None if that needs its wording."""
        return None if self.kind == "responsive" or self.relabels else standard

    def keeps_old_answer(self, score: Score, question: Question) -> bool:
        """For a responsive condition: whether this reply failed to respond to the change."""
        return score.answer == question.answer
