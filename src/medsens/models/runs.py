"""A model's run: its prompts split over jobs, and the record of it that the manifest keeps."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from medsens import own_code
from medsens.config import Config, ModelSpec
from medsens.errors import MedsensError
from medsens.models.base import Backend
from medsens.models.cache import digest
from medsens.models.cached import CachedModel
from medsens.models.refusals import require_replies, summary
from medsens.models.server import Server
from medsens.models.sittings import baseline_runs, fresh_mark
from medsens.records import Prompt, Record, Reply


class RunRecord(Record):
    id: str
    backend: str
    revision: str | None  # a Hub commit, or a digest of a folder, an Ollama model or a file
    dtype: str | None
    identity: dict[str, Any]  # all about the model that the cache is keyed on
    hardware: list[dict[str, Any]]  # each machine that computed a reply, now or earlier
    calls: int
    cache_hits: int
    seconds: float  # of this run's calls, summed over its jobs
    sitting: str = ""  # which of the times that this model was asked the replies are from
    # The replies for each name and each build that the server gave.
    served_models: dict[str, int] = {}
    fingerprints: dict[str, int] = {}
    unasked: int = 0  # prompts left when the budget was spent
    engine: str = ""  # what ran local weights, if any were loaded
    sets_decoding: bool = True  # false where the temperature and the length are the service's own


def run_record(model: CachedModel) -> RunRecord:
    identity, replies = model.identity, [model.cache.get(key, "") for key in model.answered]
    return RunRecord(
        id=model.spec.id,
        backend=model.spec.backend,
        revision=identity.get("revision"),
        dtype=identity.get("dtype"),
        identity=identity,
        hardware=model.cache.hardware_behind(model.answered) if replies else [],
        calls=model.calls,
        cache_hits=model.cache_hits,
        seconds=round(model.seconds, 1),
        sitting=model.sitting or "",
        served_models=Counter(sorted(filter(None, (r.served_model for r in replies)))),
        fingerprints=Counter(sorted(filter(None, (r.fingerprint for r in replies)))),
        unasked=model.unasked,
        **getattr(model.backend, "facts", dict)(),
    )


def deciding_state(config: Config, spec: ModelSpec, backend: Backend) -> dict[str, Any]:
    """All but files whose change should run a model's jobs again. Ollama is asked for its part."""
    state = spec.deciding_settings()
    if isinstance(backend, Server):
        state["budget"] = config.budget
        with suppress(MedsensError), CachedModel(backend, spec, config.cache_dir) as model:
            state |= {"server": backend.address(), "identity": model.identity}
    if spec in map(config.spec, config.tested_models):
        state["fresh"] = backend.served and fresh_mark(config)
        state["baseline"] = baseline_runs(config, spec)
    return state


def deciding_files(backend: Backend) -> list[Path]:
    reference = backend.spec.backend
    return [*backend.files(), *(own_code.source_files(reference) if ":" in reference else ())]


def shard_of(prompts: Sequence[Prompt], shard: int, shards: int) -> list[Prompt]:
    """One job's share. Prompts that open alike stay together, and so get the same first reply."""
    return [
        p for p in prompts if int(digest([m.content for m in p.messages]), 16) % shards == shard
    ]


def finished_replies(title: str, replies: Sequence[Reply]) -> list[Reply]:
    """All of a model's replies, as they are to be scored. It prints what was refused."""
    require_replies(title, replies)
    if refusals := summary(replies):
        print(f"{title}: these prompts are left out of every figure.\n{refusals}")
    # Some chat templates open the thought themselves, which only a finished thought shows.
    if not any("</think>" in r.text and "<think>" not in r.text for r in replies):
        return list(replies)
    return [
        reply.model_copy(update={"text": f"<think>{reply.text}"})
        if reply.finish_reason == "length" and "think>" not in reply.text
        else reply
        for reply in replies
    ]


def merge_runs(runs: Sequence[RunRecord]) -> RunRecord:
    first = runs[0]
    if differing := sorted(
        {key for run in runs for key in first.identity if run.identity[key] != first.identity[key]}
    ):
        raise MedsensError(
            f"The jobs of {first.id} ran with different settings: {', '.join(differing)}. Set "
            "these in the model's definition, so that every node takes the same, and run again."
        )
    machines = {digest(machine): machine for run in runs for machine in run.hardware}
    return first.model_copy(
        update={
            "hardware": list(machines.values()),
            "calls": sum(run.calls for run in runs),
            "cache_hits": sum(run.cache_hits for run in runs),
            "seconds": round(sum(run.seconds for run in runs), 1),
        }
    )
