"""Draw a family's variants."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.draw, "family", "output")
