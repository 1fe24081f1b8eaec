# In: the sample. Out: every variant, with its verdict and whether models are asked it.

from medsens.conditions.study import makes_levels, makes_variants, needs_rules
from medsens.own_code import source_files

REWORDS = CFG.sensitivity and needs_rules(CFG)
ENCODERS = [CFG.perturb.encoder, *CFG.perturb.linker.encoders] if REWORDS else []
LEXICON = rules.build_lexicon.output[0]
VARIANT_SETTINGS = [CFG.perturb, CFG.instruction, CFG.seed, makes_levels(CFG)]
VARIANT_FILES = [
    *(file for own in CFG.perturb.custom.values() for file in source_files(own.function)),
    *local_files(*ENCODERS),
    *(path for path in Path(CFG.perturb.parser).expanduser().glob("*/model")),
]


rule perturb:
    """Propose each condition's variants."""
    input:
        [PARSER] if REWORDS else [],
        checkpoints(*ENCODERS),
        questions=SAMPLE,
        lexicon=LEXICON if REWORDS else [],
    output:
        candidates=f"{OUT}/variants/candidates.jsonl",
        levels=f"{OUT}/variants/level_plans.jsonl",
    log:
        f"{OUT}/logs/perturb.log",
    benchmark:
        f"{OUT}/benchmarks/perturb.tsv"
    conda:
        "../envs/medsens.yaml"
    threads: variant_threads
    resources:
        **cpu_resources(mem_mb=6000, encodes=True),
    params:
        config=CFG,
        fingerprint=fingerprint(
            "perturb.py", VARIANT_SETTINGS, CFG.curves.questions, files=VARIANT_FILES
        ),
    script:
        "../scripts/perturb.py"


rule validate:
    """Check each variant's meaning, and choose those to ask."""
    input:
        [PARSER] if REWORDS else [],
        checkpoints(*ENCODERS[:1]),
        questions=SAMPLE,
        lexicon=LEXICON if REWORDS else [],
        candidates=[rules.perturb.output.candidates, *WRITTEN],
        levels=rules.perturb.output.levels,
    output:
        f"{OUT}/variants/judged.jsonl",
    log:
        f"{OUT}/logs/validate.log",
    benchmark:
        f"{OUT}/benchmarks/validate.tsv"
    conda:
        "../envs/medsens.yaml"
    threads: variant_threads
    resources:
        **cpu_resources(mem_mb=6000, encodes=True),
    params:
        config=CFG,
        fingerprint=fingerprint("validate.py", VARIANT_SETTINGS, CFG.repeat, files=VARIANT_FILES),
    script:
        "../scripts/validate.py"
