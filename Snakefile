# Does a model's medical answer survive rewording? README.md says how to run this.
#
# questions -> reword -> wordings.jsonl -> ask -> replies -> judge -> verdict, tables, pages

from snakemake.utils import min_version

min_version("9.0")


configfile: f"{workflow.basedir}/config/config.yaml"


include: "rules/common.smk"
include: "rules/functions.smk"
include: "rules/resources.smk"
include: "rules/download.smk"
include: "rules/questions.smk"
include: "rules/lexicon.smk"
include: "rules/paraphrase.smk"
include: "rules/perturb.smk"
include: "rules/supplied.smk"
include: "rules/prompts.smk"
include: "rules/infer.smk"
include: "rules/score.smk"
include: "rules/report.smk"
include: "rules/settle.smk"
include: "rules/medfuzz.smk"
include: "rules/publish.smk"


rule all:
    default_target: True
    input:
        ANALYSES,
        rules.write_manifest.output,
        rules.write_report.output,
