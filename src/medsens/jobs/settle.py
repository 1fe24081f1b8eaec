"""`questions: auto`: a loop around the models that asks, look by look, until the rows settle."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from medsens.analysis.groups import groups_of
from medsens.analysis.judging import unsettled, verdict_rows
from medsens.analysis.looks import looks
from medsens.analysis.study import Study
from medsens.conditions import conditions_of
from medsens.conditions.prompts import build_prompts
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.conditions.written import written_in
from medsens.conditions.written.job import write_candidates
from medsens.config import Config, slug
from medsens.jobs.freeze import FILE, freeze
from medsens.jobs.supplied import gather
from medsens.models import CachedModel, open_backend, open_in_study
from medsens.models.budget import spending, spending_line
from medsens.models.refusals import BUDGET
from medsens.models.runs import RunRecord, finished_replies, run_record
from medsens.records import (
    DatasetInfo,
    Prompt,
    Question,
    Reply,
    Score,
    Variant,
    write_json,
    write_records,
)
from medsens.scoring.grading import open_grader
from medsens.scoring.labels import Labels, labels_folder
from medsens.scoring.score import score_replies

LOOKS = "questions/looks.json"


class _Sitter:
    """One model, and all that it has been asked."""

    def __init__(self, config: Config, name: str) -> None:
        self.config, self.name = config, name
        self.limits: dict[str, int] = {}  # by condition, the leading questions that it is asked
        self.prompts: list[Prompt] = []
        self.replies: list[Reply] = []
        self.runs: list[RunRecord] = []  # one for each time that the model was opened
        self._model: CachedModel | None = None

    def ask(self, study: Study, conditions: Sequence[str]) -> None:
        """Earlier looks' prompts are asked too, and come from the cache."""
        config, questions, spec = self.config, study.questions, self.config.spec(self.name)
        self.limits |= dict.fromkeys(conditions, len(questions))
        due = build_prompts(
            *(questions, study.variants, spec, config.instruction, self.limits, config.seed),
            model=self.name,
            limits=self.limits,
        )
        # Question by question, so that a budget that runs out leaves whole questions.
        place = {question.id: at for at, question in enumerate(questions)}
        due.sort(key=lambda prompt: place[prompt.question_id])
        if self._model:
            self.runs.pop()
        self._model = self._model or open_in_study(config, self.name)
        replies = finished_replies(spec.title, self._model.ask(due))
        self.runs.append(run_record(self._model))
        self.replies = [reply for reply in replies if reply.refusal != BUDGET]
        answered = {reply.prompt_id for reply in self.replies}
        self.prompts = [prompt for prompt in due if prompt.id in answered]

    def scores(self, study: Study) -> list[Score]:
        sheets = labels_folder(self.config.study, slug(self.name))
        labels = Labels(sheets, self.config.read.encoding, offers=False)
        with open_grader(self.config) as grader:
            asked = (study.questions, study.variants, self.prompts, self.replies)
            return score_replies(self.name, *asked, None, grader, labels)

    def close(self) -> None:
        model, self._model = self._model, None
        if model:
            model.close()

    def write(self, folder: Path) -> None:
        calls = sum(run.calls for run in self.runs)
        totals = {"calls": calls, "cache_hits": max(0, len(self.replies) - calls)}
        totals |= {"seconds": round(sum(run.seconds for run in self.runs))}
        write_records(folder / "prompts.jsonl", self.prompts)
        write_records(folder / "replies.jsonl", self.replies)
        write_json(folder / "run.json", self.runs[-1].model_copy(update=totals))


def settle(everything: Sequence[Question], dataset: DatasetInfo, tools: Tools, to: Path) -> None:
    """Writes what the sampling, rewording and asking stages would. `tools.sample` is the pool."""
    config, pool = tools.config, tools.sample
    groups_of(pool, config.verdict.by)  # a wrong column must show before anything is paid for
    take_turns = sum(open_backend(config.spec(name)).in_job for name in config.called_models) > 1
    open_rows = {name: list(conditions_of(config)) for name in config.models}
    for name in config.curve_models:  # the curves are drawn from the first look alone
        open_rows[name] = [*open_rows.get(name, ()), "standard", "levels"]
    study = Study(config, dataset, [], [], {}, available=len(pool))
    lines: list[str] = []
    with ExitStack() as stack:
        sitters = [stack.enter_context(closing(_Sitter(config, n))) for n in config.tested_models]
        for size in looks(len(pool)):
            part = pool[len(study.questions) : size]
            written = write_candidates(part, config) if written_in(config) else []
            made = make_variants(tools, written, part=part)
            study.variants.extend(gather(made, everything, part, config)[0])
            study.questions.extend(part)
            for sitter in (one for one in sitters if open_rows.get(one.name)):
                sitter.ask(study, open_rows[sitter.name])
                if take_turns:  # the next model needs its memory
                    sitter.close()
                study.scores[sitter.name] = sitter.scores(study)
            is_spent = any(sitter.runs[-1].unasked for sitter in sitters)
            open_rows = unsettled(study)
            lines.append(_line(len(lines) + 1, study, open_rows, is_spent))
            print(lines[-1], flush=True)
            if is_spent or not any(open_rows.values()):
                break
    for sitter in sitters:
        sitter.write(to / "models" / slug(sitter.name))
    reached = {prompt.question_id for sitter in sitters for prompt in sitter.prompts}
    _write_wordings([q for q in study.questions if q.id in reached], study.variants, config, to)
    write_json(to / LOOKS, {"available": len(pool), "looks": lines})


def _write_wordings(
    sample: list[Question], variants: list[Variant], config: Config, to: Path
) -> None:
    ids = {question.id for question in sample}
    variants = [variant for variant in variants if variant.question_id in ids]
    write_records(to / "questions" / "sample.jsonl", sample)
    write_records(to / "variants" / "variants.jsonl", variants)
    freeze(to / FILE, variants, sample, config)


def _line(number: int, study: Study, open_rows: Mapping[str, list[str]], is_spent: bool) -> str:
    rows = [row for row in verdict_rows(study) if row.is_own]
    several = len(study.config.models) > 1
    named = [(f"{row.model} {row.condition}" if several else row.condition, row) for row in rows]
    settled = [f"{name} ({row.verdict})" for name, row in named if row.settled]
    still_open = [name for name, row in named if not row.settled]
    parts = [
        f"Look {number}, {len(study.questions):,} questions.",
        f"Settled: {', '.join(settled) or 'nothing'}.",
        f"Open: {', '.join(still_open)}." if still_open else "",
        f"Spent: {spending_line(spent)}." if (spent := spending(study.config)) else "",
    ]
    if is_spent:
        parts.append("The budget is spent.")
    elif any(open_rows.values()) and len(study.questions) == study.available:
        parts.append("The file has no more questions.")
    return " ".join(filter(None, parts))
