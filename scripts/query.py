"""Ask one entry every question that the store cannot answer."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.query, "entry", "output")
