from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from medsens.conditions.select import make_variants
    from medsens.conditions.tools import Tools
    from medsens.conditions.workers import one_thread_each
    from medsens.lexicon import Lexicon
    from medsens.records import Question, Variant, read_records, stream_records, write_records

    one_thread_each()
    questions = read_records(snakemake.input.questions, Question)
    tools = Tools(snakemake.params.config, lambda: Lexicon.read(snakemake.input.lexicon), questions)
    written = (v for path in snakemake.input.written for v in stream_records(path, Variant))
    write_records(snakemake.output[0], make_variants(tools, written, snakemake.threads))
