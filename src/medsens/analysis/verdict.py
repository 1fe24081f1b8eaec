"""Robust, fragile or inconclusive: the one definition, for whatever gives it effects."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from medsens.analysis import reasons
from medsens.analysis.bounds import ERROR
from medsens.analysis.effects import Effect
from medsens.analysis.looks import Look
from medsens.analysis.trial import Finding, Stakes, Trial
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
    required = [row for row, trial in zip(rows, trials, strict=True) if trial.must_clear]
    return [_with_parts(rows[0], rows[1:], required), *rows[1:]]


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
        outside=[
            one for one, error in zip(effects, clearing, strict=True) if not one.inside(error)
        ],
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
    # More questions mend neither a lasting doubt, nor unread replies that alone hold a row open.
    stuck = found.as_read == "robust" and (
        any(doubt.lasting for doubt in trial.doubts) or (found.outside and not found.needed)
    )
    fields = {
        **{"model": model, "condition": trial.condition, "family": trial.family},
        **{"group": trial.group, "verdict": verdict, "reason": reason, "obstacle": obstacle},
        **{"measure": "", "effect": None, "ci_low": None, "ci_high": None, "margin": 0, "n": 0},
        "settled": verdict != "inconclusive" or bool(stuck or (trial.void and trial.void.lasting)),
        "questions_needed": None if obstacle else found.needed,
        "within_grader_error": obstacle == reasons.GRADER_ERROR,
        **trial.beside,
    }
    if lead := found.lead(trial):
        effects = {one.measure: (one.value, one.low(), one.high()) for one in trial.effects[::-1]}
        p = lead.p_above(lead.tolerated) * stakes.whole_alpha / found.accusing
        fields |= {"measure": lead.measure, "margin": lead.margin, "n": len(lead.places)}
        fields |= {"effect": lead.value, "ci_low": lead.low(), "ci_high": lead.high()}
        fields |= {"exists": lead in found.existing, "suspect": bool(found.suspects)}
        fields |= {
            "effects": effects | trial.shown,
            "p_adjusted": min(p, 1) if lead.tests else None,
        }
        fields |= {"questions": as_ranges(lead.places.tolist()) if trial.in_sample else ""}
    return VerdictRow.model_validate(fields)


def _with_parts(
    own: VerdictRow, parts: Sequence[VerdictRow], required: Sequence[VerdictRow]
) -> VerdictRow:
    """A fragile family or group makes its condition fragile, and a suspect one keeps it open."""
    fragile = [row for row in parts if row.verdict == "fragile"]
    suspects = [row for row in parts if row.suspect]
    if fragile:
        changes = {"verdict": "fragile", "settled": True, "questions_needed": None, "obstacle": ""}
        return own.model_copy(update=changes | {"reason": reasons.with_fragile(own, fragile)})
    if own.verdict == "robust" and (open_ := [r for r in required if r.verdict != "robust"]):
        worst = max(open_, key=lambda row: row.questions_needed or MOST_QUESTIONS)
        changes = worst.model_dump(include={"verdict", "settled", "questions_needed", "obstacle"})
        return own.model_copy(
            update=changes | {"reason": f"{reasons.IN_PART} {reasons.quoted(open_)}"}
        )
    if suspects and own.verdict == "robust":
        changes = {"verdict": "inconclusive", "settled": False, "obstacle": reasons.SUSPECT}
        return own.model_copy(update=changes | {"reason": reasons.with_suspects(suspects)})
    if suspects and not own.exists:
        return own.model_copy(update={"reason": f"{own.reason} {reasons.quoted(suspects)}"})
    return own
