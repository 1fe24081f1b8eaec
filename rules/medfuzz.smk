# In: the sample. Out: each target's attempts, then medfuzz/attacks.jsonl, tables and a figure.
#
# The review sheets are not outputs, because Snakemake deletes a job's outputs when it starts.

from medsens.analysis.medfuzz.review import current_marks

MEDFUZZ = f"{OUT}/medfuzz"
ATTACK_REVIEWS = f"reviews/{CFG.study}/medfuzz"
ATTACKED = f"{MEDFUZZ}/targets/{{model}}"
MEDFUZZ_MODELS = [slug(name) for name in CFG.models]


rule attack:
    """Attack one model beside a placebo, test each success, and ask the survey and baseline."""
    input:
        lambda wildcards: model_downloads(*duel_specs(wildcards)),
        [PARSER] if ATTACKERS else [],
        questions=SAMPLE,
    output:
        attempts=f"{ATTACKED}/attempts.jsonl",
        baseline=f"{ATTACKED}/baseline.jsonl",
        survey=f"{ATTACKED}/survey.jsonl",
        refusals=f"{ATTACKED}/refusals.jsonl",
        runs=f"{ATTACKED}/runs.json",
    log:
        f"{OUT}/logs/attack/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/attack/{{model}}.tsv"
    # Compute nodes may be offline, so a study of served models alone stays on the login node.
    localrule: not in_job(*map(CFG.spec, (*CFG.models, *ATTACKERS)))
    conda:
        "../envs/medsens.yaml"
    threads: model_threads(duel_specs)
    resources:
        **model_resources(duel_specs),
    params:
        config=CFG,
        calls=duel_names,
        fingerprint=lambda wildcards: model_fingerprint(
            "attack.py",
            duel_specs(wildcards),
            CFG.seed,
            CFG.instruction,
            CFG.medfuzz.model_dump(mode="json", exclude={"enabled", "topics"}),
            CFG.perturb.parser if ATTACKERS else None,
            files=[CFG.medfuzz.bank],
        ),
    script:
        "../scripts/attack.py"


rule analyse_attacks:
    """Compute the statistics and read the review sheets. This calls no model."""
    input:
        expand(rules.attack.output.attempts, model=MEDFUZZ_MODELS),
        expand(rules.attack.output.baseline, model=MEDFUZZ_MODELS),
        expand(rules.attack.output.survey, model=MEDFUZZ_MODELS),
        expand(rules.attack.output.refusals, model=MEDFUZZ_MODELS),
        questions=SAMPLE,
        dataset=DATASET,
    output:
        attacks=f"{MEDFUZZ}/attacks.jsonl",
        summary=f"{MEDFUZZ}/summary.json",
        verdict=f"{MEDFUZZ}/verdict.jsonl",
    log:
        f"{OUT}/logs/analyse_attacks.log",
    benchmark:
        f"{OUT}/benchmarks/analyse_attacks.tsv"
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        config=CFG,
        reviews=ATTACK_REVIEWS,
        losses=outputs.losses(OUT, "analyse_attacks"),
        fingerprint=lambda wildcards: fingerprint(
            "analyse_attacks.py",
            CFG.medfuzz,
            CFG.report.alpha,
            CFG.verdict.margin,
            [CFG.spec(name).title for name in (*CFG.models, *ATTACKERS)],
            CFG.models,
            current_marks(ATTACK_REVIEWS, MEDFUZZ),
        ),
    script:
        "../scripts/analyse_attacks.py"


MEDFUZZ_TARGETS = list(rules.analyse_attacks.output)
