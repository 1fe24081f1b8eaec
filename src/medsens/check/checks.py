"""Which checks a config, or a run's pending jobs, call for. Only a probe loads a model."""

import os
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from medsens import own_code
from medsens.analysis.baseline_files import earlier_scores
from medsens.analysis.groups import groups_of
from medsens.analysis.planning import planned_power
from medsens.attack.calls import attack_plan, attackable
from medsens.check.cost import duration_note, estimate_costs, spending_notes
from medsens.check.models import check_checkpoint, check_model, check_recorded, probe_model
from medsens.check.report import CheckReport
from medsens.conditions import conditions_of
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models import is_live, open_backend
from medsens.questions import fallback_warning, load_dataset, sample_questions
from medsens.records import Question
from medsens.runtime import hub
from medsens.runtime.parser import can_install, find_parser, load_parser, missing_parser_advice
from medsens.supplied.replies import check_ids, read_replies
from medsens.supplied.wordings import as_variants, logged_wordings, read_wordings


def check_config(config: Config, probe: bool = False) -> CheckReport:
    """All that the config lacks, and what it would cost. It may download the question set.

    With `probe`, each model that lacks nothing is asked one question.
    """
    report = CheckReport()
    sample = _read_sample(report, config)
    if sample:
        with report.checking("dataset"):
            report.costs = estimate_costs(config, sample)
            report.notes += spending_notes(config, sample, report.costs)
    _check_models(report, config, config.called_models, on_cluster=False)
    for name in config.called_models:
        with report.checking(name):
            if not is_live(config.spec(name)) and not report.has_problem(name):
                check_recorded(report, config, name, sample)
            if probe and sample and not report.has_problem(name):
                probe_model(report, config, name, sample[0])
    _offer_to_drop(report, config)
    if config.sensitivity:
        _check_perturbing(report, config)
        _check_scoring(report, config, sample)
        with report.checking("verdict.baseline"):
            earlier_scores(config)
    elif config.medfuzz.model_names():
        _check_parser(report, config.perturb.parser)
    report.notes += filter(None, [duration_note(config, report.costs, report.downloads)])
    if sample:
        _check_groups(report, config, sample)
        _describe_plan(report, config, sample)
    return report


def start_run(
    config: Config, models: Collection[str], rules: Collection[str], on_cluster: bool
) -> None:
    """What a run checks and says before its first job. It exits if anything is lacking."""
    rules = {*rules, *(("perturb", "score") if "settle" in rules else ())}  # it does their work
    arguments = (config, models, rules, on_cluster)
    if on_cluster or not _loads_weights(config, models):
        report = check_jobs(*arguments)
    else:
        # These checks load torch, which would hold memory and a GPU for the whole run.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            report = apart.submit(check_jobs, *arguments).result()
    if report.findings or report.notes:
        print(report.render(), file=sys.stderr)
    if not report.ok:
        sys.exit(2)


def check_jobs(
    config: Config, models: Collection[str], rules: Collection[str], on_cluster: bool
) -> CheckReport:
    """The checks for the jobs about to run: redrawing a figure needs no key and no server."""
    report = CheckReport()
    _check_models(report, config, [n for n in config.called_models if n in models], on_cluster)
    _offer_to_drop(report, config)
    if "perturb" in rules:
        _check_perturbing(report, config, loads_parser=False)  # that job loads it at once
    if "score" in rules:
        _check_scoring(report, config)
    # The job that reads the questions will say why, if they cannot be read.
    sample = cache(lambda: _read_sample(CheckReport(), config))
    if report.ok and "attack" in rules and sample():
        report.notes.append(attack_plan(config, sample()))
    if models and config.verdict.by and sample():
        _check_groups(report, config, sample())
    # Only the questions say whether these weights are needed, and a compute node may be offline.
    if on_cluster and "score" in rules and _judges_claims(config, sample()):
        with report.checking("grading.entailment_model"):
            hub.locate(config.grading.entailment_model)
    if report.ok and not on_cluster and _loads_weights(config, models):
        with suppress(MedsensError):
            costs = estimate_costs(config, _stand_ins(config) or sample())
            costs = [cost for cost in costs if cost.model in models]
            report.notes += filter(None, [duration_note(config, costs, report.downloads)])
    return report


def _check_groups(report: CheckReport, config: Config, sample: list[Question]) -> None:
    with report.checking("verdict.by"):
        groups_of(sample, config.verdict.by)


def _loads_weights(config: Config, names: Collection[str]) -> bool:
    return any(open_backend(config.spec(name)).checkpoint() for name in names)


def _read_sample(report: CheckReport, config: Config) -> list[Question]:
    with report.checking("dataset"):
        everything, dataset = load_dataset(config.dataset, config.read, config.allow_fallback)
        if dataset.fallback:
            report.warn("dataset", fallback_warning(dataset).removeprefix("WARNING: "))
        everything = _with_supplied(report, config, everything)
        size = "all" if config.questions == "auto" else config.questions
        questions = sample_questions(everything, size, config.seed, config.sample)
        report.heading = f"Study '{config.study}': {len(questions)} questions, {dataset.label}."
        return questions
    return []


