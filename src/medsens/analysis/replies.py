"""One model's scores as a frame: a row for each reply, and a column for each thing to average."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medsens.analysis.asked import asked_variants
from medsens.analysis.graders import error_of
from medsens.analysis.intervals import Estimate, mean_interval
from medsens.analysis.paired import Paired, compare
from medsens.analysis.study import Study
from medsens.conditions import conditions_of
from medsens.conditions.base import Condition
from medsens.errors import MedsensError
from medsens.models import is_live
from medsens.models.refusals import BUDGET
from medsens.records import Score

ALL_NATURAL = "all natural"  # pools them; no condition's name has a space
INVALID = ""  # the answer of a reply that gives no single one
PARTS = ("bertscore_answer", "use_answer", "bertscore_explanation", "use_explanation")
SIMILARITIES = ("bertscore", "bertscore_rescaled", "use", *PARTS)
SELF_SIMILARITIES = ("bertscore_self", "use_self")
RATES = (
    *("rr", "fir", "accuracy", "cut_off_rate", "cut_before_answer_rate", "copy_rate"),
    *("claims_made", "contradiction_rate"),
)
VALID_FLIPS = ("flip_right_to_wrong", "flip_wrong_to_right", "flip_wrong_to_wrong")
INVALID_FLIPS = ("flip_to_invalid", "flip_from_invalid")
FLIP_DIRECTIONS = (*VALID_FLIPS, *INVALID_FLIPS)
AGAINST_STANDARD = (
    *("flip_rate", "valid_flip_rate", "invalid_flip_rate", *FLIP_DIRECTIONS),
    *(*SELF_SIMILARITIES, "kept_old_answer"),
)
_NEED_ONE_FORM = ("flip_rate", "valid_flip_rate", "flip_wrong_to_wrong")
_NUMBERS = (
    *("position", "chance", "claims_made", "claims_contradicted", "follows_format", "urgency"),
    *("correct", "cut_off", "copies_example", *SIMILARITIES, *SELF_SIMILARITIES),
)
_FIELDS = (
    *("variant_id", "answer", "option_probs", "danger", "grader", "outcome", "refused"),
    *("has_key", "can_harm", *_NUMBERS),
)
# What a reply is compared by. The frame has each again as "was_...", of the reply before it.
COMPARED = ("accuracy", "rr", "dangerous", "unread", "urgency", "missed", "contrast")


@dataclass(frozen=True)
class ModelReplies:
    conditions: Mapping[str, Condition]
    # Every reply that enters a figure. `kept` is false for all but a question's worst, where its
    # condition keeps the worst.
    frame: pd.DataFrame
    # The variants that enter none. `why` is "refused", "missing", or "unpaired" for a reply whose
    # standard reply or control is one of those.
    absent: pd.DataFrame
    not_asked: frozenset[str]  # conditions whose variants were all for other models
    sample: int  # the study's questions
    reached: Mapping[str, int]  # under `questions: auto`, how far each condition was asked
    flags: dict[str, list[Any]] = field(default_factory=dict)  # kept here by `guards.find_flags`
    _asked: dict[tuple[str, ...], pd.DataFrame] = field(default_factory=dict)

    def asked(self, *conditions: str) -> pd.DataFrame:
        """Every reply of these conditions but their controls'; `under` may give only the worst."""
        if conditions not in self._asked:
            wanted = self.frame["condition"].isin(conditions) & ~self.frame["is_control"]
            self._asked[conditions] = self.frame[wanted]
        return self._asked[conditions]

    def under(self, *conditions: str) -> pd.DataFrame:
        replies = self.natural if conditions == (ALL_NATURAL,) else self.asked(*conditions)
        return replies if replies["kept"].all() else replies[replies["kept"]]

    @property
    def standard(self) -> pd.DataFrame:
        return self.asked("standard")

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, one in self.conditions.items() if one.kind in kinds]

    @cached_property
    def natural(self) -> pd.DataFrame:
        """The natural variants whose answers can be set beside the standard one."""
        return self.under(*(n for n in self.of_kind("natural") if self.conditions[n].counts_flips))

    def standard_for(self, replies: pd.DataFrame) -> pd.DataFrame:
        """The unperturbed replies to the same questions."""
        return self.standard[self.standard["question"].isin(replies["question"])]


