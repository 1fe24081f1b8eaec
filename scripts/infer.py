from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.models import open_in_study
    from medsens.models.runs import finished_replies, run_record, shard_of
    from medsens.records import Prompt, read_records, write_json, write_records

    config, (name,) = snakemake.params.config, snakemake.params.calls
    spec = config.spec(name)
    shard = int(snakemake.wildcards.get("shard", 0))
    prompts = shard_of(read_records(snakemake.input.prompts, Prompt), shard, spec.shards)
    with open_in_study(config, name) as model:
        replies = model.ask(prompts)
        if spec.shards == 1:
            replies = finished_replies(spec.title, replies)
        write_records(snakemake.output.replies, replies)
        write_json(snakemake.output.run, run_record(model))
    print(f"{spec.title}: {model.calls} calls made, {model.cache_hits} replies from the cache.")
