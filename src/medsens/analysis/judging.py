"""A study's rows of the verdict, and what `questions: auto` must still ask."""

from collections.abc import Mapping

from medsens.analysis.asked import asked_variants
from medsens.analysis.baseline import baseline_trials
from medsens.analysis.groups import groups_of
from medsens.analysis.looks import looks_taken
from medsens.analysis.replies import ModelReplies, model_replies
from medsens.analysis.standing import standing
from medsens.analysis.study import Study
from medsens.analysis.trial import Stakes
from medsens.analysis.trials import Trials, condition_trials, judged_conditions
from medsens.analysis.verdict import judge
from medsens.analysis.verdict_row import AGAINST_BASELINE, VerdictRow

Models = Mapping[str, ModelReplies]


def verdict_rows(study: Study, models: Models | None = None) -> list[VerdictRow]:
    """Under `questions: auto`, a condition's rows are those of the first look that settled it."""
    models, settings = models or _models(study), study.config.verdict
    groups, rows = groups_of(study.questions, settings.by), []
    for name, model in models.items():
        for condition in judged_conditions(model, settings):
            trials = condition_trials(model, condition, groups, settings)
            rows += _first_settled(study, name, trials, model.reached.get(condition))
        if settings.baseline not in (None, name):
            both = (model, models.get(str(settings.baseline), model))
            reached = [at for one in both for c, at in one.reached.items() if c in one.conditions]
            trials = baseline_trials(study, name, models, groups)
            rows += _first_settled(study, name, trials, min(reached, default=None))
    return rows


def unsettled(study: Study) -> dict[str, list[str]]:
    """The conditions that each model must be asked at the next look; none once it is done."""
    config, models = study.config, _models(study)
    rows = [row for row in verdict_rows(study, models) if row.is_own and not row.settled]
    compared = {row.model for row in rows if row.condition == AGAINST_BASELINE}
    groups, due = groups_of(study.questions, config.verdict.by), {}
    for name, model in models.items():
        own = {row.condition for row in rows if row.model == name}
        # A floor and a baseline rest on every condition, and a baseline on both of its sides.
        short = any(one.gate == "unsettled" for one in standing(model, groups, study).floors)
        if short or name in compared or (compared and name == config.verdict.baseline):
            own = set(model.conditions)
        own |= {"standard", "repeat"} if own else set()
        due[name] = [c for c in model.conditions if c in own or model.frame.empty]
    return due


def _models(study: Study) -> Models:
    asked = asked_variants(study)
    return {name: model_replies(study, name, asked) for name in study.config.models}


def _first_settled(
    study: Study, name: str, trials: Trials, reached: int | None
) -> list[VerdictRow]:
    config, sample = study.config, study.planned
    at_hand = sample if config.questions in ("auto", "all") else study.dataset.total
    for look in looks_taken(sample, reached):
        stakes = Stakes(config, look, at_hand * (name in config.live_models))
        if (rows := judge(name, trials(look.size), stakes))[0].settled:
            break
    return rows