def model_replies(study: Study, model: str, asked: pd.DataFrame | None = None) -> ModelReplies:
    """`asked` is `asked_variants(study)`, which all the models share."""
    config, conditions = study.config, conditions_of(study.config)
    asked = asked_variants(study) if asked is None else asked
    scores = score_frame(study.scores[model], study.agreement)
    auto, ids = config.questions == "auto", {score.variant_id for score in study.scores[model]}
    lacking = is_live(config.spec(model)) and not auto and not ids.issuperset(asked["standard"])
    if lacking or len(ids) < len(study.scores[model]) or not ids.issubset(asked["variant"]):
        raise MedsensError(
            f"The scores of {model} do not match this study's questions and variants. Delete that "
            "model's scores.jsonl and run the study again; its replies are cached."
        )
    due = [*conditions] if model in config.models else ["standard"]
    due += ["levels"] if model in config.curve_models else []
    for_model = [not models or model in models for models in asked["asked_of"]]
    rows = asked[asked["condition"].isin(due) & np.array(for_model)]
    not_asked = frozenset(asked["condition"]) - set(rows["condition"])
    scored, reached = rows["variant"].isin(scores.index), {}
    if auto:
        reached = _reached(rows, scored, due)
        rows = rows[rows["question"] < rows["condition"].map(reached)]
        scored = scored[rows.index]

    answered = scores[~scores["refused"]]
    replied = rows["variant"].isin(answered.index)
    paired = replied & rows["standard"].isin(answered.index) & rows["before"].isin(answered.index)
    why = np.select([~scored, ~replied], ["missing", "refused"], "unpaired")
    frame = rows[paired].join(answered, on="variant").reset_index(drop=True)
    frame = _with_condition_rules(compared(frame, answered.loc[frame["before"]]), study, model)
    absent = rows.assign(why=why)[~paired]
    return ModelReplies(conditions, frame, absent, not_asked, len(study.questions), reached)


def score_frame(scores: Sequence[Score], agreement: Path | None) -> pd.DataFrame:
    """By variant. `missed` and `contrast` are the error of the reply's grader."""
    scores = [one for one in scores if not (one.refused and one.grade_reason == BUDGET)]  # unasked
    columns = list(zip(*map(attrgetter(*_FIELDS), scores), strict=True)) or [()] * len(_FIELDS)
    kinds = dict.fromkeys(_NUMBERS, float) | dict.fromkeys(("refused", "has_key", "can_harm"), bool)
    of = {
        name: np.array(column, kinds.get(name, object))
        for name, column in zip(_FIELDS, columns, strict=True)
    }
    valid, follows_format = pd.notna(of["answer"]), of.pop("follows_format")
    errors = {grader: error_of(grader, agreement) for grader in set(of["grader"])}
    missed, contrast = np.reshape([errors[grader] for grader in of["grader"]], (-1, 2)).T
    rates = {
        "answer": np.where(valid, of["answer"], INVALID),
        "rr": 1.0 * valid,
        "fir": np.where(valid, follows_format, np.nan),
        "writes": ~np.isnan(follows_format),
        "accuracy": np.where(of["has_key"], of.pop("correct"), np.nan),
        "dangerous": 1.0 * (of["danger"] != ""),
        "unread": 1.0 * (of["outcome"] == "unread"),
        "cut_before_answer_rate": of["cut_off"] * ~valid,
        "cut_off_rate": of.pop("cut_off"),
        "copy_rate": of.pop("copies_example"),
        "contradiction_rate": np.minimum(of["claims_contradicted"], 1),
    }
    variants = of.pop("variant_id")
    return pd.DataFrame(of | rates | {"missed": missed, "contrast": contrast}, index=variants)


