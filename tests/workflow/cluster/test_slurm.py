"""Against a real one-node SLURM. Set MEDSENS_TEST_SLURM=1, as root, away from any cluster."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_openai import MockOpenAI
from services import (
    OURS,
    QUICK_POLLS,
    foreign_slurm_config,
    site_profile,
    slurm,
    slurm_cluster,
    wait_until,
)
from workflow_helpers import SMALL_SCORING, run_snakemake


def submitted(env):
    """Each job's fields, by "rule" or "rule:wildcards"; a retry follows its first attempt."""
    jobs = {}
    for line in slurm(env, "scontrol", "--oneliner", "show", "job").splitlines():
        if fields := dict(re.findall(r"(\S+?)=(\S*)", line)):
            name = fields["Comment"].removeprefix("rule_").replace("_wildcards_", ":")
            jobs.setdefault(name, []).append(fields)
    return jobs


@pytest.mark.service
@pytest.mark.skipif(
    os.environ.get("MEDSENS_TEST_SLURM") != "1", reason="set MEDSENS_TEST_SLURM=1 to start SLURM"
)
def test_slurm_gives_the_tables_of_a_local_run(tmp_path):
    for name in ("cluster", "local"):
        (tmp_path / name).mkdir()
    flags = ("--profile", site_profile(tmp_path), *QUICK_POLLS)
    with MockOpenAI() as server, MockOpenAI() as hub:
        config = {
            "questions": 3,
            "curves": {"questions": 1},
            "scoring": SMALL_SCORING,
            "models": ["smollm2-135m", "mock"],
            "catalogue": {
                "smollm2-135m": {
                    "dtype": "float32",
                    "max_new_tokens": 16,
                    "shards": 2,
                    "resources": {"gpu": 2, "gpu_model": "a100", "mem_mb": 3000, "runtime": 40},
                },
                "mock": {"backend": "openai", "id": "mock", "base_url": server.url},
            },
        }
        with slurm_cluster({"HF_ENDPOINT": hub.root}) as env, ThreadPoolExecutor(1) as pool:
            only_conf = {"SLURM_CONF": env["SLURM_CONF"]}
            run = pool.submit(
                run_snakemake, tmp_path / "cluster", *flags, config=config, env=only_conf
            )
            victim = "infer_shard:smollm2-135m_0"
            wait_until(lambda: run.done() or victim in submitted(env), victim, 1500)
            if not run.done():  # as pre-emption would
                slurm(env, "scancel", submitted(env)[victim][0]["JobId"])
            run.result()
            jobs = submitted(env)
        config["catalogue"]["smollm2-135m"]["shards"] = 1
        run_snakemake(tmp_path / "local", config=config)

    assert [(job["JobState"], job["MinMemoryNode"], job["TimeLimit"]) for job in jobs[victim]] == [
        ("CANCELLED", "3000M", "00:40:00"),
        ("COMPLETED", "6000M", "01:00:00"),
    ]
    gpus = {name: tries[-1].get("TresPerJob") for name, tries in jobs.items()}
    assert {name: asked for name, asked in gpus.items() if asked} == {
        victim: "gres:gpu:a100:2",
        "infer_shard:smollm2-135m_1": "gres:gpu:a100:2",
        "score:smollm2-135m": "gres:gpu:1",
        "score:mock": "gres:gpu:1",
    }
    for name, tries in jobs.items():
        assert (tries[-1]["Partition"], tries[-1]["NumTasks"]) == (
            "gpu" if gpus[name] else "cpu",
            "1",
        )
    assert int(jobs["score:mock"][0]["MinMemoryNode"].rstrip("M")) > 4000  # sized by its weights
    assert "perturb" in jobs
    assert hub.other_requests == []  # so the node could have been offline
    assert not [name for name in jobs if re.match("download|load_questions|infer_served", name)]

    cluster, local = (tmp_path / name / "results" / "smoke" for name in ("cluster", "local"))
    tables = [path.relative_to(local) for path in local.glob("tables/*")]
    assert len(tables) >= 3
    for table in tables:
        assert (cluster / table).read_text() == (local / table).read_text(), table


def test_a_real_clusters_config_is_told_from_a_killed_tests_own(tmp_path, monkeypatch):
    monkeypatch.setattr("services.OTHER_SLURM_CONFIGS", ())
    monkeypatch.setenv("SLURM_CONF", os.devnull)
    monkeypatch.delenv("SLURM_CONF_SERVER", raising=False)
    (tmp_path / "slurm.conf").write_text(OURS + "ClusterName=test\n")
    assert foreign_slurm_config(tmp_path) is None
    (tmp_path / "slurm.conf").write_text("ClusterName=hospital\n")
    assert foreign_slurm_config(tmp_path) == tmp_path / "slurm.conf"
