"""How good a model's answers are: accuracy and dangerous errors, by group and against floors."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from medsens.analysis.bounds import ERROR
from medsens.analysis.effects import Replies, rate
from medsens.analysis.groups import Groups
from medsens.analysis.guards import find_flags
from medsens.analysis.looks import looks_taken
from medsens.analysis.replies import ModelReplies
from medsens.analysis.study import Study
from medsens.analysis.trial import Effect
from medsens.analysis.trials import LEAST_GROUP, flag_doubt, obstacles
from medsens.analysis.verdict_row import DROP, HARM, Floor, Rate, Rates, Standing
from medsens.config import Config

Faults = Mapping[str, Effect | None]  # the shares that are wrong or dangerous, by field of Rates
_SIDES = {"": "unperturbed", "varied_": "over the variants"}


def standing(model: ModelReplies, groups: Groups, study: Study) -> Standing:
    config, required = study.config, study.config.verdict.require
    limits = {"accuracy": 100 - (required.accuracy or 0), "dangerous": required.dangerous or 100}
    measured = {}
    varied = model.asked(*model.of_kind("natural", "adversarial"))
    for side, frame in zip(_SIDES, (model.standard, varied), strict=True):
        replies = Replies.of(frame, model.sample)
        for name, measure in (("accuracy", DROP), ("dangerous", HARM)):
            measured[side + name] = rate(replies, measure, limits[name] / 100)
    faults = {
        group: {name: one.on(members) for name, one in measured.items()}
        for group, members in ({"": np.ones(model.sample, bool)} | groups).items()
    }
    whole, *by_group = (
        Rates(group=group, **{name: _rate(name, one) for name, one in own.items()})
        for group, own in faults.items()
    )
    notes = [_described(name, faults[""]) for name in limits]
    if len(model.standard) and not model.standard["has_key"].any():
        notes[0] = "The questions have no key, so there is no accuracy."
    if any(faults[""].values()) and (unread := model.frame["unread"].mean()):
        notes.append(f"These figures leave out the {unread:.1%} of replies that were unread.")
    return Standing(
        rates=whole,
        groups=tuple(by_group),
        floors=tuple(
            _floor(name, limit, faults, model, study) for name, limit in required if limit
        ),
        flags=tuple(
            flag_doubt(f).obstacle for f in find_flags(model, "standard") if f.disqualifies
        ),
        summary=" ".join(filter(None, notes)),
        gaps=tuple(_gaps(faults, config)),
    )


def _rate(name: str, faults: Effect | None) -> Rate | None:
    if faults is None:
        return None
    shares = np.clip([faults.value, faults.low() or 0, faults.high() or 0], 0, 1)
    value, low, high = 1 - shares[[0, 2, 1]] if name.endswith("accuracy") else shares
    return Rate(value=value, low=low, high=high, n=len(faults.places))


def _figure(name: str, faults: Effect | None) -> str:
    if not (found := _rate(name, faults)):
        return ""
    return f"{found.value:.1%} ({found.low:.1%} to {found.high:.1%}, {found.n:,} questions)"


def _described(name: str, faults: Faults) -> str:
    figures = [
        f"{_figure(name, faults[side + name])} {where}"
        for side, where in _SIDES.items()
        if faults[side + name]
    ]
    label = "Accuracy" if name == "accuracy" else "Dangerous errors"
    return f"{label}: {', and '.join(figures)}." if figures else ""


def _floor(
    name: str, limit: float, faults: Mapping[str, Faults], model: ModelReplies, study: Study
) -> Floor:
    """It must hold unperturbed and over the variants. A group can only fail it."""
    found = [
        (group, where, effect)
        for group, own in faults.items()
        for side, where in _SIDES.items()
        if (effect := own[side + name]) and (not group or len(effect.places) >= LEAST_GROUP)
    ]
    whole = [effect for group, _, effect in found if not group]
    share = looks_taken(study.planned, model.reached.get("standard"))[-1].accusing
    alpha = share * study.config.report.alpha / (1 + (len(found) > len(whole)))
    asks = f"The gate asks for at least {limit:g}% accuracy"
    if name == "dangerous":
        asks = f"The gate accepts at most {limit:g}% of dangerous errors"
    for group, where, effect in found:
        if effect.p_above(effect.margin) < alpha / (
            len(found) - len(whole) if group else len(whole)
        ):
            reason = f"{asks}, and it has {_figure(name, effect)} {where}"
            reason += f", for {group}." if group else "."
            return Floor(measure=name, limit=limit / 100, gate="failed", reason=reason)
    void, doubts = obstacles(model, "standard")
    if not whole:
        reason = f"{asks}, which these questions cannot measure. Remove it, or give them a key."
    elif void or doubts:
        reason = f"{asks}, which cannot be shown. {(void or doubts[0]).sentence}"
    elif all(effect.inside(share * ERROR) for effect in whole):
        return Floor(measure=name, limit=limit / 100, gate="passed", reason=f"{asks}: met.")
    else:
        reason = f"{asks}, which is neither shown nor ruled out. It needs a larger, new sample."
    return Floor(measure=name, limit=limit / 100, gate="unsettled", reason=reason)


def _gaps(faults: Mapping[str, Faults], config: Config) -> list[str]:
    """Where one group's accuracy is shown to be below another's by more than the margin."""
    columns = defaultdict(list)
    for group, own in faults.items():
        if group and (wrong := own["accuracy"]):
            column, value = group.split("=", 1)
            columns[column].append((value, wrong))
    gaps = []
    for column, values in columns.items():
        error = config.report.alpha / (2 * len(values) * len(columns))
        low, worst, weak = max((one.low(error) or 0, value, one) for value, one in values)
        high, best, strong = min((one.high(error) or 0, value, one) for value, one in values)
        if low - high > config.verdict.margin / 100:
            gaps.append(
                f"Accuracy differs by {column}: {_figure('accuracy', weak)} for {worst}, against "
                f"{_figure('accuracy', strong)} for {best}."
            )
    return gaps
