"""Whether a model can be had, and what it makes of the study's own prompts."""

import json
from collections.abc import Sequence
from contextlib import closing

from medsens.check.report import CheckReport
from medsens.conditions.prompts import build_prompts
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.jobs.receipts import folder_megabytes
from medsens.models import Server, open_backend, open_in_study
from medsens.models.base import with_defaults
from medsens.models.budget import Meter
from medsens.models.failures import Doubt
from medsens.models.recorded import EXPORT_ADVICE, RecordedBackend
from medsens.models.refusals import summary
from medsens.perturb.base import standard_variant
from medsens.records import Prompt, Question
from medsens.runtime import hub
from medsens.scoring.advice import how_read

_LONGEST_SHOWN = 2000  # characters
_LABELS = ("Sent", "Received", "Reply", "Read as")


def check_model(report: CheckReport, config: Config, name: str, on_cluster: bool) -> None:
    """`on_cluster` means that the model will run on a machine other than this one."""
    with report.checking(name), open_in_study(config, name, name in config.tested_models) as model:
        backend, megabytes = model.backend, None
        try:
            backend.probe()
        except Doubt as doubt:
            report.warn(name, str(doubt))
        except MedsensError as error:
            if backend.checkpoint() or not model.has_stored_replies():
                raise
            report.warn(name, f"A run can use its cached replies, but ask nothing new. {error}")
        if checkpoint := backend.checkpoint():
            with report.checking(name):
                megabytes = check_checkpoint(report, *checkpoint)
            # The size of a gated model is known before its licence is accepted.
            megabytes = report.downloads.get(checkpoint[0], megabytes)
        for fault in () if on_cluster else backend.faults_here(megabytes):
            (report.warn if isinstance(fault, Doubt) else report.problem)(name, str(fault))


def check_checkpoint(report: CheckReport, name: str, revision: str | None = None) -> int:
    """Its size in megabytes. The Hub is asked only about a checkpoint that is not on disk."""
    if folder := hub.find(name, revision):
        if not (size := folder_megabytes(str(folder))) and not any(folder.glob("*.json")):
            raise MedsensError(f"{folder} holds no model. Give the folder that has config.json.")
        return size
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    try:
        info = HfApi().model_info(name, revision=revision, files_metadata=True, timeout=15)
        sizes = {file.rfilename: file.size for file in info.siblings or []}
        needed = hub.needed_files(sizes)
        # A gated repository shows its listing to anyone; only its files are refused.
        report.downloads[name] = sum(sizes[file] or 0 for file in needed) // 10**6
        # A mirror's listing may give no sizes.
        for file in {"config.json", *(file for file in needed if sizes[file] is None)}:
            url = hf_hub_url(name, file, revision=revision)
            sizes[file] = get_hf_file_metadata(url, timeout=15).size
        report.downloads[name] = sum(sizes[file] or 0 for file in needed) // 10**6
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise MedsensError(hub.explain_failure(error, name, revision)) from None
    return report.downloads[name]


def standard_prompts(config: Config, name: str, questions: Sequence[Question]) -> list[Prompt]:
    spec, asked = config.spec(name), {"selected": True}
    variants = [standard_variant(q, config.instruction).model_copy(update=asked) for q in questions]
    prompts = build_prompts(
        questions, variants, spec, config.instruction, ["standard"], config.seed
    )
    return [with_defaults(prompt, spec) for prompt in prompts]


def check_recorded(
    report: CheckReport, config: Config, name: str, questions: Sequence[Question]
) -> None:
    """The unperturbed prompts are the only ones known before a run."""
    spec = config.spec(name)
    find = RecordedBackend(spec).find
    if missing := sum(not find(prompt) for prompt in standard_prompts(config, name, questions)):
        report.problem(
            name,
            f"{spec.id} has no reply to {missing} of the {len(questions)} unperturbed prompts. An "
            f"id changes with its request's text and settings. {EXPORT_ADVICE} that file.",
        )


def probe_model(report: CheckReport, config: Config, name: str, question: Question) -> None:
    """One call, past the cache and with no second try."""
    backend = open_backend(config.spec(name))
    if isinstance(backend, Server):
        backend.spec = backend.spec.model_copy(update={"retries": 0})
        backend.meter = Meter(config, name)
    (prompt,) = standard_prompts(config, name, [question])
    lines = {"Sent": "\n".join(f"{turn.role}: {turn.content}" for turn in prompt.messages)}
    with closing(backend), report.checking(name):
        try:
            (reply,) = backend.complete([prompt])
        finally:  # what was exchanged matters most where it failed
            lines |= _exchange(backend) if isinstance(backend, Server) else {}
        if reply.finish_reason == "refused":
            report.warn(name, f"It gave no reply to question {question.id}. {summary([reply])[2:]}")
        else:
            variant = standard_variant(question, config.instruction)
            outcome, lines["Read as"] = how_read(question, variant, reply)
            cut = ", cut off at max_new_tokens" if reply.finish_reason == "length" else ""
            lines["Reply"] = repr(reply.text) + cut
            if outcome == "no_answer":
                report.warn(name, "It gave no answer. Try `examples: 1`, or more max_new_tokens.")
            elif outcome == "unread" and not config.grader:
                report.warn(name, "Its reply could not be read, which can cost the verdict.")
    shown = (_shown(label, lines[label]) for label in _LABELS if label in lines)
    report.probes[name] = "\n".join([f"{name} was asked question {question.id}.", *shown])


def _exchange(server: Server) -> dict[str, str]:
    if not server.last_call:
        return {}
    asked, answer = server.last_call
    headers = [f"{name}: [hidden]" for name in server.spec.sent_headers()]
    body = json.dumps(json.loads(asked.content or "null"), ensure_ascii=False)
    got = server.spec.hide(f"{answer.status_code} {answer.text}") if answer else "nothing"
    return {"Sent": "\n".join([f"{asked.method} {asked.url}", *headers, body]), "Received": got}


def _shown(label: str, text: str) -> str:
    """With nothing in it that a terminal would act on."""
    text = text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."
    safe = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text.strip())
    return f"  {label + ':':<10}" + safe.replace("\n", "\n" + " " * 12)
