"""What used to leave a run waiting for ever, against a real one-node SLURM."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_openai import MockOpenAI
from services import QUICK_POLLS, site_profile, slurm, slurm_cluster, wait_until
from workflow_helpers import LIGHT, run_snakemake

pytestmark = [
    pytest.mark.service,
    pytest.mark.skipif(
        os.environ.get("MEDSENS_TEST_SLURM") != "1",
        reason="set MEDSENS_TEST_SLURM=1 to start SLURM",
    ),
]
WAITS = """\
import pathlib, time

def edit(text, rng):
    if not pathlib.Path("{name}").exists():
        pathlib.Path("{name}").touch()
        time.sleep(600)
    return text + " Thank you."
"""


@pytest.fixture(scope="module")
def cluster():
    with slurm_cluster({}) as env:
        yield env


def run(folder, env, config, **site):
    flags = ("--profile", site_profile(folder, **site), *QUICK_POLLS, "--until", "perturb")
    with MockOpenAI() as server:
        mock = {"backend": "openai", "id": "mock", "base_url": server.url}
        config = LIGHT | {"models": ["mock"], "catalogue": {"mock": mock}} | config
        only_conf = {"SLURM_CONF": env["SLURM_CONF"]}
        return run_snakemake(folder, *flags, config=config, env=only_conf, check=False, timeout=600)


def test_a_wrong_account_stops_the_run(tmp_path, cluster, monkeypatch):
    # The test cluster keeps no accounts, so this one command stands in for a site's list.
    (tmp_path / "sacctmgr").write_text("#!/bin/sh\necho cardiology\n")
    (tmp_path / "sacctmgr").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    done = run(tmp_path, cluster, {}, slurm_account="no-such-project")
    assert done.returncode and "SLURM refuses 'no-such-project'" in done.stdout
    assert "cardiology" in done.stdout


def test_a_preempted_job_runs_again_whether_the_site_cancels_or_requeues_it(tmp_path, cluster):
    def preempted(partition):
        folder = tmp_path / partition
        folder.mkdir()
        (folder / "own.py").write_text(WAITS.format(name=folder / "started"))
        custom = {"own": {"function": "own.py:edit", "validated": False}}
        config = {"perturb": {"conditions": [], "custom": custom}}
        return run(folder, cluster, config, slurm_partition=partition, mem_mb=1000)

    partitions = ("cpu", "requeuing")
    with ThreadPoolExecutor() as pool:
        runs = []
        for partition in partitions:
            runs.append(pool.submit(preempted, partition))
            started = tmp_path / partition / "started"
            wait_until(lambda: started.exists() or runs[-1].done(), "the job", 300)  # noqa: B023
            slurm(cluster, "srun", "--partition=urgent", "--exclusive", "--mem=0", "true")
            # SLURM holds a requeued job for two minutes.
            wait_until(lambda: released(cluster) or runs[-1].done(), "its return", 120)
            done = runs[-1].result()
            assert done.returncode == 0, done.stdout[-3000:]
    assert slurm(cluster, "scontrol", "show", "job").count("Restarts=1") == len(partitions)


def released(env):
    for job in slurm(env, "squeue", "--noheader", "--states=PENDING", "--format=%i").split():
        slurm(env, "scontrol", "update", f"JobId={job}", "StartTime=now")
        return True
    return False
