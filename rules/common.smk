# The checked config, and the names that every rule file uses.
#
# Paths: a study writes under results/<study>/, a model's files under models/<model>/ there, and a
# rule logs to logs/<rule>[/<wildcards>].log.
#
# Params: Snakemake does not track Pydantic objects, so they carry settings to a script without
# causing a re-run. A rule's `fingerprint` lists the settings and files that should cause one.

import os
import re
import sys
from pathlib import Path

from medsens.conditions import conditions_of
from medsens.config import slug
from medsens.config.load import load_config
from medsens.errors import MedsensError
from medsens.jobs import history
from medsens.jobs.evidence import input_digests
from medsens.jobs.fingerprint import fingerprint as digest_of
from medsens.jobs.plan import planned
from medsens.jobs.privacy import protect
from medsens.jobs.progress import show_stages
from medsens.runtime.hardware import limit_spinning

limit_spinning()
try:
    CFG = planned(
        load_config(workflow.overwrite_configfiles, workflow.config_settings.overwrite_config)
    )
    protect(CFG)
except MedsensError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)

CONDITIONS = conditions_of(CFG)
OUT = f"results/{CFG.study}"
DATASET = f"{OUT}/questions/dataset.json"
SAMPLE = f"{OUT}/questions/sample.jsonl"
VARIANTS = f"{OUT}/variants/variants.jsonl"
ORIGIN = f"{OUT}/{history.ORIGIN}"  # an input of each rule that has no other in this study
if workflow.is_main_process:
    history.adopt(Path(OUT))
show_stages(workflow)

# The {model} wildcard is a model's folder name.
NAME_OF = {slug(name): name for name in (*CFG.called_models, *CFG.tested_models)}
TESTED = [slug(name) for name in CFG.tested_models]

os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
# Else transformers fetches compiled kernels for a GPU, which an offline node cannot do.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
if not sys.stderr.isatty():
    os.environ.setdefault("TQDM_MININTERVAL", "15")


wildcard_constraints:
    model="|".join(re.escape(folder) for folder in NAME_OF),


def fingerprint(script, *settings, files=()):
    return digest_of(script, *settings, files=[*files, ORIGIN])


def spec_of(wildcards):
    return CFG.spec(NAME_OF[wildcards.model])
