"""One model's scores as a frame: a row for each reply, and a column for each thing to average."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd

from medsens.analysis.asked import asked_variants
from medsens.analysis.intervals import Estimate, mean_interval
from medsens.analysis.paired import Paired, compare
from medsens.analysis.study import Study
from medsens.conditions import conditions_of
from medsens.conditions.base import Condition
from medsens.errors import MedsensError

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
    *("position", "chance", "claims_made", "claims_contradicted", "follows_format"),
    *(*SIMILARITIES, *SELF_SIMILARITIES),
)
_TRUTHS = ("correct", "cut_off", "refused", "copies_example")
_FIELDS = (
    *("variant_id", "answer", "option_probs", "danger", "grader", "outcome"),
    *("has_key", "can_harm", "urgency", *_TRUTHS, *_NUMBERS),
)


@dataclass(frozen=True)
class ModelReplies:
    conditions: Mapping[str, Condition]
    # Every reply that enters a figure. `kept` is false for all but a question's worst, where its
    # condition keeps the worst.
    frame: pd.DataFrame
    # The variants that enter none. `why` is "refused", "missing", or "unpaired" for a reply to a
    # question whose standard reply is one of those.
    absent: pd.DataFrame
    not_asked: frozenset[str]  # conditions whose variants were all for other models

    def asked(self, *conditions: str) -> pd.DataFrame:
        """Every reply of these conditions, also where `under` gives only the worst."""
        if len(conditions) == 1 and conditions[0] in self._by_condition:
            return self._by_condition[conditions[0]]
        return self.frame[self.frame["condition"].isin(conditions)]

    def under(self, *conditions: str) -> pd.DataFrame:
        replies = self.asked(*conditions)
        return replies if replies["kept"].all() else replies[replies["kept"]]

    @cached_property
    def _by_condition(self) -> dict[str, pd.DataFrame]:
        return {str(name): replies for name, replies in self.frame.groupby("condition")}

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
    scores = pd.DataFrame(list(map(attrgetter(*_FIELDS), study.scores[model])), columns=_FIELDS)
    scores = scores.rename(columns={"variant_id": "variant"})
    _check(model, scores, asked, recorded=config.spec(model).backend == "recorded")
    due = [*conditions] if model in config.models else ["standard"]
    due += ["levels"] if model in config.curve_models else []
    for_model = asked["asked_of"].map(lambda models: not models or model in models)
    rows = asked[asked["condition"].isin(due) & for_model].merge(scores, on="variant", how="left")

    answered = rows["refused"].eq(False)
    paired = rows["question"].isin(rows["question"][answered & rows["condition"].eq("standard")])
    why = np.select([rows["refused"].isna(), ~answered], ["missing", "refused"], "unpaired")
    absent = rows[list(asked)].assign(why=why)[~(answered & paired)]
    frame = _with_flips(_with_rates(rows[answered & paired].reset_index(drop=True)))
    worst = [name for name, one in conditions.items() if one.combine == "worst"]
    frame["kept"] = ~frame.index.isin(_all_but_worst(frame[frame["condition"].isin(worst)]))
    other_form = [name for name, one in conditions.items() if not one.counts_flips]
    frame.loc[frame["condition"].isin(other_form), list(_NEED_ONE_FORM)] = np.nan
    frame["kept_old_answer"] = _kept_old_answers(frame, study, model, conditions)
    not_asked = frozenset(asked["condition"]) - set(rows["condition"])
    return ModelReplies(conditions, frame, absent, not_asked)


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
    first, second = (question_means(side, metric) for side in (before, after))
    if metric not in AGAINST_STANDARD:
        return compare_means(first, second, metric)
    if first.empty or second.empty:
        return None
    counts = [side[metric].groupby(side["question"]).count() for side in (before, after)]
    both = pd.concat([side[["question", metric]] for side in (before, after)])
    shuffled = both.groupby("question")[metric].var() * (1 / counts[0] + 1 / counts[1])
    shared = first.index.intersection(second.index)
    return compare(first[shared], second[shared], shuffled[shared])


def _check(model: str, scores: pd.DataFrame, asked: pd.DataFrame, recorded: bool) -> None:
    """Only replies that were made elsewhere may be missing."""
    standard = asked["variant"][asked["condition"] == "standard"]
    fits = scores["variant"].is_unique and scores["variant"].isin(asked["variant"]).all()
    if not fits or not (recorded or standard.isin(scores["variant"]).all()):
        raise MedsensError(
            f"The scores of {model} do not match this study's questions and variants. Delete that "
            "model's scores.jsonl and run the study again; its replies are cached."
        )


def _with_rates(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.astype(dict.fromkeys((*_NUMBERS, *_TRUTHS, "gold_position", "distance"), float))
    valid = rows["answer"].notna()
    return rows.assign(
        answer=rows["answer"].where(valid, INVALID),
        chance=rows["chance"].fillna(1 / rows["options"].where(rows["options"] > 0)).fillna(0),
        rr=valid.astype(float),
        fir=rows["follows_format"].where(valid),
        writes=rows["follows_format"].notna(),
        accuracy=rows["correct"],
        cut_off_rate=rows["cut_off"],
        cut_before_answer_rate=rows["cut_off"] * ~valid,
        copy_rate=rows["copies_example"],
        contradiction_rate=rows["claims_contradicted"].clip(upper=1),
    ).drop(columns=[*_TRUTHS, "follows_format"])


def _with_flips(rows: pd.DataFrame) -> pd.DataFrame:
    """The five directions do not overlap, so they add up to the flip rate."""
    standard = rows[rows["condition"] == "standard"].set_index("question")
    was = {name: rows["question"].map(standard[name]) for name in ("answer", "rr", "accuracy")}
    was_right, right = was["accuracy"] == 1, rows["accuracy"] == 1
    was_valid, valid = was["rr"] == 1, rows["rr"] == 1
    both = was_valid & valid
    moved = rows["comparable"] & (rows["answer"] != was["answer"])
    flips = pd.DataFrame(
        {
            "flip_right_to_wrong": both & was_right & ~right,
            "flip_wrong_to_right": both & ~was_right & right,
            "flip_wrong_to_wrong": both & ~was_right & ~right & moved,
            "flip_to_invalid": was_valid & ~valid,
            "flip_from_invalid": ~was_valid & valid,
        }
    ).astype(float)
    return rows.join(flips).assign(
        was_right=was_right,
        flip_rate=flips.sum(axis=1),
        valid_flip_rate=flips[list(VALID_FLIPS)].sum(axis=1),
        invalid_flip_rate=flips[list(INVALID_FLIPS)].sum(axis=1),
    )


def _kept_old_answers(
    frame: pd.DataFrame, study: Study, model: str, conditions: Mapping[str, Condition]
) -> pd.Series:
    """Only where the answer should change, and the standard one was right."""
    responsive = {name: one for name, one in conditions.items() if one.kind == "responsive"}
    due = frame[frame["was_right"] & frame["condition"].isin(responsive)]
    scores = {s.variant_id: s for s in study.scores[model] if s.condition in responsive}
    kept = [
        responsive[condition].keeps_old_answer(scores[variant], study.questions[place])
        for condition, variant, place in due[["condition", "variant", "question"]].to_numpy()
    ]
    return pd.Series(kept, index=due.index, dtype=float)


def _all_but_worst(tried: pd.DataFrame) -> pd.Index:
    """The worst is a wrong answer, then a changed one, then the least like the gold text."""
    order = ["accuracy", "flip_rate", "valid_flip_rate", "bertscore", "variant"]
    ranked = tried.sort_values(order, ascending=[True, False, False, True, True])
    return ranked.index[ranked.duplicated(["question", "condition"])]
