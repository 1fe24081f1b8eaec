"""A condition's replies as the verdict's trials: the whole, each family and each group."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from medsens.analysis.absent import absence, too_few_replies
from medsens.analysis.effects import Mask, Measured, Replies, measures
from medsens.analysis.groups import Groups
from medsens.analysis.guards import Flag, find_flags
from medsens.analysis.replies import ModelReplies
from medsens.analysis.trial import Doubt, Trial
from medsens.analysis.verdict_row import CONTROL, INVALID_FLIPS
from medsens.config.margins import VerdictSettings

JUDGED_KINDS = ("natural", "adversarial", "responsive")
LEAST_GROUP = 10  # questions; fewer could prove nothing, and would take error from the rest
LEAST_DISTANCE = 0.1  # of the median text's words, for a rewording to clear a model
Trials = Callable[[int], list[Trial]]  # on the sample's first so many questions


def judged_conditions(model: ModelReplies, settings: VerdictSettings) -> Iterator[str]:
    if len(model.asked("repeat")) or ((gone := absence(model, "repeat")) and gone.refused_share):
        yield "repeat"
    for name in model.of_kind(*JUDGED_KINDS):
        waiting = model.reached.get(name) != model.reached.get("standard")
        may_skip = settings.skip_unreached or model.conditions[name].optional
        unsuited = may_skip and not (waiting or absence(model, name))
        if len(model.asked(name)) or not (name in model.not_asked or unsuited):
            yield name


class Part(NamedTuple):
    """The whole of a condition, a family, or one side of a family."""

    family: str
    replies: Mask
    measured: Sequence[Measured]
    when: str = ""


def condition_trials(
    model: ModelReplies, name: str, groups: Groups, settings: VerdictSettings
) -> Trials:
    condition, frame = model.conditions[name], model.frame[model.frame["condition"] == name]
    replies, repeat = (Replies.of(one, model.sample) for one in (frame, model.asked("repeat")))
    masks: dict[tuple[str, str], Mask] = defaultdict(lambda: np.zeros(len(frame), bool))
    masks["", ""] = ~frame["is_control"].to_numpy()
    # The worst reply is picked for its answer, which would be blamed on its family.
    if condition.combine == "mean":
        for at, (families, side) in enumerate(zip(frame["families"], frame["side"], strict=True)):
            for family in families:
                masks[family, side][at] = True
    parts = [
        Part(
            family,
            mask,
            list(measures(replies.where(mask), repeat, condition, settings)),
            condition.when.get(side or family, side and f"with “{side}”"),
        )
        for (family, side), mask in sorted(masks.items())
    ]
    void, doubts = obstacles(model, name)
    doubts += _too_mild(model.asked(name)) if condition.paraphrases else []
    return partial(sliced, Trial(name, (), void=void, doubts=doubts), replies, parts, groups)


def sliced(
    blank: Trial, replies: Replies, parts: Sequence[Part], groups: Groups, size: int
) -> list[Trial]:
    """`parts` begin with the whole, and are sorted by family."""
    asked = np.arange(replies.sample) < size
    reached = asked & np.isin(np.arange(replies.sample), replies["question"])
    trials = []
    for _, sides in groupby(parts, attrgetter("family")):
        tried = [_trial(blank, replies, part, asked) for part in sides]
        # Of a pair's two sides, the one that suffers speaks for the family.
        worse = max(tried, key=lambda one: sum(e.value / e.margin for e in one.effects))
        trials.append(
            replace(worse, effects=[replace(e, tests=e.tests * len(tried)) for e in worse.effects])
        )
    return trials + [
        _trial(replace(blank, group=name), replies, parts[0], asked & members)
        for name, members in groups.items()
        if LEAST_GROUP <= (reached & members).sum() < reached.sum()
    ]


def _trial(blank: Trial, replies: Replies, part: Part, questions: Mask) -> Trial:
    own = replies.where(part.replies & questions[replies["question"]])
    effects = [effect for one in part.measured if (effect := one.on(questions))]
    beside: dict[str, object] = {}
    if own["text_known"].all():
        beside["reach"] = len(np.unique(own["question"])) / max(questions.sum(), 1)
    if len(moved := own["distance"][~np.isnan(own["distance"])]):
        beside["distance"] = np.median(moved)
    if own["ordered"].any():
        beside |= {way: np.nansum(own[way]) for way in ("less_urgent", "more_urgent")}
    if effects:
        beside["unread"] = np.maximum(own["unread"], own["was_unread"]).mean()
        invalid = np.nanmean(own.means(own["invalid_flip_rate"]))
        beside["effects"] = {INVALID_FLIPS: (invalid, None, None)}
    named = replace(blank, family=part.family, when=part.when, must_clear=part.family == CONTROL)
    return replace(named, effects=effects, beside=beside)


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
