from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from pathlib import Path

    from medsens.records import write_json
    from medsens.scoring.grading import open_grader
    from medsens.scoring.rows import measure

    config = snakemake.params.config
    with open_grader(config) as grader:
        measured = measure(Path(config.grading.labels).expanduser(), grader)
    write_json(snakemake.output[0], measured)
