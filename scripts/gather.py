from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.conditions.coverage import write_coverage
    from medsens.jobs.freeze import freeze
    from medsens.jobs.supplied import gather, supplied_run
    from medsens.records import Question, Variant, read_records, write_json, write_records

    config, inputs, outputs = snakemake.params.config, snakemake.input, snakemake.output
    sample = read_records(inputs.questions, Question)
    made = read_records(inputs.made, Variant) if inputs.made else []
    everything = read_records(inputs.everything, Question) if inputs.everything else sample
    variants, replies = gather(made, everything, sample, config)
    freeze(snakemake.params.wordings, variants, sample, config)
    write_records(outputs.variants, variants)
    if outputs.coverage:
        write_coverage(outputs.coverage, variants, sample)
    for path in outputs.prompts:
        write_records(path, [])  # they were asked elsewhere
    for name, path, run in zip(config.supplied.models, outputs.replies, outputs.runs, strict=True):
        write_records(path, replies[name])
        write_json(run, supplied_run(name, config))
