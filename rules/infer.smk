# In: one model's prompts. Out: its replies, and a record of how they were made.
#
# The reply cache is not an output, so it outlives a failed or a re-run job. A rule that calls models
# names them in its `calls` param, so that they are checked before any job starts.


rule infer:
    """Run one model on the job's own node: local weights, or a server that the job starts."""
    input:
        lambda wildcards: model_downloads(spec_of(wildcards)),
        prompts=f"{MODEL}/prompts.jsonl",
    output:
        replies=f"{MODEL}/replies.jsonl",
        run=f"{MODEL}/run.json",
    log:
        f"{OUT}/logs/infer/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/infer/{{model}}.tsv"
    wildcard_constraints:
        model=models_where(lambda spec: in_job(spec) and spec.shards == 1),
    conda:
        "../envs/medsens.yaml"
    threads: model_threads(own_spec)
    resources:
        **model_resources(own_spec),
    params:
        config=CFG,
        calls=own_name,
        fingerprint=infer_fingerprint,
    script:
        "../scripts/infer.py"


rule infer_served:
    """Ask a server, or read recorded replies. On a cluster the login node does: it is online."""
    input:
        prompts=f"{MODEL}/prompts.jsonl",
    output:
        replies=f"{MODEL}/replies.jsonl",
        run=f"{MODEL}/run.json",
    log:
        f"{OUT}/logs/infer/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/infer/{{model}}.tsv"
    wildcard_constraints:
        model=models_where(lambda spec: not in_job(spec)),
    retries: 0  # each call has had its own
    localrule: True
    conda:
        "../envs/medsens.yaml"
    resources:
        **model_resources(own_spec),
    params:
        config=CFG,
        calls=own_name,
        fingerprint=infer_fingerprint,
    script:
        "../scripts/infer.py"


use rule infer as infer_shard with:
    output:
        replies=temp(f"{MODEL}/shards/{{shard}}.jsonl"),
        run=temp(f"{MODEL}/shards/{{shard}}.run.json"),
    log:
        f"{OUT}/logs/infer/{{model}}/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/infer/{{model}}/{{shard}}.tsv"
    wildcard_constraints:
        model=models_where(lambda spec: spec.shards > 1),
        shard=r"\d+",


rule merge_shards:
    """Put the replies of a model's jobs back in the prompts' order."""
    input:
        prompts=f"{MODEL}/prompts.jsonl",
        replies=shard_files("jsonl"),
        runs=shard_files("run.json"),
    output:
        replies=f"{MODEL}/replies.jsonl",
        run=f"{MODEL}/run.json",
    log:
        f"{OUT}/logs/merge_shards/{{model}}.log",
    wildcard_constraints:
        model=models_where(lambda spec: spec.shards > 1),
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        fingerprint=infer_fingerprint,  # the shards are deleted, so their own is not looked at
    script:
        "../scripts/merge_shards.py"


rule export_requests:
    """Write one model's requests, to be answered elsewhere."""
    input:
        f"{MODEL}/prompts.jsonl",
    output:
        f"{MODEL}/requests.jsonl",
        f"{MODEL}/batch.jsonl",
    log:
        f"{OUT}/logs/export_requests/{{model}}.log",
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        spec=spec_of,
        fingerprint=lambda wildcards: model_fingerprint("export_requests.py", own_spec(wildcards)),
    script:
        "../scripts/export_requests.py"


rule export_prompts:
    """A target: the requests of each `recorded` model, or of every model if there is none."""
    input:
        expand(
            f"{MODEL}/requests.jsonl",
            model=[m for m in TESTED if not is_live(CFG.spec(NAME_OF[m]))] or TESTED,
        ),
