from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.conditions.prompts import build_prompts
    from medsens.records import Question, read_records, write_records
    from medsens.supplied.frozen import read_asked

    prompts = build_prompts(
        read_records(snakemake.input.questions, Question),
        read_asked(snakemake.input.wordings),
        snakemake.params.spec,
        snakemake.params.config.instruction,
        snakemake.params.conditions,
        snakemake.params.config.seed,
        snakemake.params.name,
    )
    write_records(snakemake.output[0], prompts)
