# In: wordings.jsonl. Out: the exact messages that each model is sent.

from medsens.answers.table import ANSWER_TYPES


rule build_prompts:
    """Set the variants out as one model's messages."""
    input:
        VARIANTS,  # so that a wordings.jsonl that was given is held to the questions first
        questions=SAMPLE,
        wordings=WORDINGS,
    output:
        f"{OUT}/models/{{model}}/prompts.jsonl",
    log:
        f"{OUT}/logs/build_prompts/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/build_prompts/{{model}}.tsv"
    wildcard_constraints:
        model=models_where(lambda spec: True),
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        config=CFG,
        name=lambda wildcards: NAME_OF[wildcards.model],
        spec=spec_of,
        conditions=asked_conditions,
        fingerprint=lambda wildcards: fingerprint(
            "build_prompts.py",
            spec_of(wildcards).model_dump(include={"system_prompt", "examples"}),
            # An answer type that needs a longer reply says so in its prompts.
            [
                kind.least_tokens > spec_of(wildcards).max_new_tokens
                for kind in ANSWER_TYPES.values()
            ],
            CFG.instruction,
            CFG.seed,
        ),
    script:
        "../scripts/build_prompts.py"
