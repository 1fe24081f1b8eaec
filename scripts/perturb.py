from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from itertools import chain

    from medsens.conditions.select import propose_all, select_variants
    from medsens.conditions.tools import Tools
    from medsens.conditions.workers import one_thread_each
    from medsens.lexicon import Lexicon
    from medsens.records import Question, Variant, read_records, stream_records, write_records

    one_thread_each()
    questions = read_records(snakemake.input.questions, Question)
    tools = Tools(snakemake.params.config, lambda: Lexicon.read(snakemake.input.lexicon), questions)
    proposed, plans = propose_all(tools, snakemake.threads)
    # As an iterator, the list is freed once it has been read.
    proposed = chain(proposed, *(stream_records(path, Variant) for path in snakemake.input.written))
    write_records(snakemake.output[0], select_variants(proposed, plans, tools, snakemake.threads))
