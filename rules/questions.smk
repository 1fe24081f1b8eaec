# In: a named set or a file. Out: the seeded sample, and a record of the set it came from.

# With no model to ask, the sample is drawn from the questions that have a reply.
ANSWERED = () if CFG.live_models else CFG.replies


rule load_questions:
    """Read the whole question set."""
    input:
        ORIGIN,
    output:
        questions=f"{OUT}/questions/all.jsonl",
        dataset=DATASET,
    log:
        f"{OUT}/logs/load_questions.log",
    benchmark:
        f"{OUT}/benchmarks/load_questions.tsv"
    localrule: True  # it may download
    conda:
        "../envs/medsens.yaml"
    params:
        config=CFG,
        fingerprint=fingerprint(
            "load_questions.py", CFG.dataset, CFG.read, CFG.allow_fallback, files=[CFG.dataset]
        ),
    script:
        "../scripts/load_questions.py"


rule sample_questions:
    """Draw the study's questions. A larger sample keeps a smaller one."""
    input:
        rules.load_questions.output.questions,
    output:
        SAMPLE,
    log:
        f"{OUT}/logs/sample_questions.log",
    benchmark:
        f"{OUT}/benchmarks/sample_questions.tsv"
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        config=CFG,
        answered=ANSWERED,
        fingerprint=fingerprint(
            "sample_questions.py",
            CFG.questions,
            CFG.seed,
            CFG.sample,
            ANSWERED,
            files=[*(source.file for source in ANSWERED), CFG.supplied.frozen and CFG.wordings],
        ),
    script:
        "../scripts/sample_questions.py"
