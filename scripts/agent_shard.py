"""Run a share of one entry's agent attempts, such as 2-of-5."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.agent_shard, "entry", "cores", "shard", "output")
