# `questions: auto`. In: the whole question set. Out: the sample, its wordings and every model's
# replies, from one job that rewords, asks and judges until each row has settled.

if CFG.questions == "auto":
    SETTLE_SPECS = [CFG.spec(name) for name in CFG.called_models]

    ruleorder: settle > sample_questions > gather > build_prompts
    ruleorder: settle > infer > infer_served > merge_shards

    rule settle:
        """Add questions until the verdict settles."""
        input:
            [PARSER] if REWORDS else [],
            checkpoints(*ENCODERS),
            model_downloads(*SETTLE_SPECS),
            everything=rules.load_questions.output.questions,
            dataset=DATASET,
            lexicon=LEXICON if REWORDS else [],
        output:
            SAMPLE,
            VARIANTS,
            [] if is_own_input(CFG) else WORDINGS,
            f"{OUT}/questions/looks.json",
            expand(
                f"{OUT}/models/{{model}}/{{file}}",
                model=TESTED,
                file=["prompts.jsonl", "replies.jsonl", "run.json"],
            ),
        log:
            f"{OUT}/logs/settle.log",
        benchmark:
            f"{OUT}/benchmarks/settle.tsv"
        localrule: not in_job(*SETTLE_SPECS)
        conda:
            "../envs/medsens.yaml"
        threads: model_threads(lambda wildcards: SETTLE_SPECS)
        resources:
            **model_resources(lambda wildcards: SETTLE_SPECS),
        params:
            config=CFG,
            calls=list(CFG.called_models),
            fingerprint=model_fingerprint(
                "settle.py",
                SETTLE_SPECS,
                CFG.reported_settings(),
                input_digests(CFG),
                files=[*VARIANT_FILES, *EARLIER],
            ),
        script:
            "../scripts/settle.py"
