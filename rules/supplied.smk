# In: the study's own variants, and what people supplied: wordings, replies and review sheets.
# Out: wordings.jsonl, which is all that later rules read of rewording; every candidate with its
# fate; and the replies of the models that are not asked here.

from medsens.conditions.review import marks_fingerprint, review_folder
from medsens.jobs.freeze import FILE, is_own_input
from medsens.supplied.wordings import shipped_wordings

WORDINGS = f"{OUT}/{FILE}"
SUPPLIED_FILES = [shipped_wordings(CFG.wordings) or CFG.wordings, *(r.file for r in CFG.replies)]


rule gather:
    """Add your wordings, replies and reviews, and freeze what is to be asked."""
    input:
        everything=rules.load_questions.output.questions if any(SUPPLIED_FILES) else [],
        questions=SAMPLE,
        made=rules.perturb.output[0] if makes_variants(CFG) else [],
    output:
        # Snakemake deletes an output before its job runs, so a file that was given is never one.
        wordings=[] if is_own_input(CFG) else WORDINGS,
        variants=VARIANTS,
        coverage=f"{OUT}/variants/coverage.csv" if makes_variants(CFG) else [],
        replies=[f"{OUT}/models/{slug(name)}/replies.jsonl" for name in CFG.supplied.models],
        prompts=[f"{OUT}/models/{slug(name)}/prompts.jsonl" for name in CFG.supplied.models],
        runs=[f"{OUT}/models/{slug(name)}/run.json" for name in CFG.supplied.models],
    log:
        f"{OUT}/logs/gather.log",
    benchmark:
        f"{OUT}/benchmarks/gather.tsv"
    conda:
        "../envs/medsens.yaml"
    resources:
        **cpu_resources(mem_mb=4000),
    params:
        config=CFG,
        wordings=lambda wildcards: WORDINGS,
        fingerprint=fingerprint(
            "gather.py",
            [CFG.replies, CFG.wordings, CFG.drop_rejected_wordings, CFG.read, CFG.supplied],
            [CFG.instruction, CFG.repeat, bool(CFG.curve_models)],
            CFG.tested_models if CFG.replies else [],
            marks_fingerprint(review_folder(CFG.study), CFG.read.encoding),
            files=SUPPLIED_FILES,
        ),
    script:
        "../scripts/gather.py"