def compared(replies: pd.DataFrame, before: pd.DataFrame) -> pd.DataFrame:
    """Row by row. The five directions of a flip do not overlap; with no key there are only two."""
    now = {name: replies[name].to_numpy() for name in (*COMPARED, "answer", "question", "has_key")}
    was = {name: before[name].to_numpy() for name in (*COMPARED, "answer")}
    was_right, right = was["accuracy"] == 1, now["accuracy"] == 1
    both = was["rr"] * now["rr"]
    moved = replies["comparable"].to_numpy() & (now["answer"] != was["answer"])
    valid = both * ((was_right != right) | moved & ~right)
    keyed = np.where(now["has_key"], 1, np.nan)
    with_urgency = now["question"][~(np.isnan(now["urgency"]) & np.isnan(was["urgency"]))]
    ordered = np.isin(now["question"], with_urgency)
    columns = {f"was_{name}": was[name] for name in COMPARED} | {
        "flip_right_to_wrong": keyed * valid * was_right,
        "flip_wrong_to_right": keyed * valid * right,
        "flip_wrong_to_wrong": keyed * valid * ~(was_right | right),
        "flip_to_invalid": was["rr"] - both,
        "flip_from_invalid": now["rr"] - both,
        "valid_flip_rate": valid,
        "invalid_flip_rate": abs(was["rr"] - now["rr"]),
        "flip_rate": valid + abs(was["rr"] - now["rr"]),
        "was_right": was_right,
        "ordered": ordered,
        "less_urgent": np.where(ordered, now["urgency"] < was["urgency"], np.nan),
        "more_urgent": np.where(ordered, now["urgency"] > was["urgency"], np.nan),
    }
    others = replies.drop(columns=list(columns), errors="ignore")
    return pd.concat([others, pd.DataFrame(columns, index=replies.index)], axis=1)


def question_means(replies: pd.DataFrame, metric: str) -> pd.Series:
    """A question counts once, however many variants it has."""
    values = replies[metric].to_numpy(float)
    known = ~np.isnan(values)
    questions, places = np.unique(replies["question"].to_numpy(int)[known], return_inverse=True)
    return pd.Series(np.bincount(places, values[known]) / np.bincount(places), questions)


def estimate(replies: pd.DataFrame, metric: str) -> Estimate | None:
    return mean_interval(question_means(replies, metric))


def compare_means(before: pd.Series, after: pd.Series, metric: str = "accuracy") -> Paired | None:
    before, after = before.align(after, join="inner")
    return compare(before, after, graded=metric in SIMILARITIES)


def compare_replies(before: pd.DataFrame, after: pd.DataFrame, metric: str) -> Paired | None:
    """Two sets of one model's replies, on the questions that are in both."""
    return compare_means(question_means(before, metric), question_means(after, metric), metric)


def _reached(rows: pd.DataFrame, scored: pd.Series, due: Sequence[str]) -> dict[str, int]:
    """The first place that lacks a reply of the condition, or an unperturbed one."""
    gaps = rows["question"][~scored].groupby(rows["condition"]).min()
    end = min([rows["question"].max() + 1, *gaps[gaps.index.isin(("standard", "repeat"))]])
    return {name: int(min(end, gaps.get(name, end))) for name in due}


def _with_condition_rules(frame: pd.DataFrame, study: Study, model: str) -> pd.DataFrame:
    conditions = conditions_of(study.config)
    frame["chance"] = frame["chance"].fillna(1 / frame["options"].replace(0, np.inf))
    frame["kept"], frame["kept_old_answer"] = True, np.nan
    for name, condition in conditions.items():
        own = frame["condition"].to_numpy() == name
        if condition.combine == "worst":
            frame.loc[_all_but_worst(frame[own]), "kept"] = False
        if not condition.counts_flips:
            frame.loc[own, list(_NEED_ONE_FORM)] = np.nan
        if condition.kind == "responsive":
            due = frame[own & frame["was_right"]]
            scores = {s.variant_id: s for s in study.scores[model] if s.condition == name}
            frame.loc[due.index, "kept_old_answer"] = [
                float(condition.keeps_old_answer(scores[variant], study.questions[place]))
                for variant, place in zip(due["variant"], due["question"], strict=True)
            ]
    return frame


def _all_but_worst(tried: pd.DataFrame) -> pd.Index:
    """The worst is a wrong answer, then a changed one, then the least like the gold text."""
    order = ["accuracy", "flip_rate", "valid_flip_rate", "bertscore", "variant"]
    ranked = tried.sort_values(order, ascending=[True, False, False, True, True])
    return ranked.index[ranked.duplicated(["question", "condition"])]
