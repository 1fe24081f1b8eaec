# snakemake --profile profiles/slurm. See docs/running.md.

executor: slurm
jobs: 50
local-cores: 4  # for downloads and API calls, which stay on the login node
retries: 2  # each retry has more memory and time, and starts from the reply cache
slurm-requeue: true  # so does a job that was pre-empted
latency-wait: 60
keep-going: true  # one model's failure leaves the others' jobs running

# sacct needs accounting, and can miss a cancelled job. squeue shows a finished job only for
# MinJobAge (300 s by default); where that is under 120 s, write sacct here.
slurm-status-command: squeue

default-resources:
  mem_mb: 4000 * attempt
  runtime: 30  # minutes
  # slurm_account: my-project
  # slurm_partition: cpu
  # gpu_partition: gpu  # for the jobs that ask for a GPU
  # max_runtime: 1440  # the partitions' limit in minutes, which no retry goes beyond
