# In: the sample. Out: the candidates that a model writes, with the judge's verdicts if there is one.

from medsens.conditions.written import judged_in, written_in

WRITTEN = [f"{OUT}/variants/paraphrases.jsonl"] if written_in(CFG) else []


if WRITTEN:
    WRITERS = [CFG.perturb.paraphraser, *([CFG.perturb.judge] if judged_in(CFG) else [])]
    WRITER_SPECS = [CFG.spec(name) for name in WRITERS]

    rule paraphrase:
        """Have a model propose rewordings, and a judge check them."""
        input:
            model_downloads(*WRITER_SPECS),
            questions=SAMPLE,
        output:
            f"{OUT}/variants/paraphrases.jsonl",
        log:
            f"{OUT}/logs/paraphrase.log",
        benchmark:
            f"{OUT}/benchmarks/paraphrase.tsv"
        localrule: not in_job(*WRITER_SPECS)
        conda:
            "../envs/medsens.yaml"
        threads: model_threads(lambda wildcards: WRITER_SPECS)
        resources:
            **model_resources(lambda wildcards: WRITER_SPECS),
        params:
            config=CFG,
            calls=WRITERS,
            fingerprint=model_fingerprint(
                "paraphrase.py",
                WRITER_SPECS,
                [condition.name for condition in written_in(CFG)],
                CFG.perturb.candidates,
                CFG.perturb.languages,
                CFG.perturb.voices,
                CFG.instruction,
                CFG.seed,
            ),
        script:
            "../scripts/paraphrase.py"
