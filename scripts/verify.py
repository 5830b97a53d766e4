"""Run a family's solvers again, and compare them with its stored gold."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.verify, "family", "output")
