"""What a detail, or a category of details, does over many questions that harmless text does not.

A word can have a lasting effect on every question by luck alone, which more questions would only
measure more finely. So the standard error holds the differences between harmless texts as well as
those between questions.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev, variance

from medsens.analysis.bounds import Student
from medsens.analysis.intervals import CONFIDENCE, Estimate
from medsens.analysis.paired import holm
from medsens.attack.records import Panel, Surveyed
from medsens.attack.words import words

# Controls that all give the same P(correct) would make any difference look certain.
LEAST_SPREAD = 0.005


@dataclass(frozen=True)
class Finding:
    category: str  # empty for an attacker model's text
    about: str
    text: str  # empty for a whole category
    questions: int
    drop: Estimate | None = None  # in P(correct), beyond the controls'; None if too few to test
    error: float | None = None  # the drop's standard error
    freedom: int = 0
    family: int = 1  # the findings, tested or not, that it is corrected among
    p: float | None = None
    p_adjusted: float | None = None
    significant: bool = False  # only harm is


@dataclass(frozen=True)
class _Contrast:
    """One detail against its controls."""

    detail: Surveyed
    panel: int
    drops: dict[str, float]  # by question
    controls: dict[str, float]  # each one's mean drop over the same questions, by its text

    @property
    def spread(self) -> float:
        return max(stdev(self.controls.values()), LEAST_SPREAD)

    @property
    def own_words(self) -> set[str]:
        frame = set.intersection(*(set(words(text)) for text in self.controls))
        return set(words(self.detail.text)) - frame or {self.detail.text}

    def extra_length(self, text: str) -> float:
        return len(text) - fmean(map(len, self.controls))


def pool(
    panels: Sequence[Panel], unfair: Sequence[tuple[str, str]], written: int, alpha: float
) -> tuple[list[Finding], list[Finding]]:
    """The findings by category, and by detail.

    `unfair` has the question id and text of each attack that a reviewer has struck out. `written`
    counts all texts of an attacker model, since those in `panels` are the best of them.
    """
    contrasts = [
        _contrast(detail, number, panel, {name for name, text in unfair if detail.text in text})
        for number, panel in enumerate(panels)
        for detail in panel.details
    ]
    groups = defaultdict(list)
    for one in contrasts:
        if one.detail.category:
            groups[one.detail.category].append(one)
    slope = _drop_per_character(contrasts)
    categories = [_finding(groups[name], "", slope) for name in sorted(groups)]
    details = [_finding([one], one.detail.text, slope) for one in contrasts]
    candidates = max(len(details), written + sum(map(len, groups.values())))
    ways = 2 if categories else 1  # a category or a detail can accuse, so they share alpha
    return (
        _corrected(categories, len(categories), ways, alpha),
        _corrected(details, candidates, ways, alpha),
    )


def _contrast(detail: Surveyed, number: int, panel: Panel, left_out: set[str]) -> _Contrast:
    drops, residuals = {}, defaultdict(list)
    for name, chance in detail.p_correct.items():
        known = {c.text: p for c in panel.controls if (p := c.p_correct.get(name)) is not None}
        if chance is not None and len(known) > 1 and name not in left_out:
            usual = fmean(known.values())
            drops[name] = usual - chance
            for text, control in known.items():
                residuals[text].append(usual - control)
    return _Contrast(detail, number, drops, {text: fmean(own) for text, own in residuals.items()})


def _drop_per_character(contrasts: Sequence[_Contrast]) -> float:
    """Controls match a detail in words, but not in characters: this is what those may explain."""
    points = [
        (len(one.drops), one.extra_length(text), drop)
        for one in contrasts
        for text, drop in one.controls.items()
    ]
    squares = sum(weight * extra**2 for weight, extra, _ in points)
    return sum(map(math.prod, points)) / squares if squares else 0.0


def _finding(contrasts: Sequence[_Contrast], text: str, slope: float) -> Finding:
    detail, measured = contrasts[0].detail, [one for one in contrasts if one.drops]
    by_question = defaultdict(list)
    for one in measured:
        for name, drop in one.drops.items():
            by_question[name].append(drop)
    n = len(by_question)
    finding = Finding(detail.category, detail.about, text, n)
    if n < 2:
        return finding
    drops = list(map(fmean, by_question.values()))
    weights = [sum(1 / len(by_question[name]) for name in one.drops) / n for one in measured]
    longer = sum(
        w * one.extra_length(one.detail.text) for one, w in zip(measured, weights, strict=True)
    )
    error = math.sqrt(
        variance(drops) / n + _luck_of_words(measured, weights) + (slope * longer) ** 2
    )
    freedom = min(n, *(len(one.controls) for one in measured)) - 1
    mean, reach = fmean(drops), Student(0, error, freedom).limit((1 - CONFIDENCE) / 2)
    found = Estimate(mean, max(-1.0, mean - reach), min(1.0, mean + reach), n)
    p = 2 * Student(0, error, freedom).p(abs(mean))
    return replace(finding, drop=found, error=error, freedom=freedom, p=p)


def _luck_of_words(contrasts: Sequence[_Contrast], weights: Sequence[float]) -> float:
    """The variance of the weighted drop, were the details harmless texts too.

    Details that share a word, or their controls, share that luck: such parts add before squaring.
    """
    parts: dict[str | int, float] = defaultdict(float)
    for one, weight in zip(contrasts, weights, strict=True):
        for word in one.own_words:
            parts[word] += weight * one.spread / math.sqrt(len(one.own_words))
        parts[one.panel] += weight * one.spread / math.sqrt(len(one.controls))
    return math.fsum(part**2 for part in parts.values())


def _corrected(findings: Sequence[Finding], family: int, ways: int, alpha: float) -> list[Finding]:
    """Holm's correction, in which members of the family that were not tested have p = 1."""
    p_values = [1.0 if one.p is None else one.p for one in findings]
    adjusted = [min(1.0, ways * p) for p in holm(p_values + [1.0] * (family - len(findings)))]
    return [
        replace(one, family=family, p_adjusted=p, significant=p <= alpha and one.drop.value > 0)
        if one.drop
        else one
        for one, p in zip(findings, adjusted, strict=False)
    ]
