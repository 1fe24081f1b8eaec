from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.conditions.select import select_variants
    from medsens.conditions.tools import Tools
    from medsens.conditions.workers import one_thread_each
    from medsens.lexicon import Lexicon
    from medsens.perturb.levels import LevelPlan
    from medsens.records import Question, Variant, read_records, stream_records, write_records

    one_thread_each()
    config = snakemake.params.config
    questions = read_records(snakemake.input.questions, Question)
    tools = Tools(config, lambda: Lexicon.read(snakemake.input.lexicon), questions)
    proposed = (v for path in snakemake.input.candidates for v in stream_records(path, Variant))
    plans = read_records(snakemake.input.levels, LevelPlan)
    write_records(snakemake.output[0], select_variants(proposed, plans, tools, snakemake.threads))
