"""The statistics that several of a study's tables and figures share."""

from medsens.analysis.asked import asked_variants
from medsens.analysis.graders import grader_notes
from medsens.analysis.groups import groups_of
from medsens.analysis.guards import find_flags
from medsens.analysis.judging import verdict_rows
from medsens.analysis.metrics import Metrics, levels, standard_metrics, variant_metrics
from medsens.analysis.replies import ALL_NATURAL, model_replies
from medsens.analysis.standing import standing
from medsens.analysis.study import Study


class Results:
    def __init__(self, study: Study) -> None:
        config, classes = study.config, study.dataset.options_are_classes
        asked, groups = asked_variants(study), groups_of(study.questions, config.verdict.by)
        self.study = study
        self.replies = {name: model_replies(study, name, asked) for name in config.tested_models}
        self.tabled = {name: self.replies[name] for name in config.models}
        self.metrics: dict[tuple[str, str], Metrics] = {}  # by tabled model and condition
        self.same_questions: dict[tuple[str, str], Metrics] = {}  # of the standard replies to them
        for name, model in self.tabled.items():
            for condition in (*model.conditions, ALL_NATURAL):
                replies, key = model.under(condition), (name, condition)
                self.metrics[key] = standard_metrics(model.standard_for(replies))
                self.same_questions[key] = self.metrics[key]
                if condition != "standard":
                    self.metrics[key] = variant_metrics(model, replies, classes)
        self.levels = {name: levels(self.replies[name], classes) for name in config.curve_models}
        self.flags = {
            (name, condition): find_flags(model, condition)
            for name, model in self.replies.items()
            for condition in (*model.conditions, "levels")
        }
        self.verdict = verdict_rows(study, self.tabled)
        self.standings = {name: standing(one, groups, study) for name, one in self.tabled.items()}
        graders = {grader for model in self.tabled.values() for grader in model.frame["grader"]}
        self.grader_notes = grader_notes(graders, study.agreement)

    def flag_labels(self, model: str, condition: str = "standard") -> str:
        """A condition's flags, and those of the standard replies that it is measured from."""
        flags = self.flags[model, "standard"] + self.flags.get((model, condition), [])
        return "; ".join(dict.fromkeys(flag.label for flag in flags))