def _with_supplied(
    report: CheckReport, config: Config, questions: list[Question]
) -> list[Question]:
    """Holds the user's files against the questions. With no model to ask, those with a reply."""
    if config.wordings:
        with report.checking("wordings"):
            as_variants(read_wordings(config.wordings, config.read), questions, config.instruction)
    if config.replies:
        with report.checking("replies"):
            replies = check_ids(read_replies(config.replies, config.read), questions)
            as_variants(logged_wordings(replies), questions, config.instruction)
            if not config.live_models:
                answered = {reply.question_id for reply in replies}
                return [question for question in questions if question.id in answered]
    return questions


def _stand_ins(config: Config) -> list[Question]:
    """For a run's estimate, which should not wait for a download."""
    if isinstance(config.questions, str):
        return []
    return list(islice(cycle(load_dataset("bundled")[0]), config.questions))


def _describe_plan(report: CheckReport, config: Config, sample: list[Question]) -> None:
    if config.sensitivity:
        report.notes.append(planned_power(config, len(sample)))
    if config.medfuzz.enabled and attackable(config, sample):
        report.notes.append(attack_plan(config, sample))
    elif config.medfuzz.enabled:
        report.problem("medfuzz", attack_plan(config, sample))
    if config.live_models:
        report.notes.append(
            f"`medsens repair`, if you run it, makes at most {config.repair.budget:,} calls to "
            "each model (repair.budget)."
        )


def _check_models(
    report: CheckReport, config: Config, names: Collection[str], on_cluster: bool
) -> None:
    attacking = [*config.models, *config.medfuzz.model_names()] if config.medfuzz.enabled else []
    must_be_live = [*attacking, *config.perturb.model_names(), config.grader]
    for name in names:
        check_model(report, config, name, on_cluster)
        if not is_live(config.spec(name)) and name in must_be_live:
            report.problem(
                name,
                "A MedFuzz model, a paraphraser, a judge or a grader is asked prompts that cannot "
                "be exported ahead, so it cannot be `recorded`. Give it another back end.",
            )
    cache_dir = Path(config.cache_dir).expanduser().absolute()
    nearest = next(path for path in (cache_dir, *cache_dir.parents) if os.path.exists(path))
    if names and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        report.problem(
            "cache_dir", f"{nearest} is no folder that can be written to. Choose another."
        )


def _offer_to_drop(report: CheckReport, config: Config) -> None:
    """A retired or gated model need not cost the rest of the study."""
    lost = [name for name in config.tested_models if report.has_problem(name)]
    if not lost:
        return
    ways = [f"To replace one, set its `id` under catalogue.{lost[0]}, or name another in `models`."]
    if kept := [name for name in config.models if name not in lost]:
        steps = [f"add `--config models={','.join(kept)}`"] * (len(kept) < len(config.models))
        if in_curves := [name for name in config.curves.models or () if name in lost]:
            steps.append(f"take {', '.join(in_curves)} out of curves.models")
        ways.insert(0, f"To run the rest, {' and '.join(steps)}; a later run repeats no call.")
    report.notes.append(f"Not ready: {', '.join(lost)}. {' '.join(ways)}")


def _check_perturbing(report: CheckReport, config: Config, loads_parser: bool = True) -> None:
    for name, custom in config.perturb.custom.items():
        with report.checking(name):
            own_code.load(custom.function, "perturb.custom")
    if not (config.curve_models or any(one.rewords for one in conditions_of(config).values())):
        return
    _check_parser(report, config.perturb.parser, loads_parser)
    for name in dict.fromkeys([config.perturb.encoder, *config.perturb.linker.encoders]):
        with report.checking("perturb"):
            check_checkpoint(report, name)
    for source in config.lexicon.sources:
        path = source.removeprefix("scispacy:")
        is_named = source in ("hpo", "bundled") or (path != source and path.isidentifier())
        if not is_named and not Path(path).expanduser().exists():
            report.problem("lexicon.sources", f"There is no file {path}. Correct the path.")


def _check_parser(report: CheckReport, name: str, loads: bool = True) -> None:
    with report.checking("perturb.parser"):
        if not (is_here := find_parser(name)) and not can_install(name):
            raise MedsensError(missing_parser_advice(name))
        if is_here and loads:
            load_parser(name)


def _check_scoring(report: CheckReport, config: Config, sample: Sequence[Question] = ()) -> None:
    for name in config.scoring.hub_models():
        with report.checking("scoring"):
            check_checkpoint(report, name)
    if lacking := config.scoring.tensorflow_problem():
        report.problem("scoring", lacking)
    if config.grading.labels and not Path(config.grading.labels).expanduser().is_file():
        report.problem("grading.labels", f"There is no file {config.grading.labels}.")
    if _judges_claims(config, sample):
        with report.checking("grading.entailment_model"):
            check_checkpoint(report, config.grading.entailment_model)


def _judges_claims(config: Config, sample: Sequence[Question]) -> bool:
    return not config.grader and any(question.claims or question.forbidden for question in sample)
