from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from pathlib import Path

    from medsens.records import Prompt, Question, Reply, read_records, write_records
    from medsens.scoring.grading import open_grader
    from medsens.scoring.labels import Labels, labels_folder
    from medsens.scoring.score import score_replies
    from medsens.supplied.frozen import read_asked

    config = snakemake.params.config
    compare = None
    if config.scoring.similarity:
        from medsens.scoring.similarity import Similarity

        compare = Similarity(config.scoring, Path(config.cache_dir).expanduser()).score
    with open_grader(config) as grader:
        scores = score_replies(
            snakemake.params.name,
            read_records(snakemake.input.questions, Question),
            read_asked(snakemake.input.wordings),
            read_records(snakemake.input.prompts, Prompt) or None,  # imported replies have none
            read_records(snakemake.input.replies, Reply),
            compare,
            grader,
            Labels(labels_folder(config.study, snakemake.wildcards.model), config.read.encoding),
        )
    write_records(snakemake.output[0], scores)
