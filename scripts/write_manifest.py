from medsens.jobs.logs import job_log

with job_log(snakemake.log[0]):
    from pathlib import Path

    from medsens.jobs.manifest import build_manifest
    from medsens.models.sittings import end_fresh
    from medsens.records import DatasetInfo, Question, read_record, read_records, write_json

    inputs, output = snakemake.input, Path(snakemake.output[0])
    manifest = build_manifest(
        snakemake.params.config,
        read_record(inputs.dataset, DatasetInfo),
        len(read_records(inputs.questions, Question)),
        inputs.runs,
        inputs.attack_runs,
        inputs.receipts,
        output.parent / "benchmarks",
    )
    write_json(output, manifest | {"default_config": snakemake.params.default_config})
    end_fresh(snakemake.params.config)
