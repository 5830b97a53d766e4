"""Render a family's statements."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.render, "family", "output")
