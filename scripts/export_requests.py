from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.models.recorded import export_requests
    from medsens.records import Prompt, read_records

    prompts = read_records(snakemake.input[0], Prompt)
    export_requests(prompts, snakemake.params.spec, snakemake.output[0])
    print(f"Wrote {snakemake.output[0]}, and beside it batch.jsonl for OpenAI's Batch API.")
