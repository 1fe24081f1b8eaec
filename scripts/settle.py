from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from pathlib import Path

    from medsens.conditions.tools import Tools
    from medsens.jobs.settle import settle
    from medsens.lexicon import Lexicon
    from medsens.records import DatasetInfo, Question, read_record, read_records
    from medsens.supplied.wordings import draw_sample

    config, inputs = snakemake.params.config, snakemake.input
    everything = read_records(inputs.everything, Question)
    pool = draw_sample(everything, "all", config)
    tools = Tools(config, lambda: Lexicon.read(inputs.lexicon), pool)
    dataset = read_record(inputs.dataset, DatasetInfo)
    settle(everything, dataset, tools, Path("results", config.study))
