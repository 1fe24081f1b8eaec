from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from pathlib import Path

    from medsens.records import DatasetInfo, read_record
    from medsens.report.verdict_files import write_verdict

    dataset = read_record(snakemake.input.dataset, DatasetInfo)
    write_verdict(snakemake.params.config, dataset, Path(snakemake.output.verdict).parent)
