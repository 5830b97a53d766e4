"""Run a family's reference solver, check solver or traps."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.solve, "role", "family", "output")
