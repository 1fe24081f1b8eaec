# Functions that give the rules their inputs, params and outputs.

from medsens.config import ModelSpec
from medsens.jobs.receipts import SUFFIX, checkpoint_files, is_hub_id
from medsens.models import Backend, is_live, open_backend
from medsens.models.runs import deciding_files, deciding_state

MODEL = f"{OUT}/models/{{model}}"
ATTACKERS = CFG.medfuzz.model_names() if CFG.medfuzz.enabled else ()

# Snakemake writes its raw config, headers and all, into each job's script. Scripts read CFG.
config.pop("catalogue", None)


def backend_of(spec):
    """A replay asks nothing, and must run no code that its archive names."""
    return Backend(ModelSpec(id=spec.id)) if CFG.replayed else open_backend(spec)


def in_job(*specs):
    """Whether a job that calls these needs a compute node. Else it stays where it is online."""
    return any(backend_of(spec).in_job for spec in specs)


def checkpoints(*names, revision=None):
    """The receipts for those of these names that are Hub ids."""
    pin = f"@{revision}" if revision else ""
    return [f"{OUT}/downloads/hub/{name}{pin}{SUFFIX}" for name in names if is_hub_id(name)]


def local_files(*names):
    """The weights of those of these checkpoints that are folders, for a fingerprint."""
    return [file for name in names for file in checkpoint_files(name)]


def model_downloads(*specs):
    """The inputs of a job that calls these models."""
    wanted = filter(None, (backend_of(spec).checkpoint() for spec in specs))
    return [path for name, revision in wanted for path in checkpoints(name, revision=revision)]


def model_fingerprint(script, specs, *settings, files=()):
    """`fingerprint` for a job that calls models: it covers their settings and their own files."""
    backends = [backend_of(spec) for spec in specs]
    files = [*files, *(file for backend in backends for file in deciding_files(backend))]
    models = [deciding_state(CFG, *pair) for pair in zip(specs, backends)]
    return fingerprint(script, models, *settings, files=files)


def asked_conditions(wildcards):
    name = NAME_OF[wildcards.model]
    in_table = list(CONDITIONS) if name in CFG.models else ["standard"]
    return in_table + (["levels"] if name in CFG.curve_models else [])


def models_where(test):
    """A wildcard constraint; it matches nothing where no model passes."""
    asked = (name for name in NAME_OF.values() if name not in CFG.supplied.models)
    folders = [slug(name) for name in asked if test(CFG.spec(name))]
    return "|".join(map(re.escape, folders)) or "(?!)"


def own_spec(wildcards):
    return [spec_of(wildcards)]


def own_name(wildcards):
    return [NAME_OF[wildcards.model]]


def infer_fingerprint(wildcards):
    return model_fingerprint("infer.py", own_spec(wildcards), spec_of(wildcards).shards)


def shard_files(suffix):
    return lambda wildcards: [
        f"{MODEL}/shards/{shard}.{suffix}" for shard in range(spec_of(wildcards).shards)
    ]


def duel_names(wildcards):
    return list(dict.fromkeys([NAME_OF[wildcards.model], *ATTACKERS]))


def duel_specs(wildcards):
    return [CFG.spec(name) for name in duel_names(wildcards)]


def grading_fingerprint(script, *settings, files=()):
    entailment = CFG.grading.entailment_model
    files = [*files, *local_files(entailment)]
    return model_fingerprint(script, GRADERS, CFG.grader, entailment, *settings, files=files)
