"""A real Ollama and a real one-node SLURM, on loopback, for as long as a test needs them."""

import os
import signal
import socket
import stat
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest
import yaml
from filelock import FileLock
from workflow_helpers import ROOT

# The job-step plugin strips SLURM_CONF, so the config has to be in SLURM's default folder.
SLURM_FOLDER = Path("/etc/slurm")
OTHER_SLURM_CONFIGS = (Path("/run/slurm/conf"), Path("/etc/slurm-llnl/slurm.conf"))
QUICK_POLLS = ("--slurm-init-seconds-before-status-checks", 2, "--seconds-between-status-checks", 2)
OURS = "# Written by a medsens test, which removes it when it ends.\n"
SLURM_CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
AuthInfo=socket={dir}/munge.sock
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/slurmd.pid
SlurmctldLogFile={dir}/slurmctld.log
SlurmdLogFile={dir}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={dir}/prolog
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000 Gres=gpu:{card}:2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=cpu Nodes=ALL Default=YES MaxTime=60
PartitionName=gpu Nodes=ALL MaxTime=60
PartitionName=requeuing Nodes=ALL MaxTime=60 PreemptMode=REQUEUE
PartitionName=urgent Nodes=ALL MaxTime=60 PriorityTier=10
JobRequeue=0
"""


def wait_until(ready, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := ready()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def free_ports(count):
    with ExitStack() as stack:
        bound = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in bound]


@contextmanager
def daemon(command, log, env=None):
    """A process that ends with the block, or with this one if it is killed."""
    with open(log, "w") as out:
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig", "TERM", *map(str, command)],
            env=env,
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def ollama_server(binary, folder, name, checkpoint):
    """The address of a server that has imported `checkpoint` as `name`."""
    address = f"127.0.0.1:{free_ports(1)[0]}"
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    # Ollama refuses links that lead out of the folder, as those of the Hub's cache do.
    weights = folder / "weights"
    weights.mkdir()
    for file in checkpoint.iterdir():
        (weights / file.name).write_bytes(file.read_bytes())
    (folder / "Modelfile").write_text(
        f"FROM {weights}\nPARAMETER num_thread 1\nPARAMETER stop <|im_end|>\n"
        'TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n'
        '{{ end }}<|im_start|>assistant\n"""\n'
    )

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/api/version").is_success

    with daemon([binary, "serve"], folder / "ollama.log", env):
        wait_until(answers, "Ollama")
        create = [binary, "create", name, "--file", folder / "Modelfile"]
        done = subprocess.run(create, env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[-2000:]
        yield f"http://{address}"


def foreign_slurm_config(folder=SLURM_FOLDER):
    """What shows that this machine belongs to a cluster. A killed test's own files do not."""
    for variable in ("SLURM_CONF", "SLURM_CONF_SERVER"):
        if os.environ.get(variable, os.devnull) != os.devnull:
            return variable
    for path in (folder / "slurm.conf", folder / "gres.conf"):
        if path.is_symlink() or (path.exists() and not path.read_text().startswith(OURS)):
            return path
    return next(filter(Path.exists, OTHER_SLURM_CONFIGS), None)


@contextmanager
def slurm_cluster(node_env, card="a100"):
    """The environment in which SLURM's commands reach a node with two declared GPUs.

    `node_env` holds variables that jobs on the node get, and the login node does not.
    """
    host = socket.gethostname().partition(".")[0]
    if found := foreign_slurm_config():
        pytest.fail(f"{found} configures a cluster, which this test would disturb")
    if os.geteuid() != 0:
        pytest.fail(f"this test writes to {SLURM_FOLDER}, so it must run as root")
    if not socket.gethostbyname(host).startswith("127."):
        pytest.fail(f"SLURM listens on the address of '{host}'; make it loopback in /etc/hosts")

    env = {**os.environ, "SLURM_CONF": str(SLURM_FOLDER / "slurm.conf")}
    with ExitStack() as stack:
        stack.enter_context(FileLock(Path(tempfile.gettempdir(), "medsens-slurm.lock"), 1800))
        # Not under pytest's folder: a socket's path must be short, and open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        for number in range(2):
            os.mknod(folder / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, 3))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        exports = "".join(f"echo export {name}={value}\n" for name, value in node_env.items())
        # A job that is told of a GPU stops if it cannot compute on it, and these are only declared.
        exports += "echo unset SLURM_JOB_GPUS\necho unset SLURM_STEP_GPUS\n"
        (folder / "prolog").touch(0o755)
        (folder / "prolog").write_text(f"#!/bin/sh\n{exports}")
        for name, text in {
            "slurm.conf": SLURM_CONF.format(host=host, card=card, dir=folder, ports=free_ports(2)),
            "gres.conf": f"Name=gpu Type={card} File={folder}/gpu[0-1]\n",
        }.items():
            stack.callback((SLURM_FOLDER / name).unlink, missing_ok=True)
            (SLURM_FOLDER / name).write_text(OURS + text)

        files = {"socket": "sock", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
        stack.enter_context(daemon(["munged", "--foreground", *options], folder / "munged.out"))
        wait_until((folder / "munge.sock").exists, "munged")
        for name in ("slurmctld", "slurmd"):
            stack.enter_context(daemon([name, "-D"], folder / f"{name}.out", env))
        wait_until(lambda: slurm(env, "sinfo", "-h", "-o", "%t") == "idle", "an idle node")
        try:
            yield env
        finally:
            slurm(env, "scancel", "--me")
            wait_until(lambda: not slurm(env, "squeue", "-h"), "the jobs to end")


def slurm(env, *command):
    return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()


def site_profile(folder, **site):
    """The shipped profile, with the test cluster's partitions filled in as a user would."""
    profile = yaml.safe_load((ROOT / "profiles" / "slurm" / "config.yaml").read_text())
    ours = {"slurm_partition": "cpu", "gpu_partition": "gpu", "max_runtime": 60}
    profile["default-resources"] |= ours | site
    (folder / "config.yaml").write_text(yaml.safe_dump(profile))
    return folder
