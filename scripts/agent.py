"""Run one entry's agent attempts."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.agent, "entry", "cores", "output")
