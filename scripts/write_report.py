from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    import json
    from pathlib import Path

    from medsens.analysis.study import Study
    from medsens.records import Question, read_records
    from medsens.report.html.page import write_pages

    config, inputs, output = snakemake.params.config, snakemake.input, Path(snakemake.output[0])
    study = None
    if config.sensitivity:
        scores = dict(zip(config.tested_models, inputs.scores, strict=True))
        study = Study.load(config, inputs.dataset, inputs.questions, inputs.variants, scores)
    manifest = json.loads(Path(inputs.manifest).read_bytes())
    write_pages(config, read_records(inputs.questions, Question), study, manifest, output.parent)
