from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.conditions.prompts import build_prompts
    from medsens.records import Question, Variant, read_records, stream_records, write_records

    prompts = build_prompts(
        read_records(snakemake.input.questions, Question),
        stream_records(snakemake.input.variants, Variant),
        snakemake.params.spec,
        snakemake.params.config.instruction,
        snakemake.params.conditions,
        snakemake.params.config.seed,
        snakemake.params.name,
    )
    write_records(snakemake.output[0], prompts)
