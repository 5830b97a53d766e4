# Slurm, through Snakemake's own plugin.
# Set the account and the partition under `cluster:` in config.yaml.
executor: slurm
jobs: 100
local-cores: 4
retries: 2  # each asks for more memory and time
keep-going: true
latency-wait: 60
scheduler: greedy
set-threads:
  grade: 2  # raise it for large runs
slurm-status-command: squeue  # sacct never sees a job end where there is no accounting database
slurm-init-seconds-before-status-checks: 3
seconds-between-status-checks: 3
