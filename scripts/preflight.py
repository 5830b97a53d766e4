"""Check that every agent with work to do can be confined here."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.preflight, "output")
