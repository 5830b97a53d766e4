# Grid Engine, through cluster-generic.
# Set the account and the partition under `cluster:` in config.yaml.
executor: cluster-generic
jobs: 100
local-cores: 4
retries: 2  # each asks for more memory and time
keep-going: true
latency-wait: 60
scheduler: greedy
set-threads:
  grade: 2  # raise it for large runs
cluster-generic-submit-cmd: >-
  sh profiles/sge/submit.sh {rule} {threads} {resources.mem_mb} {resources.runtime}
  {resources.gpu} {resources.account} {resources.partition}
cluster-generic-status-cmd: sh profiles/sge/status.sh
cluster-generic-cancel-cmd: qdel
seconds-between-status-checks: 10
