# In: the analyses and the run records. Out: manifest.json, report.html and the closing message.

import atexit

from medsens.jobs.closing import closing_message, remove_leftovers
from medsens.jobs.freeze import keep_unfrozen

SCORED = TESTED if CFG.sensitivity else []
ANALYSES = (REPORT_TARGETS if CFG.sensitivity else VERDICT_TARGETS) + (
    MEDFUZZ_TARGETS if CFG.medfuzz.enabled else []
)


rule write_manifest:
    """Record the versions, hardware, timings and config."""
    input:
        ANALYSES,
        f"{OUT}/{history.LAST_RUN}",
        dataset=DATASET,
        questions=SAMPLE,
        runs=expand(f"{OUT}/models/{{model}}/run.json", model=SCORED),
        attack_runs=expand(
            rules.attack.output.runs, model=MEDFUZZ_MODELS if CFG.medfuzz.enabled else []
        ),
        receipts=(checkpoints(*ENCODERS, *CFG.scoring.hub_models()) if CFG.sensitivity else []),
    output:
        f"{OUT}/manifest.json",
    log:
        f"{OUT}/logs/write_manifest.log",
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        config=CFG,
        default_config=not (
            workflow.overwrite_configfiles or workflow.config_settings.overwrite_config
        ),
        fingerprint=fingerprint("write_manifest.py", CFG.reported_settings(), input_digests(CFG)),
    script:
        "../scripts/write_manifest.py"


rule write_report:
    """Put the findings, tables, figures and cases into one offline page."""
    input:
        ANALYSES,
        manifest=rules.write_manifest.output[0],
        dataset=DATASET,
        questions=SAMPLE,
        variants=WORDINGS if CFG.sensitivity else [],
        scores=expand(f"{OUT}/models/{{model}}/scores.jsonl", model=SCORED),
    output:
        report(f"{OUT}/report.html", "captions/report.rst", category="Report"),
        report(f"{OUT}/summary.html", "captions/report.rst", category="Report"),
    log:
        f"{OUT}/logs/write_report.log",
    benchmark:
        f"{OUT}/benchmarks/write_report.tsv"
    conda:
        "../envs/medsens.yaml"
    resources:
        **cpu_resources(mem_mb=4000),
    params:
        config=CFG,
        fingerprint=fingerprint("write_report.py"),
    script:
        "../scripts/write_report.py"


onstart:
    from medsens.check.checks import start_run
    from medsens.models.signals import pass_signals_to_jobs

    pass_signals_to_jobs()
    jobs = list(workflow.dag.needrun_jobs())
    if {job.rule.name for job in jobs} - {"write_report", "all"} and not CFG.replayed:
        keep_unfrozen(Path(OUT), CFG)
        history.begin_run(Path(OUT))
    if on_slurm():
        from medsens.jobs.cluster import check_requests, requeue_preempted

        try:
            check_requests([job for job in jobs if not job.is_local])
        except MedsensError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)
        requeue_preempted()
    start_run(
        CFG,
        models={name for job in jobs for name in job.params.get("calls", [])},
        rules={job.rule.name for job in jobs},
        on_cluster=on_cluster(),
    )


onsuccess:
    # A run that stopped short of the report must not show an earlier run's numbers.
    if any(job.rule.name == "write_report" for job in workflow.dag.jobs):
        jobs = workflow.dag.jobs
        current = [file for job in jobs for file in (*job.products(), *job.log)]
        if not CFG.replayed:
            remove_leftovers(OUT, current, REPORT_TARGETS + MEDFUZZ_TARGETS)
        atexit.register(print, closing_message(CFG, OUT))  # after Snakemake's own last lines
