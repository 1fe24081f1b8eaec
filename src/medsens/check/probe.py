"""What each model makes of the study's own prompts."""

import json
from collections.abc import Sequence
from contextlib import closing

from medsens.check.report import CheckReport
from medsens.conditions.prompts import build_prompts
from medsens.config import Config
from medsens.models import Server, open_backend
from medsens.models.base import with_defaults
from medsens.models.budget import Meter
from medsens.models.recorded import EXPORT_ADVICE, RecordedBackend
from medsens.models.refusals import summary
from medsens.perturb.base import standard_variant
from medsens.records import Prompt, Question
from medsens.scoring.advice import how_read

_LONGEST_SHOWN = 2000  # characters
_LABELS = ("Sent", "Received", "Reply", "Read as")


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
