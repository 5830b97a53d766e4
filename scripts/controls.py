"""Write the controls' replies."""

from physassay.workflow import job, steps

if __name__ == "__main__":
    job.main(steps.controls, "output")
