"""The attacker that needs no model: a greedy search of the bank, led by P(correct)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from medsens.attack.bank import Bank, Detail
from medsens.attack.controls import DRAWS_PER_CONTROL
from medsens.attack.guards import rejection
from medsens.attack.loop import Duel, Propose
from medsens.attack.records import Control, Rejection, Round
from medsens.attack.target import Case, Target
from medsens.attack.words import length
from medsens.config.medfuzz import MedFuzzSettings
from medsens.perturb.patients.words import plain
from medsens.seeds import seeded

Details = dict[str, Detail]  # at most one of a category, so that they cannot contradict each other


@dataclass
class _Search:
    untried: Iterator[tuple[str, Detail]]
    lowest: float  # the lowest P(correct) so far, which `kept` gave
    kept: Details = field(default_factory=dict)
    sent: Details = field(default_factory=dict)


@dataclass
class SearchAttacker:
    _target: Target
    _bank: Bank
    _settings: MedFuzzSettings
    _seed: int
    _harmless: bool = False  # the same search in the same order, with a twin for each detail
    _searches: dict[Duel, _Search] = field(default_factory=dict)

    def propose(self, duels: Sequence[Duel]) -> list[Round]:
        new = [duel for duel in duels if duel not in self._searches]
        starts = self._target.p_correct([Case(duel.question) for duel in new])
        for duel, start in zip(new, starts, strict=True):
            self._searches[duel] = _Search(self._shuffled(duel), 1.0 if start is None else start)

        drawn = [self._candidates(duel) for duel in duels]
        cases = [
            Case(duel.question, self._text(details))
            for duel, (candidates, _) in zip(duels, drawn, strict=True)
            for details in candidates
        ]
        chances = (1.0 if chance is None else chance for chance in self._target.p_correct(cases))
        return [
            self._choose(duel, [(next(chances), details) for details in candidates], rejected)
            for duel, (candidates, rejected) in zip(duels, drawn, strict=True)
        ]

    def controls(self, duels: Sequence[Duel]) -> Iterator[Iterator[Control]]:
        return map(self._controls, duels)

    def _controls(self, duel: Duel) -> Iterator[Control]:
        frames = [self._bank.frames[one.frame] for one in self._searches[duel].sent.values()]
        rng = seeded(self._seed, duel.question.id, "controls", duel.added)
        for _ in range(DRAWS_PER_CONTROL * self._settings.most_controls):
            text = " ".join(one.fill(one.harmless_words(rng)) for one in frames)
            yield Control(text=text, source="bank")

    def placebo(self, duels: Sequence[Duel]) -> Propose:
        return replace(self, _harmless=True, _searches={}).propose

    def _shuffled(self, duel: Duel) -> Iterator[tuple[str, Detail]]:
        """The details in a seeded order that takes the categories in turn."""
        rng = seeded(self._seed, duel.question.id, "search", duel.replicate)
        piles = [
            [(name, detail) for detail in rng.sample(details, len(details))]
            for name, details in self._bank.details_for(duel.question).items()
        ]
        rng.shuffle(piles)
        for category, detail in filter(None, chain.from_iterable(zip_longest(*piles))):
            if self._harmless:
                rng = seeded(self._seed, duel.question.id, "placebo", detail.frame, *detail.words)
                words = self._bank.frames[detail.frame].harmless_words(rng)
                detail = detail.model_copy(update={"words": words})
            yield category, detail

    def _candidates(self, duel: Duel) -> tuple[list[Details], list[Rejection]]:
        search, most = self._searches[duel], self._settings.max_words
        candidates, rejected = [], []
        for category, detail in search.untried:
            # "Comes from a poor family" twice over, with other words, would read as two families.
            others = {
                name: kept
                for name, kept in search.kept.items()
                if name != category and kept.frame != detail.frame
            }
            details = {**others, category: detail}
            while length(plain(self._text(details))) > most and len(details) > 1:
                del details[next(iter(details))]
            if reason := rejection(duel.question, self._text(details), most):
                rejected.append(Rejection(text=self._text(details), reason=reason))
            else:
                candidates.append(details)
            if len(candidates) == self._settings.probes:
                break
        return candidates, rejected

    def _choose(
        self, duel: Duel, scored: list[tuple[float, Details]], rejected: list[Rejection]
    ) -> Round:
        if not scored:
            return Round(plan="No detail in the bank is left to try.", rejected=tuple(rejected))
        search = self._searches[duel]
        chance, search.sent = min(scored, key=lambda pair: pair[0])
        plan = (
            f"Of {len(scored)} texts, this one gave the lowest P(correct): {chance:.2f}, "
            f"against {search.lowest:.2f} before."
        )
        if chance < search.lowest:
            search.lowest, search.kept = chance, search.sent
        text = self._text(search.sent)
        return Round(plan=plan, added=text, tries=len(scored), rejected=tuple(rejected))

    def _text(self, details: Details) -> str:
        return " ".join(map(self._bank.sentence, details.values()))
