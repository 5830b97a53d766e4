# LSF, through Snakemake's plugin.
# Set the account and the partition under `cluster:` in config.yaml.
executor: lsf
jobs: 100
local-cores: 4
retries: 2  # each asks for more memory and time
keep-going: true
latency-wait: 60
scheduler: greedy
set-threads:
  grade: 2  # raise it for large runs
