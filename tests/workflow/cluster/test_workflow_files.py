"""The paper's config, the jobs' resources and the conda environment, with nothing run."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import jinja2
import yaml
from mock_openai import MockOpenAI
from workflow_helpers import ROOT, jobs_in, run_snakemake

from medsens.config.load import load_config, read_config_file

PAPER = ROOT / "config" / "paper.yaml"
TABLE_4 = ("gpt-3.5", "llama3", "clinicalbert", "biollama3", "biobert")
CURVES = ("llama2", "biollama2-7b")


def resources_in(output):
    blocks = re.findall(r"^(?:local)?rule \w+:\n(?:    .*\n)*", output, re.MULTILINE)
    return {
        job: dict(re.findall(r"(\w+)=([^,\n]+)", block.partition("resources:")[2]))
        for block in blocks
        for job in jobs_in(block)
    }


def test_the_papers_dag_needs_no_network_or_key(tmp_path):
    with MockOpenAI() as stopped:
        pass
    env = {
        **dict.fromkeys(("HF_ENDPOINT", "OPENAI_BASE_URL"), stopped.root),
        **{"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1", "OPENAI_API_KEY": ""},
    }
    output = run_snakemake(tmp_path, "--dry-run", config=read_config_file(PAPER), env=env).stdout
    jobs = resources_in(output)
    local = {f"infer:{name}" for name in (*TABLE_4[1:], *CURVES)}
    scoring = {f"score:{name}" for name in (*TABLE_4, *CURVES)}
    assert {job for job, asked in jobs.items() if "gpu" in asked} == local | scoring
    assert "infer_served:gpt-3.5" in jobs
    assert "download_checkpoint:dmis-lab/biosyn-sapbert-bc5cdr-disease" in jobs
    assert "results/paper/metrics.csv" in output
    assert not (tmp_path / "hub").exists()


def test_the_papers_config_never_falls_back_and_draws_curves_on_every_question():
    config = load_config([PAPER])
    assert (config.dataset, config.questions, config.allow_fallback) == ("medmcqa", 100, False)
    assert (config.models, config.curve_models, config.curves.questions) == (TABLE_4, CURVES, "all")
    rendered = jinja2.Template(config.spec("biollama3").chat_template).render(
        bos_token="<s>", messages=[{"role": "user", "content": "Hi"}], add_generation_prompt=True
    )
    assert rendered == (
        "<s><|start_header_id|>user<|end_header_id|>\n\nHi<|eot_id|>"
        "<|start_header_id|>assistant<|end_header_id|>\n\n"
    )


def test_a_models_resources_come_before_the_profiles(tmp_path):
    catalogue = {
        "smollm2-135m": {"resources": {"gpu": 2, "slurm_partition": "big", "runtime": 900}},
        "flan-t5-base": {"resources": {"gres": "gpu:v100:1", "qos": "long"}},
        "bert-base": {"device": "cpu"},
        "smollm2-360m": {"resources": {"gres": "scratch:10G"}},
    }
    perturb = {"conditions": ["paraphrase"], "paraphraser": "owner/writer"}
    config = {"catalogue": catalogue, "models": list(catalogue), "perturb": perturb}
    defaults = ("slurm_partition=cpu", "gpu_partition=gpu", "qos=normal", "max_runtime=600")
    args = ("--dry-run", "--default-resources", *defaults)
    jobs = resources_in(run_snakemake(tmp_path, *args, config=config).stdout)

    def asked(job):
        return [jobs[job].get(name) for name in ("gpu", "slurm_partition", "qos", "gpu_turn")]

    assert asked("infer:smollm2-135m") == ["2", "big", "normal", "1"]
    assert asked("infer:flan-t5-base") == [None, "gpu", "long", "1"]
    assert asked("infer:bert-base") == [None, "cpu", "normal", "1"]
    assert asked("infer:smollm2-360m") == ["1", "gpu", "normal", "1"]
    assert asked("paraphrase") == ["1", "gpu", "normal", "1"]
    assert "download_checkpoint:owner/writer" in jobs
    assert asked("score:bert-base") == ["1", "gpu", "normal", "1"]
    assert jobs["infer:smollm2-135m"]["runtime"] == "600"


def test_the_conda_environment_pins_the_projects_dependencies():
    def name(requirement):
        return re.match(r"[\w.-]*", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {name(d) for d in project["dependencies"] if not d.startswith("snakemake")}
    pins = (ROOT / "envs" / "requirements.txt").read_text().splitlines()
    conda = yaml.safe_load((ROOT / "envs" / "medsens.yaml").read_text())
    assert set(conda["dependencies"][-1]["pip"]) == {pin for pin in pins if name(pin) in needed}


def test_every_package_that_the_library_imports_is_declared():
    declared = (ROOT / "pyproject.toml").read_text().lower().replace("_", "-")
    sources = "\n".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    imported = set(re.findall(r"^ *(?:from (?=[\w.]+ import)|import )(\w+)", sources, re.MULTILINE))
    provided_by = packages_distributions()
    for module in imported - {"medsens", "pydantic_core", *sys.stdlib_module_names}:
        names = [name.lower().replace("_", "-") for name in provided_by.get(module, [module])]
        assert any(re.search(rf'"{name}[^\w-]', declared) for name in names), module
