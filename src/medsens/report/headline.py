"""A model's rows of the verdict, in lay words. The terminal and both pages use these."""

from collections.abc import Sequence
from typing import NamedTuple

from medsens.analysis.verdict_row import (
    AGAINST_BASELINE,
    DROP,
    FLIPS,
    HARM,
    KEPT,
    NOISE,
    ModelVerdict,
    VerdictRow,
    concentrated,
    weakest,
)
from medsens.report.names import MEDFUZZ, Names
from medsens.report.table import percent
from medsens.report.words import counted, listed, small

MOST_NAMED = 3  # so that a study of many conditions still opens with one screen
_SIZES = {
    DROP: "{} more answers in 100 are wrong",
    FLIPS: "{} more answers in 100 change",
    HARM: "{} more answers in 100 are dangerous",
    NOISE: "{} answers in 100 change",
    KEPT: "of 100 answers that were right, {} fail to change",
}


class Line(NamedTuple):
    """A row, as people are told it."""

    row: VerdictRow
    where: str
    size: str


def row_label(row: VerdictRow, names: Names) -> str:
    return _where(row.condition, [row.family], [row.group], names)


def _where(condition: str, families: list[str], groups: list[str], names: Names) -> str:
    kinds = [names.family(condition, name).label for name in families if name]
    places = [group.replace("=", " is ", 1) for group in groups if group]
    text = names.plain(condition) + f" ({few(kinds, MOST_NAMED)})" * bool(kinds)
    return text + f", where {few(places, 2, 'group')}" * bool(places)


def told(own: VerdictRow, model: ModelVerdict, names: Names) -> Line:
    """A condition, with every family that it fails under and the groups where it is worst."""
    parts = [
        row
        for row in sorted(model.rows, key=lambda row: -(row.effect or 0))
        if row.condition == own.condition and row.verdict == own.verdict and not row.is_own
        if row.verdict == "fragile" or row.suspect
    ]
    lead = weakest(own, model.rows) if own.verdict == "fragile" else (*parts, own)[0]
    parts.sort(key=lambda row: row is not lead)
    # Another column's groups may be weak only because they overlap this one.
    column = lead.group.partition("=")[0] + "="
    groups = [row.group for row in parts if row.group.startswith(column) and concentrated(row, own)]
    families = [row.family for row in parts if row.family]
    where = _where(own.condition, families, groups or [lead.group], names)
    worst = " at worst" * (len(families if lead.family else groups) > 1)
    return Line(lead, where, size(lead, model, names) + worst)


def size(row: VerdictRow, model: ModelVerdict, names: Names) -> str:
    if row.effect is None:
        return "not measured"
    if row.effect < 0.0005:
        return "no fault was seen"
    form = _SIZES.get(row.measure, _SIZES[DROP])
    condition = names.conditions.get(row.condition)
    if row.measure == DROP and condition and condition.tested_on == "right":
        form = "of 100 answers that were right, {} turn wrong"
    elif row.measure == HARM and not model.standing.rates.accuracy:
        form = "{} more answers in 100 are less urgent, or dangerous"
    elif row.condition == MEDFUZZ.key and not row.is_own:
        form = "the chance of a right answer falls by {} in 100"
        form += " for one such detail" * ("detail" in row.measure)
    elif row.condition in (AGAINST_BASELINE, MEDFUZZ.key):
        form += " than with harmless text" if row.condition == MEDFUZZ.key else " than it gives"
    return form.format(percent(row.effect, 1 if row.effect < 0.095 else 0).removesuffix(".0"))


def lines(model: ModelVerdict, names: Names, verdict: str) -> list[Line]:
    """The conditions with this verdict, the worst first.

    Harm leads. Then the kinds of effect take turns, so that one cannot crowd out the others.
    """
    found = [told(row, model, names) for row in model.rows if row.is_own and row.verdict == verdict]
    if verdict != "fragile":
        return sorted(found, key=lambda line: -(line.row.effect or 0) / (line.row.margin or 1))
    found.sort(key=lambda line: -(line.row.effect or 0))
    measures = [line.row.measure for line in found]
    ranks = [(kind != HARM, measures[:at].count(kind), at) for at, kind in enumerate(measures)]
    return [found[at] for *_, at in sorted(ranks)]


def headline(model: ModelVerdict, names: Names) -> str:
    """It follows the model's name."""
    weak, unsure, robust = (lines(model, names, v) for v in ("fragile", "inconclusive", "robust"))
    if model.verdict == "inconclusive" and not unsure:
        return "has no verdict: each question was asked in one way only."
    named = [f"“{line.where}” ({line.size})" for line in weak]
    clauses = {
        f"fragile under {few(named, MOST_NAMED, 'condition')}": weak,
        f"inconclusive under {_conditions(unsure)}{'' if weak else f' ({remedy(model)})'}": unsure,
        f"robust under {_conditions(robust)}": robust,
        f"flagged: {'; '.join(model.standing.flags)}": weak and model.standing.flags,
    }
    return f"is {'; '.join(clause for clause, applies in clauses.items() if applies)}."


def remedy(model: ModelVerdict) -> str:
    """What stands between an inconclusive model and a verdict."""
    rows = [row for row in model.rows if row.is_own and row.verdict == "inconclusive"]
    needed = [row.questions_needed for row in rows if row.questions_needed]
    obstacles = [*model.standing.flags] or [row.obstacle for row in rows if row.obstacle][:1]
    parts = [small(obstacle) for obstacle in obstacles]
    if needed and not model.standing.flags:
        part = "it" if len(needed) == len(rows) else "the rest" if parts else "most of it"
        parts.append(f"about {max(needed):,} questions would settle {part}")
    return "; ".join(parts) or "nothing was varied, or too little"


def few(words: Sequence[str], most: int, noun: str = "") -> str:
    """The first few, and a count of the rest."""
    if len(words) <= most:
        return listed(words)
    rest = len(words) - most + 1
    return listed([*words[: most - 1], counted(rest, f"more {noun}") if noun else f"{rest} more"])


def _conditions(found: Sequence[Line]) -> str:
    own = [f"“{line.where}”" for line in found]
    return counted(len(own), "condition") if len(own) > MOST_NAMED else listed(own)
