# In: the sample. Out: every variant, with its verdict and whether models are asked it.

from medsens.conditions.study import makes_levels, makes_variants, needs_rules
from medsens.own_code import source_files

REWORDS = CFG.sensitivity and needs_rules(CFG)
ENCODERS = [CFG.perturb.encoder, *CFG.perturb.linker.encoders] if REWORDS else []
LEXICON = rules.build_lexicon.output[0]
VARIANT_SETTINGS = [CFG.perturb, CFG.instruction, CFG.seed, CFG.repeat, makes_levels(CFG)]
VARIANT_FILES = [
    *(file for own in CFG.perturb.custom.values() for file in source_files(own.function)),
    *local_files(*ENCODERS),
    *(path for path in Path(CFG.perturb.parser).expanduser().glob("*/model")),
]


rule perturb:
    """Propose each condition's variants, check their meaning, and choose those to ask."""
    input:
        [PARSER] if REWORDS else [],
        checkpoints(*ENCODERS),
        questions=SAMPLE,
        lexicon=LEXICON if REWORDS else [],
        written=WRITTEN,
    output:
        f"{OUT}/variants/judged.jsonl",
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
