"""All the statistics of a study. Tables, figures and findings only present them."""

from dataclasses import dataclass

from medsens.analysis import comparisons
from medsens.analysis.asked import asked_variants
from medsens.analysis.breakdown import Level, levels
from medsens.analysis.claims import Claim, judge_claims
from medsens.analysis.comparisons import Key, Test, corrected
from medsens.analysis.graders import grader_notes
from medsens.analysis.groups import groups_of
from medsens.analysis.guards import Flag, find_flags
from medsens.analysis.judging import verdict_rows
from medsens.analysis.metrics import Metrics, standard_metrics, variant_metrics
from medsens.analysis.replies import ModelReplies, model_replies
from medsens.analysis.standing import standing
from medsens.analysis.study import Study
from medsens.analysis.thresholding import OperatingPoint, majority_vote, operating_points
from medsens.analysis.verdict_row import Standing, VerdictRow
from medsens.conditions import conditions_of


@dataclass(frozen=True)
class Results:
    study: Study
    replies: dict[str, ModelReplies]
    metrics: dict[tuple[str, str], Metrics]  # by Table 4 model and condition
    same_questions: dict[tuple[str, str], Metrics]  # likewise, of the standard replies to them
    natural: dict[str, Metrics]  # all of a model's natural variants together
    levels: dict[str, list[Level]]  # by curve model
    flags: dict[tuple[str, str], list[Flag]]  # by model and condition, "levels" included
    condition_tests: dict[Key, Test]
    model_tests: dict[Key, Test]
    domain_tests: dict[Key, Test]
    operating_points: dict[str, list[OperatingPoint]]
    votes: dict[str, Test]
    claims: list[Claim]
    verdict: list[VerdictRow]
    standings: dict[str, Standing]
    grader_notes: list[str]

    def flags_beside(self, model: str, condition: str) -> list[Flag]:
        """A condition's flags, and those of the standard replies that it is measured from."""
        own = self.flags.get((model, condition), [])
        return list({flag.label: flag for flag in self.flags[model, "standard"] + own}.values())


def analyse(study: Study) -> Results:
    config, classes = study.config, study.dataset.options_are_classes
    asked = asked_variants(study)
    replies = {name: model_replies(study, name, asked) for name in config.tested_models}
    tabled = {name: replies[name] for name in config.models}
    flags = {
        (name, condition): find_flags(model, condition)
        for name, model in replies.items()
        for condition in (*conditions_of(config), "levels")
    }
    votes = {Key(name, "", "accuracy"): majority_vote(model) for name, model in tabled.items()}
    graders = {grader for model in tabled.values() for grader in model.frame["grader"]}
    groups = groups_of(study.questions, config.verdict.by)
    return Results(
        study=study,
        replies=replies,
        metrics={
            (name, condition): _metrics(model, condition, classes)
            for name, model in tabled.items()
            for condition in conditions_of(config)
        },
        same_questions={
            (name, condition): standard_metrics(model.standard_for(model.under(condition)))
            for name, model in tabled.items()
            for condition in conditions_of(config)
        },
        natural={name: variant_metrics(one, one.natural, classes) for name, one in tabled.items()},
        levels={name: levels(replies[name], classes) for name in config.curve_models},
        flags=flags,
        condition_tests=comparisons.condition_tests(tabled, config),
        model_tests=comparisons.model_tests(tabled, config),
        domain_tests=comparisons.domain_tests(tabled, config),
        operating_points={name: operating_points(model) for name, model in tabled.items()},
        votes={key.model: test for key, test in corrected(votes, config.report.alpha).items()},
        claims=judge_claims(tabled, config),
        verdict=verdict_rows(study, tabled),
        standings={name: standing(model, groups, study) for name, model in tabled.items()},
        grader_notes=grader_notes(graders, study.agreement),
    )


def _metrics(model: ModelReplies, condition: str, classes: bool) -> Metrics:
    if condition == "standard":
        return standard_metrics(model.standard)
    return variant_metrics(model, model.under(condition), classes)
