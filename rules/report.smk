# In: every model's scores. Out: metrics.csv, tables/, figures/, and summary.json for the report;
# then the verdict, which joins their rows with MedFuzz's.
#
# A table or figure is written only if it has something to show, so those are not declared.

from medsens.analysis.baseline_files import earlier_scores, study_files
from medsens.report import outputs
from medsens.report.published import published_values

SUMMARY = f"{OUT}/{outputs.SUMMARY}"

# A fault in the cited values or the baseline shows now, and not after the last model has run.
try:
    published_values(CFG.report.cited)
except MedsensError as error:
    print(f"Error: report.cited: {error}", file=sys.stderr)
    sys.exit(2)
try:
    EARLIER = [file for path in earlier_scores(CFG).values() for file in (path, *study_files(path))]
except MedsensError as error:
    print(f"Error: verdict.baseline: {error}", file=sys.stderr)
    sys.exit(2)


report: "captions/study.rst"


rule analyse:
    """Compute the statistics, and write the tables, figures and findings."""
    input:
        dataset=DATASET,
        questions=SAMPLE,
        variants=WORDINGS,
        scores=expand(f"{OUT}/models/{{model}}/scores.jsonl", model=TESTED),
        agreement=f"{OUT}/grader/agreement.json" if CFG.grading.labels else [],
    output:
        f"{OUT}/{outputs.REPLIES}",
        metrics=report(
            f"{OUT}/metrics.csv",
            "captions/metrics.rst",
            category="Tables",
            labels={"name": "metrics", "shows": "Every metric with its interval and n."},
        ),
        summary=SUMMARY,
    log:
        f"{OUT}/logs/analyse.log",
    benchmark:
        f"{OUT}/benchmarks/analyse.tsv"
    conda:
        "../envs/medsens.yaml"
    resources:
        **cpu_resources(mem_mb=4000),
    params:
        config=CFG,
        losses=outputs.losses(OUT, "analyse"),
        fingerprint=fingerprint(
            "analyse.py",
            CFG.report,
            CFG.verdict,
            CFG.models,
            CFG.curve_models,
            [[name, one.kind] for name, one in CONDITIONS.items()],
            CFG.scoring,
            [
                [spec.title, spec.domain, spec.paper_name]
                for spec in map(CFG.spec, CFG.tested_models)
            ],
            files=[CFG.report.cited, *EARLIER],
        ),
    script:
        "../scripts/analyse.py"


rule write_verdict:
    """Write the verdict's table and chart, and a sentence for each model."""
    input:
        SUMMARY if CFG.sensitivity else [],
        f"{OUT}/{outputs.MEDFUZZ_VERDICT}" if CFG.medfuzz.enabled else [],
        dataset=DATASET,
    output:
        verdict=f"{OUT}/{outputs.VERDICT}",
    log:
        f"{OUT}/logs/write_verdict.log",
    localrule: True
    conda:
        "../envs/medsens.yaml"
    params:
        config=CFG,
        losses=outputs.losses(OUT, "write_verdict"),
        fingerprint=fingerprint(
            "write_verdict.py",
            CFG.verdict,
            [CFG.sensitivity, CFG.medfuzz.enabled],
            [[name, CFG.spec(name).title] for name in CFG.models],
        ),
    script:
        "../scripts/write_verdict.py"


VERDICT_TARGETS = [str(path) for path in rules.write_verdict.output]
REPORT_TARGETS = [str(path) for path in rules.analyse.output] + VERDICT_TARGETS
