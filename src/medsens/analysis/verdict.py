"""Robust, fragile or inconclusive: the one definition, for whatever gives it effects."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from medsens.analysis import reasons
from medsens.analysis.bounds import ERROR
from medsens.analysis.looks import Look
from medsens.analysis.trial import Effect, Finding, Stakes, Trial
from medsens.analysis.verdict_row import Outcome, VerdictRow, as_ranges

SHARES = {"own": 2, "family": 1, "group": 1}
MOST_QUESTIONS = 10_000  # that a study can be asked to have
_SIZES = sorted({int(float(f"{size:.2g}")) for size in np.geomspace(10, MOST_QUESTIONS, 400)})


def judge(model: str, trials: Sequence[Trial], stakes: Stakes) -> list[VerdictRow]:
    """One condition's rows at one look. Its own trial comes first, then its families and groups.

    The condition's error is shared among these three kinds of row, and then among each kind's
    effects, so that many small groups do not blunt the test of the whole.
    """
    tests: dict[str, float] = defaultdict(float)
    for trial in trials:
        tests[trial.kind] += sum(one.tests for one in trial.effects)
    whole = sum(SHARES[kind] for kind, count in tests.items() if count) or 1
    rows = []
    for trial in trials:
        level = stakes.alpha / max(tests[trial.kind], 1)
        accusing = level * stakes.look.accusing * SHARES[trial.kind] / whole
        rows.append(_row(model, trial, _finding(trial, stakes, accusing, level), stakes))
    open_ = [
        row
        for row, trial in zip(rows[1:], trials[1:], strict=True)
        if row.verdict == "inconclusive" and (row.suspect or trial.must_clear)
    ]
    return [_with_parts(rows[0], rows[1:], open_), *rows[1:]]


def questions_needed(settles: Callable[[float], bool], sample: int) -> int | None:
    """The least sample that `settles`, which is told how many times this one that is."""
    sizes = [size for size in _SIZES if size > sample]
    at = bisect_left(sizes, True, key=lambda size: settles(size / sample))
    return sizes[at] if sizes[at:] else None


def _finding(trial: Trial, stakes: Stakes, accusing: float, level: float) -> Finding:
    """`level` is the error of saying that an effect exists, which withholds and never accuses."""
    clearing = [_clearing_error(effect, stakes.look) for effect in trial.effects]

    def decide(effects: Sequence[Effect], errors: Sequence[float] = clearing) -> Outcome:
        if any(effect.p_above(effect.tolerated) < accusing for effect in effects):
            return "fragile"
        inside = effects and all(map(Effect.inside, effects, errors))
        return "robust" if inside else "inconclusive"

    def settles(effects: Sequence[Effect], factor: float) -> bool:
        foreseen = [effect.foreseen(factor) for effect in effects]
        return decide(foreseen, [ERROR] * len(foreseen)) != "inconclusive"

    effects, size = trial.effects, stakes.look.size
    outcome, plain = decide(effects), [effect.as_read() for effect in effects]
    as_read, needed = decide(plain), None
    doubted = as_read != outcome
    if outcome == "inconclusive" and effects and trial.needs_advice:
        needed = questions_needed(partial(settles, effects), size)
        doubted |= not needed and settles(plain, MOST_QUESTIONS / size)
    return Finding(
        outcome=outcome,
        as_read=as_read,
        proven=[one for one in effects if one.p_above(one.tolerated) < accusing],
        existing=[one for one in effects if one.p_above(one.negligible) < level],
        outside=[e for e, error in zip(effects, clearing, strict=True) if not e.inside(error)],
        accusing=accusing,
        needed=needed,
        doubted=doubted,
    )


def _clearing_error(effect: Effect, look: Look) -> float:
    """Every effect must be inside its margin, so each has the whole error to spend."""
    sizes = [*np.searchsorted(effect.places, look.earlier), len(effect.places)]
    return look.clearing_error(ERROR, effect.margin, sizes)


def _row(model: str, trial: Trial, found: Finding, stakes: Stakes) -> VerdictRow:
    withheld = trial.void or (trial.doubts and found.outcome == "robust")
    verdict = "inconclusive" if withheld else found.outcome
    reason, obstacle = reasons.explain(trial, found, stakes)
    # More questions mend neither a lasting doubt, nor the reader's where that alone holds it open.
    lasting = any(doubt.lasting for doubt in trial.doubts) or (found.outside and not found.needed)
    stuck = trial.void.lasting if trial.void else found.as_read == "robust" and bool(lasting)
    row = VerdictRow(
        model=model,
        condition=trial.condition,
        family=trial.family,
        group=trial.group,
        verdict=verdict,
        reason=reason,
        obstacle=obstacle,
        settled=verdict != "inconclusive" or stuck,
        suspect=bool(found.suspects),
        questions_needed=None if obstacle else found.needed,
        **trial.beside,
    )
    if not (lead := found.lead(trial)):
        return row
    effects = {one.measure: (one.value, one.low(), one.high()) for one in trial.effects[::-1]}
    p = lead.p_above(lead.tolerated) * stakes.config.report.alpha / found.accusing
    figures = {
        "measure": lead.measure,
        "effect": lead.value,
        "ci_low": lead.low(),
        "ci_high": lead.high(),
        "margin": lead.margin,
        "n": len(lead.places),
        "exists": lead in found.existing,
        "p_adjusted": min(p, 1.0) if lead.tests else None,
        "effects": effects | row.effects,
        "questions": as_ranges(lead.places.tolist()) if trial.in_sample else "",
    }
    return row.model_copy(update=figures)


def _with_parts(
    own: VerdictRow, parts: Sequence[VerdictRow], open_: Sequence[VerdictRow]
) -> VerdictRow:
    """A fragile family or group makes its condition fragile. Those in `open_` hold it open."""
    if fragile := [row for row in parts if row.verdict == "fragile"]:
        changes = {"verdict": "fragile", "settled": True, "questions_needed": None, "obstacle": ""}
        return own.model_copy(update=changes | {"reason": reasons.with_fragile(own, fragile)})
    if open_ and own.verdict == "robust":
        worst = max(open_, key=lambda row: row.questions_needed or MOST_QUESTIONS)
        changes = worst.model_dump(include={"verdict", "settled", "questions_needed", "obstacle"})
        return own.model_copy(update=changes | {"reason": reasons.with_open(open_)})
    suspects = reasons.quoted([row for row in open_ if row.suspect and not own.exists])
    return own.model_copy(update={"reason": f"{own.reason} {suspects}".strip()})
