# What a job asks of the machine or the cluster. None of it causes a re-run.
#
# Rules that call models pass `specs`, a function from the wildcards to their ModelSpecs:
#
#     threads: model_threads(specs)
#     resources: **model_resources(specs)
#
# A resource comes from the first of: --set-resources, the model's `resources`, the estimate here,
# the profile's default-resources. Two of those defaults are ours: `gpu_partition`, for the jobs
# that ask for a GPU, and `max_runtime`.

from medsens.jobs.receipts import downloaded_megabytes, folder_megabytes

CLUSTER_THREADS = 4
MOST_WORKERS = 8  # that make variants; each holds a parser and an encoder
SERVER_NEEDS = {"mem_mb": 32_000, "runtime": 120}

# On one machine, the jobs that may load a model onto its GPU take turns.
workflow.register_resource("gpu_turn", 1)


def on_cluster():
    # A cluster's job reads the workflow again, and must find what was asked for it.
    return workflow.non_local_exec or workflow.remote_exec


def on_slurm():
    return type(workflow.executor_settings).__module__ == "snakemake_executor_plugin_slurm"


def job_threads(wildcards):
    """For a job that keeps every core busy."""
    return CLUSTER_THREADS if on_cluster() else workflow.cores


def variant_threads(wildcards):
    return min(job_threads(wildcards), MOST_WORKERS) if REWORDS else 1


def model_threads(specs):
    def threads(wildcards):
        if own := _own_resources(specs(wildcards)).get("threads"):
            return own
        return job_threads(wildcards) if in_job(*specs(wildcards)) else 1

    return threads


def cpu_resources(mem_mb=2000, runtime=30, encodes=False):
    """For a job without a GPU of its own. One that `encodes` text uses this machine's, if any."""
    return _as_functions(lambda *_: {"mem_mb": mem_mb, "runtime": runtime, "gpu_turn": encodes})


def scoring_resources():
    def needs(wildcards, input):
        return _gpu_needs(input, CFG.scoring.hub_models()) | {"gpu": 1, "gpu_turn": True}

    return _as_functions(needs)


def model_resources(specs):
    def needs(wildcards, input):
        called = specs(wildcards)
        backends = [backend_of(spec) for spec in called]
        here = [backend for backend in backends if backend.in_job]
        weights = [backend.checkpoint() for backend in here]
        wanted = {"mem_mb": 2000, "runtime": 60}
        if here:
            wanted = _gpu_needs(input, [name for name, _ in filter(None, weights)])
        if None in weights:  # a server, whose size is not known
            wanted = {name: max(wanted[name], SERVER_NEEDS[name]) for name in wanted}
        own = _own_resources(called)
        if any(backend.uses_gpu for backend in here) and not _gres_has_gpu(own):
            wanted["gpu"] = 1
        return wanted | own | {"gpu_turn": bool(here) or any(one.uses_gpu for one in backends)}

    named = {key for name in CFG.called_models for key in CFG.spec(name).resources}
    return _as_functions(needs, named - {"threads"})


def _own_resources(specs):
    """Where a job's models differ, it takes the larger number, or else the first model's value."""
    own = {}
    for spec in specs:
        for name, value in spec.resources.items():
            known = own.setdefault(name, value)
            if isinstance(known, int) and isinstance(value, int):
                own[name] = max(known, value)
    return own


def _gres_has_gpu(resources):
    return "gpu" in str(resources.get("gres", ""))


def _gpu_needs(input, names):
    weights = downloaded_megabytes(input) + sum(map(folder_megabytes, names))
    return {"mem_mb": 4000 + 2 * weights, "runtime": 20 + weights // 100}


def _as_functions(needs, more_names=()):
    def function_for(name):
        def resource(wildcards, input, attempt, threads, rulename, async_run):
            def default(key):
                found = workflow.resource_settings._parsed_default_resources.get(key)
                job = {"input": input, "attempt": attempt, "threads": threads}
                return found.evaluate(
                    wildcards, rulename=rulename, async_run=async_run, **job
                ).value

            return _settle(name, needs(wildcards, input), attempt, default)

        return resource

    names = {"mem_mb", "runtime", "gpu", "gpu_turn", "tasks_per_gpu", "slurm_partition"}
    names |= {"nodes", "gpu_model", "slurm_extra"}
    return {name: function_for(name) for name in sorted({*names, *more_names})}


def _settle(name, wanted, attempt, default):
    on_gpu = wanted.get("gpu") or _gres_has_gpu(wanted)
    if name == "gpu_turn":
        return 1 if wanted[name] and not on_cluster() else None
    if name == "mem_mb":
        return wanted[name] * attempt
    if name == "runtime":  # beyond its partition's limit, a job would wait for ever
        return min(wanted[name] * attempt, default("max_runtime") or sys.maxsize)
    card = str(wanted.get("gpu_model") or default("gpu_model") or "") if on_gpu else ""
    count = wanted.get("gpu") or 1
    if typed := re.fullmatch(r"gpu:(.*-.*):(\d+)", str(wanted.get("gres"))):
        card, count = typed.groups()
        wanted = wanted | {"gres": None}
    # SLURM's plugin refuses a hyphen in a card's name, so sbatch alone is told of such cards.
    if "-" in card and name in ("gpu", "gpu_model"):
        return None
    if "-" in card and name == "slurm_extra":
        return f"{wanted.get(name) or default(name) or ''} -G {card}:{count}".strip()
    if name == "gpu_model":
        return card or None
    if name in wanted:
        return wanted[name]
    if name == "tasks_per_gpu" and wanted.get("gpu") != 1 and on_gpu:
        return 0  # else SLURM starts the job once for each GPU
    if name == "nodes" and on_gpu:
        return 1  # else its cards may be on several
    if name == "slurm_partition" and on_gpu:
        return default("gpu_partition") or default(name)
    return None if name == "gpu" else default(name)
