"""A condition's replies as the verdict's trials: the whole, each family and each group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from medsens.analysis.absent import absence, too_few_replies
from medsens.analysis.effects import Mask, Measured, Replies, measures
from medsens.analysis.groups import Groups
from medsens.analysis.guards import Flag, find_flags
from medsens.analysis.replies import ModelReplies
from medsens.analysis.trial import Doubt, Trial
from medsens.analysis.verdict_row import INVALID_FLIPS
from medsens.config.margins import VerdictSettings

JUDGED_KINDS = ("natural", "adversarial", "responsive")
LEAST_GROUP = 10  # questions; fewer could prove nothing, and would take error from the rest
LEAST_DISTANCE = 0.1  # of the median text's words, for a rewording to clear a model
Trials = Callable[[int], list[Trial]]  # on the sample's first so many questions


def judged_conditions(model: ModelReplies, settings: VerdictSettings) -> Iterator[str]:
    if len(model.asked("repeat")) or ((gone := absence(model, "repeat")) and gone.refused_share):
        yield "repeat"
    for name in model.of_kind(*JUDGED_KINDS):
        unsuited = settings.skip_unreached and not absence(model, name)
        if len(model.asked(name)) or not (name in model.not_asked or unsuited):
            yield name


def condition_trials(
    model: ModelReplies, name: str, groups: Groups, settings: VerdictSettings
) -> Trials:
    condition, frame = model.conditions[name], model.asked(name)
    replies, repeat = (Replies.of(one, model.sample) for one in (frame, model.asked("repeat")))
    families: dict[str, Mask] = {}
    # The worst reply is picked for its answer, which would be blamed on its family.
    for at, own in enumerate(frame["families"] if condition.combine == "mean" else ()):
        for family in own:
            families.setdefault(family, np.zeros(len(frame), bool))[at] = True
    void, doubts = obstacles(model, name)
    parts = {"": np.ones(len(frame), bool)} | dict(sorted(families.items()))
    measured = {
        family: (part, list(measures(replies.where(part), repeat, condition, settings)))
        for family, part in parts.items()
    }
    if condition.paraphrases:
        doubts += _too_mild(frame)
    return sliced(Trial(name, (), void=void, doubts=doubts), frame, replies, measured, groups)


def sliced(
    blank: Trial,
    frame: pd.DataFrame,
    replies: Replies,
    families: dict[str, tuple[Mask, Sequence[Measured]]],
    groups: Groups,
) -> Trials:
    """`families` has the replies and the measures of each, after those of the whole under ""."""
    distance, text_known = frame["distance"].to_numpy(float), frame["text_known"].all()

    def trial(family: str, group: str, questions: Mask) -> Trial:
        part, measured = families[family]
        part = part & questions[replies["question"]]
        own, moved = replies.where(part), distance[part][~np.isnan(distance[part])]
        beside = {
            "reach": len(set(own["question"])) / max(questions.sum(), 1) if text_known else None,
            "distance": float(np.median(moved)) if len(moved) else None,
        }
        effects = [effect for one in measured if (effect := one.on(questions))]
        if not effects:
            return replace(blank, family=family, group=group, beside=beside)
        beside["unread"] = float(np.maximum(own["unread"], own["was_unread"]).mean())
        if own["ordered"].any():
            beside["less_urgent"] = np.nansum(own["less_urgent"])
            beside["more_urgent"] = np.nansum(own["more_urgent"])
        invalid = float(np.nanmean(own.means(own["invalid_flip_rate"])))
        shown = {INVALID_FLIPS: (invalid, None, None)}
        return replace(
            blank, effects=effects, family=family, group=group, beside=beside, shown=shown
        )

    def trials(size: int) -> list[Trial]:
        asked = np.arange(replies.sample) < size
        reached = asked & np.isin(np.arange(replies.sample), replies["question"])
        return [trial(family, "", asked) for family in families] + [
            trial("", name, asked & members)
            for name, members in groups.items()
            if LEAST_GROUP <= (reached & members).sum() < reached.sum()
        ]

    return trials


def obstacles(model: ModelReplies, condition: str) -> tuple[Doubt | None, list[Doubt]]:
    """What rules out any verdict, and what rules out "robust"."""
    own = [flag for flag in find_flags(model, condition) if flag.kind != "chance"]
    flags = {
        flag.kind: flag for flag in (*own, *find_flags(model, "standard")) if flag.disqualifies
    }
    gone = absence(model, condition)
    void, doubts = too_few_replies(gone.refused_share, gone.lost_share) if gone else (None, [])
    return void, [*map(flag_doubt, flags.values()), *doubts]


def flag_doubt(flag: Flag) -> Doubt:
    collapsed = flag.kind == "collapse"
    obstacle = "it gives one answer to nearly everything" if collapsed else flag.label
    return Doubt(obstacle, f"{flag.label[0].upper()}{flag.label[1:]}: {flag.detail}.", collapsed)


def _too_mild(frame: pd.DataFrame) -> list[Doubt]:
    """A variant that only adds to the text, or leaves it alone, does not claim to reword it."""
    if not ((frame["distance"] < LEAST_DISTANCE) & ~frame["keeps_text"]).mean() > 0.5:
        return []
    sentence = (
        f"Its rewrites changed only {frame['distance'].median():.0%} of the median text's words, "
        f"and {LEAST_DISTANCE:.0%} is the least that can clear a model. In its place use `voice` "
        "or `paraphrase`, which need a writer model, or the frozen voices of `dataset: clinic`."
    )
    return [Doubt("its rewrites barely moved the text", sentence, lasting=True)]
