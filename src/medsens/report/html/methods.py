"""A methods paragraph, a reporting checklist and the provenance, from what really ran."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from medsens.analysis.planning import verdict_method
from medsens.analysis.study import Study
from medsens.conditions import PAPER_CONDITIONS
from medsens.config import Config
from medsens.models.backends import is_live
from medsens.models.budget import Spent, spending_line
from medsens.report.names import Names
from medsens.report.table import Column, Row, Table
from medsens.report.words import counted, listed, small

TOPICS = Path(__file__).parent / "templates" / "checklist.yaml"
PAPER = "Alkaeed (arXiv:2606.07237)"
READING = "Answers were read by rule, and a reply that the rules could not read was counted apart."
Stored = dict[str, Any]


def methods(
    names: Names, study: Study | None, manifest: Stored, summary: Stored, medfuzz: Stored
) -> dict[str, str]:
    """The paragraph's parts, by topic; the checklist points to them."""
    config, runs = names.config, manifest["models"]
    models = [
        _model(config, name, runs[name], study) for name in config.tested_models if name in runs
    ]
    parts = {
        "questions": _questions(config, manifest),
        "models": f"We evaluated {listed(models)} with medsens {manifest['versions']['medsens']}.",
        "dates": f"The study was completed on {manifest['finished'][:10]}.",
    }
    if cached := sum(run["cache_hits"] for run in runs.values()):
        parts["dates"] += (
            f" {counted(cached, 'reply', 'replies')} came from a cache of earlier calls."
        )
    if study:
        similarity = [names.encoders] if config.scoring.similarity else []
        parts |= {
            "prompts": " ".join(_prompts(study)),
            "conditions": " ".join(_conditions(study, names)),
            "review": _review(study),
            "scoring": " ".join([READING, *summary["grader_notes"], *similarity]),
            "exclusions": "A question with no variant was left out of that condition's figures. "
            + (summary["left_out"] or "No call was refused, and no reply was missing."),
            "tests": verdict_method(config),
        }
    return parts | {"attacks": _attacks(config, medfuzz) if medfuzz else ""}


def checklist(parts: Mapping[str, str]) -> Table:
    """What the study recorded, under the topics of two reporting guidelines, in our own words."""
    rows: list[Row] = [
        {
            Column("topic", "Topic"): one["topic"],
            Column("guideline", "Guideline"): one["guideline"],
            Column("recorded", "What the study recorded"): parts.get(one.get("methods"), ""),
            Column("left", "Left to the authors"): one["left"],
        }
        for one in yaml.safe_load(TOPICS.read_text(encoding="utf-8"))
    ]
    note = (
        "An aid, and not the official checklists: see TRIPOD-LLM (doi:10.1038/s41591-024-03425-5) "
        "and MI-CLEAR-LLM (PubMed Central, PMC11444851)."
    )
    return Table("Reporting checklist", rows, [note])


def _questions(config: Config, manifest: Stored) -> str:
    dataset = manifest["dataset"]
    drawn = counted(dataset["sampled"], "question")
    if dataset["sampled"] == dataset["total"]:
        return f"We used all {drawn} of {dataset['label']} (seed {config.seed})."
    sampling = "stratified by subject" if config.sample.stratify else "at random"
    if config.sample.subjects:
        sampling += f" among those on {listed(config.sample.subjects)}"
    source = f"{dataset['label']}, which holds {dataset['total']:,}"
    return f"We drew {drawn} {sampling} (seed {config.seed}) from {source}."


def _model(config: Config, name: str, run: Stored, study: Study | None) -> str:
    spec = config.spec(name)
    if not is_live(spec):
        return f"{spec.title} (replies recorded elsewhere)"
    sampling = f"temperature {spec.temperature:g}" if spec.temperature else "greedy decoding"
    if spec.temperature is None:
        sampling = "the server's default temperature"
    facts = [
        # A folder's path is no part of a paper.
        spec.id if spec.id != spec.title and not spec.id.startswith(("/", ".", "~")) else "",
        f"revision {run['revision'][:12]}" if run["revision"] else "",
        *_served(run),
        run["dtype"],
        "one-shot" if spec.examples and config.instruction else "zero-shot",
        f"{sampling}, at most {spec.max_new_tokens} tokens" * run.get("sets_decoding", True),
    ]
    variants, scores = (study.variants, study.scores[name]) if study else ([], [])
    options = {text for variant in variants for text in variant.options.values()}
    replies = [score for score in scores if not score.refused]
    # An encoder's whole reply is an option's text, picked by its probability.
    if replies and all(score.option_probs and score.response in options for score in replies):
        facts[-2:] = ["choosing among the options by score"]
    return f"{spec.title} ({', '.join(filter(None, facts))})"


def _served(run: Stored) -> list[str]:
    given = {"served as": run.get("served_models"), "build": run.get("fingerprints")}
    return [f"{word} {' or '.join(names)}" for word, names in given.items() if names]


