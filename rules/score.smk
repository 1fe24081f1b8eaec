# In: one model's replies. Out: each reply's answer, grade, format and similarity scores.

from medsens.scoring.labels import labels_digest, labels_folder

GRADERS = [CFG.spec(CFG.grader)] if CFG.grader else []
GRADER_IS_SERVED = bool(GRADERS) and not in_job(*GRADERS)
GRADING_RESOURCES = model_resources(lambda wildcards: GRADERS) if GRADERS else scoring_resources()


rule score:
    """Read and grade one model's answers, and score them against the gold text."""
    input:
        checkpoints(*CFG.scoring.hub_models()),
        model_downloads(*GRADERS),
        questions=SAMPLE,
        wordings=WORDINGS,
        prompts=f"{OUT}/models/{{model}}/prompts.jsonl",
        replies=f"{OUT}/models/{{model}}/replies.jsonl",
    output:
        f"{OUT}/models/{{model}}/scores.jsonl",
    log:
        f"{OUT}/logs/score/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/score/{{model}}.tsv"
    localrule: GRADER_IS_SERVED  # on a cluster, only the login node is online
    conda:
        "../envs/medsens.yaml"
    threads: job_threads
    resources:
        **(scoring_resources() if GRADER_IS_SERVED else GRADING_RESOURCES),
    params:
        config=CFG,
        name=lambda wildcards: NAME_OF[wildcards.model],
        calls=[CFG.grader] if CFG.grader else [],
        labels=lambda wildcards: labels_digest(
            labels_folder(CFG.study, wildcards.model), CFG.read.encoding
        ),
        fingerprint=grading_fingerprint(
            "score.py", CFG.scoring, files=local_files(*CFG.scoring.hub_models())
        ),
    script:
        "../scripts/score.py"


if CFG.grading.labels:

    rule measure_grader:
        """Count how often the grader agrees with the user's own labels."""
        input:
            ORIGIN,
            model_downloads(*GRADERS),
        output:
            f"{OUT}/grader/agreement.json",
        log:
            f"{OUT}/logs/measure_grader.log",
        localrule: GRADER_IS_SERVED
        conda:
            "../envs/medsens.yaml"
        threads: job_threads
        resources:
            **GRADING_RESOURCES,
        params:
            config=CFG,
            calls=[CFG.grader] if CFG.grader else [],
            fingerprint=grading_fingerprint(
                "measure_grader.py",
                CFG.grading.labels,
                files=[CFG.grading.labels],
            ),
        script:
            "../scripts/measure_grader.py"
