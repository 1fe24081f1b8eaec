"""Whether a model is worse than the baseline, on the same questions put in the same words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd

from medsens.analysis.absent import too_few_replies
from medsens.analysis.baseline_files import RESULTS, earlier_scores, study_files
from medsens.analysis.effects import Measured, Replies, measures
from medsens.analysis.groups import Groups
from medsens.analysis.looks import FIRST_LOOK
from medsens.analysis.replies import ModelReplies, compared, score_frame
from medsens.analysis.study import Study, read_variants
from medsens.analysis.trial import Doubt, Trial
from medsens.analysis.trials import JUDGED_KINDS, Part, Trials, obstacles, sliced
from medsens.analysis.verdict_row import AGAINST_BASELINE, FLIPS
from medsens.conditions.base import Condition
from medsens.config import slug
from medsens.models import is_live
from medsens.records import Question, Score, Variant, read_records


def baseline_trials(
    study: Study, name: str, models: Mapping[str, ModelReplies], groups: Groups
) -> Trials:
    """One for all the conditions together, then one for each as its family, and the groups'."""
    config, model = study.config, models[name]
    own = model.asked("standard", *model.of_kind(*JUDGED_KINDS))
    if (rival := config.verdict.baseline or "") in models:
        scores, reached = study.scores[rival], own["condition"].map(models[rival].reached)
        asked = own["asked_of"].map(lambda names: not names or rival in names).astype(bool)
        due = own[asked & ~(own["question"] >= reached)]
    elif path := earlier_scores(config).get(name):
        scores = read_records(path, Score)
        if _same_replies(study, name, path, scores):
            return _no_verdict("both sides were read from the same file of replies")
        due = _asked_before(own, study, path, {score.variant_id for score in scores})
    else:
        return _no_verdict("the baseline study is not at hand")
    if due.empty:
        return _no_verdict("the baseline shares no prompt with it")
    before = score_frame(scores, study.agreement)
    answered = due["variant"].isin(before.index[~before["refused"]])
    gone = due.assign(refused=due["variant"].isin(before.index[before["refused"]]), lost=~answered)
    by_question = gone.groupby(["condition", "question"]).agg({"refused": "mean", "lost": "min"})
    conditions = list(due["condition"].unique())
    blocks = [obstacles(model, condition) for condition in conditions]
    refused, lost = by_question.groupby("condition").mean().max()
    blocks.append(too_few_replies(refused, lost, "the baseline's"))
    void = next((void for void, _ in blocks if void), None)
    doubts = list({doubt.obstacle: doubt for _, found in blocks for doubt in found}.values())

    frame = compared(due[answered].assign(distance=np.nan), before.loc[due["variant"][answered]])
    replies, repeat = (Replies.of(one, model.sample) for one in (frame, model.asked("repeat")))
    masks = {"": np.ones(len(frame), bool)}
    masks |= {c: frame["condition"].to_numpy() == c for c in model.conditions if c in conditions}
    parts = [
        Part(c, mask, _measures(replies.where(mask), repeat, study)) for c, mask in masks.items()
    ]
    blank = Trial(AGAINST_BASELINE, (), void=void, doubts=doubts)
    return partial(sliced, blank, replies, parts, groups)


def _measures(replies: Replies, repeat: Replies, study: Study) -> list[Measured]:
    """An answer unlike the baseline's is no fault, but with no key it cannot be called no worse."""
    keyless = replies.where(~replies["has_key"])
    keyed, unkeyed = (
        list(measures(one, repeat, Condition(), study.config.verdict)) for one in (replies, keyless)
    )
    flips = next(one for one in unkeyed if one.measure == FLIPS)
    return [*(one for one in keyed if one.measure != FLIPS), replace(flips, least={})]


def _no_verdict(why: str) -> Trials:
    void = Doubt(why, f"{why.capitalize()}.", lasting=True)
    return lambda _: [Trial(AGAINST_BASELINE, (), void=void)]


def _same_replies(study: Study, name: str, path: Path, earlier: Sequence[Score]) -> bool:
    """A live model is asked anew for its baseline's sake, but a file of replies cannot be."""
    folders = (path.parent, RESULTS / study.config.study / "models" / slug(name))
    runs = [folder / "run.json" for folder in folders]
    if is_live(study.config.spec(name)) or not all(map(Path.exists, runs)):
        return False
    old, new = (json.loads(run.read_text(encoding="utf-8")).get("identity") for run in runs)
    said = {score.variant_id: score.response for score in earlier}
    return old == new and all(
        said.get(score.variant_id, score.response) == score.response for score in study.scores[name]
    )


def _asked_before(own: pd.DataFrame, study: Study, scores: Path, scored: set[str]) -> pd.DataFrame:
    """The instruction may differ, since it is part of what is new."""
    sample, variants = study_files(scores)
    questions = read_records(sample, Question)
    old = _contents(questions, read_variants(variants))
    new = _contents(study.questions, study.variants)
    due = own[own["variant"].isin([key for key, shown in new.items() if old.get(key) == shown])]
    # Where its replies end with one of the looks, `questions: auto` did not ask the rest.
    then = {question.id: place for place, question in enumerate(questions)}
    places = due["question"].map(lambda place: then[study.questions[place].id]).astype(int)
    last = places.where(due["variant"].isin(scored)).groupby(due["condition"]).transform("max")
    look = FIRST_LOOK * 2 ** np.ceil(np.log2(np.maximum(last + 1, FIRST_LOOK) / FIRST_LOOK))
    whole = (
        (due["variant"].isin(scored) | (places >= look)).groupby(due["condition"]).transform("all")
    )
    return due[~(whole.astype(bool) & (places >= look))]


def _contents(
    questions: Sequence[Question], variants: Sequence[Variant]
) -> dict[str, tuple[object, ...]]:
    known = {q.id: (q.answer, q.context, q.history) for q in questions}
    shown = attrgetter("text", "answer", "context", "history", "follow_up")
    return {
        v.id: (known.get(v.question_id), [*v.options.items()], shown(v))
        for v in variants
        if v.selected
    }