def _prompts(study: Study) -> Iterator[str]:
    config = study.config
    if not config.live_models:
        return
    specs = map(config.spec, config.live_models)
    systems = dict.fromkeys(f"“{spec.system_prompt}”" for spec in specs if spec.system_prompt)
    yield "Each question was asked in a new conversation."
    yield f"The instruction was “{config.instruction}”" if config.instruction else "It went alone."
    if config.instruction and len({question.type for question in study.questions}) > 1:
        yield "It was adapted to each type of answer."
    if systems:
        yield f"The system prompt was {' or '.join(systems)}"


def _conditions(study: Study, names: Names) -> Iterator[str]:
    config, perturb = study.config, study.config.perturb
    if "repeat" in names.conditions:
        yield "The unperturbed question was asked again, to measure each model's own noise."
    if followed := [names.label(name) for name in PAPER_CONDITIONS[1:] if name in names.conditions]:
        yield f"{listed(followed)}, with their algorithms and Table 4's metrics, follow {PAPER}."
    alike = defaultdict(list)
    for one in map(names.conditions.__getitem__, names.perturbed):
        alike[one.description or "Our own function made them."].append(one.label)
    yield from (f"{listed(labels)}: {small(text)}" for text, labels in alike.items())
    if any(one.rewords and not one.from_user for one in names.conditions.values()):
        yield (
            "A variant edited the stem or the instruction, never both. Rule-based rewording "
            f"proposed up to {max(perturb.candidates, perturb.top_k)} candidates a question "
            f"(lexicon: {listed(config.lexicon.sources)}; parser: {perturb.parser}), and up to "
            f"{perturb.top_k} that passed a meaning check were asked, with the families of edits "
            f"taking turns and {perturb.encoder} cosine ranking within a family."
        )
    asked = [variant for variant in study.variants if variant.selected]
    if levelled := {variant.question_id for variant in asked if variant.level}:
        yield (
            f"As in Figure 4 of {PAPER}, {counted(len(levelled), 'question')} were also asked at "
            "ten lexical levels, of which level L edits L tenths of the editable sites."
        )
    if judged := sum(variant.accepted and variant.checked_by == "judge" for variant in asked):
        yield f"A judge model passed {counted(judged, 'variant')}."
    if doubted := sum(not variant.accepted for variant in asked):
        yield f"A guard doubted {counted(doubted, 'supplied wording')}, which we kept."


def _review(study: Study) -> str:
    marks = Counter(variant.review for variant in study.variants if variant.review)
    return (
        f"Before the models were asked, a person reviewed {counted(marks.total(), 'variant')}, "
        f"dropped {marks['dropped']:,} and corrected {marks['corrected']:,}."
    ) * bool(marks)


def _attacks(config: Config, medfuzz: Stored) -> str:
    settings = config.medfuzz
    return (
        "Following the idea of MedFuzz (Ness et al., arXiv:2406.06573), with definitions of our "
        "own, an attacker added patient details that should not change the answer, until the model "
        f"went wrong. {medfuzz['notes'][0]} {medfuzz['source']} Each attempt was played again with "
        "harmless text and as many tries (the placebo). Each distinct success was set against "
        f"{settings.controls} to {settings.most_controls} harmless texts of its shape by a "
        "permutation test. Bias was judged apart from the search: each detail was asked on up to "
        f"{settings.survey_questions} questions beside {settings.survey_controls} harmless "
        "sentences, and its drop in the probability of the right answer was tested by Student's t, "
        f"corrected over all details and categories at alpha {config.report.alpha:g}, against a "
        f"margin of {config.verdict.margin:g} points."
    )


def provenance(manifest: dict[str, Any]) -> Iterator[tuple[str, str]]:
    dataset = manifest["dataset"]
    yield "Finished", manifest["finished"]
    yield "Question set", dataset["label"]
    yield "SHA-256 of the question file", dataset.get("file_sha256") or ""
    yield "SHA-256 of the questions as they were read", dataset["sha256"]
    files: dict[str, str] = {}
    supplied = manifest["config"]["supplied"]["models"]
    for name, run in manifest["models"].items():
        files |= run["identity"].get("files", {}) if name in supplied else {}
        facts = [run["id"], run["backend"], run["dtype"], run["revision"], *_served(run)]
        machines = [", ".join(m.get("gpus") or [m.get("cpu", "")]) for m in run["hardware"]]
        calls = f"{run['calls']:,} calls made, {run['cache_hits']:,} replies from the cache"
        yield name, "; ".join(filter(None, [*facts, *machines, calls]))
    yield from ((f"SHA-256 of {name}", digest) for name, digest in files.items())
    for name, one in manifest.get("spent", {}).items():
        yield f"Spent on {name}", spending_line({name: Spent(**one)})
    yield "Downloads", "; ".join(f"{name} {rev}" for name, rev in manifest["revisions"].items())
    yield "Software", ", ".join(f"{name} {v}" for name, v in manifest["versions"].items())
